//! A log whose target drifts, as a measured efficiency does, has no steady stretches. It is cut into equal ones.

use std::collections::HashSet;
use std::ops::Range;

use loadsift_formats::{Labels, parse_number};
use loadsift_signal::Moments;

use super::target::MOST_NUMBERED_CLASSES;

const SHORTEST: usize = 32;
/// Stretches grow until there would be fewer than this,
const FEWEST: usize = 30;
/// or until they would hide this share of the target's variance, beyond its noise.
const MOST_HIDDEN: f64 = 0.05;

/// The target at each sample.
pub(super) struct Drift(Vec<f64>);

impl Drift {
    /// `None` unless the column holds many numbers, some of them only briefly, that move slowly on the whole.
    pub fn of(labels: &Labels, samples: usize) -> Option<Self> {
        let ends = labels.runs.iter().skip(1).map(|run| run.0).chain([samples]);
        let brief = labels.runs.iter().zip(ends.clone()).filter(|(run, end)| end - run.0 < SHORTEST).count();
        if samples < SHORTEST * FEWEST || 20 * brief < labels.runs.len() {
            return None;
        }
        let (mut values, mut distinct) = (Vec::with_capacity(samples), HashSet::new());
        for ((_, text), end) in labels.runs.iter().zip(ends) {
            let value = parse_number(text, None).filter(|value| value.is_finite())?;
            values.resize(end, value);
            distinct.extend((distinct.len() <= MOST_NUMBERED_CLASSES).then_some(value.to_bits()));
        }
        let drift = Self(values);
        (distinct.len() > MOST_NUMBERED_CLASSES && drift.hidden_by(SHORTEST) < 0.5).then_some(drift)
    }

    /// The length of a stretch.
    pub fn length(&self) -> usize {
        let most = self.hidden_by(SHORTEST) + MOST_HIDDEN;
        let longer = std::iter::successors(Some(2 * SHORTEST), |length| Some(2 * length));
        let fitting = longer.take_while(|&length| length * FEWEST <= self.0.len() && self.hidden_by(length) <= most);
        fitting.last().unwrap_or(SHORTEST)
    }

    pub fn mean(&self, span: Range<usize>) -> f64 {
        Moments::of(&self.0[span]).mean
    }

    /// The share of the variance that lies within stretches of this length.
    fn hidden_by(&self, length: usize) -> f64 {
        let squares = |values: &[f64]| Moments::of(values).variance * values.len() as f64;
        self.0.chunks(length).map(squares).sum::<f64>() / squares(&self.0)
    }
}
