//! Reading windows and extracting their features in this process.

use loadsift_data::{Dataset, Span};
use loadsift_learn::Matrix;
use loadsift_runtime::Windowing;
use loadsift_runtime::doubt::{BandLevels, Distance};
use loadsift_runtime::features::WindowExtractor;
use loadsift_runtime::window::{cut, fingerprint};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::window::Window;
use crate::error::{Error, Result};
use crate::observer::{Observer, StopOnly};

/// An extractor, and how many of each window's pieces it is to read.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Sampler {
    pub extractor: WindowExtractor,
    pub rows_per_window: usize,
}

/// A recording's fingerprint, and for each of its windows a detector's row from each extractor, and its band levels.
pub(crate) type Digest = (u64, Vec<(Vec<Vec<f64>>, BandLevels)>);

impl Sampler {
    /// One that reads every piece, as a model does.
    pub fn complete(extractor: WindowExtractor) -> Self {
        Self { rows_per_window: extractor.piece_count(), extractor }
    }

    pub fn width(&self) -> usize {
        self.extractor.width()
    }

    /// Rough nanoseconds for one window.
    pub fn work(&self) -> f64 {
        self.rows_per_window as f64 * self.extractor.extractor.work()
    }
}

/// Applies `each` to every window in parallel, reading each file once. `windows` are in order of recording.
pub(crate) fn map_windows<T: Send>(
    dataset: &Dataset,
    windows: &[Window],
    observer: &dyn Observer,
    each: impl Fn(&[&[f64]]) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let spans: Vec<Span> = windows.iter().map(|window| (window.recording, window.span.clone())).collect();
    dataset.map_spans(&spans, |place, window| {
        let result = observer.check().and_then(|()| each(window)).inspect(|_| observer.advance());
        result.map_err(|error: Error| error.within(&dataset.recordings[spans[place].0].name))
    })
}

/// A result for each recording: from all its inputs where it can be held `whole`, and otherwise `by_windows`.
pub(crate) fn map_recordings<T: Send>(
    dataset: &Dataset,
    whole: impl Fn(usize, &[&[f64]]) -> Result<T> + Sync,
    by_windows: impl Fn(usize) -> Result<T>,
) -> Result<Vec<T>> {
    let all = 0..dataset.recordings.len();
    let short: Vec<usize> = all.clone().filter(|&recording| !dataset.is_long(recording)).collect();
    let mut of_short = short.iter().zip(dataset.map(&short, whole)?).peekable();
    all.map(|recording| {
        of_short.next_if(|one| *one.0 == recording).map_or_else(|| by_windows(recording), |one| Ok(one.1))
    })
    .collect()
}

/// One table for each sampler, with the rows of each window in turn.
pub(super) fn features(
    dataset: &Dataset,
    windows: &[Window],
    samplers: &[Sampler],
    observer: &dyn Observer,
) -> Result<Vec<Matrix>> {
    let read = |window: &[&[f64]]| {
        let block = |sampler: &Sampler| sampler.extractor.extract_some(window, sampler.rows_per_window);
        Ok(samplers.iter().map(block).collect::<Result<Vec<_>, _>>()?)
    };
    let mut by_window: Vec<_> =
        map_windows(dataset, windows, observer, read)?.into_iter().map(Vec::into_iter).collect();
    // Each sampler's blocks are freed as its table is made, so only one table is ever held twice.
    let table = |sampler: &Sampler| {
        let blocks: Vec<Matrix> = by_window.iter_mut().filter_map(Iterator::next).collect();
        Matrix::from_rows(sampler.width(), blocks.iter().flat_map(Matrix::iter_rows))
    };
    Ok(samplers.iter().map(table).collect())
}

/// One for each recording of the data set.
pub(super) fn digests(
    dataset: &Dataset,
    windows: &[Window],
    extractors: &[WindowExtractor],
    windowing: Windowing,
    observer: &dyn Observer,
) -> Result<Vec<Digest>> {
    let rows = |window: &[&[f64]]| {
        let rows = extractors.iter().map(|one| Distance::row(one, window)).collect::<Result<_, _>>()?;
        Ok((rows, BandLevels::of(&window[..dataset.channels.len()], windowing)?))
    };
    let own = |recording: usize| &windows[Window::of_recording(windows, recording)];
    let whole = |recording: usize, inputs: &[&[f64]]| {
        let of_window = |window: &Window| observer.check().and_then(|()| rows(&cut(inputs, &window.span)));
        let rows: Result<_> = own(recording).par_iter().map(of_window).collect();
        let rows = rows.map_err(|error| error.within(&dataset.recordings[recording].name))?;
        Ok((fingerprint(&inputs[..dataset.channels.len()]), rows))
    };
    // A long recording has no fingerprint, and is known by its file.
    map_recordings(dataset, whole, |recording| {
        Ok((0, map_windows(dataset, own(recording), &StopOnly(observer), rows)?))
    })
}
