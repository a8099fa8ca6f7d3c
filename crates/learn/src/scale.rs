//! Scaling of each column.

use fearless_simd::{Level, dispatch};
use serde::{Deserialize, Serialize};

use crate::error::{finite, intact};
use crate::matrix::LARGEST_VALUE;
use crate::numeric::vector::minima_and_ranges;
use crate::view::View;
use crate::{Error, Matrix, Result, Target, relevance};

/// No column's weight falls below this share of the greatest.
const LEAST_WEIGHT: f64 = 1e-3;

/// How to scale the columns. A constant column is only shifted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "method", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Scale {
    /// To mean 0 and standard deviation 1.
    Standard {},
    /// So that the training rows span `low` to `high`.
    Range {
        /// Where the least value goes. Default 0.
        #[serde(default)]
        low: f64,
        /// Where the greatest value goes. Default 1.
        #[serde(default = "one")]
        high: f64,
    },
    /// To mean 0, and a standard deviation in proportion to the column's [`relevance`](crate::relevance()), so that
    /// columns that say nothing about the target add nothing to distances.
    Relevance {},
}

fn one() -> f64 {
    1.0
}

impl Scale {
    /// Learns the scaling of `x`.
    pub fn fit(&self, x: &Matrix) -> Result<Scaler> {
        self.check()?;
        if matches!(self, Self::Relevance {}) {
            return Err(Error::Data("scaling by relevance needs a target; fit it as one of a model's stages".into()));
        }
        x.check_training()?;
        Ok(self.learn(x))
    }

    pub(crate) fn check(&self) -> Result<()> {
        match *self {
            Self::Range { low, high } if !(low < high && high - low < LARGEST_VALUE) => {
                Err(Error::setting("high", high, format!("finite, and above a finite `low` ({low})")))
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn learn(&self, x: &Matrix) -> Scaler {
        self.learn_rows(x.iter_rows())
    }

    /// Learns the scaling of the rows of `x`, whose target is `y`.
    pub(crate) fn learn_for(&self, x: &View, y: &Target) -> Scaler {
        let mut scaler = self.learn_rows(x.unscaled_rows());
        if matches!(self, Self::Relevance {}) {
            let shares = relevance::of_columns(x, y);
            let greatest = shares.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
            for (factor, share) in scaler.factors.iter_mut().zip(shares) {
                *factor *= (share / greatest).max(LEAST_WEIGHT);
            }
        }
        scaler
    }

    fn learn_rows<'a>(&self, rows: impl Iterator<Item = &'a [f64]>) -> Scaler {
        let rows: Vec<&[f64]> = rows.collect();
        let ((origins, spreads), low, span) = match *self {
            Self::Standard {} | Self::Relevance {} => (means_and_deviations(&rows), 0.0, 1.0),
            Self::Range { low, high } => (minima_and_ranges(&rows), low, high - low),
        };
        // A spread at the level of rounding error is no spread.
        let factor = |(origin, &spread): (&f64, &f64)| {
            if spread > (1e-13 * origin.abs()).max(1.0 / LARGEST_VALUE) { span / spread } else { 1.0 }
        };
        Scaler { factors: origins.iter().zip(&spreads).map(factor).collect(), origins, low }
    }
}

fn means_and_deviations(rows: &[&[f64]]) -> (Vec<f64>, Vec<f64>) {
    // Sums about the first row lose nothing to a large offset, and take one pass.
    let first = rows[0];
    let (mut sums, mut squares) = (vec![0.0; first.len()], vec![0.0; first.len()]);
    dispatch!(Level::new(), _simd => for &row in rows {
        for (((sum, square), value), first) in sums.iter_mut().zip(&mut squares).zip(row).zip(first) {
            *sum += value - first;
            *square += (value - first) * (value - first);
        }
    });
    let rows = rows.len() as f64;
    let moments = |((sum, square), first): ((&f64, &f64), &f64)| {
        (first + sum / rows, (square / rows - (sum / rows).powi(2)).max(0.0).sqrt())
    };
    sums.iter().zip(&squares).zip(first).map(moments).unzip()
}

/// A fitted scaling.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scaler {
    origins: Vec<f64>,
    factors: Vec<f64>,
    low: f64,
}

impl Scaler {
    /// Scales new rows.
    pub fn transform(&self, x: &Matrix) -> Result<Matrix> {
        x.check_query(self.origins.len())?;
        Ok(self.apply(x.clone()))
    }

    pub(crate) fn apply(&self, mut x: Matrix) -> Matrix {
        x.iter_rows_mut().for_each(|row| self.apply_from(0, row));
        x
    }

    /// Scales the part of a row that starts at column `first`.
    #[inline(always)]
    pub(crate) fn apply_from(&self, first: usize, values: &mut [f64]) {
        let low = self.low;
        for ((value, origin), factor) in values.iter_mut().zip(&self.origins[first..]).zip(&self.factors[first..]) {
            *value = (*value - origin) * factor + low;
        }
    }

    /// The factors of `scaler`, if any, with `origins` going to zero.
    pub(crate) fn with_origins(scaler: Option<&Self>, origins: &[f64]) -> Self {
        let factors = scaler.map_or_else(|| vec![1.0; origins.len()], |scaler| scaler.factors.clone());
        Self { origins: origins.to_vec(), factors, low: 0.0 }
    }

    /// The factor and offset that take a scaled column back to its own units.
    pub(crate) fn inverse(&self, column: usize) -> (f64, f64) {
        (1.0 / self.factors[column], self.origins[column] - self.low / self.factors[column])
    }

    pub(crate) fn check(&self, columns: usize) -> Result<()> {
        intact(self.origins.len() == columns && self.factors.len() == columns, "the scaling and the columns")?;
        finite(self.origins.iter().chain(&self.factors).chain([&self.low]), "the scaling")
    }
}
