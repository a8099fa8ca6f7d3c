//! How far the spectrum stands above its surroundings.

use serde::{Deserialize, Serialize};

use super::bands::Bands;
use super::logarithm::take_logs;
use super::{Columns, Context, Definition, Layout, Plan, each_channel};
use crate::{Error, Result};

/// The log spectrum less its running mean, or 0 where it lies below that floor. Tones remain, while the gain and the
/// broad resonances of the sensor and its mounting drop out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SpectralPeaks {
    /// The length of Welch's segments; the whole window by default.
    pub segment: Option<usize>,
    /// The most columns for a channel. Neighbouring bins are averaged to meet it, before the floor is found.
    pub bins: Option<usize>,
    /// How many columns on each side make the floor.
    pub reach: usize,
}

impl Default for SpectralPeaks {
    fn default() -> Self {
        Self { segment: None, bins: None, reach: 16 }
    }
}

impl SpectralPeaks {
    fn bands(&self, layout: &Layout) -> Bands {
        Bands::new(layout, self.segment).at_most(self.bins)
    }
}

impl Definition for SpectralPeaks {
    fn check(&self) -> Result<()> {
        Error::check_count("reach", self.reach, 1..=usize::MAX)?;
        Bands::check(self.segment, self.bins)
    }

    fn columns<'a>(&'a self, Context { layout, .. }: Context<'a>) -> Columns<'a> {
        let bands = self.bands(layout);
        Columns::per_channel(layout, bands.count, move |band| bands.line("peak", band))
    }

    fn work(&self, layout: &Layout) -> f64 {
        self.bands(layout).work(layout) + layout.samples()
    }

    fn plan(&self, context: Context) -> Result<Plan> {
        let bands = self.bands(context.layout);
        let reach = self.reach.min(bands.count);
        each_channel(move |signal, row| {
            let mut logs = bands.mean_powers(signal);
            take_logs(&mut logs);
            row.extend(above_floor(&logs, reach).map(|excess| excess.max(0.0)));
            Ok(())
        })
    }
}

/// Each of `logs` less their mean within `reach` of it.
pub(super) fn above_floor(logs: &[f64], reach: usize) -> impl Iterator<Item = f64> {
    let mut sums = vec![0.0; logs.len() + 1];
    let mut sum = 0.0;
    for (slot, log) in sums[1..].iter_mut().zip(logs) {
        sum += log;
        *slot = sum;
    }
    logs.iter().enumerate().map(move |(band, log)| {
        let (from, to) = (band.saturating_sub(reach), (band + reach + 1).min(logs.len()));
        log - (sums[to] - sums[from]) / (to - from) as f64
    })
}
