//! What each part of a decomposition holds.

use rayon::prelude::*;
use serde::Serialize;

use super::units::Units;
use crate::fft::Fft;
use crate::moments::{correlation, ratio, sum_by};
use crate::{Error, Result};

/// A part of a signal, in three numbers.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct PartSummary {
    /// The centroid of its power spectrum, in cycles per sample.
    pub mean_frequency: f64,
    /// Its sum of squares over that of all the parts. A mean counts, so a steady level can hold nearly all.
    pub energy_share: f64,
    /// Pearson's correlation with the signal, or 0 if either is constant.
    pub correlation: f64,
}

/// Describes each of `parts`, which are as long as `signal`.
pub fn summarise(signal: &[f64], parts: &[&[f64]]) -> Result<Vec<PartSummary>> {
    Error::check_signal(signal, 1)?;
    let units = Units::of(signal, false)?;
    let signal = units.standardise(signal);
    let describe = |part: &&[f64]| {
        let part = units.standardise(part);
        (mean_frequency(&part), sum_by(&part, |sample| sample * sample), correlation(&part, &signal))
    };
    let described: Vec<_> = parts.par_iter().map(describe).collect();
    let total = described.iter().map(|(_, energy, _)| energy).sum();
    let summary = |(mean_frequency, energy, correlation)| PartSummary {
        mean_frequency,
        energy_share: ratio(energy, total),
        correlation,
    };
    Ok(described.into_iter().map(summary).collect())
}

/// The part is followed by its mirror image, as the jump from its end to its start would leak into fast bins.
fn mean_frequency(part: &[f64]) -> f64 {
    let mut mirrored: Vec<f64> = part.iter().chain(part.iter().rev()).copied().collect();
    let bins = Fft::of_length(mirrored.len()).forward(&mut mirrored);
    // Bin 0 has no twin among the negative frequencies.
    let powers = bins.iter().enumerate().map(|(bin, value)| value.norm_sqr() * if bin == 0 { 0.5 } else { 1.0 });
    let moment: f64 = powers.clone().enumerate().map(|(bin, power)| bin as f64 * power).sum();
    ratio(moment, powers.sum()) / mirrored.len() as f64
}
