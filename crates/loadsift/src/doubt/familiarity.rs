//! Whether a window is like anything that training saw.
//!
//! Each channel's [`Portrait`]s are taken as one Gaussian cloud. A window is unfamiliar if it lies far from the cloud,
//! or if all its levels have moved together, as under a wrong gain. The second test matters because machines differ
//! tenfold in their loud bands while their quiet bands hardly move. Both limits come from held-out groups.

use loadsift_learn::{Fold, Gaussian, Matrix};
use serde::{Deserialize, Serialize};

use super::{Portrait, quantile};
use crate::Result;
use crate::split::Rows;

/// The share of each level's variance that is taken to be independent of the others.
const SHRINKAGE: f64 = 0.2;
/// No level is expected to repeat more closely than 10%, whose logarithm has this variance.
const LEAST_VARIANCE: f64 = 0.01;
/// The share of held-out windows that set a limit, and the room left beyond them.
const ORDINARY: f64 = 0.95;
const MARGIN: f64 = 1.15;
/// A smaller change of gain is left to the test of distance.
const LEAST_GAIN: f64 = 3.0;
/// The most windows from which a cloud is estimated.
const MAX_WINDOWS: usize = 2000;
const FOLDS: usize = 5;

#[derive(Clone, Deserialize, Serialize)]
pub(crate) struct Familiarity {
    clouds: Vec<Gaussian>,
    limits: Departure,
}

/// How far a window is from the clouds, on its worst channel.
#[derive(Clone, Copy, Default, Deserialize, Serialize)]
struct Departure {
    /// Mahalanobis distance.
    distance: f64,
    /// The size of the logarithm of the gain that best explains the window.
    log_gain: f64,
}

impl Familiarity {
    pub fn fit(portraits: &[Portrait], rows: &Rows, seed: u64) -> Result<Self> {
        let kept = rows.thin(MAX_WINDOWS);
        let clouds_of = |among: &[usize]| {
            let cloud = |channel: usize| {
                let levels = among.iter().map(|&at| &portraits[kept[at]].0[channel]);
                let levels = Matrix::from_rows(portraits[0].0[channel].len(), levels);
                Gaussian::fit(&levels, SHRINKAGE, LEAST_VARIANCE)
            };
            (0..portraits[0].0.len()).map(cloud).collect::<Result<Vec<_>, _>>()
        };
        let all: Vec<usize> = (0..kept.len()).collect();
        // With nothing to hold out, the training windows stand in, and the margin doubles.
        let (folds, margin) = match rows.take(&kept).split(FOLDS, seed) {
            Ok(split) => (split.folds, MARGIN),
            Err(_) => (vec![Fold { train: all.clone(), test: all.clone() }], 2.0 * MARGIN),
        };
        let mut departures = Vec::new();
        for fold in folds {
            let clouds = clouds_of(&fold.train)?;
            departures.extend(fold.test.iter().map(|&at| Departure::of(&portraits[kept[at]], &clouds)));
        }
        let ordinary = |of: fn(&Departure) -> f64| quantile(departures.iter().map(of).collect(), ORDINARY);
        let limits = Departure {
            distance: margin * ordinary(|departure| departure.distance).max(1.0),
            log_gain: ordinary(|departure| departure.log_gain).max(LEAST_GAIN.ln()),
        };
        Ok(Self { clouds: clouds_of(&all)?, limits })
    }

    pub fn is_unfamiliar(&self, portrait: &Portrait) -> bool {
        let departure = Departure::of(portrait, &self.clouds);
        departure.distance > self.limits.distance || departure.log_gain > self.limits.log_gain
    }
}

impl Departure {
    fn of(portrait: &Portrait, clouds: &[Gaussian]) -> Self {
        let mut worst = Self::default();
        for (levels, cloud) in portrait.0.iter().zip(clouds) {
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
