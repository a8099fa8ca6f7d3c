//! The power in a few broad bands.

use serde::{Deserialize, Serialize};

use super::bands::{Bands, Spacing};
use super::logarithm::{log_power, take_logs};
use super::{Column, Columns, Context, Definition, Layout, Plan, Quantity, each_channel};
use crate::{Error, Result};

/// Linear bands need no more bins than this each. Short segments weigh the whole window alike, which steadies them.
const BINS_PER_BAND: usize = 8;

/// The natural logarithm of the power in each band.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BandEnergies {
    /// How many bands. A short window may have room for fewer.
    pub bands: usize,
    /// How their edges are spread.
    pub spacing: Spacing,
    /// Whether to divide by the total power, which takes out the gain.
    pub relative: bool,
}

impl Default for BandEnergies {
    fn default() -> Self {
        Self { bands: 32, spacing: Spacing::Linear, relative: false }
    }
}

impl BandEnergies {
    fn grid(&self, layout: &Layout) -> Bands {
        let segment = (self.spacing == Spacing::Linear).then(|| self.bands.saturating_mul(2 * BINS_PER_BAND));
        Bands::new(layout, segment).at_most(Some(self.bands)).spaced(self.spacing)
    }
}

impl Definition for BandEnergies {
    fn check(&self) -> Result<()> {
        Error::check_count("bands", self.bands, 1..=usize::MAX)
    }

    fn columns<'a>(&'a self, Context { layout, .. }: Context<'a>) -> Columns<'a> {
        let (bands, quantity) = (self.grid(layout), if self.relative { "band share" } else { "band energy" });
        Columns::per_channel(layout, bands.count, move |band| Column {
            quantity: Quantity::LogPower,
            ..Column::of_band(quantity, bands.band_hz(band))
        })
    }

    fn work(&self, layout: &Layout) -> f64 {
        self.grid(layout).work(layout)
    }

    fn plan(&self, context: Context) -> Result<Plan> {
        let (bands, relative) = (self.grid(context.layout), self.relative);
        each_channel(move |signal, row| {
            let mut powers = bands.powers(signal);
            let reference = if relative { log_power(powers.iter().sum(), 0.0) } else { 0.0 };
            take_logs(&mut powers);
            row.extend(powers.iter().map(|log| log - reference));
            Ok(())
        })
    }
}
