//! From a window of samples to rows of features. Training, prediction and the live engine all come through here.

use loadsift_learn::Matrix;
use loadsift_signal::features::Extractor;
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::window::{cut, fingerprint};

/// The parts in which a window is read, evenly spaced from its first sample to its last.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
pub struct Pieces {
    /// Samples in each.
    pub length: usize,
    /// How many there are.
    pub count: usize,
}

/// An extractor, and whether it takes a window whole or in pieces.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct WindowExtractor {
    /// What is made of each piece.
    pub extractor: Extractor,
    /// `None` for a window that is taken whole.
    pub pieces: Option<Pieces>,
}

impl Pieces {
    /// As many pieces as leave no sample of a window unread.
    pub fn covering(window: usize, length: usize) -> Self {
        Self { length, count: window.div_ceil(length) }
    }

    /// A piece that depends on the samples of `window`, so that over many windows every place is drawn alike.
    pub fn drawn(self, window: &[&[f64]]) -> usize {
        (fingerprint(window) % self.count as u64) as usize
    }

    /// One of the pieces of `window`.
    pub fn nth<'a>(self, piece: usize, window: &[&'a [f64]]) -> Vec<&'a [f64]> {
        let samples = window.first().map_or(0, |channel| channel.len());
        let length = self.length.min(samples);
        let start = (samples - length) * piece / (self.count - 1).max(1);
        cut(window, &(start..start + length))
    }
}

impl WindowExtractor {
    /// How many rows [`Self::extract`] gives.
    pub fn piece_count(&self) -> usize {
        self.pieces.map_or(1, |pieces| pieces.count)
    }

    /// One row of features for each piece of `window`.
    pub fn extract(&self, window: &[&[f64]]) -> Result<Matrix> {
        self.extract_some(window, self.piece_count())
    }

    /// The same for an even spread of `wanted` pieces.
    pub fn extract_some(&self, window: &[&[f64]], wanted: usize) -> Result<Matrix> {
        let rows = match self.pieces {
            None => vec![self.extractor.extract(window)?],
            Some(pieces @ Pieces { count, .. }) => {
                let first = if wanted < count { pieces.drawn(window) } else { 0 };
                let row = |turn| self.extractor.extract(&pieces.nth((first + turn * count / wanted) % count, window));
                (0..wanted).map(row).collect::<Result<_, _>>()?
            }
        };
        Ok(Matrix::from_rows(self.extractor.width(), rows.iter().map(Vec::as_slice)))
    }
}

/// The mean of some rows of outputs: of a window's pieces, or of a recording's windows.
pub fn mean_row<'a>(rows: impl IntoIterator<Item = &'a [f64]>) -> Vec<f64> {
    let (mut sum, mut count) = (Vec::new(), 0.0);
    for row in rows {
        sum.resize(row.len(), 0.0);
        sum.iter_mut().zip(row).for_each(|(total, value)| *total += value);
        count += 1.0;
    }
    sum.into_iter().map(|total| total / count).collect()
}

/// The mean of each set of rows.
pub fn pool<'a>(outputs: &Matrix, sets: impl IntoIterator<Item = &'a [usize]>) -> Matrix {
    let means: Vec<_> = sets.into_iter().map(|set| mean_row(set.iter().map(|&row| outputs.row(row)))).collect();
    Matrix::from_rows(outputs.cols(), means.iter().map(Vec::as_slice))
}

/// One row for each window, from outputs with `pieces` rows to a window.
pub fn pool_pieces(outputs: &Matrix, pieces: usize) -> Matrix {
    pool(outputs, (0..outputs.rows()).collect::<Vec<_>>().chunks(pieces))
}

/// The weighted sum of the members' outputs, in their order.
pub fn blend(members: Vec<(f64, Matrix)>) -> Matrix {
    let (rows, cols) = members.first().map_or((0, 0), |(_, outputs)| (outputs.rows(), outputs.cols()));
    let mut sum = Matrix::zeros(rows, cols);
    for (weight, outputs) in &members {
        for row in 0..rows {
            sum.row_mut(row).iter_mut().zip(outputs.row(row)).for_each(|(total, value)| *total += weight * value);
        }
    }
    sum
}
