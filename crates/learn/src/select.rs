//! Selection of the best single features.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::keys::{Domain, Key, Tunable};
use crate::learners::grnn::{Targets, rates};
use crate::numeric::vector::LANES;
use crate::samples::take;
use crate::{Grid, Samples, Scale};

/// Ranking is quadratic in rows, and this many tell a good column from a poor one.
const ROW_LIMIT: usize = 256;
/// In standard deviations of the column.
const SPREADS: [f64; LANES] = [0.03125, 0.0625, 0.125, 0.25, 0.5, 1.0, 2.0, 4.0];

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
}

fn default_keep() -> Grid {
    14.0.into()
}

impl Select {
    pub(crate) fn keep(&self) -> &Grid {
        let Self::Grnn { keep } = self;
        keep
    }

    pub(crate) fn work(&self, rows: usize, columns: usize) -> f64 {
        3.0 * rows.min(ROW_LIMIT).pow(2) as f64 * columns as f64
    }

    /// The columns to keep, best first.
    pub(crate) fn choose(&self, samples: &Samples) -> Vec<usize> {
        let mut ranking = self.rank(samples);
        ranking.truncate(self.keep().count());
        ranking
    }

    /// All columns, best first.
    pub(crate) fn rank(&self, samples: &Samples) -> Vec<usize> {
        let kept = samples.y.even_subsample(ROW_LIMIT);
        let (order, targets) = Targets::new(&samples.y.take(&kept));
        let rows = take(&kept, &order);
        let (x, truth) = (samples.x.take_rows(&rows), samples.y.take(&rows).to_matrix());
        let units = take(&samples.units_to_hold_out(), &rows);
        let columns = Scale::Standard {}.learn(&x).apply(x).transposed();
        let rates = rates(&SPREADS);

        let least_error = |column: usize| {
            let values = columns.row(column);
            let (mut distances, mut means) = (vec![0.0; rows.len()], vec![[0.0; LANES]; truth.cols()]);
            let mut errors = [0.0; LANES];
            for (row, truth) in truth.iter_rows().enumerate() {
                let (own_value, own_unit) = (values[row], units[row]);
                dispatch!(Level::new(), _simd => {
                    for ((distance, value), &unit) in distances.iter_mut().zip(values).zip(&units) {
                        *distance = if unit == own_unit { f64::INFINITY } else { (value - own_value).powi(2) };
                    }
                });
                targets.means_at_rates(&mut distances, &rates, &mut means);
                for (means, truth) in means.iter().zip(truth) {
                    errors.iter_mut().zip(means).for_each(|(error, mean)| *error += (mean - truth).powi(2));
                }
            }
            errors.into_iter().fold(f64::INFINITY, f64::min)
        };
        let errors: Vec<f64> = (0..columns.rows()).into_par_iter().map(least_error).collect();
        let mut ranking: Vec<usize> = (0..errors.len()).collect();
        ranking.sort_by(|&a, &b| errors[a].total_cmp(&errors[b]));
        ranking
    }
}

impl Tunable for Select {
    fn keys(&mut self) -> Vec<Key<'_>> {
        let Self::Grnn { keep } = self;
        vec![Key("keep", keep, Domain::Count(1_000_000))]
    }
}
