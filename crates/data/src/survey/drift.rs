//! A log whose target drifts, as a measured efficiency does, has no steady stretches. It is cut into equal ones.

use std::collections::HashSet;
use std::ops::Range;

use loadsift_formats::{Labels, is_missing, parse_number};
use loadsift_signal::Moments;

use crate::label::MOST_NUMBERED_CLASSES;

const SHORTEST: usize = 32;
/// Stretches grow until there would be fewer than this,
const FEWEST: usize = 30;
/// or until they would hide this share of the target's variance, beyond its noise.
const MOST_HIDDEN: f64 = 0.05;
/// A target drifts if more than this share of the samples lie in steady runs that are too short to use.
const MOST_UNSTEADY: f64 = 0.1;

pub(super) struct Drift {
    /// The target at each sample, or NaN.
    values: Vec<f64>,
    /// The length of a stretch.
    pub stretch: usize,
}

impl Drift {
    /// `None` unless the column holds many numbers that move slowly, but seldom stand still. A model sets the `window`.
    pub fn of(labels: &Labels, samples: usize, window: Option<usize>) -> Option<Self> {
        let ends = labels.runs.iter().skip(1).map(|run| run.0).chain([samples]);
        let (mut values, mut distinct) = (Vec::new(), HashSet::new());
        for ((_, text), end) in labels.runs.iter().zip(ends.clone()) {
            let value = if is_missing(text) { f64::NAN } else { parse_number(text, None)? };
            values.resize(end, value);
            distinct.extend((value.is_finite() && distinct.len() <= MOST_NUMBERED_CLASSES).then_some(value.to_bits()));
        }
        let stretch = match window {
            Some(window) => window,
            None if distinct.len() > MOST_NUMBERED_CLASSES => longest_stretch(&values)?,
            None => return None,
        };
        let runs = labels.runs.iter().zip(ends).map(|(run, end)| end - run.0);
        let unsteady: usize = runs.filter(|&run| run < window.unwrap_or(stretch / 2)).sum();
        (unsteady as f64 > MOST_UNSTEADY * samples as f64).then_some(Self { values, stretch })
    }

    pub fn mean(&self, span: Range<usize>) -> Option<f64> {
        let known = known(&self.values[span]);
        (!known.is_empty()).then(|| Moments::of(&known).mean)
    }
}

/// `None` for a log that is too short, or whose target is mostly noise.
fn longest_stretch(values: &[f64]) -> Option<usize> {
    let squares = |values: &[f64]| {
        let known = known(values);
        Moments::of(&known).variance * known.len() as f64
    };
    let total = squares(values);
    let hidden_by = |length: usize| values.chunks(length).map(squares).sum::<f64>() / total;
    let noise = Some(hidden_by(SHORTEST)).filter(|&noise| noise < 0.5)?;
    let lengths = std::iter::successors(Some(SHORTEST), |length| Some(2 * length));
    lengths.take_while(|&length| length * FEWEST <= values.len() && hidden_by(length) <= noise + MOST_HIDDEN).last()
}

fn known(values: &[f64]) -> Vec<f64> {
    values.iter().copied().filter(|value| value.is_finite()).collect()
}
