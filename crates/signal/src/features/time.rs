//! The drum paper's eleven features in time.

use serde::{Deserialize, Serialize};

use super::{Columns, Context, Definition, Layout, Plan, each_channel};
use crate::Result;
use crate::moments::{Moments, mean_by, peak, ratio};

const NAMES: [&str; 11] = [
    "mean",
    "standard deviation",
    "variance",
    "peak",
    "peak factor",
    "kurtosis",
    "skewness",
    "rms",
    "waveform factor",
    "impulse factor",
    "shape factor",
];

/// Mean, standard deviation, variance, peak, peak factor, excess kurtosis, skewness, RMS, and the waveform, impulse
/// and shape factors. A ratio whose denominator is 0 is 0.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Time {}

impl Definition for Time {
    fn columns<'a>(&'a self, context: Context<'a>) -> Columns<'a> {
        Columns::named(context.layout, NAMES.to_vec())
    }

    fn work(&self, layout: &Layout) -> f64 {
        2.0 * layout.samples()
    }

    fn plan(&self, _: Context) -> Result<Plan> {
        each_channel(|signal, row| {
            let moments = Moments::of(signal);
            let (peak, rms) = (peak(signal), moments.rms());
            let mean_size = mean_by(signal, f64::abs);
            let root_amplitude = mean_by(signal, |sample| sample.abs().sqrt()).powi(2);
            row.extend([
                moments.mean,
                moments.std(),
                moments.variance,
                peak,
                ratio(peak, rms),
                if moments.variance > 0.0 { moments.standardised::<4>(signal) - 3.0 } else { 0.0 },
                moments.standardised::<3>(signal),
                rms,
                ratio(rms, mean_size),
                ratio(peak, mean_size),
                ratio(rms, root_amplitude),
            ]);
            Ok(())
        })
    }
}
