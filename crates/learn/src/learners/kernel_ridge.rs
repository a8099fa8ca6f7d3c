//! Kernel ridge regression about the target's mean, with a Gaussian kernel.

use serde::{Deserialize, Serialize};

use super::kernel_sum::KernelSum;
use super::{Method, Size, Trial};
use crate::keys::{Domain, Key, Tunable};
use crate::numeric::compact::{Quantised, round_weights};
use crate::numeric::dense::solve_shifted;
use crate::numeric::layers::{Expansion, Linear};
use crate::numeric::points::Points;
use crate::numeric::vector::{centre, mean};
use crate::view::View;
use crate::{Grid, Matrix, Result, Target};

/// The settings of kernel ridge regression.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct KernelRidge {
    /// The kernel is exp(−gamma·d²/m), where m is the mean squared distance between rows. Default: 0.25, 1 and 4.
    pub gamma: Grid,
    /// The penalty, beside a kernel whose diagonal is 1. Default: 5 values from 1e-4 to 1.
    pub alpha: Grid,
    /// Whether to keep the rows in a byte for each value, and their weights in 32 bits. Default false.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub compact: bool,
}

impl Default for KernelRidge {
    fn default() -> Self {
        Self { gamma: Grid::decades(0.25, 4.0, 3), alpha: Grid::decades(1e-4, 1.0, 5), compact: false }
    }
}

impl Tunable for KernelRidge {
    fn keys(&mut self) -> Vec<Key<'_>> {
        vec![Key("gamma", &mut self.gamma, Domain::Positive), Key("alpha", &mut self.alpha, Domain::Positive)]
    }
}

impl KernelSum for KernelRidge {
    fn gammas(&self, distances: &Matrix) -> Vec<f64> {
        let unit = mean(distances.as_slice());
        self.gamma.values().iter().map(|gamma| if unit > 1e-200 { gamma / unit } else { *gamma }).collect()
    }

    fn solve(&self, kernel: Matrix, target: &Target) -> Result<Vec<Linear>> {
        let mut targets = target.to_matrix().transposed();
        let offsets: Vec<f64> = targets.iter_rows_mut().map(centre).collect();
        let (weights, outputs) = (solve_shifted(&kernel, self.alpha.values(), &targets)?, offsets.len());
        let map = |first| Linear { weights: weights.slice_rows(first..first + outputs), offsets: offsets.clone() };
        Ok((0..weights.rows()).step_by(outputs).map(map).collect())
    }
}

impl Method for KernelRidge {
    type Model = Expansion;
    const ROW_LIMIT: usize = 5000;

    fn work(&self, Size { rows, columns, .. }: Size) -> f64 {
        let solving = self.gamma.len() as f64 * (5.0 + 0.008 * rows * self.alpha.len().min(8) as f64);
        rows * columns + rows * rows * (0.02 * columns + solving)
    }

    fn fit(&self, trial: &Trial) -> Result<Expansion> {
        if !self.compact {
            return self.fit_kernels(trial);
        }
        // Weights are large and cancel, so they must be found for the rows as they are after rounding.
        let (centres, rows) = Points::of_quantised(Quantised::nearest(&trial.x.to_matrix()))?;
        let (gamma, mut sums) = self.weigh(&View::whole(&rows), trial.y)?;
        round_weights(&mut sums.weights);
        Ok(Expansion { centres, gamma, sums })
    }

    fn sweep(&self, trial: &Trial, test: &View) -> Result<Vec<f64>> {
        self.sweep_kernels(trial, test)
    }
}
