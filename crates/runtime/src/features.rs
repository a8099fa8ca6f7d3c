//! From a window of samples to rows of features. Training, prediction and the live engine all come through here.

use loadsift_learn::Matrix;
use loadsift_signal::features::{Column, Extractor, Quantity};
use serde::{Deserialize, Serialize};

use crate::condition::Condition;
use crate::error::Result;
use crate::window::{cut, fingerprint};

/// A leading member has the whole answer once it is this share of the trained range beyond it.
const HANDOVER: f64 = 0.25;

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
    /// Those that follow a window's channels, and whose columns follow the extractor's.
    #[serde(default)]
    pub conditions: Vec<Condition>,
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

    /// The length of a row.
    pub fn width(&self) -> usize {
        let own = self.extractor.width();
        // Where the signals give nothing, there is nothing for a condition to qualify.
        own + self.conditions.iter().filter(|_| own > 0).map(|one| one.columns(own).len()).sum::<usize>()
    }

    /// What each value of a row is. The conditions count as channels from `channels` on.
    pub fn columns(&self, channels: usize) -> Vec<Column> {
        let of_condition = |(condition, place): (&Condition, usize)| {
            let column = move |name| Column {
                name,
                channel: Some(place),
                band_hz: None,
                is_mode_energy: false,
                quantity: Quantity::Other,
            };
            condition.columns(self.extractor.width()).into_iter().map(column)
        };
        self.extractor
            .columns()
            .into_iter()
            .chain(self.conditions.iter().zip(channels..).flat_map(of_condition))
            .collect()
    }

    /// One row of features for each piece of `window`.
    pub fn extract(&self, window: &[&[f64]]) -> Result<Matrix> {
        self.extract_some(window, self.piece_count())
    }

    /// The same for an even spread of `wanted` pieces.
    pub fn extract_some(&self, window: &[&[f64]], wanted: usize) -> Result<Matrix> {
        let (window, conditions) = window.split_at(window.len().saturating_sub(self.conditions.len()));
        let mut rows = match self.pieces {
            None => vec![self.extractor.extract(window)?],
            Some(pieces @ Pieces { count, .. }) => {
                let first = if wanted < count { pieces.drawn(window) } else { 0 };
                let row = |turn| self.extractor.extract(&pieces.nth((first + turn * count / wanted) % count, window));
                (0..wanted).map(row).collect::<Result<_, _>>()?
            }
        };
        for (condition, samples) in self.conditions.iter().zip(conditions) {
            let features = condition.features(samples, self.extractor.width());
            rows.iter_mut().for_each(|row| row.extend(&features));
        }
        Ok(Matrix::from_rows(self.width(), rows.iter().map(Vec::as_slice)))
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

/// A member's part in a blend.
#[derive(Clone, Debug)]
pub struct Contribution {
    /// Its share of the answer.
    pub weight: f64,
    /// The least and greatest numbers trained on, if this member takes over the answer beyond them.
    pub leads_beyond: Option<[f64; 2]>,
    /// A row for each window.
    pub outputs: Matrix,
}

/// The weighted sum of the members' outputs, in their order, but that of a leading member far beyond its range.
pub fn blend(members: Vec<Contribution>) -> Matrix {
    let (rows, cols) = members.first().map_or((0, 0), |member| (member.outputs.rows(), member.outputs.cols()));
    let mut sum = Matrix::zeros(rows, cols);
    for Contribution { weight, outputs, .. } in &members {
        sum.as_mut_slice().iter_mut().zip(outputs.as_slice()).for_each(|(total, value)| *total += weight * value);
    }
    for Contribution { leads_beyond, outputs, .. } in &members {
        let Some([low, high]) = *leads_beyond else { continue };
        for (total, own) in sum.as_mut_slice().iter_mut().zip(outputs.as_slice()) {
            let beyond = (own - high).max(low - own) / (high - low);
            *total += (beyond / HANDOVER).clamp(0.0, 1.0) * (own - *total);
        }
    }
    sum
}
