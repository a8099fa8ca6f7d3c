//! The fitted maps that most models are made of.

use fearless_simd::{Level, dispatch};
use serde::{Deserialize, Serialize};

use super::points::Points;
use super::vector::{dot_with, gaussian, multiply};
use crate::error::{finite, intact};
use crate::{Matrix, Result, Scaler};

/// Weighted sums of a row's values.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Linear {
    /// One row per output.
    pub weights: Matrix,
    pub offsets: Vec<f64>,
}

impl Linear {
    pub fn apply(&self, x: &Matrix) -> Matrix {
        let mut out = Matrix::zeros(x.rows(), self.offsets.len());
        dispatch!(Level::new(), simd => {
            for row in 0..x.rows() {
                for (output, value) in out.row_mut(row).iter_mut().enumerate() {
                    *value = dot_with(simd, x.row(row), self.weights.row(output)) + self.offsets[output];
                }
            }
        });
        out
    }

    /// Makes a map that was fitted to scaled targets answer in their own units.
    pub fn unscale(&mut self, targets: &Scaler) {
        for (output, offset) in self.offsets.iter_mut().enumerate() {
            let (factor, origin) = targets.inverse(output);
            multiply(self.weights.row_mut(output), factor);
            *offset = *offset * factor + origin;
        }
    }

    /// Checks the shapes against a width of input, and returns the number of outputs.
    pub fn outputs(&self, columns: usize) -> Result<usize> {
        let outputs = self.offsets.len();
        intact(outputs > 0 && (self.weights.rows(), self.weights.cols()) == (outputs, columns), "a layer's weights")?;
        finite(self.weights.as_slice().iter().chain(&self.offsets), "the weights")?;
        Ok(outputs)
    }
}

/// Weighted sums of Gaussian kernels, exp(−gamma·d²), about fixed centres.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Expansion {
    pub centres: Points,
    pub gamma: f64,
    pub sums: Linear,
}

impl Expansion {
    /// The centres are those rows of `x` that have a weight.
    pub fn new(x: &Matrix, gamma: f64, Linear { weights, offsets }: Linear) -> Self {
        let mut used: Vec<usize> =
            (0..x.rows()).filter(|&row| weights.column(row).any(|weight| weight != 0.0)).collect();
        if used.is_empty() {
            used.push(0);
        }
        let centres = Points::of_rows(&used.iter().map(|&row| x.row(row)).collect::<Vec<_>>());
        Self { centres, gamma, sums: Linear { weights: weights.take_columns(&used), offsets } }
    }

    pub fn apply(&self, x: &Matrix) -> Matrix {
        self.sums.apply(&kernel(self.centres.distances(x), self.gamma))
    }

    /// Checks the shapes against a width of input, and returns the number of outputs.
    pub fn outputs(&self, columns: usize) -> Result<usize> {
        finite([&self.gamma], "the kernel")?;
        self.sums.outputs(self.centres.check(columns)?)
    }
}

/// The Gaussian kernel of squared distances.
pub(crate) fn kernel(mut distances: Matrix, gamma: f64) -> Matrix {
    gaussian(distances.as_mut_slice(), gamma);
    distances
}
