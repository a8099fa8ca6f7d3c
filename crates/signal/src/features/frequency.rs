//! The drum paper's ten features in frequency.

use serde::{Deserialize, Serialize};

use super::{Columns, Context, Definition, Layout, Plan, each_channel};
use crate::moments::{Moments, peak};
use crate::{Result, spectrum};

const SPECTRA: [&str; 2] = ["amplitude spectrum", "power density"];
const SUMMARIES: [&str; 5] = ["mean", "rms", "standard deviation", "variance", "peak"];

/// The mean, RMS, standard deviation, variance and peak of the amplitude spectrum, then of Welch's power density.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Frequency {}

impl Definition for Frequency {
    fn columns<'a>(&'a self, context: Context<'a>) -> Columns<'a> {
        let names = SPECTRA.iter().flat_map(|spectrum| SUMMARIES.map(|summary| format!("{spectrum} {summary}")));
        Columns::named(context.layout, names.collect())
    }

    fn work(&self, layout: &Layout) -> f64 {
        7.0 * layout.samples()
    }

    fn plan(&self, context: Context) -> Result<Plan> {
        let sample_rate = context.layout.sample_rate;
        each_channel(move |signal, row| {
            for bins in [spectrum::amplitude(signal)?, spectrum::welch(signal, sample_rate, spectrum::WELCH_SEGMENT)?] {
                let moments = Moments::of(&bins);
                row.extend([moments.mean, moments.rms(), moments.std(), moments.variance, peak(&bins)]);
            }
            Ok(())
        })
    }
}
