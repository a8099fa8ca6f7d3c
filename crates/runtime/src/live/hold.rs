//! Slower channels and conditions in a stream: each value holds until the next.

use std::borrow::Cow;

use loadsift_conventions::clock::HELD_STEPS;

/// Brings the channels of each block to one length.
#[derive(Clone, Debug)]
pub(super) struct Holder(Vec<Option<Held>>);

#[derive(Clone, Copy, Debug)]
struct Held {
    last: f64,
    /// The samples since it came, and how many it may stand for.
    age: f64,
    longest: f64,
}

impl Holder {
    /// `steps` has, for each channel that may be slower, the samples from one of its values to the next.
    pub fn new(steps: impl Iterator<Item = Option<f64>>) -> Self {
        Self(steps.map(|step| step.map(|step| Held { last: f64::NAN, age: 0.0, longest: HELD_STEPS * step })).collect())
    }

    /// The values of a slower channel are spread evenly over the block. A NaN among them is no new value.
    pub fn fill<'a>(&mut self, block: &[&'a [f64]]) -> Vec<Cow<'a, [f64]>> {
        let length = block.iter().map(|samples| samples.len()).max().unwrap_or(0);
        let mut holds = self.0.iter_mut();
        let fill = |&samples: &&'a [f64]| match holds.next().and_then(Option::as_mut) {
            None => Cow::Borrowed(samples),
            Some(held) => {
                let latest = |sample: usize| samples.get((2 * sample + 1) * samples.len() / (2 * length));
                (0..length).map(|sample| held.next(latest(sample).copied().unwrap_or(f64::NAN))).collect()
            }
        };
        block.iter().map(fill).collect()
    }
}

impl Held {
    fn next(&mut self, value: f64) -> f64 {
        (self.last, self.age) = if value.is_nan() { (self.last, self.age + 1.0) } else { (value, 0.0) };
        if self.age <= self.longest { self.last } else { f64::NAN }
    }
}
