//! A recipe, resolved for one data set: which windows to take, and which candidates the budget allows.
//!
//! A plan depends on sizes, those of each class among them, and on whether the recordings are cycles. It fits nothing
//! to the target, so outer folds can share it.

use loadsift_learn::Stages;
use loadsift_signal::features::{Denoise, Extractor, Family, Layout};

use super::lengths::tie_to_target;
use super::{Options, window_choice};
use crate::dataset::Dataset;
use crate::reader::{Pieces, Reader, map_windows, pieces_of};
use crate::recipe::{Recipe, View};
use crate::window::{Window, Windowing, evenly};
use crate::{Result, Silent};

/// Nanoseconds of estimated work in one unit of a recipe's `budget`.
const BUDGET_UNIT: f64 = 1e9;
/// The most feature values that a budgeted recipe holds at once: 400 MB.
const MAX_VALUES: usize = 50_000_000;
/// The most that any recipe may: 8 GB.
const ABSURD_VALUES: usize = 1_000_000_000;
/// Training windows shown to a feature family that is fitted.
const EXAMPLES: usize = 32;

/// A [`View`] with its length in samples.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Source {
    pub pieces: Option<Pieces>,
    pub length: usize,
    pub denoise: Option<Denoise>,
    pub families: Vec<Family>,
}

pub(crate) struct Plan {
    pub windowing: Windowing,
    pub windows: Vec<Window>,
    pub sources: Vec<Source>,
    /// Each candidate's index into `sources`, and its stages.
    pub candidates: Vec<(usize, Stages)>,
    pub notices: Vec<String>,
    /// What limits the meaning of a score.
    pub caveats: Vec<String>,
}

impl Source {
    fn new(view: &View, dataset: &Dataset, windowing: Windowing, most_pieces: usize) -> Result<Self, String> {
        let length = view.length.samples(dataset.sample_rate)?.filter(|&length| length <= windowing.shortest() / 2);
        let pieces = length.map(|length| Pieces { length, count: (windowing.length() / length).min(most_pieces) });
        let length = length.unwrap_or(windowing.length());
        Ok(Self { pieces, length, denoise: view.denoise.clone(), families: view.families.clone() })
    }

    /// Whether its features depend on the training windows, and so must be made anew in each fold.
    pub fn is_fitted(&self) -> bool {
        self.families.iter().any(Family::is_fitted)
    }

    /// Its reader, fitted on `training` if it needs to be.
    pub fn reader(&self, dataset: &Dataset, training: &[Window], seed: u64) -> Result<Reader> {
        let wanted = if self.is_fitted() { EXAMPLES } else { 0 };
        let shown: Vec<Window> = evenly(training.len(), wanted).map(|at| training[at].clone()).collect();
        let first_piece = |window: &[&[f64]]| {
            Ok(pieces_of(window, self.pieces)[0].iter().map(|channel| channel.to_vec()).collect::<Vec<_>>())
        };
        let examples = map_windows(dataset, &shown, &Silent, first_piece)?;
        let examples: Vec<Vec<&[f64]>> = examples.iter().map(|one| one.iter().map(Vec::as_slice).collect()).collect();
        let layout =
            Layout { channels: dataset.channels.clone(), sample_rate: dataset.sample_rate, length: self.length };
        let extractor = Extractor::new(&layout, self.denoise.as_ref(), &self.families, seed, &examples)?;
        Ok(Reader { extractor, pieces: self.pieces })
    }

    /// For people: `denoised time + frequency of 600 samples`.
    pub fn describe(&self) -> String {
        let families: Vec<_> = self.families.iter().map(Family::name).collect();
        let denoised = if self.denoise.is_some() { "denoised " } else { "" };
        format!("{denoised}{} of {} samples", families.join(" + "), self.length)
    }
}

