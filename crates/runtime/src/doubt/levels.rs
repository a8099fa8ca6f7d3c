//! The few features by which a window is found familiar or not.
//!
//! They are the detector's own, since a recipe's features may be blind to amplitude. Every one is the logarithm of a
//! level, so a change of gain moves them all by the same amount.

use loadsift_signal::spectrum::welch;
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::window::Windowing;

/// Bands of the spectrum, spaced evenly in the logarithm of frequency; short windows get fewer.
const BANDS: usize = 24;
const LONGEST_SEGMENT: usize = 1024;
/// Power this far below the mean is rounding, and is not told apart.
const DYNAMIC_RANGE: f64 = 1e-10;

/// For each channel: the log level in each band, of the whole less its mean, and of the whole.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct BandLevels(pub Vec<Vec<f64>>);

impl BandLevels {
    /// The levels of one window of a model that takes `windowing`.
    pub fn of(window: &[&[f64]], windowing: Windowing) -> Result<Self> {
        let usual = windowing.shortest().min(LONGEST_SEGMENT);
        let bands = (usual / 8).clamp(1, BANDS);
        let levels = |samples: &&[f64]| levels(samples, 1 << usual.ilog2(), bands);
        Ok(Self(window.iter().map(levels).collect::<Result<_>>()?))
    }
}

fn levels(samples: &[f64], segment: usize, bands: usize) -> Result<Vec<f64>> {
    let density = welch(samples, 1.0, segment)?;
    let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
    let variance = mean(&density) / 2.0;
    let level = |power: f64| 0.5 * (power + DYNAMIC_RANGE * variance).clamp(f64::MIN_POSITIVE, f64::MAX).ln();

    // Edges are placed for a whole segment, and then carried over to the fewer bins of a shorter signal.
    let (nominal, bins) = ((segment / 2 + 1) as f64, density.len());
    let mut edge = 1.0_f64;
    let band = |band: usize| {
        let start = edge;
        edge = (start * (nominal / start).powf(1.0 / (bands - band) as f64)).round().max(start + 1.0);
        let [start, end] = [start, edge].map(|edge| (edge * bins as f64 / nominal) as usize);
        let start = start.min(bins - 1);
        level(mean(&density[start..end.clamp(start + 1, bins)]))
    };
    Ok((0..bands).map(band).chain([level(variance), level(variance + mean(samples).powi(2))]).collect())
}
