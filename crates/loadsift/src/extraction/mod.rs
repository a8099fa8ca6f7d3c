//! From the windows of a data set to tables of features, here or on an executor's workers.

mod local;
mod remote;
mod spec;
mod window;

use std::sync::Arc;
use std::time::Instant;

use loadsift_data::Dataset;
use loadsift_learn::Matrix;
use loadsift_runtime::Windowing;
use loadsift_runtime::features::WindowExtractor;

pub(crate) use self::local::{Digest, Sampler, map_recordings, map_windows};
pub use self::remote::{Executor, open_on, work};
pub(crate) use self::spec::FeatureSpec;
pub use self::window::Window;
pub(crate) use self::window::{caveat_on_unused, window_count};
use crate::error::Result;
use crate::observer::{Observer, StopOnly};

/// A sampler, and its features of some windows.
#[derive(Clone, Debug)]
pub(crate) struct FeatureSet {
    pub sampler: Sampler,
    /// The rows of each window in turn.
    pub values: Arc<Matrix>,
    /// Sets that are made in one pass share its time by their estimated work.
    pub seconds: f64,
}

/// Where windows are read, and who follows that.
#[derive(Clone, Copy)]
pub(crate) struct Extraction<'a> {
    pub dataset: &'a Dataset,
    pub executor: Option<&'a dyn Executor>,
    pub observer: &'a dyn Observer,
    /// Whether each window advances the observer.
    pub is_counted: bool,
}

impl FeatureSet {
    pub fn rows_per_window(&self) -> usize {
        self.sampler.rows_per_window
    }

    /// The feature rows of `windows`.
    pub fn take(&self, windows: &[usize]) -> Matrix {
        self.values.take_rows(&self.rows_of(windows))
    }

    pub fn rows_of(&self, windows: &[usize]) -> Vec<usize> {
        let rows = self.rows_per_window();
        windows.iter().flat_map(|window| window * rows..(window + 1) * rows).collect()
    }

    /// Each of `windows` once for each of its rows.
    pub fn repeat(&self, windows: impl IntoIterator<Item = usize>) -> Vec<usize> {
        windows.into_iter().flat_map(|window| std::iter::repeat_n(window, self.rows_per_window())).collect()
    }
}

impl Extraction<'_> {
    pub fn counted(self) -> Self {
        Self { is_counted: true, ..self }
    }

    /// One set for each sampler. `windows` are in order of recording.
    pub fn sets(&self, windows: &[Window], samplers: Vec<Sampler>) -> Result<Vec<FeatureSet>> {
        let began = Instant::now();
        let tables = match self.executor {
            _ if samplers.is_empty() => Vec::new(),
            Some(executor) => remote::features(executor, self.dataset, windows, &samplers)?,
            None if self.is_counted => local::features(self.dataset, windows, &samplers, self.observer)?,
            None => local::features(self.dataset, windows, &samplers, &StopOnly(self.observer))?,
        };
        let work = |sampler: &Sampler| sampler.work().max(1.0);
        let per_work = began.elapsed().as_secs_f64() / samplers.iter().map(work).sum::<f64>();
        let set = |(sampler, values): (Sampler, Matrix)| FeatureSet {
            seconds: per_work * work(&sampler),
            sampler,
            values: values.into(),
        };
        Ok(samplers.into_iter().zip(tables).map(set).collect())
    }

    /// What a model remembers of each recording.
    pub fn digests(
        &self,
        windows: &[Window],
        extractors: &[WindowExtractor],
        windowing: Windowing,
    ) -> Result<Vec<Digest>> {
        match self.executor {
            Some(executor) => remote::digests(executor, self.dataset, windows, extractors, windowing),
            None => local::digests(self.dataset, windows, extractors, windowing, self.observer),
        }
    }
}