impl Plan {
    /// `outputs` is the number of classes, or 1.
    pub fn new(dataset: &Dataset, recipe: &Recipe, options: &Options, outputs: usize) -> Result<Self> {
        let (windowing, notice) = window_choice::choose(dataset, recipe, options.window)?;
        let mut notices = Vec::from_iter(notice);
        let per_recording = recipe.window.per_recording.min(recipe.window.total / dataset.recordings.len()).max(1);
        let windows = Window::spread(dataset, windowing, per_recording)?;
        let held = dataset.recordings.iter().map(|recording| windowing.count(recording.length)).sum::<usize>();
        if windows.len() < held {
            let taken = windows.len();
            notices.push(format!("took at most {per_recording} windows from each recording: {taken} of {held}"));
        }
        if windows.len() > recipe.search.max_rows {
            notices.push(format!(
                "each search sees at most {} of the {} windows",
                recipe.search.max_rows,
                windows.len()
            ));
        }
        let mut caveats = Vec::from_iter(windowing.caveat_on_short(dataset));
        if let Windowing::Whole { .. } = windowing
            && let Some(share) = tie_to_target(dataset)
        {
            caveats.push(format!(
                "The model sees how long each recording is, and the target explains {:.0}% of that. This is fair \
                 only if each is one whole cycle; otherwise give a --window that all of them hold.",
                100.0 * share
            ));
        }
        let mut plan = Self { windowing, windows, sources: Vec::new(), candidates: Vec::new(), notices, caveats };
        plan.admit(dataset, recipe, options.seed, outputs)?;
        Ok(plan)
    }

    /// Takes the recipe's candidates in order, passing over each that the budget no longer covers.
    fn admit(&mut self, dataset: &Dataset, recipe: &Recipe, seed: u64, outputs: usize) -> Result<()> {
        let search = &recipe.search;
        let searched = self.windows.len().min(search.max_rows);
        let mut seen = Vec::new();
        let (mut work, mut values, mut unaffordable) = (0.0, 0, 0);
        for candidate in &recipe.candidates {
            let source = Source::new(&candidate.view, dataset, self.windowing, search.max_rows / searched);
            let entry = (source.map_err(|cause| recipe.refuse(cause))?, &candidate.stages);
            // Lengths that the data cannot hold all become the model's window, and so repeat one another.
            if seen.contains(&entry) {
                continue;
            }
            seen.push(entry.clone());
            let (source, stages) = entry;
            let reader = source.reader(dataset, &self.windows[..1], seed).map_err(|error| recipe.refuse(error))?;
            let (pieces, width) = (reader.rows_per_window(), reader.extractor.width());
            if width == 0 {
                continue;
            }
            let known = self.sources.iter().position(|other| *other == source);
            let reading = if known.is_some() { 0 } else { pieces };
            let more_values = (self.windows.len() * reading).saturating_mul(width);
            let fold_rows = searched * pieces * (search.folds - 1) / search.folds;
            let more_work = (searched * reading) as f64 * reader.extractor.work()
                + search.folds as f64 * stages.work(fold_rows, width, outputs);
            let too_much = |budget: f64| work + more_work > budget * BUDGET_UNIT || values + more_values > MAX_VALUES;
            if !self.candidates.is_empty() && search.budget.is_some_and(too_much) {
                unaffordable += 1;
                continue;
            }
            (work, values) = (work + more_work, values + more_values);
            if values > ABSURD_VALUES {
                return Err(recipe.refuse(format!(
                    "its features would be {values} values, over the limit of {ABSURD_VALUES}; take fewer windows \
                     or fewer features"
                )));
            }
            self.candidates.push((known.unwrap_or(self.sources.len()), stages.clone()));
            self.sources.extend(known.is_none().then_some(source));
        }
        if unaffordable > 0 {
            let tried = self.candidates.len();
            self.notices.push(format!("the budget covers {tried} of {} pipelines", tried + unaffordable));
        }
        if self.candidates.is_empty() {
            return Err(recipe.refuse(format!("its features have no columns on {} channel", dataset.channels.len())));
        }
        Ok(())
    }
}
