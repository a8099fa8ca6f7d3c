//! Ridge regression on the numbers or the one-hot classes, with an intercept that is not penalised.
//!
//! It solves in the space of the rows or of the columns, whichever is smaller, and keeps one weight per column.

use serde::{Deserialize, Serialize};

use super::{Method, Predictor, Size, Trial};
use crate::keys::{Domain, Key, Tunable};
use crate::numeric::dense::{ROUNDING, Side, row_products, solve_shifted};
use crate::numeric::layers::Linear;
use crate::numeric::vector::{add_scaled, centre, centred, dot};
use crate::view::{View, slices};
use crate::{Error, Grid, Matrix, Result};

/// A Gram matrix of this size takes 800 MB.
const LONGEST_SIDE: usize = 10_000;

/// The settings of ridge regression.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Ridge {
    /// The penalty, over the sum of the columns' variances (the mean diagonal of the Gram matrix), so that one grid
    /// suits any width. Default: 9 values from 1e-5 to 1000.
    pub alpha: Grid,
}

impl Default for Ridge {
    fn default() -> Self {
        Self { alpha: Grid::decades(1e-5, 1e3, 9) }
    }
}

impl Tunable for Ridge {
    fn keys(&mut self) -> Vec<Key<'_>> {
        vec![Key("alpha", &mut self.alpha, Domain::Positive)]
    }
}

impl Method for Ridge {
    type Model = Linear;

    fn work(&self, Size { rows, columns, outputs }: Size) -> f64 {
        let (side, alphas) = (rows.min(columns), self.alpha.len() as f64);
        rows * columns * (2.0 + 0.012 * side + 0.03 * alphas * outputs) + 0.008 * side.powi(3) * alphas.min(8.0)
    }

    /// With several alphas, the map puts out each one's outputs in turn.
    fn fit(&self, trial: &Trial) -> Result<Linear> {
        let (rows, columns, outputs) = (trial.x.rows(), trial.x.cols(), trial.y.outputs());
        if rows.min(columns) > LONGEST_SIDE {
            return Err(Error::TooLarge(format!(
                "the table has {rows} rows and {columns} columns, but ridge needs one of these to be at most {LONGEST_SIDE}"
            )));
        }
        let shifted = trial.x.less_first_row();
        let mut targets = trial.y.to_matrix().transposed();
        let target_means: Vec<f64> = targets.iter_rows_mut().map(centre).collect();
        let solve = |gram: Matrix, right: &Matrix| {
            let variance = gram.trace() / rows as f64;
            // Centring the products of rows spreads their rounding over all of them.
            let least = if columns > rows { ROUNDING * rows as f64 } else { 0.0 };
            let shifts: Vec<f64> = self.alpha.values().iter().map(|alpha| alpha.max(least) * variance).collect();
            solve_shifted(&gram, &shifts, right)
        };
        // Weights that sum to zero need no centred table, and one more row of them gives its means in the same pass.
        let sums_and_means = |mut weights: Matrix| {
            weights.push_row(&vec![1.0 / rows as f64; rows]);
            let sums = shifted.weighted_sums(&weights);
            (sums.slice_rows(0..sums.rows() - 1), sums.row(sums.rows() - 1).to_vec())
        };
        let (weights, mut means) = if columns > rows {
            let gram = centred(centred(shifted.gram(Side::Rows)).transposed());
            sums_and_means(centred(solve(gram, &targets)?))
        } else {
            let (mut gram, (right, means)) = (shifted.gram(Side::Columns), sums_and_means(targets));
            gram.iter_rows_mut().zip(&means).for_each(|(row, mean)| add_scaled(row, -mean * rows as f64, &means));
            (solve(gram, &right)?, means)
        };
        add_scaled(&mut means, 1.0, trial.x.slice(0..1, 0..columns).as_slice());
        let offset = |map: usize| target_means[map % outputs] - dot(weights.row(map), &means);
        Ok(Linear { offsets: (0..weights.rows()).map(offset).collect(), weights })
    }

    fn sweep(&self, trial: &Trial, test: &View) -> Result<Vec<f64>> {
        let Linear { weights, offsets } = self.fit(trial)?;
        let (rows, outputs) = (test.rows(), trial.y.outputs());
        let mut found = Matrix::zeros(self.alpha.len() * rows, outputs);
        for part in slices(0..rows, 32) {
            for (row, sums) in part.clone().zip(row_products(&test.slice(part, 0..test.cols()), &weights).iter_rows()) {
                for (map, (sum, offset)) in sums.iter().zip(&offsets).enumerate() {
                    found.row_mut(map / outputs * rows + row)[map % outputs] = sum + offset;
                }
            }
        }
        Ok(found.into_vec())
    }
}

impl Predictor for Linear {
    fn predict(&self, x: &Matrix) -> Matrix {
        self.apply(x)
    }

    fn check(&self, columns: usize) -> Result<usize> {
        self.outputs(columns)
    }
}
