//! A recipe, resolved for one data set: which windows to take, and which candidates the budget allows.
//!
//! A plan depends on sizes, those of each class among them, and on whether the recordings are cycles. It fits nothing
//! to the target, so outer folds can share it.

use loadsift_conventions::Notice;
use loadsift_data::Dataset;
use loadsift_learn::Stages;
use loadsift_runtime::Windowing;

use super::lengths::{by_class, tie_to_target};
use super::window_choice;
use crate::error::Result;
use crate::extraction::{FeatureSpec, Window, caveat_on_unused};
use crate::recipe::Recipe;
use crate::trainer::Options;

/// Nanoseconds of estimated work in one unit of a recipe's `budget`.
const BUDGET_UNIT: f64 = 1e9;
/// The most feature values that a budgeted recipe holds at once: 400 MB.
const MAX_VALUES: usize = 50_000_000;
/// The most that any recipe may: 8 GB.
const ABSURD_VALUES: usize = 1_000_000_000;

/// Logs give as many windows as this many recordings would, however few their stretches are.
const CLIPS_IN_A_LOG: usize = 150;

#[derive(Clone)]
pub(crate) struct TrainingPlan {
    pub windowing: Windowing,
    pub windows: Vec<Window>,
    /// The most windows that share samples with one that follows them.
    pub overlap: usize,
    pub specs: Vec<FeatureSpec>,
    /// Each candidate's index into `specs`, and its stages.
    pub candidates: Vec<(usize, Stages)>,
    /// The candidates that may take over the answer beyond the trained range.
    pub extrapolating: Vec<usize>,
    pub notices: Vec<Notice>,
    /// What limits the meaning of a score.
    pub caveats: Vec<String>,
    /// Whether a held-out window is judged on all its pieces, as the model will judge it, or on those at hand.
    pub reads_unsampled_pieces: bool,
}

/// The windows to learn from, and their overlap.
fn choose_windows(dataset: &Dataset, recipe: &Recipe, windowing: Windowing, may_overlap: bool) -> (Vec<Window>, usize) {
    if let (Windowing::Fixed { length }, true) = (windowing, dataset.is_log) {
        let wanted = recipe
            .window
            .total
            .min(recipe.window.per_recording.saturating_mul(dataset.recordings.len().max(CLIPS_IN_A_LOG)));
        let classes: Vec<_> = by_class(dataset).collect();
        return match may_overlap {
            true => Window::along_logs(dataset, &classes, length, wanted),
            false => (Window::spread(dataset, windowing, (wanted / dataset.recordings.len()).max(1)), 0),
        };
    }
    let per_recording = recipe.window.per_recording.min(recipe.window.total / dataset.recordings.len()).max(1);
    (Window::spread(dataset, windowing, per_recording), 0)
}

impl TrainingPlan {
    /// `outputs` is the number of classes, or 1. It is `None` for a table of features, whose rows must not overlap.
    pub fn new(dataset: &Dataset, recipe: &Recipe, options: &Options, outputs: Option<usize>) -> Result<Self> {
        if recipe.is_alarm() {
            return Err(recipe.refuse("it makes an alarm, so it serves only to train one"));
        }
        let (is_for_training, outputs) = (outputs.is_some(), outputs.unwrap_or(1));
        let (windowing, notice) = window_choice::choose(dataset, recipe, options.window)?;
        let notices = Vec::from_iter(notice.map(Notice::new));
        let (windows, overlap) = choose_windows(dataset, recipe, windowing, is_for_training);
        let mut caveats = Vec::from_iter(caveat_on_unused(windowing, dataset));
        if let Windowing::Whole { .. } = windowing
            && let Some(share) = tie_to_target(dataset)
        {
            caveats.push(format!(
                "The model sees how long each recording is, and the target explains {:.0}% of that. This is fair \
                 only if each is one whole cycle; otherwise choose a window that all of them hold.",
                100.0 * share
            ));
        }
        let mut plan = Self {
            windowing,
            windows,
            overlap,
            specs: Vec::new(),
            candidates: Vec::new(),
            extrapolating: Vec::new(),
            notices,
            caveats,
            reads_unsampled_pieces: true,
        };
        plan.admit(dataset, recipe, options.seed, outputs)?;
        Ok(plan)
    }

    /// Takes the recipe's candidates in order, passing over each that the budget no longer covers.
    fn admit(&mut self, dataset: &Dataset, recipe: &Recipe, seed: u64, outputs: usize) -> Result<()> {
        let search = &recipe.search;
        let searched = self.windows.len().min(search.max_rows);
        let mut seen = Vec::new();
        let (mut work, mut values) = (0.0, 0);
        for candidate in &recipe.candidates {
            let spec = FeatureSpec::new(&candidate.view, dataset, self.windowing, search.max_rows / searched);
            let entry = (spec.map_err(|cause| recipe.refuse(cause))?, &candidate.stages);
            // Lengths that the data cannot hold all become the model's window, and so repeat one another.
            if seen.contains(&entry) {
                continue;
            }
            seen.push(entry.clone());
            let (spec, stages) = entry;
            let sampler = spec.sampler(dataset, &self.windows[..1], seed).map_err(|error| recipe.refuse(error))?;
            let (pieces, width) = (sampler.rows_per_window, sampler.width());
            if width == 0 {
                continue;
            }
            let known = self.specs.iter().position(|other| *other == spec);
            let reading = if known.is_some() { 0 } else { pieces };
            let more_values = (self.windows.len() * reading).saturating_mul(width);
            let fold_rows = searched * pieces * (search.folds - 1) / search.folds;
            let more_work = (searched * reading) as f64 * sampler.extractor.extractor.work()
                + search.folds as f64 * stages.work(fold_rows, width, outputs);
            let too_much = |budget: f64| work + more_work > budget * BUDGET_UNIT || values + more_values > MAX_VALUES;
            if !self.candidates.is_empty() && search.budget.is_some_and(too_much) {
                continue;
            }
            (work, values) = (work + more_work, values + more_values);
            if values > ABSURD_VALUES {
                return Err(recipe.refuse(format!(
                    "its features would be {values} values, over the limit of {ABSURD_VALUES}; take fewer windows \
                     or fewer features"
                )));
            }
            self.extrapolating.extend(candidate.extrapolates.then_some(self.candidates.len()));
            self.candidates.push((known.unwrap_or(self.specs.len()), stages.clone()));
            self.specs.extend(known.is_none().then_some(spec));
        }
        if self.candidates.is_empty() {
            return Err(recipe.refuse(format!("its features have no columns on {} channel", dataset.channels.len())));
        }
        Ok(())
    }
}
