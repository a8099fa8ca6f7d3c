//! Ridge regression on the numbers or the one-hot classes, with an intercept that is not penalised.
//!
//! It solves in the space of the rows or of the columns, whichever is smaller, and keeps one weight per column.

use serde::{Deserialize, Serialize};

use super::{Method, Predictor, Size, Trial};
use crate::keys::{Domain, Key, Tunable};
use crate::numeric::compact::round_weights;
use crate::numeric::dense::{ROUNDING, Side, row_products, solve_shifted};
use crate::numeric::layers::Linear;
use crate::numeric::vector::{add_scaled, centre, centred, dot};
use crate::view::{View, slices};
use crate::{Error, Grid, Matrix, Result, Target};

/// A Gram matrix of this size takes 800 MB.
const LONGEST_SIDE: usize = 10_000;

/// The settings of ridge regression.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Ridge {
    /// The penalty, over the sum of the columns' variances (the mean diagonal of the Gram matrix), so that one grid
    /// suits any width. Default: 9 values from 1e-5 to 1000.
    pub alpha: Grid,
    /// Whether to keep the weights in 32 bits. Default false.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub compact: bool,
}

impl Default for Ridge {
    fn default() -> Self {
        Self { alpha: Grid::decades(1e-5, 1e3, 9), compact: false }
    }
}

impl Tunable for Ridge {
    fn keys(&mut self) -> Vec<Key<'_>> {
        vec![Key("alpha", &mut self.alpha, Domain::Positive)]
    }
}

impl Ridge {
    /// Solves with each alpha in turn, but none below `least`.
    fn solve(&self, gram: &Matrix, rows: usize, least: f64, right: &Matrix) -> Result<Matrix> {
        let variance = gram.trace() / rows as f64;
        let shifts: Vec<f64> = self.alpha.values().iter().map(|alpha| alpha.max(least) * variance).collect();
        solve_shifted(gram, &shifts, right)
    }

    /// The weights of the rows, which sum to zero, from the inner products among them.
    fn weigh_rows(&self, mut products: Matrix, targets: &Matrix) -> Result<Matrix> {
        let (rows, mut means) = (products.rows(), products.column_means());
        centre(&mut means);
        for row in products.iter_rows_mut() {
            centre(row);
            add_scaled(row, -1.0, &means);
        }
        // Centring the products of rows spreads their rounding over all of them.
        self.solve(&products, rows, ROUNDING * rows as f64, targets).map(centred)
    }

    /// The same map as [`Method::fit`] gives, but of a row's inner products with the training rows.
    fn fit_to_products(&self, products: Matrix, target: &Target) -> Result<Linear> {
        let ((targets, target_means), means) = (centred_targets(target), products.column_means());
        Ok(through_means(self.weigh_rows(products, &targets)?, &means, &target_means))
    }
}

/// A row for each output, less its mean, and those means.
fn centred_targets(target: &Target) -> (Matrix, Vec<f64>) {
    let mut targets = target.to_matrix().transposed();
    let means = targets.iter_rows_mut().map(centre).collect();
    (targets, means)
}

/// The map with these weights that takes the mean row to the mean target.
fn through_means(weights: Matrix, means: &[f64], target_means: &[f64]) -> Linear {
    let offset = |map: usize| target_means[map % target_means.len()] - dot(weights.row(map), means);
    Linear { offsets: (0..weights.rows()).map(offset).collect(), weights }
}

impl Method for Ridge {
    type Model = Linear;

    fn work(&self, Size { rows, columns, outputs }: Size) -> f64 {
        let (side, alphas) = (rows.min(columns), self.alpha.len() as f64);
        rows * columns * (2.0 + 0.012 * side + 0.03 * alphas * outputs) + 0.008 * side.powi(3) * alphas.min(8.0)
    }

    /// With several alphas, the map puts out each one's outputs in turn.
    fn fit(&self, trial: &Trial) -> Result<Linear> {
        let (rows, columns) = (trial.x.rows(), trial.x.cols());
        if rows.min(columns) > LONGEST_SIDE {
            return Err(Error::TooLarge(format!(
                "the table has {rows} rows and {columns} columns, but ridge needs one of these to be at most {LONGEST_SIDE}"
            )));
        }
        let shifted = trial.x.less_first_row();
        let (targets, target_means) = centred_targets(trial.y);
        // Weights that sum to zero need no centred table, and one more row of them gives its means in the same pass.
        let sums_and_means = |mut weights: Matrix| {
            weights.push_row(&vec![1.0 / rows as f64; rows]);
            let sums = shifted.weighted_sums(&weights);
            (sums.slice_rows(0..sums.rows() - 1), sums.row(sums.rows() - 1).to_vec())
        };
        let (mut weights, mut means) = if columns > rows {
            sums_and_means(self.weigh_rows(shifted.gram(Side::Rows), &targets)?)
        } else {
            let (mut gram, (right, means)) = (shifted.gram(Side::Columns), sums_and_means(targets));
            gram.iter_rows_mut().zip(&means).for_each(|(row, mean)| add_scaled(row, -mean * rows as f64, &means));
            (self.solve(&gram, rows, 0.0, &right)?, means)
        };
        if self.compact {
            round_weights(&mut weights);
        }
        add_scaled(&mut means, 1.0, trial.x.slice(0..1, 0..columns).as_slice());
        Ok(through_means(weights, &means, &target_means))
    }

    fn sweep(&self, trial: &Trial, test: &View) -> Result<Vec<f64>> {
        let (Linear { weights, offsets }, products) = match trial.x.known_products(trial.x) {
            Some(among) => (self.fit_to_products(among, trial.y)?, test.known_products(trial.x)),
            None => (self.fit(trial)?, None),
        };
        let test = &products.as_ref().map_or_else(|| test.clone(), View::whole);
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
    fn coefficients(&self) -> Option<(&Matrix, &[f64])> {
        Some((&self.weights, &self.offsets))
    }

    fn predict(&self, x: &Matrix) -> Matrix {
        self.apply(x)
    }

    fn check(&self, columns: usize) -> Result<usize> {
        self.outputs(columns)
    }
}
