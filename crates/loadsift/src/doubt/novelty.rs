//! Fits the test for unfamiliar spectra and gains. Both its limits come from held-out groups.

use loadsift_learn::{Fold, Gaussian, Matrix};
use loadsift_runtime::doubt::{BandLevels, Departure, Novelty};

use crate::detector::quantile;
use crate::error::Result;
use crate::split::WindowLabels;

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

pub(crate) fn fit_novelty(windows: &[BandLevels], rows: &WindowLabels, seed: u64) -> Result<Novelty> {
    let kept = rows.thin(MAX_WINDOWS);
    let clouds_of = |among: &[usize]| {
        let cloud = |channel: usize| {
            let levels = among.iter().map(|&at| &windows[kept[at]].0[channel]);
            let levels = Matrix::from_rows(windows[0].0[channel].len(), levels);
            Gaussian::fit(&levels, SHRINKAGE, LEAST_VARIANCE)
        };
        (0..windows[0].0.len()).map(cloud).collect::<Result<Vec<_>, _>>()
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
        departures.extend(fold.test.iter().map(|&at| Departure::of(&windows[kept[at]], &clouds)));
    }
    let ordinary = |of: fn(&Departure) -> f64| quantile(departures.iter().map(of).collect(), ORDINARY);
    let limits = Departure {
        distance: margin * ordinary(|departure| departure.distance).max(1.0),
        log_gain: ordinary(|departure| departure.log_gain).max(LEAST_GAIN.ln()),
    };
    Ok(Novelty { clouds: clouds_of(&all)?, limits })
}
