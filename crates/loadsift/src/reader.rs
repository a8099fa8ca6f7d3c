//! From windows of samples to rows of features. Training, prediction and the live engine all read through here.

use loadsift_learn::Matrix;
use loadsift_signal::features::Extractor;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::dataset::Dataset;
use crate::window::{Window, cut};
use crate::{Error, Observer, Result};

/// The parts of a window that a reader takes, evenly spaced from its first sample to its last.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
pub(crate) struct Pieces {
    pub length: usize,
    pub count: usize,
}

/// An extractor, and whether it takes a window whole or in pieces.
#[derive(Clone, Deserialize, Serialize)]
pub(crate) struct Reader {
    pub extractor: Extractor,
    pub pieces: Option<Pieces>,
}

impl Reader {
    pub fn rows_per_window(&self) -> usize {
        self.pieces.map_or(1, |pieces| pieces.count)
    }

    /// One row of features for each piece of `window`.
    pub fn read(&self, window: &[&[f64]]) -> Result<Matrix> {
        let rows = pieces_of(window, self.pieces).into_iter().map(|piece| self.extractor.extract(&piece));
        let rows = rows.collect::<Result<Vec<_>, _>>()?;
        Ok(Matrix::from_rows(self.extractor.width(), rows.iter().map(Vec::as_slice)))
    }
}

pub(crate) fn pieces_of<'a>(window: &[&'a [f64]], pieces: Option<Pieces>) -> Vec<Vec<&'a [f64]>> {
    let Some(Pieces { length, count }) = pieces else { return vec![window.to_vec()] };
    let samples = window.first().map_or(0, |channel| channel.len());
    let length = length.min(samples);
    let start = |piece: usize| (samples - length) * piece / (count - 1).max(1);
    (0..count).map(|piece| cut(window, &(start(piece)..start(piece) + length))).collect()
}

/// Applies `each` to every window in parallel, reading each file once. `windows` are in order of recording.
pub(crate) fn map_windows<T: Send>(
    dataset: &Dataset,
    windows: &[Window],
    observer: &dyn Observer,
    each: impl Fn(&[&[f64]]) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let mut recordings: Vec<usize> = windows.iter().map(|window| window.recording).collect();
    recordings.dedup();
    let results = dataset.map(&recordings, |recording, channels| {
        let own = Window::of_recording(windows, recording);
        let visit = |window: &Window| {
            observer.check()?;
            each(&cut(channels, &window.span)).inspect(|_| observer.advance())
        };
        let results: Result<Vec<T>> = own.par_iter().map(visit).collect();
        results.map_err(|error: Error| error.within(&dataset.recordings[recording].name))
    })?;
    Ok(results.into_iter().flatten().collect())
}

/// One table for each reader, with the rows of each window in turn.
pub(crate) fn read_tables(
    dataset: &Dataset,
    windows: &[Window],
    readers: &[Reader],
    observer: &dyn Observer,
) -> Result<Vec<Matrix>> {
    if readers.is_empty() {
        return Ok(Vec::new());
    }
    let read = |window: &[&[f64]]| readers.iter().map(|reader| reader.read(window)).collect::<Result<Vec<_>>>();
    let mut by_window: Vec<_> =
        map_windows(dataset, windows, observer, read)?.into_iter().map(Vec::into_iter).collect();
    // Each reader's blocks are freed as its table is made, so only one table is ever held twice.
    let table = |reader: &Reader| {
        let blocks: Vec<Matrix> = by_window.iter_mut().filter_map(Iterator::next).collect();
        Matrix::from_rows(reader.extractor.width(), blocks.iter().flat_map(Matrix::iter_rows))
    };
    Ok(readers.iter().map(table).collect())
}

/// The mean of some rows of outputs: of a window's pieces, or of a recording's windows.
pub(crate) fn mean_row<'a>(rows: impl IntoIterator<Item = &'a [f64]>) -> Vec<f64> {
    let (mut sum, mut count) = (Vec::new(), 0.0);
    for row in rows {
        sum.resize(row.len(), 0.0);
        sum.iter_mut().zip(row).for_each(|(total, value)| *total += value);
        count += 1.0;
    }
    sum.into_iter().map(|total| total / count).collect()
}

/// The mean of each set of rows.
pub(crate) fn pool<'a>(outputs: &Matrix, sets: impl IntoIterator<Item = &'a [usize]>) -> Matrix {
    let means: Vec<_> = sets.into_iter().map(|set| mean_row(set.iter().map(|&row| outputs.row(row)))).collect();
    Matrix::from_rows(outputs.cols(), means.iter().map(Vec::as_slice))
}

/// One row for each window, from outputs with `pieces` rows to a window.
pub(crate) fn pool_pieces(outputs: &Matrix, pieces: usize) -> Matrix {
    pool(outputs, (0..outputs.rows()).collect::<Vec<_>>().chunks(pieces))
}
