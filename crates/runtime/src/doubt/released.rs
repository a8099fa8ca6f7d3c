//! The test for unfamiliar windows in model files of format 1, which keep their own answers. Nothing fits one now.
//!
//! Each channel's log levels are taken as one Gaussian cloud. A window is unfamiliar if it lies far from the cloud, or
//! if all its levels have moved together, as under a wrong gain.

use loadsift_learn::Matrix;
use loadsift_signal::spectrum::welch;
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::window::Windowing;

/// Bands of the spectrum, spaced evenly in the logarithm of frequency; short windows get fewer.
const BANDS: usize = 24;
const LONGEST_SEGMENT: usize = 1024;
/// Power this far below the mean is rounding, and is not told apart.
const DYNAMIC_RANGE: f64 = 1e-10;

/// The test, as format 1 stores it.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct BandClouds {
    /// One for each channel.
    clouds: Vec<Gaussian>,
    limits: Limits,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
struct Gaussian {
    mean: Vec<f64>,
    precision: Matrix,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
struct Limits {
    /// Mahalanobis distance.
    distance: f64,
    /// The size of the logarithm of the gain that best explains the window.
    log_gain: f64,
}

impl BandClouds {
    pub(super) fn is_unfamiliar(&self, window: &[&[f64]], windowing: Windowing) -> Result<bool> {
        let usual = windowing.shortest().min(LONGEST_SEGMENT);
        for (samples, cloud) in window.iter().zip(&self.clouds) {
            let levels = levels(samples, 1 << usual.ilog2(), (usual / 8).clamp(1, BANDS))?;
            let offsets: Vec<f64> = levels.iter().zip(&cloud.mean).map(|(level, mean)| level - mean).collect();
            let weigh = |row: &[f64]| row.iter().zip(&offsets).map(|(weight, offset)| weight * offset).sum::<f64>();
            let weighted: Vec<f64> = cloud.precision.iter_rows().map(weigh).collect();
            // The generalised least-squares estimate of a shift common to all levels.
            let log_gain = weighted.iter().sum::<f64>() / cloud.precision.as_slice().iter().sum::<f64>();
            if weigh(&weighted).sqrt() > self.limits.distance || log_gain.abs() > self.limits.log_gain {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// The log level in each band, of the whole less its mean, and of the whole.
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
