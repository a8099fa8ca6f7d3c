//! How strongly tones stand out in each band.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::bands::{Bands, Spacing};
use super::logarithm::take_logs;
use super::spectral_peaks::above_floor;
use super::{Column, Columns, Context, Definition, Layout, Plan, each_channel};
use crate::{Error, Result, hilbert};

/// The bins on each side that make the floor.
const REACH: usize = 16;
/// Below this share of the Nyquist frequency lie the shaft's own tones, which would swamp the envelope of impacts.
const CARRIER_FROM: f64 = 0.125;

/// Each bin's power over its local floor, averaged in log-spaced bands, as ln(1 + mean / 2). The floor is found before
/// bins are pooled, so a narrow line still shows in a wide band, and a line that wanders a little stays in its column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tonality {
    /// How many bands. A short window may have room for fewer.
    pub bands: usize,
    /// Whether to take the tones of the Hilbert envelope, which are the rates of impacts.
    pub envelope: bool,
}

impl Default for Tonality {
    fn default() -> Self {
        Self { bands: 512, envelope: false }
    }
}

impl Tonality {
    fn grid(&self, layout: &Layout) -> Bands {
        Bands::new(layout, None).at_most(Some(self.bands)).spaced(Spacing::Log)
    }
}

impl Definition for Tonality {
    fn check(&self) -> Result<()> {
        Error::check_count("bands", self.bands, 1..=usize::MAX)
    }

    fn columns<'a>(&'a self, Context { layout, .. }: Context<'a>) -> Columns<'a> {
        let bands = self.grid(layout);
        Columns::per_channel(layout, bands.count, move |band| {
            if self.envelope {
                Column { band_hz: None, ..Column::of_band("envelope tonality", bands.band_hz(band)) }
            } else {
                Column::of_band("tonality", bands.band_hz(band))
            }
        })
    }

    fn work(&self, layout: &Layout) -> f64 {
        self.grid(layout).work(layout) + layout.samples() * if self.envelope { 12.0 } else { 3.0 }
    }

    fn plan(&self, Context { layout, .. }: Context) -> Result<Plan> {
        let (bins, of_envelope) = (Bands::new(layout, None), self.envelope);
        let bands: Vec<Range<usize>> = self.grid(layout).ranges().collect();
        each_channel(move |signal, row| {
            let envelope = of_envelope.then(|| hilbert::amplitude_above(signal, CARRIER_FROM));
            let mut logs = bins.powers(envelope.as_deref().unwrap_or(signal));
            take_logs(&mut logs);
            let mut ratios = above_floor(&logs, REACH).map(f64::exp);
            for band in &bands {
                let mean = ratios.by_ref().take(band.len()).sum::<f64>() / band.len() as f64;
                row.push((1.0 + mean / 2.0).ln());
            }
            Ok(())
        })
    }
}
