//! A slower channel on the samples of the fastest: each of its values holds until the next, as it does in a stream.

use std::borrow::Cow;
use std::ops::Range;

use loadsift_conventions::clock::{Clock, HELD_STEPS};
use serde::{Deserialize, Serialize};

/// When the values of a slower channel were taken.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Hold {
    /// By a clock of its own.
    Timed(Clock),
    /// In about one of so many rows, with empty cells between.
    Sparse { rows: f64 },
}

/// The values of a channel at the samples in `span`, whose own clock is `clock`. They are NaN where it has paused.
pub(crate) fn values_in<'a>(
    samples: &'a [f64],
    hold: Option<&Hold>,
    span: &Range<usize>,
    clock: &Clock,
) -> Option<Cow<'a, [f64]>> {
    match hold {
        None => samples.get(span.clone()).map(Cow::Borrowed),
        Some(Hold::Sparse { rows }) => {
            let is_known = |value: &f64| !value.is_nan();
            let before = samples.get(..span.start)?.iter().rposition(is_known);
            let mut last = before.or_else(|| samples.iter().position(is_known))?;
            let held = |row: usize| {
                last = if is_known(&samples[row]) { row } else { last };
                if row.abs_diff(last) as f64 <= HELD_STEPS * rows { samples[last] } else { f64::NAN }
            };
            (span.end <= samples.len()).then(|| span.clone().map(held).collect())
        }
        Some(Hold::Timed(own)) => {
            let (half_step, longest) = (0.5 / clock.rate(), HELD_STEPS / own.rate().min(clock.rate()));
            let mut last = own.sample_at(clock.time(0), samples.len()).saturating_sub(2);
            let (mut since, mut until) = (own.time(last), own.time(last + 1));
            let held = |sample: usize| {
                let time = clock.time(sample) + half_step;
                while until <= time && last + 1 < samples.len() {
                    last += 1;
                    (since, until) = (until, own.time(last + 1));
                }
                if (time - since).abs() <= longest { samples[last] } else { f64::NAN }
            };
            (!samples.is_empty()).then(|| (0..span.len()).map(held).collect())
        }
    }
}
