//! The logarithm of the power spectrum.

use serde::{Deserialize, Serialize};

use super::bands::Bands;
use super::logarithm::take_logs;
use super::{Columns, Context, Definition, Layout, Plan, each_channel};
use crate::Result;

/// The natural logarithm of the power in each bin, under a Hann taper.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LogSpectrum {
    /// The length of Welch's segments; the whole window by default.
    pub segment: Option<usize>,
    /// The most columns for a channel. Neighbouring bins are averaged to meet it.
    pub bins: Option<usize>,
}

impl LogSpectrum {
    fn bands(&self, layout: &Layout) -> Bands {
        Bands::new(layout, self.segment).at_most(self.bins)
    }
}

impl Definition for LogSpectrum {
    fn check(&self) -> Result<()> {
        Bands::check(self.segment, self.bins)
    }

    fn columns<'a>(&'a self, Context { layout, .. }: Context<'a>) -> Columns<'a> {
        let bands = self.bands(layout);
        Columns::per_channel(layout, bands.count, move |band| bands.line("spectrum", band))
    }

    fn work(&self, layout: &Layout) -> f64 {
        self.bands(layout).work(layout)
    }

    fn plan(&self, context: Context) -> Result<Plan> {
        let bands = self.bands(context.layout);
        each_channel(move |signal, row| {
            let mut powers = bands.mean_powers(signal);
            take_logs(&mut powers);
            row.extend(powers);
            Ok(())
        })
    }
}
