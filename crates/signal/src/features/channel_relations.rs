//! How the channels of a window relate to one another.

use std::f64::consts::TAU;
use std::ops::Range;

use realfft::num_complex::Complex64;
use serde::{Deserialize, Serialize};

use super::bands::Bands;
use super::logarithm::log_power;
use super::{Column, Columns, Context, Definition, Layout, Plan, Window};
use crate::moments::{Moments, correlation_given, position_of_greatest, ratio};
use crate::spectrum::{WELCH_SEGMENT, covering_segments, tapered_transform};
use crate::{Error, Result};

const OF_PAIRS: [&str; 5] = ["correlation", "log spread ratio", "log gain", "phase cosine", "phase sine"];
const OF_THREE_PHASES: [&str; 7] = [
    "log positive sequence",
    "log negative sequence ratio",
    "negative sequence in phase",
    "negative sequence in quadrature",
    "log zero sequence ratio",
    "zero sequence in phase",
    "zero sequence in quadrature",
];

/// For each pair of channels: their correlation, the ratio of their spreads, the gain and phase of the second at
/// their strongest shared frequency, and their coherence in bands. Three channels also give symmetrical components.
/// One channel gives no columns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ChannelRelations {
    /// How many bands of coherence.
    pub bands: usize,
}

impl Default for ChannelRelations {
    fn default() -> Self {
        Self { bands: 8 }
    }
}

impl ChannelRelations {
    /// Coherence means nothing without several segments to average.
    fn coherence_bands(&self, layout: &Layout) -> Bands {
        Bands::new(layout, Some(WELCH_SEGMENT.min(layout.length / 4))).at_most(Some(self.bands))
    }
}

impl Definition for ChannelRelations {
    fn check(&self) -> Result<()> {
        Error::check_count("bands", self.bands, 1..=WELCH_SEGMENT / 2)
    }

    fn columns<'a>(&'a self, Context { layout, .. }: Context<'a>) -> Columns<'a> {
        let (bands, pairs) = (self.coherence_bands(layout), pairs(layout.channels.len()).collect::<Vec<_>>());
        let each = OF_PAIRS.len() + bands.count;
        let count = pairs.len() * each + if layout.channels.len() == 3 { OF_THREE_PHASES.len() } else { 0 };
        let column = move |index: usize| match (pairs.get(index / each), (index % each).checked_sub(OF_PAIRS.len())) {
            (Some(pair), None) => Column::named(OF_PAIRS[index % each]).in_channels(layout, pair),
            (Some(pair), Some(band)) => Column::of_band("coherence", bands.band_hz(band)).in_channels(layout, pair),
            (None, _) => Column::named(OF_THREE_PHASES[index - pairs.len() * each]).in_channels(layout, &[0, 1, 2]),
        };
        Columns { count, column: Box::new(column) }
    }

    fn work(&self, layout: &Layout) -> f64 {
        let others = layout.channels.len().saturating_sub(1) as f64;
        layout.samples() * (8.0 * others.min(1.0) + 0.8 * others)
    }

    fn plan(&self, context: Context) -> Result<Plan> {
        let bands = self.coherence_bands(context.layout);
        Ok(Box::new(move |window, row| {
            if window.len() > 1 {
                relate(window, &bands, row);
            }
            Ok(())
        }))
    }
}

fn pairs(channels: usize) -> impl Iterator<Item = [usize; 2]> {
    (0..channels).flat_map(move |first| (first + 1..channels).map(move |second| [first, second]))
}

