//! The radial basis function network: units 2^−(d/spread)² and a linear least-squares output.
//!
//! Each new unit sits on the row that lowers the squared error most (Chen, Cowan and Grant 1991), so one run with the
//! most units serves every smaller count.

use std::f64::consts::LN_2;

use serde::{Deserialize, Serialize};

use super::kernel_sum::KernelSum;
use super::{Method, Size, Trial};
use crate::keys::{Domain, Key, Tunable};
use crate::numeric::dense::row_products;
use crate::numeric::layers::{Expansion, Linear};
use crate::numeric::vector::{add_scaled, centre, dot, multiply};
use crate::view::View;
use crate::{Grid, Matrix, Result, Target};

/// A unit is passed over once the others explain all but this share of its response.
const LEAST_NOVELTY: f64 = 1e-10;

/// The settings of an RBF network.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RbfNetwork {
    /// The distance at which a unit answers one half. Default: 9 values from 0.125 to 32.
    pub spread: Grid,
    /// The most units. Default: 6 values from 4 to 128.
    pub units: Grid,
}

impl Default for RbfNetwork {
    fn default() -> Self {
        Self { spread: Grid::decades(0.125, 32.0, 9), units: Grid::decades(4.0, 128.0, 6) }
    }
}

impl Tunable for RbfNetwork {
    fn keys(&mut self) -> Vec<Key<'_>> {
        vec![Key("spread", &mut self.spread, Domain::Positive), Key("units", &mut self.units, Domain::Count(3000))]
    }
}

impl KernelSum for RbfNetwork {
    fn gammas(&self, _distances: &Matrix) -> Vec<f64> {
        self.spread.values().iter().map(|spread| LN_2 / spread.powi(2)).collect()
    }

    fn solve(&self, mut responses: Matrix, target: &Target) -> Result<Vec<Linear>> {
        let mut targets = target.to_matrix().transposed();
        let target_means: Vec<f64> = targets.iter_rows_mut().map(centre).collect();
        let response_means: Vec<f64> = responses.iter_rows_mut().map(centre).collect();
        let units = choose_units(&responses, &targets, self.units.largest_count());
        let network = |count: usize| {
            let weights = output_weights(&units[..count.min(units.len())], targets.rows(), targets.cols());
            let offset = |(weights, mean): (&[f64], &f64)| mean - dot(weights, &response_means);
            Linear { offsets: weights.iter_rows().zip(&target_means).map(offset).collect(), weights }
        };
        Ok(self.units.counts().map(network).collect())
    }
}

/// A chosen unit, as the direction that it adds to those before it.
struct Unit {
    row: usize,
    direction: Vec<f64>,
    /// The direction's product with every row's response, and with each target.
    with_responses: Vec<f64>,
    with_targets: Vec<f64>,
}

fn choose_units(responses: &Matrix, targets: &Matrix, most: usize) -> Vec<Unit> {
    let squared_lengths = |vectors: &Matrix| vectors.iter_rows().map(|vector| dot(vector, vector)).collect::<Vec<_>>();
    let lengths = squared_lengths(responses);
    let negligible_gain = 1e-14 * squared_lengths(targets).iter().sum::<f64>();
    // What is left of each response's squared length, and of its products with the targets.
    let (mut novelty, mut overlaps) = (lengths.clone(), row_products(responses, targets));
    let mut units: Vec<Unit> = Vec::new();
    while units.len() < most {
        let usable = (0..lengths.len()).filter(|&row| novelty[row] > (LEAST_NOVELTY * lengths[row]).max(1e-20));
        let gains =
            usable.map(|row| (row, overlaps.row(row).iter().map(|value| value * value).sum::<f64>() / novelty[row]));
        let best = gains.filter(|&(_, gain)| gain > negligible_gain).max_by(|a, b| a.1.total_cmp(&b.1));
        let Some((row, _)) = best else { break };

        let mut direction = responses.row(row).to_vec();
        // The second pass removes what rounding left after the first.
        for unit in units.iter().chain(&units) {
            let overlap = dot(&direction, &unit.direction);
            add_scaled(&mut direction, -overlap, &unit.direction);
        }
        let length = dot(&direction, &direction).sqrt();
        multiply(&mut direction, 1.0 / length);
        let products = |vectors: &Matrix| vectors.iter_rows().map(|vector| dot(vector, &direction)).collect::<Vec<_>>();
        let (with_responses, with_targets) = (products(responses), products(targets));
        for ((novelty, overlaps), &product) in novelty.iter_mut().zip(overlaps.iter_rows_mut()).zip(&with_responses) {
            *novelty -= product * product;
            add_scaled(overlaps, -product, &with_targets);
        }
        novelty[row] = 0.0;
        units.push(Unit { row, direction, with_responses, with_targets });
    }
    units
}

/// Back-substitution: one row of weights per output, zero but for the rows that carry a unit.
fn output_weights(units: &[Unit], outputs: usize, rows: usize) -> Matrix {
    let mut weights = Matrix::zeros(outputs, rows);
    for (output, weights) in weights.iter_rows_mut().enumerate() {
        for unit in units.iter().rev() {
            let explained = dot(weights, &unit.with_responses);
            weights[unit.row] = (unit.with_targets[output] - explained) / unit.with_responses[unit.row];
        }
    }
    weights
}

impl Method for RbfNetwork {
    type Model = Expansion;
    const ROW_LIMIT: usize = 3000;

    fn work(&self, Size { rows, columns, .. }: Size) -> f64 {
        let units = rows.min(self.units.largest_count() as f64);
        rows * rows * (0.02 * columns + self.spread.len() as f64 * (5.0 + 0.3 * units))
    }

    fn fit(&self, trial: &Trial) -> Result<Expansion> {
        self.fit_kernels(trial)
    }

    fn sweep(&self, trial: &Trial, test: &View) -> Result<Vec<f64>> {
        self.sweep_kernels(trial, test)
    }
}
