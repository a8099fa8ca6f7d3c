//! What kernel ridge, the LS-SVM and the RBF network share: each finds weights for Gaussian kernels about its rows.
//!
//! A search measures distances once, and builds each kernel once for all the settings that follow the width.

use super::{Predictor, Trial};
use crate::numeric::dense::Side;
use crate::numeric::layers::{Expansion, Linear, kernel};
use crate::numeric::points::Points;
use crate::view::View;
use crate::{Matrix, Result, Target};

/// From this many columns on, distances come faster from inner products.
const WIDE: usize = 128;

pub(super) trait KernelSum: Sync {
    /// The gamma of each kernel to try, given the squared distances among the rows.
    fn gammas(&self, distances: &Matrix) -> Vec<f64>;

    /// The weights for one kernel, at each of the remaining settings in turn.
    fn solve(&self, kernel: Matrix, target: &Target) -> Result<Vec<Linear>>;

    fn fit_kernels(&self, trial: &Trial) -> Result<Expansion> {
        let (gamma, sums) = self.weigh(trial.x, trial.y)?;
        Ok(Expansion::new(&trial.x.to_matrix(), gamma, sums))
    }

    /// The gamma and the weights, for settings that have one value per key.
    fn weigh(&self, x: &View, y: &Target) -> Result<(f64, Linear)> {
        let distances = distances_among(x);
        let gamma = self.gammas(&distances)[0];
        Ok((gamma, self.solve(kernel(distances, gamma), y)?.swap_remove(0)))
    }

    fn sweep_kernels(&self, trial: &Trial, test: &View) -> Result<Vec<f64>> {
        let (among, to_test) = fold_distances(trial.x, test);
        let gammas = self.gammas(&among);
        trial.in_parallel(gammas.len(), |index| {
            let maps = self.solve(kernel(among.clone(), gammas[index]), trial.y)?;
            let to_test = kernel(to_test.clone(), gammas[index]);
            Ok(maps.iter().flat_map(|map| map.apply(&to_test).into_vec()).collect())
        })
    }
}

fn distances_among(x: &View) -> Matrix {
    if x.cols() < WIDE {
        let x = x.to_matrix();
        return Points::new(&x).distances(&x);
    }
    let mut distances = x.less_first_row().gram(Side::Rows);
    let lengths: Vec<f64> = (0..x.rows()).map(|row| distances.row(row)[row]).collect();
    for (distances, own) in distances.iter_rows_mut().zip(&lengths) {
        for (product, other) in distances.iter_mut().zip(&lengths) {
            let distance = own + other - 2.0 * *product;
            // Equal rows must not be left a rounding error apart.
            *product = if distance > 1e-13 * (own + other) { distance } else { 0.0 };
        }
    }
    distances
}

/// The squared distances to the training rows, from themselves and from the test rows.
fn fold_distances(train: &View, test: &View) -> (Matrix, Matrix) {
    let rows = train.rows();
    match train.followed_by(test).filter(|both| both.cols() >= WIDE && both.rows() <= 2 * rows) {
        Some(both) => {
            let distances = distances_among(&both).first_columns(rows);
            (distances.slice_rows(0..rows), distances.slice_rows(rows..both.rows()))
        }
        None => (distances_among(train), Points::new(&train.to_matrix()).distances(&test.to_matrix())),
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
