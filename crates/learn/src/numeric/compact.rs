//! Rounding that lets fitted values be stored in fewer bytes. It is done in fitting, so that saving changes nothing.

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::vector::minima_and_ranges;
use crate::Matrix;

/// The nearest 32-bit float, unless that would move the value by a noticeable share of `unit`.
pub(crate) fn single(value: f64, unit: f64) -> f64 {
    let rounded = f64::from(value as f32);
    if (rounded - value).abs() <= 1e-4 * unit { rounded } else { value }
}

/// Rounds weights to 32 bits, unless they are too large or too small for that.
pub(crate) fn round_weights(weights: &mut Matrix) {
    for weight in weights.as_mut_slice() {
        *weight = single(*weight, weight.abs());
    }
}

/// A table in which each column takes 256 evenly spaced values.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Quantised {
    /// A row for each column: its least value, and its step.
    grids: Matrix,
    /// The steps in each cell, one row after another.
    steps: ByteBuf,
}

impl Quantised {
    pub fn nearest(x: &Matrix) -> Self {
        let (minima, ranges) = minima_and_ranges(&x.iter_rows().collect::<Vec<_>>());
        let grid = |(least, range): (f64, f64)| [least, range / f64::from(u8::MAX)];
        let grids = Matrix::from_rows(2, minima.into_iter().zip(ranges).map(grid));
        // A constant column gives 0 / 0, which is cast to 0.
        let steps = |(value, grid): (&f64, &[f64])| ((value - grid[0]) / grid[1] + 0.5) as u8;
        let steps: Vec<u8> = x.iter_rows().flat_map(|row| row.iter().zip(grids.iter_rows()).map(steps)).collect();
        Self { grids, steps: steps.into() }
    }

    /// The table, unless its parts do not fit together.
    pub fn to_matrix(&self) -> Option<Matrix> {
        let columns = self.grids.rows();
        let whole = self.grids.cols() == 2 && !self.steps.is_empty() && self.steps.len().is_multiple_of(columns);
        let cell = |row: usize, column: usize| {
            let grid = self.grids.row(column);
            grid[0] + grid[1] * f64::from(self.steps[row * columns + column])
        };
        whole.then(|| Matrix::from_fn(self.steps.len() / columns, columns, cell))
    }
}
