//! Comparisons: several recipes scored on the same outer folds, and the papers' studies.
//!
//! ```no_run
//! use loadsift::compare::Study;
//! use loadsift::{Dataset, Silent, Trainer};
//!
//! # fn main() -> loadsift::Result<()> {
//! let runs = Dataset::labelled("runs".as_ref(), &Default::default())?;
//! let trainer = Trainer::new(&runs, Default::default(), &Silent);
//! for row in trainer.compare(&Study::find("drum")?, &Default::default())?.rows {
//!     println!("{}: {}", row.recipe, row.evaluation.recordings);
//! }
//! # Ok(())
//! # }
//! ```

mod drum;
mod protocol;
mod rotor;
mod runner;
mod screen;
mod study;
mod table;

use std::collections::BTreeSet;
use std::sync::atomic::AtomicBool;
use std::sync::{Mutex, PoisonError};

use loadsift_learn::{Fold, Stages};
use serde::Serialize;
pub use study::Study;
pub use table::{Chart, Column, Line, Table, Unit};

use self::protocol::Protocol;
use self::runner::Runner;
use self::study::Topic;
use crate::insight::Insight;
use crate::recipe::Candidate;
use crate::{Evaluation, Observer, Recipe, Result, Trainer};

/// How the times of a [`Row`] are charged, for whatever shows them.
pub const TIMES: &str = "Times are seconds for one fold. Shared features are computed once, and every row that uses \
                         them is charged for its windows: training includes the search and the features of the \
                         training windows, and prediction those of the test windows.";

/// What to do beyond the study itself.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Whether to run the screen paper's tune-on-test protocol too, and show it beside the honest scores.
    pub paper_protocol: bool,
}

/// The result of a comparison.
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    /// The study's name, or `None` for a plain list of recipes.
    pub study: Option<String>,
    /// One for each recipe, in the order given.
    pub rows: Vec<Row>,
    /// The study's further results.
    pub tables: Vec<Table>,
    /// What to draw of the study's base recipe, where its tables look at the features.
    #[serde(skip)]
    pub insight: Option<Insight>,
    /// What the user should know; each was also sent to the observer.
    pub notices: Vec<String>,
}

/// One recipe's score and cost. The times are means over the outer folds; see [`TIMES`].
#[derive(Clone, Debug, Serialize)]
pub struct Row {
    /// The recipe's name.
    pub recipe: String,
    /// Its score on held-out groups, which is the one that training gives.
    pub evaluation: Evaluation,
    /// The accuracy or RMSE of each fold's model on its own training recordings, averaged over the folds.
    pub training_score: f64,
    /// The time that its features took for all windows.
    pub feature_seconds: f64,
    /// The time to search and fit, with the features of the training windows.
    pub train_seconds: f64,
    /// The time to answer the test windows, with their features.
    pub predict_seconds: f64,
}

