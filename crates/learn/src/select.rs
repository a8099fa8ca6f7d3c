//! Selection of the best single features.

use fearless_simd::{Level, dispatch, f64x8, prelude::*};
use serde::{Deserialize, Serialize};

use crate::keys::{Domain, Key, Tunable};
use crate::learners::Trial;
use crate::numeric::vector::{LANES, exp2, load};
use crate::samples::take;
use crate::{Grid, Matrix, Scale, parallel, relevance};

/// Ranking is quadratic in rows, and this many tell a good column from a poor one.
const ROW_LIMIT: usize = 256;
/// The spreads to try, in standard deviations of the column: this one, and then each half the last.
const WIDEST_SPREAD: f64 = 4.0;
const SPREADS: usize = 8;

/// How to choose among the columns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "method", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Select {
    /// The columns whose one-input GRNN has the least squared error, with each group held out in turn.
    Grnn {
        /// How many to keep, or all if there are fewer. Default 14.
        #[serde(default = "default_keep")]
        keep: Grid,
    },
    /// The columns of greatest [`relevance`](crate::relevance()). It takes one pass over the table.
    Relevance {
        /// How many to keep, or all if there are fewer. Default 14.
        #[serde(default = "default_keep")]
        keep: Grid,
    },
}

fn default_keep() -> Grid {
    14.0.into()
}

impl Select {
    pub(crate) fn keep(&self) -> &Grid {
        let (Self::Grnn { keep } | Self::Relevance { keep }) = self;
        keep
    }

    pub(crate) fn work(&self, rows: usize, columns: usize) -> f64 {
        match self {
            Self::Grnn { .. } => 0.6 * rows.min(ROW_LIMIT).pow(2) as f64 * columns as f64,
            Self::Relevance { .. } => 0.5 * rows as f64 * columns as f64,
        }
    }

    /// The columns to keep, best first.
    pub(crate) fn choose(&self, trial: &Trial) -> Vec<usize> {
        let mut ranking = self.rank(trial);
        ranking.truncate(self.keep().count());
        ranking
    }

    /// All columns, best first.
    pub(crate) fn rank(&self, trial: &Trial) -> Vec<usize> {
        let faults = match self {
            Self::Grnn { .. } => grnn_errors(trial),
            Self::Relevance { .. } => relevance::of_columns(trial.x, trial.y).iter().map(|share| -share).collect(),
        };
        let mut ranking: Vec<usize> = (0..faults.len()).collect();
        ranking.sort_by(|&a, &b| faults[a].total_cmp(&faults[b]));
        ranking
    }
}

/// The squared error of each column's one-input GRNN.
fn grnn_errors(trial: &Trial) -> Vec<f64> {
    let rows = trial.y.even_subsample(ROW_LIMIT);
    let (x, y) = (trial.x.take_rows(&rows).to_matrix().into_owned(), trial.y.take(&rows));
    let x = Scale::Standard {}.learn(&x).apply(x);
    let judge = Judge { truth: y.to_matrix(), strata: y.strata(), units: take(&trial.units_to_hold_out(), &rows) };
    let least_errors = |block: usize| {
        let lanes = |row: &[f64]| std::array::from_fn(|lane| row.get(block * LANES + lane).copied().unwrap_or(0.0));
        let columns: Vec<_> = x.iter_rows().map(lanes).collect();
        dispatch!(Level::new(), simd => judge.least_errors(simd, &columns))
    };
    let mut errors = parallel::map(x.cols().div_ceil(LANES), least_errors).concat();
    errors.truncate(x.cols());
    errors
}

/// What the one-input GRNNs of all columns share.
struct Judge {
    truth: Matrix,
    /// The rows that each output draws on.
    strata: Vec<Vec<usize>>,
    /// A row is predicted from the rows of other units.
    units: Vec<(usize, usize)>,
}

impl Judge {
    /// For each of eight columns, the squared error at its best spread.
    #[inline(always)]
    fn least_errors<S: Simd>(&self, simd: S, columns: &[[f64; LANES]]) -> [f64; LANES] {
        let zeros = [f64x8::splat(simd, 0.0); SPREADS];
        let (mut errors, mut sums) = (zeros, vec![zeros; self.strata.len()]);
        for (row, truth) in self.truth.iter_rows().enumerate() {
            let held_in = |other: &usize| self.units[*other] != self.units[row];
            let own = load(simd, &columns[row]);
            let mut nearest = f64x8::splat(simd, f64::INFINITY);
            for other in (0..columns.len()).filter(held_in) {
                nearest = nearest.min((load(simd, &columns[other]) - own).abs());
            }
            let mut totals = zeros;
            for (output, stratum) in self.strata.iter().enumerate() {
                let mut weighted = zeros;
                for other in stratum.iter().copied().filter(held_in) {
                    let (gap, target) = (load(simd, &columns[other]) - own, self.truth.row(other)[output]);
                    let mut weight = exp2(simd, (nearest * nearest - gap * gap) / WIDEST_SPREAD.powi(2));
                    for spread in 0..SPREADS {
                        weighted[spread] = weight.mul_add(target, weighted[spread]);
                        totals[spread] += weight;
                        // Half the spread is the fourth power. The floor keeps it from turning subnormal.
                        let square = (weight * weight).max(1e-70);
                        weight = square * square;
                    }
                }
                sums[output] = weighted;
            }
            for (sums, &truth) in sums.iter().zip(truth) {
                for spread in 0..SPREADS {
                    let miss = sums[spread] / totals[spread] - truth;
                    errors[spread] += miss * miss;
                }
            }
        }
        std::array::from_fn(|lane| errors.iter().map(|errors| errors[lane]).fold(f64::INFINITY, f64::min))
    }
}

impl Tunable for Select {
    fn keys(&mut self) -> Vec<Key<'_>> {
        let (Self::Grnn { keep } | Self::Relevance { keep }) = self;
        vec![Key("keep", keep, Domain::Count(1_000_000))]
    }
}
