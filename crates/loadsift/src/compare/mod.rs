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

use loadsift_conventions::Notice;
use loadsift_learn::Fold;
use serde::Serialize;

use self::protocol::Protocol;
pub use self::runner::{RecipeScore, TIMES};
use self::runner::{Run, score_row};
pub use self::study::Study;
use self::study::Topic;
pub use self::table::{ChartKind, NumberStyle, StudyTable, TableColumn, TableRow};
use crate::error::{Error, Result};
use crate::experiment::Experiment;
use crate::insight::Insight;
use crate::observer::Observer;
use crate::train::finish;
use crate::trainer::Trainer;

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
    pub rows: Vec<RecipeScore>,
    /// The study's further results.
    pub tables: Vec<StudyTable>,
    /// What to draw of the study's base recipe, where its tables look at the features.
    #[serde(skip)]
    pub insight: Option<Insight>,
    /// What the user should know; each was also sent to the observer.
    #[serde(skip)]
    pub notices: Vec<Notice>,
}

impl Trainer<'_> {
    /// Scores each recipe of `study` on the same outer folds, and makes the study's further tables.
    pub fn compare(&self, study: &Study, options: &Options) -> Result<Comparison> {
        let log = NoticeLog { observer: self.observer, notices: Mutex::default() };
        let trainer = Trainer::new(self.dataset, self.options.clone(), &log).with_executor(self.executor);
        // Data that some row cannot take is refused before any costly work.
        check_folds(&trainer, study)?;
        let protocol = options.paper_protocol.then(|| Protocol::new(&trainer)).transpose()?;

        let rows = study.entries.iter().map(|entry| score_row(&trainer, entry)).collect::<Result<Vec<_>>>()?;
        let mut tables = Vec::new();
        if let Some(protocol) = &protocol {
            tables.extend(protocol.tables(&study.entries, &rows)?);
        }
        let (base, target) = (&study.base, &self.target()?.name);
        let looks_inside = study.topics.iter().any(|topic| matches!(topic, Topic::Features | Topic::Embeddings));
        let look = || trainer.insight(base, &finish(&Run::new(&trainer, base)?.experiment, None)?);
        let insight = looks_inside.then(look).transpose()?;
        for topic in &study.topics {
            tables.extend(match topic {
                Topic::Denoising => drum::denoising(&trainer, base)?,
                Topic::Features => insight.iter().map(|insight| drum::features(insight, target)).collect(),
                Topic::Embeddings => insight.iter().map(drum::embeddings).collect(),
                Topic::ByClass => vec![rotor::by_class(&trainer, &rows)?],
                Topic::HiddenSizes => rotor::hidden_sizes(&trainer, base)?,
                Topic::Components => screen::components(&trainer, base, protocol.as_ref())?,
                Topic::TrainingSizes => screen::training_sizes(&trainer, base)?,
                Topic::Wavelets => screen::wavelets(&trainer, base)?,
            });
        }
        tables.retain(|table| !table.rows.is_empty());
        let notices = log.notices.lock().unwrap_or_else(PoisonError::into_inner).clone();
        Ok(Comparison { study: study.name.clone(), rows, tables, insight, notices })
    }
}

/// Splits the data for every recipe. Groups are dealt by recording, so the folds agree whatever the windows, unless a
/// class has one group and some recipe cannot cut it into as many blocks of time.
fn check_folds(trainer: &Trainer, study: &Study) -> Result<()> {
    let mut first = None;
    for recipe in study.recipes() {
        let experiment = Experiment::plan(trainer, recipe)?;
        experiment.notices().iter().for_each(|notice| trainer.observer.notice(notice));
        let split = experiment.outer_split().map_err(|error| recipe.blame(error))?;
        let tested = |fold: &Fold| fold.test.iter().map(|&row| split.units[row]).collect::<BTreeSet<_>>();
        let folds: Vec<_> = split.folds.iter().map(tested).collect();
        let used: BTreeSet<usize> = experiment.labels().recordings.iter().copied().collect();
        let (other, expected, recordings) = first.get_or_insert_with(|| (&recipe.name, folds.clone(), used.clone()));
        if let Some(&short) = used.symmetric_difference(recordings).next() {
            let recording = trainer.dataset.recordings[short].name.clone();
            return Err(recipe.blame(Error::OtherRecordings { other: (*other).clone(), recording }));
        }
        if folds != *expected {
            return Err(recipe.blame(Error::OtherFolds { other: (*other).clone() }));
        }
    }
    Ok(())
}

/// Passes everything on, and keeps each notice once.
struct NoticeLog<'a> {
    observer: &'a dyn Observer,
    notices: Mutex<Vec<Notice>>,
}

impl Observer for NoticeLog<'_> {
    fn begin(&self, stage: &str, steps: usize) {
        self.observer.begin(stage, steps);
    }

    fn advance(&self) {
        self.observer.advance();
    }

    fn notice(&self, notice: &Notice) {
        let mut notices = self.notices.lock().unwrap_or_else(PoisonError::into_inner);
        if !notices.contains(notice) {
            notices.push(notice.clone());
            self.observer.notice(notice);
        }
    }

    fn stop_flag(&self) -> &AtomicBool {
        self.observer.stop_flag()
    }
}
