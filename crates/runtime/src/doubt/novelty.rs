//! Whether the spectrum of each channel is like anything that training saw.
//!
//! Each channel's [`BandLevels`] are taken as one Gaussian cloud. A window is unfamiliar if it lies far from the cloud,
//! or if all its levels have moved together, as under a wrong gain. The second test matters because machines differ
//! tenfold in their loud bands while their quiet bands hardly move.

use loadsift_learn::Gaussian;
use serde::{Deserialize, Serialize};

use super::levels::BandLevels;

/// A detector of unfamiliar windows.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Novelty {
    /// One for each channel.
    pub clouds: Vec<Gaussian>,
    /// The most that a familiar window departs from them.
    pub limits: Departure,
}

/// How far a window is from the clouds, on its worst channel.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub struct Departure {
    /// Mahalanobis distance.
    pub distance: f64,
    /// The size of the logarithm of the gain that best explains the window.
    pub log_gain: f64,
}

impl Novelty {
    /// Whether a window with these levels is unlike those of training.
    pub fn is_unfamiliar(&self, levels: &BandLevels) -> bool {
        let departure = Departure::of(levels, &self.clouds);
        departure.distance > self.limits.distance || departure.log_gain > self.limits.log_gain
    }
}

impl Departure {
    /// Of a window with these levels.
    pub fn of(window: &BandLevels, clouds: &[Gaussian]) -> Self {
        let mut worst = Self::default();
        for (levels, cloud) in window.0.iter().zip(clouds) {
            let offsets: Vec<f64> = levels.iter().zip(&cloud.mean).map(|(level, mean)| level - mean).collect();
            let weigh = |row: &[f64]| row.iter().zip(&offsets).map(|(weight, offset)| weight * offset).sum::<f64>();
            let weighted: Vec<f64> = cloud.precision.iter_rows().map(weigh).collect();
            // The generalised least-squares estimate of a shift common to all levels.
            let log_gain = weighted.iter().sum::<f64>() / cloud.precision.as_slice().iter().sum::<f64>();
            worst.distance = worst.distance.max(weigh(&weighted).sqrt());
            worst.log_gain = worst.log_gain.max(log_gain.abs());
        }
        worst
    }
}
