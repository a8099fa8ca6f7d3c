//! A quantity that varies through a recording: a measured target, or a condition.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// A course with more steps is kept as this many means, so that it takes little memory beside the samples,
const MOST_STEPS: usize = 1 << 15;
/// unless those would be of more samples than this.
pub(crate) const COARSEST_STEP: usize = 256;

/// The sample at which a value begins to hold, and that value.
pub(crate) type Step = (usize, f64);

/// Steps that cover a recording. It may be read at any rate, since it stretches to the length that is asked for.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Course {
    steps: Arc<Vec<Step>>,
    length: usize,
}

impl Course {
    /// The first of the `steps` is at sample 0.
    pub fn exact(mut steps: Vec<Step>, length: usize) -> Self {
        steps.dedup_by_key(|step| step.1);
        Self { steps: Arc::new(steps), length }
    }

    /// The same for a quantity, whose neighbouring steps may be averaged.
    pub fn of_steps(steps: Vec<Step>, length: usize) -> Self {
        let exact = Self::exact(steps, length);
        let block = block_for(length);
        if exact.steps.len() <= MOST_STEPS.max(length / block + 1) {
            return exact;
        }
        let step = |start: usize| (start, exact.mean(&(start..length.min(start + block)), length));
        Self::exact((0..length).step_by(block).map(step).collect(), length)
    }

    pub fn of_samples(samples: &[f64]) -> Self {
        let block = block_for(samples.len());
        let mean = |block: &[f64]| block[0] + block.iter().map(|x| x - block[0]).sum::<f64>() / block.len() as f64;
        Self::exact((0..).step_by(block).zip(samples.chunks(block).map(mean)).collect(), samples.len())
    }

    pub fn is_constant(&self) -> bool {
        self.steps.len() == 1
    }

    pub fn values(&self) -> impl Iterator<Item = f64> {
        self.steps.iter().map(|step| step.1)
    }

    /// The mean within `span` of a recording of `length` samples.
    pub fn mean(&self, span: &Range<usize>, length: usize) -> f64 {
        let start = stretched(span.start, length, self.length);
        let span = start..stretched(span.end, length, self.length).max(start + 1);
        let within = &self.steps[reaching(&self.steps, &span)];
        let ends = within[1..].iter().map(|step| step.0).chain([span.end]);
        // Departures from the first value leave a constant exact.
        let departure = |(step, end): (&Step, usize)| (step.1 - within[0].1) * (end - step.0.max(start)) as f64;
        within[0].1 + within.iter().zip(ends).map(departure).sum::<f64>() / span.len() as f64
    }

    /// The value at each sample in `span` of a recording of `length` samples.
    pub fn samples(&self, span: &Range<usize>, length: usize) -> Vec<f64> {
        let ends = self.steps[1..].iter().map(|step| stretched(step.0, self.length, length)).chain([length]);
        let mut samples = Vec::with_capacity(span.len());
        for (step, end) in self.steps.iter().zip(ends) {
            samples.resize(end.clamp(span.start, span.end) - span.start, step.1);
        }
        samples
    }
}

/// The `steps` that hold within `span`, counted from its start.
pub(crate) fn steps_within<T: Clone>(steps: &[(usize, T)], span: &Range<usize>) -> Vec<(usize, T)> {
    steps[reaching(steps, span)].iter().map(|(at, value)| (at.saturating_sub(span.start), value.clone())).collect()
}

fn block_for(length: usize) -> usize {
    length.div_ceil(MOST_STEPS).clamp(1, COARSEST_STEP)
}

fn reaching<T>(steps: &[(usize, T)], span: &Range<usize>) -> Range<usize> {
    let begun_by = |sample: usize| steps.partition_point(|step| step.0 <= sample);
    begun_by(span.start).saturating_sub(1)..begun_by(span.end.saturating_sub(1).max(span.start))
}

fn stretched(sample: usize, from: usize, to: usize) -> usize {
    if from == to { sample } else { (sample as f64 * to as f64 / from as f64).round() as usize }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mean_weighs_each_step_by_its_share_at_any_rate() {
        let course = Course::exact(vec![(0, 1.0), (10, 3.0), (30, 0.1)], 40);
        assert_eq!(
            [course.mean(&(5..25), 40), course.mean(&(10..50), 80), course.mean(&(31..39), 40)],
            [2.5, 2.5, 0.1]
        );
        assert_eq!(course.samples(&(0..4), 4), [1.0, 3.0, 3.0, 0.1]);
    }

    #[test]
    fn a_long_course_is_bounded_and_keeps_its_means() {
        let length = 8 * MOST_STEPS;
        let course = Course::of_steps((0..length).map(|at| (at, at as f64)).collect(), length);
        assert_eq!((course.steps.len(), course.mean(&(800..1600), length)), (MOST_STEPS, 1199.5));
    }
}
