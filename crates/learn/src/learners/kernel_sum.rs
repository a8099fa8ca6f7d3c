//! What kernel ridge, the LS-SVM and the RBF network share: each finds weights for Gaussian kernels about its rows.
//!
//! A search measures distances once, and builds each kernel once for all the settings that follow the width.

use super::{Predictor, Trial};
use crate::numeric::layers::{Expansion, Linear, kernel};
use crate::numeric::points::Points;
use crate::{Matrix, Result, Samples, Target};

pub(super) trait KernelSum: Sync {
    /// The gamma of each kernel to try, given the squared distances among the rows.
    fn gammas(&self, distances: &Matrix) -> Vec<f64>;

    /// The weights for one kernel, at each of the remaining settings in turn.
    fn solve(&self, kernel: Matrix, target: &Target) -> Result<Vec<Linear>>;

    fn fit_kernels(&self, samples: &Samples) -> Result<Expansion> {
        let centres = Points::new(samples.x);
        let distances = centres.mutual_distances(samples.x);
        let gamma = self.gammas(&distances)[0];
        let sums = self.solve(kernel(distances, gamma), samples.y)?.swap_remove(0);
        Ok(Expansion { centres, gamma, sums }.pruned(samples.x))
    }

    fn sweep_kernels(&self, trial: &Trial) -> Result<Vec<f64>> {
        let centres = Points::new(trial.train.x);
        let (among, to_test) = (centres.mutual_distances(trial.train.x), centres.distances(trial.test));
        drop(centres);
        let gammas = self.gammas(&among);
        trial.in_parallel(gammas.len(), |index| {
            let maps = self.solve(kernel(among.clone(), gammas[index]), trial.train.y)?;
            let to_test = kernel(to_test.clone(), gammas[index]);
            Ok(maps.iter().flat_map(|map| map.apply(&to_test).into_vec()).collect())
        })
    }
}

impl Predictor for Expansion {
    fn predict(&self, x: &Matrix) -> Matrix {
        self.apply(x)
    }

    fn check(&self, columns: usize) -> Result<usize> {
        self.outputs(columns)
    }
}