impl Trainer<'_> {
    /// Scores each recipe of `study` on the same outer folds, and makes the study's further tables.
    pub fn compare(&self, study: &Study, options: &Options) -> Result<Comparison> {
        let minutes = Minutes { observer: self.observer, notices: Mutex::default() };
        // Features that this trainer already holds could not be timed, so the comparison starts with none.
        let trainer = Trainer::new(self.dataset, self.options.clone(), &minutes).with_executor(self.executor);
        let runner = Runner::new(&trainer);
        // Data that some row cannot take is refused before any costly work.
        check_folds(&trainer, study)?;
        let protocol = options.paper_protocol.then(|| Protocol::new(&runner)).transpose()?;

        let rows = study.entries.iter().map(|entry| runner.row(entry)).collect::<Result<Vec<_>>>()?;
        let mut tables = Vec::new();
        if let Some(protocol) = &protocol {
            tables.extend(protocol.tables(&study.entries, &rows)?);
        }
        let (base, target) = (&study.base, &self.target()?.name);
        let looks_inside = study.topics.iter().any(|topic| matches!(topic, Topic::Features | Topic::Embeddings));
        let look = || trainer.insight(base, &runner.prepare(base)?.prepared.finish(None)?);
        let insight = looks_inside.then(look).transpose()?;
        for topic in &study.topics {
            tables.extend(match topic {
                Topic::Denoising => drum::denoising(&runner, base)?,
                Topic::Features => insight.iter().map(|insight| drum::features(insight, target)).collect(),
                Topic::Embeddings => insight.iter().map(drum::embeddings).collect(),
                Topic::ByClass => vec![rotor::by_class(&trainer, &rows)?],
                Topic::HiddenSizes => rotor::hidden_sizes(&runner, base)?,
                Topic::Components => screen::components(&runner, base, protocol.as_ref())?,
                Topic::TrainingSizes => screen::training_sizes(&runner, base)?,
                Topic::Wavelets => screen::wavelets(&runner, base)?,
            });
        }
        tables.retain(|table| !table.rows.is_empty());
        let notices = minutes.notices.lock().unwrap_or_else(PoisonError::into_inner).clone();
        Ok(Comparison { study: study.name.clone(), rows, tables, insight, notices })
    }
}

/// Splits the data for every recipe. Groups are dealt by recording, so the folds agree whatever the windows, unless a
/// class has one group and some recipe cannot cut it into as many blocks of time.
fn check_folds(trainer: &Trainer, study: &Study) -> Result<()> {
    let mut first = None;
    for recipe in study.recipes() {
        let (plan, rows) = trainer.plan(recipe)?;
        plan.notices.iter().for_each(|notice| trainer.observer.notice(notice));
        let split = trainer.outer_split(&rows).map_err(|error| recipe.refuse(error))?;
        let tested = |fold: &Fold| fold.test.iter().map(|&row| split.units[row]).collect::<BTreeSet<_>>();
        let folds: Vec<_> = split.folds.iter().map(tested).collect();
        let used: BTreeSet<usize> = rows.recordings.into_iter().collect();
        let (other, expected, recordings) = first.get_or_insert_with(|| (&recipe.name, folds.clone(), used.clone()));
        if let Some(&short) = used.symmetric_difference(recordings).next() {
            return Err(recipe.refuse(format!(
                "cannot share folds with {other}: {} is too short for the window of only one of them. Leave it out",
                trainer.dataset.recordings[short].name
            )));
        }
        if folds != *expected {
            return Err(recipe.refuse(format!(
                "cannot share folds with {other}: a class has only one group, and their windows cut it into different \
                 blocks of time. Give them one short window (--window), or add recordings in other groups"
            )));
        }
    }
    Ok(())
}

/// The one pipeline of the recipe that a study's tables look into.
fn only_candidate(base: &Recipe) -> Result<&Candidate> {
    match &base.candidates[..] {
        [only] => Ok(only),
        all => Err(base.refuse(format!("a study's tables need a base with one pipeline, but it has {}", all.len()))),
    }
}

fn with_stages(base: &Recipe, stages: Stages) -> Recipe {
    let mut recipe = base.clone();
    recipe.candidates.iter_mut().for_each(|candidate| candidate.stages = stages.clone());
    recipe
}

/// Passes everything on, and keeps each notice once.
struct Minutes<'a> {
    observer: &'a dyn Observer,
    notices: Mutex<Vec<String>>,
}

impl Observer for Minutes<'_> {
    fn begin(&self, stage: &str, steps: usize) {
        self.observer.begin(stage, steps);
    }

    fn advance(&self) {
        self.observer.advance();
    }

    fn notice(&self, text: &str) {
        let mut notices = self.notices.lock().unwrap_or_else(PoisonError::into_inner);
        if !notices.iter().any(|said| said == text) {
            notices.push(text.to_owned());
            self.observer.notice(text);
        }
    }

    fn stop_flag(&self) -> &AtomicBool {
        self.observer.stop_flag()
    }
}
