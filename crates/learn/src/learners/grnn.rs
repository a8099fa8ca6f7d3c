//! The general regression neural network (Specht 1991): the mean of the training targets, weighted by 2^−(d/spread)².
//!
//! The least squared distance is subtracted first, so a query far from every row gets the nearest row's target.

use std::f64::consts::LN_2;

use fearless_simd::{Level, dispatch, f64x8, prelude::*};
use serde::{Deserialize, Serialize};

use super::{Method, Predictor, Size, Trial};
use crate::error::{finite, intact};
use crate::keys::{Domain, Key, Tunable};
use crate::numeric::points::Points;
use crate::numeric::vector::{EXP2_SERIES, LANES, dot, exp2, extremes, gaussian, load, sum};
use crate::samples::take;
use crate::view::View;
use crate::{Grid, Matrix, Result, Target};

/// One value for each of eight spreads.
type Block = [f64; LANES];

/// The settings of a GRNN.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Grnn {
    /// The distance at which a row's weight is one half. Default: 32 values from 0.01 to 100.
    pub spread: Grid,
}

impl Default for Grnn {
    fn default() -> Self {
        Self { spread: Grid::decades(0.01, 100.0, 32) }
    }
}

impl Tunable for Grnn {
    fn keys(&mut self) -> Vec<Key<'_>> {
        vec![Key("spread", &mut self.spread, Domain::Positive)]
    }
}

impl Method for Grnn {
    type Model = Memory;
    const ROW_LIMIT: usize = 20_000;

    fn work(&self, Size { rows, columns, .. }: Size) -> f64 {
        0.25 * rows * rows * (0.05 * columns + 0.3 * self.spread.len().next_multiple_of(LANES) as f64)
    }

    fn fit(&self, trial: &Trial) -> Result<Memory> {
        let (order, targets) = Targets::new(trial.y);
        Ok(Memory { rows: Points::new(&trial.x.take_rows(&order).to_matrix()), targets, spread: self.spread.value() })
    }

    fn sweep(&self, trial: &Trial, test: &View) -> Result<Vec<f64>> {
        let Memory { rows, targets, .. } = self.fit(trial)?;
        let (rates, outputs) = (rates(self.spread.values()), targets.outputs());
        // One row per test row: each output at every spread, padded to whole vectors.
        let by_test = test.to_matrix().map_blocks(outputs * rates.len() * LANES, |block| {
            let mut means = Matrix::zeros(block.rows(), outputs * rates.len() * LANES);
            let mut totals = rates.clone();
            for (distances, means) in rows.distances(&block).iter_rows_mut().zip(means.iter_rows_mut()) {
                targets.means_at_rates(distances, &rates, means.as_chunks_mut().0, &mut totals);
            }
            means
        });
        let by_output = Matrix::new(test.rows() * outputs, rates.len() * LANES, by_test.into_vec());
        let mut by_spread = by_output.transposed().into_vec();
        by_spread.truncate(self.spread.len() * by_output.rows());
        Ok(by_spread)
    }
}

/// The factor −1/spread² of rising spreads, in whole vectors.
fn rates(spreads: &[f64]) -> Vec<Block> {
    let rate = |block: &[f64], lane: usize| -1.0 / block[lane.min(block.len() - 1)].powi(2);
    spreads.chunks(LANES).map(|block| std::array::from_fn(|lane| rate(block, lane))).collect()
}

/// The targets of rows that are sorted by class, so that each output draws on one run of them.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Targets {
    /// Where each output's run starts, and where the last ends.
    bounds: Vec<usize>,
    /// The numbers, or all ones.
    values: Vec<f64>,
}

impl Targets {
    /// Also returns the order that the rows must be put in.
    fn new(target: &Target) -> (Vec<usize>, Self) {
        let strata = target.strata();
        let (order, mut bounds) = (strata.concat(), vec![0]);
        strata.iter().enumerate().for_each(|(output, rows)| bounds.push(bounds[output] + rows.len()));
        let values = match target {
            Target::Classes { .. } => vec![1.0; order.len()],
            Target::Numbers(values) => take(values, &order),
        };
        (order, Self { bounds, values })
    }

    fn outputs(&self) -> usize {
        self.bounds.len() - 1
    }

    /// For one query, writes each output's weighted mean at all `rates`.
    fn means_at_rates(&self, distances: &mut [f64], rates: &[Block], means: &mut [Block], totals: &mut [Block]) {
        let reach = subtract_least(distances);
        // The series costs about as much as two vectors of rates.
        let narrow = rates.partition_point(|rates| -rates[0] * reach > 1.0);
        let narrow = if rates.len() - narrow > 2 { narrow } else { rates.len() };
        totals.fill([0.0; LANES]);
        dispatch!(Level::new(), simd => {
            for (run, sums) in self.bounds.windows(2).zip(means.chunks_exact_mut(rates.len())) {
                let run = Run { distances: &distances[run[0]..run[1]], values: &self.values[run[0]..run[1]] };
                run.sum_directly(simd, &rates[..narrow], sums, totals);
                if narrow < rates.len() {
                    run.sum_by_series(simd, reach, &rates[narrow..], &mut sums[narrow..], &mut totals[narrow..]);
                }
            }
            for means in means.chunks_exact_mut(rates.len()) {
                for (mean, total) in means.iter_mut().zip(&*totals) {
                    (load(simd, mean) / load(simd, total)).store_array(mean);
                }
            }
        });
    }
}

