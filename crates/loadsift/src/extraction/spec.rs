//! A recipe's view of a window, in samples.

use loadsift_data::Dataset;
use loadsift_runtime::Windowing;
use loadsift_runtime::features::{Pieces, WindowExtractor};
use loadsift_runtime::window::evenly;
use loadsift_signal::features::{Denoise, Extractor, Family, Layout};

use super::local::{Sampler, map_windows};
use super::window::Window;
use crate::error::Result;
use crate::observer::Silent;
use crate::recipe::View;

/// Training windows shown to a feature family that is fitted.
const EXAMPLES: usize = 32;

/// A [`View`], resolved for one data set.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct FeatureSpec {
    /// All the pieces of a window, which the model reads.
    pub pieces: Option<Pieces>,
    /// How many of each window's pieces it learns from.
    pub rows_per_window: usize,
    pub length: usize,
    /// The channels that it reads, if not all. Until [`Self::reading_best`] has chosen, they are the first ones.
    pub channels: Option<Vec<usize>>,
    pub denoise: Option<Denoise>,
    pub families: Vec<Family>,
}

impl FeatureSpec {
    pub fn new(
        view: &View,
        dataset: &Dataset,
        windowing: Windowing,
        most_rows_per_window: usize,
    ) -> Result<Self, String> {
        let length = view.length.samples(dataset.sample_rate)?.filter(|&length| length <= windowing.shortest() / 2);
        let pieces = length.map(|length| Pieces::covering(windowing.longest(), length));
        Ok(Self {
            pieces,
            rows_per_window: pieces.map_or(1, |pieces| pieces.count.min(most_rows_per_window)),
            length: length.unwrap_or(windowing.length()),
            channels: (dataset.channels.len() > view.max_channels).then(|| (0..view.max_channels).collect()),
            denoise: view.denoise.clone(),
            families: view.families.clone(),
        })
    }

    pub fn of_whole_windows(length: usize, families: Vec<Family>) -> Self {
        Self { pieces: None, rows_per_window: 1, length, channels: None, denoise: None, families }
    }

    /// The same on as many of the first channels in `ranking`, unless it reads all.
    pub fn reading_best(&self, ranking: &[usize]) -> Self {
        let best = |own: &Vec<usize>| {
            let mut best = ranking[..own.len()].to_vec();
            best.sort_unstable();
            best
        };
        Self { channels: self.channels.as_ref().map(best), ..self.clone() }
    }

    /// Whether its features depend on the training windows, and so must be made anew in each fold.
    pub fn is_fitted(&self) -> bool {
        self.channels.is_some() || self.families.iter().any(Family::is_fitted)
    }

    /// Its sampler, fitted on `training` if it needs to be.
    pub fn sampler(&self, dataset: &Dataset, training: &[Window], seed: u64) -> Result<Sampler> {
        let read = self.channels.clone().unwrap_or_else(|| (0..dataset.channels.len()).collect());
        let wanted = if self.families.iter().any(Family::is_fitted) { EXAMPLES } else { 0 };
        let shown: Vec<Window> = evenly(training.len(), wanted).map(|at| training[at].clone()).collect();
        let one_piece = |window: &[&[f64]]| {
            let piece = self.pieces.map_or_else(|| window.to_vec(), |pieces| pieces.nth(pieces.drawn(window), window));
            Ok(read.iter().map(|&channel| piece[channel].to_vec()).collect::<Vec<_>>())
        };
        let examples = map_windows(dataset, &shown, &Silent, one_piece)?;
        let examples: Vec<Vec<&[f64]>> = examples.iter().map(|one| one.iter().map(Vec::as_slice).collect()).collect();
        let channels = read.iter().map(|&channel| dataset.channels[channel].clone()).collect();
        let layout = Layout { channels, sample_rate: dataset.sample_rate, length: self.length };
        let mut extractor = Extractor::new(&layout, self.denoise.as_ref(), &self.families, seed, &examples)?;
        if self.channels.is_some() {
            extractor = extractor.reading_only(&read, dataset.channels.len())?;
        }
        Ok(Sampler {
            extractor: WindowExtractor { extractor, pieces: self.pieces, conditions: dataset.conditions.clone() },
            rows_per_window: self.rows_per_window,
        })
    }

    /// For people: `denoised time + frequency of 600 samples`.
    pub fn describe(&self) -> String {
        let families: Vec<_> = self.families.iter().map(Family::name).collect();
        let denoised = if self.denoise.is_some() { "denoised " } else { "" };
        format!("{denoised}{} of {} samples", families.join(" + "), self.length)
    }
}
