//! Training: from a labelled data set and a recipe to a model and its honest score.

mod features;
mod finish;
mod importance;
mod probe;
mod result;
mod robustness;
mod summary;

use loadsift_conventions::Notice;
use loadsift_data::Dataset;

pub use self::features::FeatureTable;
pub(crate) use self::finish::finish;
pub use self::result::{CandidateResult, Training};
use crate::error::{Error, Result};
use crate::experiment::{Experiment, Schedule};
pub use crate::extraction::{Executor, open_on, work};
use crate::observer::Silent;
use crate::recipe::Recipe;
pub use crate::trainer::{Options, Trainer};

/// Scores the default recipe on groups that it has not seen, and fits it on all of `dataset`. A [`Trainer`] does the
/// same with any recipe and options.
pub fn train(dataset: &Dataset) -> Result<Training> {
    Trainer::new(dataset, Options::default(), &Silent).train(&Recipe::find(Recipe::DEFAULT)?)
}

impl Trainer<'_> {
    /// Scores `recipe` on nested, grouped folds, unless the options say not to, and fits it on all the data.
    pub fn train(&self, recipe: &Recipe) -> Result<Training> {
        if recipe.is_alarm() {
            let (model, alarm, windows, notices) = crate::alarm::train(self, recipe)?;
            let (alarm, trials, members) = (Some(alarm), Vec::new(), Vec::new());
            return Ok(Training { model, evaluation: None, alarm, trials, windows, notices, members });
        }
        if self.options.false_alarms.is_some() || self.options.healthy.is_some() {
            return Err(Error::NotAnAlarm);
        }
        // A slip in the costs is refused before the work.
        self.miss_costs()?;
        let experiment = Experiment::plan(self, recipe)?;
        // Without a score there are no caveats to read.
        let caveats = experiment.caveats().iter().filter(|_| !self.options.evaluate).map(Notice::new);
        let notices: Vec<Notice> = experiment.notices().iter().cloned().chain(caveats).collect();
        notices.iter().for_each(|notice| self.observer.notice(notice));

        let split = self.options.evaluate.then(|| experiment.outer_split()).transpose()?;
        let experiment = experiment.extract()?;
        let mut held_out = None;
        if let Some(split) = split {
            self.observer.begin("Scoring on held-out groups", split.folds.len() * experiment.steps_per_fit());
            let scored = experiment.cross_validate(
                &split,
                Schedule::SideBySide,
                |fold| experiment.fit(&fold.train),
                |_| Ok(()),
            )?;
            held_out = Some((split, scored));
        }
        let mut training = finish(&experiment, held_out)?;
        training.notices.splice(0..0, notices);
        Ok(training)
    }
}
