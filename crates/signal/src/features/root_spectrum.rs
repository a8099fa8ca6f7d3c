//! The shape of the spectrum, on a scale between power and its logarithm.

use serde::{Deserialize, Serialize};

use super::bands::{Bands, Spacing};
use super::{Column, Columns, Context, Definition, Layout, Plan, each_channel};
use crate::moments::ratio;
use crate::{Error, Result};

/// The fourth root of each log-spaced band's share of the power. Between two windows, distances in power see only the
/// loudest line, and distances in its logarithm mostly the noise of quiet bands. This lies between them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RootSpectrum {
    /// How many bands. A short window may have room for fewer.
    pub bands: usize,
}

impl Default for RootSpectrum {
    fn default() -> Self {
        Self { bands: 128 }
    }
}

impl RootSpectrum {
    fn grid(&self, layout: &Layout) -> Bands {
        Bands::new(layout, None).at_most(Some(self.bands)).spaced(Spacing::Log)
    }
}

impl Definition for RootSpectrum {
    fn check(&self) -> Result<()> {
        Error::check_count("bands", self.bands, 1..=usize::MAX)
    }

    fn columns<'a>(&'a self, Context { layout, .. }: Context<'a>) -> Columns<'a> {
        let bands = self.grid(layout);
        Columns::per_channel(layout, bands.count, move |band| Column::of_band("root share", bands.band_hz(band)))
    }

    fn work(&self, layout: &Layout) -> f64 {
        self.grid(layout).work(layout)
    }

    fn plan(&self, context: Context) -> Result<Plan> {
        let bands = self.grid(context.layout);
        each_channel(move |signal, row| {
            let powers = bands.powers(signal);
            let total = powers.iter().sum();
            row.extend(powers.iter().map(|&power| ratio(power, total).sqrt().sqrt()));
            Ok(())
        })
    }
}