fn relate(window: &Window, bands: &Bands, row: &mut Vec<f64>) {
    let length = window[0].len();
    let of_segment = tapered_transform(bands.segment.min(length), bands.segment);
    let transforms = |signal: &&[f64]| covering_segments(signal, bands.segment).map(&of_segment).collect();
    let segments: Vec<Vec<_>> = window.iter().map(transforms).collect();
    let powers: Vec<_> = segments.iter().map(|own| cross_spectrum(own, own)).collect();
    let spectra: Vec<_> = window.iter().copied().map(tapered_transform(length, length)).collect();
    let line_powers: Vec<Vec<f64>> =
        spectra.iter().map(|bins| bins.iter().map(Complex64::norm_sqr).collect()).collect();
    let moments: Vec<_> = window.iter().map(|signal| Moments::of(signal)).collect();

    for [a, b] in pairs(window.len()) {
        let line = strongest_line(line_powers[a].iter().zip(&line_powers[b]).map(|(a, b)| a * b));
        let (first, second) = (&spectra[a][line.clone()], &spectra[b][line]);
        let phase = inner(second, first);
        row.extend([
            correlation_given([window[a], window[b]], [moments[a], moments[b]]),
            log_amplitude_ratio(moments[b].variance, moments[a].variance),
            log_amplitude_ratio(inner(second, second).re, inner(first, first).re),
            ratio(phase.re, phase.norm()),
            ratio(phase.im, phase.norm()),
        ]);
        let cross = cross_spectrum(&segments[a], &segments[b]);
        let coherence = |bin: usize| ratio(cross[bin].norm_sqr(), powers[a][bin].re * powers[b][bin].re);
        row.extend(bands.ranges().map(|bins| bins.clone().map(coherence).sum::<f64>() / bins.len() as f64));
    }
    if let [a, b, c] = spectra.as_slice() {
        row.extend(symmetrical_components([a, b, c]));
    }
}

/// Fortescue's components at the strongest frequency. The stronger rotation counts as the positive sequence, so that
/// the phases may be wired in either order.
fn symmetrical_components(phases: [&[Complex64]; 3]) -> [f64; OF_THREE_PHASES.len()] {
    let [a, b, c] = phases;
    let line = strongest_line((0..a.len()).map(|bin| a[bin].norm_sqr() + b[bin].norm_sqr() + c[bin].norm_sqr()));
    let sequence = |turns: f64| -> Vec<Complex64> {
        let turn = Complex64::cis(TAU * turns / 3.0);
        line.clone().map(|bin| (a[bin] + turn * (b[bin] + turn * c[bin])) / 3.0).collect()
    };
    let power = |sequence: &[Complex64]| inner(sequence, sequence).re;
    let [zero, mut positive, mut negative] = [0.0, 1.0, 2.0].map(sequence);
    if power(&negative) > power(&positive) {
        std::mem::swap(&mut positive, &mut negative);
    }
    let total = power(&zero) + power(&positive) + power(&negative);
    let [negative, zero] = [negative, zero].map(|other| {
        let relative = inner(&other, &positive);
        [log_amplitude_ratio(power(&other), power(&positive)), ratio(relative.re, total), ratio(relative.im, total)]
    });
    let level = 0.5 * log_power(power(&positive) / a.len() as f64, total / a.len() as f64);
    [level, negative[0], negative[1], negative[2], zero[0], zero[1], zero[2]]
}

/// The strongest bin and its neighbours, over which the Hann taper spreads a tone.
fn strongest_line(powers: impl ExactSizeIterator<Item = f64>) -> Range<usize> {
    let bins = powers.len();
    let strongest = position_of_greatest(powers);
    strongest.saturating_sub(1)..bins.min(strongest + 2)
}

fn inner(first: &[Complex64], second: &[Complex64]) -> Complex64 {
    first.iter().zip(second).map(|(a, b)| a * b.conj()).sum()
}

/// The sum over segments, bin by bin.
fn cross_spectrum(first: &[Vec<Complex64>], second: &[Vec<Complex64>]) -> Vec<Complex64> {
    let mut sums = vec![Complex64::ZERO; first[0].len()];
    for (first, second) in first.iter().zip(second) {
        sums.iter_mut().zip(first.iter().zip(second)).for_each(|(sum, (a, b))| *sum += a * b.conj());
    }
    sums
}

/// The channels may have different units, so neither power sets a floor for the other unless it is silent.
fn log_amplitude_ratio(power: f64, other_power: f64) -> f64 {
    let reference = if power.min(other_power) > 0.0 { 0.0 } else { power + other_power };
    0.5 * (log_power(power, reference) - log_power(other_power, reference))
}