/// Returns the largest distance that remains.
fn subtract_least(distances: &mut [f64]) -> f64 {
    let (least, greatest) = extremes(distances);
    distances.iter_mut().for_each(|distance| *distance -= least);
    greatest - least
}

/// The rows of one output. Both ways of summing write Σ weight·value to `sums`, and add Σ weight to `totals`.
struct Run<'a> {
    distances: &'a [f64],
    values: &'a [f64],
}

impl Run<'_> {
    #[inline(always)]
    fn sum_directly<S: Simd>(&self, simd: S, rates: &[Block], sums: &mut [Block], totals: &mut [Block]) {
        for ((rates, sums), totals) in rates.iter().zip(sums).zip(totals) {
            let (mut sum, mut total) = (f64x8::splat(simd, 0.0), load(simd, totals));
            for (&distance, &value) in self.distances.iter().zip(self.values) {
                let weight = exp2(simd, load(simd, rates) * distance);
                (sum, total) = (weight.mul_add(value, sum), total + weight);
            }
            sum.store_array(sums);
            total.store_array(totals);
        }
    }

    /// Where a spread is so wide that no weight is below half of another, the series of 2ˣ about the middle distance is
    /// exact to rounding. Its sums over the rows then serve every such spread.
    #[inline(always)]
    fn sum_by_series<S: Simd>(&self, simd: S, reach: f64, rates: &[Block], sums: &mut [Block], totals: &mut [Block]) {
        let scale = if reach > f64::MIN_POSITIVE { 1.0 / reach } else { 0.0 };
        let mut lanes = [[f64x8::splat(simd, 0.0); 2]; EXP2_SERIES.len()];
        for (distances, values) in self.distances.chunks(LANES).zip(self.values.chunks(LANES)) {
            let offsets = padded(simd, distances) * scale - 0.5;
            let mut powers = [padded(simd, values), padded(simd, &[1.0; LANES][..values.len()])];
            for moment in &mut lanes {
                *moment = [moment[0] + powers[0], moment[1] + powers[1]];
                powers = [powers[0] * offsets, powers[1] * offsets];
            }
        }
        let mut moments = [[0.0; 2]; EXP2_SERIES.len()];
        for ((moment, lanes), term) in moments.iter_mut().zip(lanes).zip(&EXP2_SERIES) {
            *moment = [lanes[0].reduce_sum() * term, lanes[1].reduce_sum() * term];
        }
        for ((rates, sums), totals) in rates.iter().zip(sums).zip(totals) {
            let exponent = load(simd, rates) * reach;
            let (mut sum, mut total) = (f64x8::splat(simd, 0.0), f64x8::splat(simd, 0.0));
            for moment in moments.iter().rev() {
                (sum, total) = (sum.mul_add(exponent, moment[0]), total.mul_add(exponent, moment[1]));
            }
            sum.store_array(sums);
            (total + load(simd, totals)).store_array(totals);
        }
    }
}

/// Up to a vector of values, and zeros after them.
#[inline(always)]
fn padded<S: Simd>(simd: S, values: &[f64]) -> f64x8<S> {
    match values.first_chunk() {
        Some(whole) => load(simd, whole),
        None => load(simd, &std::array::from_fn(|lane| values.get(lane).copied().unwrap_or(0.0))),
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Memory {
    rows: Points,
    targets: Targets,
    spread: f64,
}

impl Predictor for Memory {
    fn predict(&self, x: &Matrix) -> Matrix {
        let Targets { bounds, values } = &self.targets;
        let mut means = Matrix::zeros(x.rows(), self.targets.outputs());
        for (weights, means) in self.rows.distances(x).iter_rows_mut().zip(means.iter_rows_mut()) {
            subtract_least(weights);
            gaussian(weights, LN_2 / self.spread.powi(2));
            let total = sum(weights);
            for (mean, run) in means.iter_mut().zip(bounds.windows(2)) {
                *mean = dot(&weights[run[0]..run[1]], &values[run[0]..run[1]]) / total;
            }
        }
        means
    }

    fn check(&self, columns: usize) -> Result<usize> {
        let (rows, Targets { bounds, values }) = (self.rows.check(columns)?, &self.targets);
        intact(bounds.is_sorted() && bounds.last() == Some(&rows) && values.len() == rows, "the GRNN's targets")?;
        finite(values.iter().chain([&self.spread]), "the GRNN")?;
        Ok(self.targets.outputs())
    }
}
