//! How a candidate's outputs are scored.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::numeric::vector::add_scaled;
use crate::{Matrix, Target, best_class};

/// What a search makes least. Ties go to the smaller squared error.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Loss {
    /// The share of wrong classes.
    Errors,
    /// The mean squared error, summed over the outputs.
    Squared,
    /// The mean of |error| / |target|, over the targets that are not zero.
    Relative,
}

/// Sums over test rows, or over pools of them.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub(super) struct Score {
    pub loss: f64,
    pub squared: f64,
}

/// Scores outputs for the test rows of one fold.
pub(super) struct Scorer {
    loss: Loss,
    /// Each test row's pool and its share in it.
    pooling: Option<Vec<(usize, f64)>>,
    /// One row per pool.
    truth: Matrix,
}

impl Scorer {
    pub fn new(loss: Loss, target: &Target, pools: Option<&[usize]>, test: &[usize]) -> Self {
        let truth = target.take(test).to_matrix();
        let Some(pools) = pools else { return Self { loss, pooling: None, truth } };
        let mut found = BTreeMap::new();
        for &row in test {
            let next = found.len();
            found.entry(pools[row]).or_insert((next, 0.0)).1 += 1.0;
        }
        let pooling: Vec<_> =
            test.iter().map(|&row| found[&pools[row]]).map(|(pool, size)| (pool, 1.0 / size)).collect();
        let mut pooled = Matrix::zeros(found.len(), truth.cols());
        average(&pooling, truth.as_slice(), &mut pooled);
        Self { loss, pooling: Some(pooling), truth: pooled }
    }

    /// The number of terms in a score's loss.
    pub fn terms(&self) -> usize {
        self.truth.iter_rows().filter(|truth| self.loss != Loss::Relative || truth[0] != 0.0).count()
    }

    /// Scores each candidate's run of `length` outputs.
    pub fn score_each(&self, outputs: &[f64], length: usize) -> Vec<Score> {
        let mut pooled = self.truth.clone();
        let score = |outputs| match &self.pooling {
            Some(pooling) => {
                average(pooling, outputs, &mut pooled);
                self.score(pooled.as_slice())
            }
            None => self.score(outputs),
        };
        outputs.chunks_exact(length).map(score).collect()
    }

    fn score(&self, outputs: &[f64]) -> Score {
        let cells = outputs.iter().zip(self.truth.as_slice());
        let squared = cells.clone().map(|(output, truth)| (output - truth).powi(2)).sum();
        let loss = match self.loss {
            Loss::Squared => squared,
            Loss::Relative => {
                cells.filter(|(_, truth)| **truth != 0.0).map(|(output, truth)| ((output - truth) / truth).abs()).sum()
            }
            Loss::Errors => {
                let rows = outputs.chunks_exact(self.truth.cols()).zip(self.truth.iter_rows());
                rows.filter(|(outputs, truth)| best_class(outputs) != best_class(truth)).count() as f64
            }
        };
        Score { loss, squared }
    }
}

fn average(pooling: &[(usize, f64)], rows: &[f64], pooled: &mut Matrix) {
    pooled.as_mut_slice().fill(0.0);
    for (&(pool, share), row) in pooling.iter().zip(rows.chunks_exact(pooled.cols())) {
        add_scaled(pooled.row_mut(pool), share, row);
    }
}
