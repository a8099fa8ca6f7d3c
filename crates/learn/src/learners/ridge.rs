//! Ridge regression on the numbers or the one-hot classes, with an intercept that is not penalised.
//!
//! It solves in the space of the rows or of the columns, whichever is smaller, and keeps one weight per column.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Method, Predictor, Size, Trial};
use crate::keys::{Domain, Key, Tunable};
use crate::numeric::dense::{Side, add_gram, product, row_products, solve_shifted};
use crate::numeric::layers::Linear;
use crate::numeric::vector::{add_scaled, centre, dot};
use crate::{Grid, Matrix, Result, Samples};

/// Rows or columns that are centred at a time, so that the table is never copied whole.
const SLICE: usize = 256;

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
    fn fit(&self, samples: &Samples, _seed: u64) -> Result<Linear> {
        let table = Centred { x: samples.x, means: samples.x.column_means() };
        let (rows, columns) = (samples.x.rows(), samples.x.cols());
        let mut targets = samples.y.to_matrix().transposed();
        let target_means: Vec<f64> = targets.iter_rows_mut().map(centre).collect();
        let solve = |gram: Matrix, right: &Matrix| {
            let variance = gram.trace() / rows as f64;
            solve_shifted(&gram, &self.alpha.values().iter().map(|alpha| alpha * variance).collect::<Vec<_>>(), right)
        };
        let weights = if columns > rows {
            table.times(&solve(table.gram(Side::Rows, 0..columns), &targets)?)
        } else {
            solve(table.gram(Side::Columns, 0..rows), &table.times(&targets))?
        };
        let offset = |(weights, mean): (&[f64], &f64)| mean - dot(weights, &table.means);
        Ok(Linear { offsets: weights.iter_rows().zip(target_means.iter().cycle()).map(offset).collect(), weights })
    }

    fn sweep(&self, trial: &Trial) -> Result<Vec<f64>> {
        let Linear { weights, offsets } = self.fit(&trial.train, trial.seed)?;
        let (sums, outputs) = (row_products(trial.test, &weights), trial.train.y.outputs());
        let cell = |row: usize, output: usize| {
            let map = row / sums.rows() * outputs + output;
            sums.row(row % sums.rows())[map] + offsets[map]
        };
        Ok(Matrix::from_fn(self.alpha.len() * sums.rows(), outputs, cell).into_vec())
    }
}

/// A table less its column means.
struct Centred<'a> {
    x: &'a Matrix,
    means: Vec<f64>,
}

impl Centred<'_> {
    fn slice(&self, rows: Range<usize>, columns: Range<usize>) -> Matrix {
        let mut cells = Vec::with_capacity(rows.len() * columns.len());
        for row in rows.clone() {
            let values = self.x.row(row)[columns.clone()].iter().zip(&self.means[columns.clone()]);
            cells.extend(values.map(|(value, mean)| value - mean));
        }
        Matrix::new(rows.len(), columns.len(), cells)
    }

    /// The inner products of one side, summed over `span` of the other. The halving is fixed, and so are the bits.
    fn gram(&self, side: Side, span: Range<usize>) -> Matrix {
        if span.len() > 8 * SLICE {
            let middle = span.start.midpoint(span.end);
            let (mut sum, rest) =
                rayon::join(|| self.gram(side, span.start..middle), || self.gram(side, middle..span.end));
            add_scaled(sum.as_mut_slice(), 1.0, rest.as_slice());
            return sum;
        }
        let size = if side == Side::Rows { self.x.rows() } else { self.x.cols() };
        let mut sum = Matrix::zeros(size, size);
        for part in slices(span) {
            let slice = if side == Side::Rows { self.slice(0..size, part) } else { self.slice(part, 0..size) };
            add_gram(&mut sum, &slice, side);
        }
        sum
    }

    /// `vectors` times the table.
    fn times(&self, vectors: &Matrix) -> Matrix {
        let mut sums = Matrix::zeros(vectors.rows(), self.x.cols());
        for rows in slices(0..self.x.rows()) {
            let vectors = Matrix::from_rows(rows.len(), vectors.iter_rows().map(|vector| &vector[rows.clone()]));
            for columns in slices(0..self.x.cols()) {
                let part = product(&vectors, &self.slice(rows.clone(), columns.clone()));
                for (sums, part) in sums.iter_rows_mut().zip(part.iter_rows()) {
                    add_scaled(&mut sums[columns.clone()], 1.0, part);
                }
            }
        }
        sums
    }
}

fn slices(span: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    span.clone().step_by(SLICE).map(move |start| start..span.end.min(start + SLICE))
}

impl Predictor for Linear {
    fn predict(&self, x: &Matrix) -> Matrix {
        self.apply(x)
    }

    fn check(&self, columns: usize) -> Result<usize> {
        self.outputs(columns)
    }
}
