//! The spectrum of the envelope, where the rate of repeated impacts shows.

use serde::{Deserialize, Serialize};

use super::bands::Bands;
use super::logarithm::take_logs;
use super::{Column, Columns, Context, Definition, Layout, Plan, each_channel};
use crate::{Error, Result, hilbert};

/// The log spectrum of the Hilbert envelope. A column's frequency is a rate of modulation, not a band of the signal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct EnvelopeSpectrum {
    /// The length of Welch's segments; the whole window by default.
    pub segment: Option<usize>,
    /// The most columns for a channel. Neighbouring bins are averaged to meet it.
    pub bins: Option<usize>,
    /// The envelope is that of the signal above this share of the Nyquist frequency.
    pub carrier_from: f64,
    /// The columns reach this share of the Nyquist frequency.
    pub up_to: f64,
}

impl Default for EnvelopeSpectrum {
    fn default() -> Self {
        Self { segment: None, bins: None, carrier_from: 0.0, up_to: 0.25 }
    }
}

impl EnvelopeSpectrum {
    fn bands(&self, layout: &Layout) -> Bands {
        Bands::new(layout, self.segment).up_to(self.up_to).at_most(self.bins)
    }
}

impl Definition for EnvelopeSpectrum {
    fn check(&self) -> Result<()> {
        Error::check_share("carrier_from", self.carrier_from)?;
        Error::check_share("up_to", self.up_to)?;
        Bands::check(self.segment, self.bins)
    }

    fn columns<'a>(&'a self, Context { layout, .. }: Context<'a>) -> Columns<'a> {
        let bands = self.bands(layout);
        Columns::per_channel(layout, bands.count, move |band| Column {
            band_hz: None,
            ..bands.line("envelope spectrum", band)
        })
    }

    fn work(&self, layout: &Layout) -> f64 {
        self.bands(layout).work(layout) + 7.0 * layout.samples()
    }

    fn plan(&self, context: Context) -> Result<Plan> {
        let (bands, carrier_from) = (self.bands(context.layout), self.carrier_from);
        each_channel(move |signal, row| {
            let mut powers = bands.mean_powers(&hilbert::amplitude_above(signal, carrier_from));
            take_logs(&mut powers);
            row.extend(powers);
            Ok(())
        })
    }
}
