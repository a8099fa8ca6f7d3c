//! The least-squares SVM, weighted against outliers (Suykens et al. 2002), with a Gaussian kernel.

use serde::{Deserialize, Serialize};

use super::kernel_sum::KernelSum;
use super::{Method, Size, Trial};
use crate::keys::{Domain, Key, Tunable};
use crate::numeric::dense::Cholesky;
use crate::numeric::layers::{Expansion, Linear};
use crate::numeric::vector::{add_scaled, sum};
use crate::samples::take;
use crate::view::View;
use crate::{Grid, Matrix, Result, Target};

/// A row keeps its whole weight up to the first of these residuals, in robust standard deviations, and has the least
/// from the second on.
const FADE: (f64, f64) = (2.5, 3.0);
const LEAST_WEIGHT: f64 = 1e-4;

/// The settings of a least-squares SVM.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LsSvm {
    /// The cost of a squared error. Default: 7 values from 0.01 to 10,000.
    pub c: Grid,
    /// The kernel is exp(−gamma·d²). Default: 11 values from 0.001 to 100.
    pub gamma: Grid,
    /// Whether to fit again with less weight on the rows that the first fit missed. Default true.
    pub weighted: bool,
}

impl Default for LsSvm {
    fn default() -> Self {
        Self { c: Grid::decades(0.01, 1e4, 7), gamma: Grid::decades(1e-3, 100.0, 11), weighted: true }
    }
}

impl Tunable for LsSvm {
    fn keys(&mut self) -> Vec<Key<'_>> {
        vec![Key("gamma", &mut self.gamma, Domain::Positive), Key("c", &mut self.c, Domain::Positive)]
    }
}

impl KernelSum for LsSvm {
    fn gammas(&self, _distances: &Matrix) -> Vec<f64> {
        self.gamma.values().to_vec()
    }

    fn solve(&self, kernel: Matrix, target: &Target) -> Result<Vec<Linear>> {
        let targets = target.to_matrix().transposed();
        let solve = |&c: &f64| {
            let plain = solve_with_costs(&kernel, &targets, &vec![c; kernel.rows()])?;
            let weights = if self.weighted { row_weights(&plain, target) } else { Vec::new() };
            if weights.iter().all(|&weight| weight == 1.0) {
                return Ok(plain);
            }
            solve_with_costs(&kernel, &targets, &weights.iter().map(|weight| c * weight).collect::<Vec<_>>())
        };
        self.c.values().iter().map(solve).collect()
    }
}

/// Solves (K + diag(1/cost))·a + b = y with Σa = 0, for each row y of `targets`.
fn solve_with_costs(kernel: &Matrix, targets: &Matrix, costs: &[f64]) -> Result<Linear> {
    let mut right = targets.clone();
    right.push_row(&vec![1.0; costs.len()]);
    let solved = Cholesky::new(kernel.clone(), |row| 1.0 / costs[row])?.solve(right);
    let (mut weights, for_ones) = (solved.slice_rows(0..targets.rows()), solved.row(targets.rows()));
    let balance = |weights: &mut [f64]| {
        let offset = sum(weights) / sum(for_ones);
        add_scaled(weights, -offset, for_ones);
        offset
    };
    Ok(Linear { offsets: weights.iter_rows_mut().map(balance).collect(), weights })
}

fn row_weights(plain: &Linear, target: &Target) -> Vec<f64> {
    // A row's residual is in proportion to its kernel weight.
    let mut residuals = plain.weights.row(0).to_vec();
    if let Target::Classes { .. } = target {
        // A row is judged on its own class's output, beside its classmates: a rare class is no outlier.
        for (class, rows) in target.strata().iter().enumerate().filter(|(_, rows)| !rows.is_empty()) {
            let [_, median, _] = quartiles(take(plain.weights.row(class), rows));
            rows.iter().for_each(|&row| residuals[row] = plain.weights.row(class)[row] - median);
        }
    }
    let [lower, _, upper] = quartiles(residuals.clone());
    let deviation = (upper - lower) / 1.349;
    let weight = |residual: &f64| ((FADE.1 - residual.abs() / deviation) / (FADE.1 - FADE.0)).clamp(LEAST_WEIGHT, 1.0);
    residuals.iter().map(|residual| if deviation > 0.0 { weight(residual) } else { 1.0 }).collect()
}

fn quartiles(mut values: Vec<f64>) -> [f64; 3] {
    values.sort_by(f64::total_cmp);
    [0.25, 0.5, 0.75].map(|share| {
        let place = share * (values.len() - 1) as f64;
        let (below, above) = (values[place as usize], values[place.ceil() as usize]);
        below + place.fract() * (above - below)
    })
}

impl Method for LsSvm {
    type Model = Expansion;
    const ROW_LIMIT: usize = 5000;

    fn work(&self, Size { rows, columns, .. }: Size) -> f64 {
        rows * rows * (0.02 * columns + self.candidate_count() as f64 * (5.0 + 0.016 * rows))
    }

    fn fit(&self, trial: &Trial) -> Result<Expansion> {
        self.fit_kernels(trial)
    }

    fn sweep(&self, trial: &Trial, test: &View) -> Result<Vec<f64>> {
        self.sweep_kernels(trial, test)
    }
}
