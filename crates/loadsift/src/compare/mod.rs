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
mod folds;
mod protocol;
mod rotor;
mod runner;
mod screen;
mod study;
mod table;
mod variation;
mod vary;

use std::sync::atomic::AtomicBool;
use std::sync::{Mutex, PoisonError};

use loadsift_conventions::Notice;
use serde::Serialize;

use self::folds::Folds;
use self::protocol::Protocol;
pub use self::runner::{RecipeScore, TIMES};
use self::runner::{Run, score_row};
pub use self::study::Study;
use self::study::Topic;
pub use self::table::{ChartKind, NumberStyle, StudyTable, TableColumn, TableRow};
pub use self::variation::Variation;
pub use self::vary::Cheapest;
use crate::error::Result;
use crate::experiment::Experiment;
use crate::insight::Insight;
use crate::observer::Observer;
use crate::recipe::Recipe;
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
    /// Where sensors, rates or windows were varied, the least that will do.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cheapest: Option<Cheapest>,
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
        Ok(Comparison { study: study.name.clone(), rows, tables, cheapest: None, insight, notices: log.kept() })
    }

    /// Scores `recipe` with fewer channels, lower rates or other windows, on the same outer folds, and names the
    /// cheapest choice that the data cannot tell from the best.
    pub fn vary(&self, recipe: &Recipe, variations: &[Variation]) -> Result<Comparison> {
        let log = NoticeLog { observer: self.observer, notices: Mutex::default() };
        let trainer = Trainer::new(self.dataset, self.options.clone(), &log).with_executor(self.executor);
        let (rows, tables, cheapest) = vary::run(&trainer, recipe, variations)?;
        Ok(Comparison { study: None, rows, tables, cheapest: Some(cheapest), insight: None, notices: log.kept() })
    }
}

/// Splits the data for every recipe, and refuses one whose folds differ from the first's.
fn check_folds(trainer: &Trainer, study: &Study) -> Result<()> {
    let mut first = None;
    for recipe in study.recipes() {
        let experiment = Experiment::plan(trainer, recipe)?;
        experiment.notices().iter().for_each(|notice| trainer.observer.notice(notice));
        let folds = Folds::of(&experiment).map_err(|error| recipe.blame(error))?;
        match &first {
            Some(first) => folds.match_with(first).map_err(|error| recipe.blame(error))?,
            None => first = Some(folds),
        }
    }
    Ok(())
}

/// Passes everything on, and keeps each notice once.
struct NoticeLog<'a> {
    observer: &'a dyn Observer,
    notices: Mutex<Vec<Notice>>,
}

impl NoticeLog<'_> {
    fn kept(&self) -> Vec<Notice> {
        self.notices.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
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
