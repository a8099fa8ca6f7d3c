//! Training: from a labelled data set and a recipe to a model and its honest score.

mod account;
pub(crate) mod blend;
mod features;
mod finish;
pub(crate) mod fit;
mod lengths;
mod nested;
pub(crate) mod plan;
mod remote;
mod window_choice;

use std::sync::{Mutex, PoisonError};

pub use account::{Account, BandShare, ChannelShare, Choice};
pub use features::FeatureTable;
use loadsift_learn::{Surface, Target};
pub use remote::{Executor, work};
use serde::Serialize;

use self::fit::{Prepared, Table};
use self::plan::{Plan, Source};
use crate::dataset::{Dataset, Values};
use crate::evaluation::Evaluation;
use crate::recipe::{Length, Recipe};
use crate::split::Rows;
use crate::window::Window;
use crate::{Error, Model, Observer, Result};

/// How to train, beyond what the recipe says.
#[derive(Clone, Debug)]
pub struct Options {
    /// Seeds every random choice. The same seed gives the same model.
    pub seed: u64,
    /// Whether to score the recipe on outer folds, which takes about five more fits.
    pub evaluate: bool,
    /// The longest window that the model may use.
    pub window: Option<Length>,
}

impl Default for Options {
    fn default() -> Self {
        Self { seed: 0, evaluate: true, window: None }
    }
}

/// The result of training.
pub struct Training {
    /// The model, fitted on every recording.
    pub model: Model,
    /// How the whole procedure does on groups that it has not seen.
    pub evaluation: Option<Evaluation>,
    /// Every pipeline that the final search tried, best first.
    pub trials: Vec<Trial>,
    /// The windows trained on.
    pub windows: usize,
    /// What the user should know; each was also sent to the observer.
    pub notices: Vec<String>,
    /// Each member's index into the plan's sources, and its chosen settings, heaviest first.
    pub(crate) members: Vec<(usize, loadsift_learn::Stages)>,
}

/// One pipeline's result on the inner folds. These losses chose the model, so they are not scores.
#[derive(Clone, Debug, Serialize)]
pub struct Trial {
    /// Its features and best settings, and its weight in the model.
    pub choice: Choice,
    /// Its least loss.
    pub loss: f64,
    /// Its loss at every setting.
    pub surface: Surface,
}

/// Trains recipes on one data set. Features that recipes share are computed once.
pub struct Trainer<'a> {
    pub(crate) dataset: &'a Dataset,
    pub(crate) options: Options,
    pub(crate) observer: &'a dyn Observer,
    pub(crate) executor: Option<&'a dyn Executor>,
    tables: Mutex<Vec<(Vec<Window>, Source, Table)>>,
}

impl<'a> Trainer<'a> {
    /// A trainer that reports to `observer`.
    pub fn new(dataset: &'a Dataset, options: Options, observer: &'a dyn Observer) -> Self {
        Self { dataset, options, observer, executor: None, tables: Mutex::default() }
    }

    /// Has `executor`, if there is one, read the recordings and extract their features. The model is the same.
    pub fn with_executor(self, executor: Option<&'a dyn Executor>) -> Self {
        Self { executor, ..self }
    }

    /// Scores `recipe` on nested, grouped folds, unless the options say not to, and fits it on all the data.
    pub fn train(&self, recipe: &Recipe) -> Result<Training> {
        let (mut plan, rows) = self.plan(recipe)?;
        if !self.options.evaluate {
            plan.notices.append(&mut plan.caveats);
        }
        plan.notices.iter().for_each(|notice| self.observer.notice(notice));
        // Splitting comes before the costly features, so that data that cannot be scored is refused at once.
        let split = self.options.evaluate.then(|| self.outer_split(&rows)).transpose()?;
        let prepared = self.prepare(recipe, plan, rows)?;
        prepared.finish(split.map(|split| prepared.hold_out(split)).transpose()?)
    }

    pub(crate) fn target(&self) -> Result<&'a crate::dataset::Target> {
        let missing = || Error::Unsuitable("the data set has no target to learn".to_owned());
        self.dataset.target.as_ref().ok_or_else(missing)
    }

    pub(crate) fn plan(&self, recipe: &Recipe) -> Result<(Plan, Rows)> {
        let (outputs, by_recording) = match &self.target()?.values {
            Values::Classes { names, labels } => {
                (names.len(), Target::Classes { labels: labels.clone(), count: names.len() })
            }
            Values::Numbers(values) => (1, Target::Numbers(values.clone())),
        };
        let plan = Plan::new(self.dataset, recipe, &self.options, outputs)?;
        let recordings: Vec<usize> = plan.windows.iter().map(|window| window.recording).collect();
        let groups = recordings.iter().map(|&recording| self.dataset.recordings[recording].group).collect();
        Ok((plan, Rows { target: by_recording.take(&recordings), groups, recordings }))
    }

    pub(crate) fn prepare(&'a self, recipe: &'a Recipe, plan: Plan, rows: Rows) -> Result<Prepared<'a>> {
        let tables = self.unfitted_tables(&plan)?;
        Ok(Prepared { trainer: self, recipe, plan, rows, tables })
    }

    /// The table of each source whose features depend on their window alone.
    fn unfitted_tables(&self, plan: &Plan) -> Result<Vec<Option<Table>>> {
        // The lock is never held across parallel work, in which this thread might take up another recipe.
        let made = || self.tables.lock().unwrap_or_else(PoisonError::into_inner);
        let find = |wanted: &Source| {
            let is_wanted =
                |(windows, source, _): &&(Vec<Window>, Source, Table)| source == wanted && *windows == plan.windows;
            made().iter().find(is_wanted).map(|(.., table)| table.clone())
        };
        let missing: Vec<&Source> =
            plan.sources.iter().filter(|source| !source.is_fitted() && find(source).is_none()).collect();
        if !missing.is_empty() {
            self.observer.begin("Extracting features", plan.windows.len());
        }
        let readers = missing.iter().map(|source| source.reader(self.dataset, &[], self.options.seed));
        let readers = readers.collect::<Result<Vec<_>>>()?;
        let values = self.read_tables(&plan.windows, &readers, self.observer)?;
        for ((source, reader), values) in missing.into_iter().zip(readers).zip(values) {
            made().push((plan.windows.clone(), source.clone(), Table { reader, values: values.into() }));
        }
        Ok(plan.sources.iter().map(find).collect())
    }
}
