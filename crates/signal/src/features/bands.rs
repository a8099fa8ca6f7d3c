//! The bins of a spectrum, pooled into bands.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::columns::rounded;
use super::{Column, Layout};
use crate::{Error, Result, spectrum};

const MIN_SEGMENT: usize = 4;

/// How the edges of bands are spread.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Spacing {
    /// Equal widths.
    #[default]
    Linear,
    /// Equal ratios, except that no band is narrower than a bin.
    Log,
}

/// Bands of whole bins that start at bin 1. Bin 0 is left out, since each segment loses its mean.
#[derive(Clone, Copy)]
pub(super) struct Bands {
    pub segment: usize,
    pub count: usize,
    bins: usize,
    bin_hz: f64,
    spacing: Spacing,
}

impl Bands {
    /// Refuses the `segment` and `bins` settings that several families share.
    pub fn check(segment: Option<usize>, bins: Option<usize>) -> Result<()> {
        segment.map_or(Ok(()), |segment| Error::check_count("segment", segment, MIN_SEGMENT..=usize::MAX))?;
        bins.map_or(Ok(()), |bins| Error::check_count("bins", bins, 1..=usize::MAX))
    }

    /// One band for each bin of a segment, which is at most the window.
    pub fn new(layout: &Layout, segment: Option<usize>) -> Self {
        let segment = segment.unwrap_or(usize::MAX).min(layout.length).max(MIN_SEGMENT);
        let (bins, bin_hz) = (segment / 2, layout.sample_rate / segment as f64);
        Self { segment, count: bins, bins, bin_hz, spacing: Spacing::Linear }
    }

    /// Keeps the lowest `share` of the bins.
    pub fn up_to(self, share: f64) -> Self {
        let bins = ((self.bins as f64 * share) as usize).max(1);
        Self { bins, count: self.count.min(bins), ..self }
    }

    /// Pools the bins into no more than `count` bands.
    pub fn at_most(self, count: Option<usize>) -> Self {
        Self { count: self.count.min(count.unwrap_or(usize::MAX)), ..self }
    }

    pub fn spaced(self, spacing: Spacing) -> Self {
        Self { spacing, ..self }
    }

    /// A bin reaches half way to its neighbours, but not beyond the Nyquist frequency.
    pub fn band_hz(&self, band: usize) -> (f64, f64) {
        let hz = |edge: usize| (edge as f64 - 0.5).min(self.segment as f64 / 2.0) * self.bin_hz;
        (hz(self.edge(band)), hz(self.edge(band + 1)))
    }

    /// A column such as `spectrum 120.5 Hz`, named for the middle of a band's bins.
    pub fn line(&self, quantity: &str, band: usize) -> Column {
        let middle = (self.edge(band) + self.edge(band + 1) - 1) as f64 / 2.0 * self.bin_hz;
        Column { band_hz: Some(self.band_hz(band)), ..Column::named(format!("{quantity} {} Hz", rounded(middle))) }
    }

    /// The bins of each band.
    pub fn ranges(&self) -> impl Iterator<Item = Range<usize>> {
        (1..=self.count).scan(1, |from, band| {
            let to = self.edge(band);
            Some(std::mem::replace(from, to)..to)
        })
    }

    /// The power of a signal in each band.
    pub fn powers(&self, signal: &[f64]) -> Vec<f64> {
        let mut bins = spectrum::power(signal, self.segment);
        if self.count == self.bins {
            bins.copy_within(1..=self.bins, 0);
            bins.truncate(self.bins);
            return bins;
        }
        self.ranges().map(|range| bins[range].iter().sum()).collect()
    }

    /// The mean power of a bin of each band, so that bands of unequal bin counts stay level.
    pub fn mean_powers(&self, signal: &[f64]) -> Vec<f64> {
        let mut powers = self.powers(signal);
        if self.count < self.bins {
            powers.iter_mut().zip(self.ranges()).for_each(|(power, range)| *power /= range.len() as f64);
        }
        powers
    }

    /// Segments overlap by half, which doubles the transforms.
    pub fn work(&self, layout: &Layout) -> f64 {
        layout.samples() * if self.segment < layout.length { 5.0 } else { 3.0 }
    }

    fn edge(&self, band: usize) -> usize {
        match self.spacing {
            Spacing::Linear => 1 + band * self.bins / self.count,
            Spacing::Log => {
                (band + 1).max((self.bins as f64 + 1.0).powf(band as f64 / self.count as f64).round() as usize)
            }
        }
    }
}
