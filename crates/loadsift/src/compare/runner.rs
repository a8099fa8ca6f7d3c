//! Runs recipes on the outer folds, and keeps account of their time.
//!
//! Features are made once and shared, so the clock alone would charge them all to the first row that needs them.
//! Instead each table of features is timed when it is made, and every row that uses it pays for the windows it uses.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::time::Instant;

use loadsift_learn::{Fold, Matrix};

use super::Row;
use super::study::Entry;
use super::table::mean;
use crate::evaluation::{Evaluation, Score};
use crate::observer::StopOnly;
use crate::split::{Split, Unit};
use crate::train::fit::{Fit, Prepared};
use crate::train::plan::{Plan, Source};
use crate::{Error, Recipe, Result, Trainer, Window};

pub(super) struct Runner<'a> {
    pub trainer: &'a Trainer<'a>,
    /// The seconds that each table of features took.
    ledger: RefCell<Vec<(Vec<Window>, Source, f64)>>,
}

/// A recipe with its features made and its windows split.
pub(super) struct Job<'a> {
    pub prepared: Prepared<'a>,
    pub split: Split,
}

/// One fold's model, and the seconds charged for it.
struct Timed {
    fit: Fit,
    features: f64,
    training: f64,
    test_features: f64,
}

impl<'a> Runner<'a> {
    pub fn new(trainer: &'a Trainer<'a>) -> Self {
        Self { trainer, ledger: RefCell::default() }
    }

    pub fn prepare<'r>(&'r self, recipe: &'r Recipe) -> Result<Job<'r>> {
        let (plan, rows) = self.trainer.plan(recipe)?;
        let split = self.trainer.outer_split(&rows)?;
        let (prepared, seconds) = timed(|| self.trainer.prepare(recipe, plan, rows))?;

        // Tables that are new together are read in one pass, and share its time by their estimated work.
        let Prepared { plan, tables, .. } = &prepared;
        let new = plan.sources.iter().zip(tables).filter(|(source, _)| self.seconds_of(plan, source).is_none());
        let work = new.filter_map(|(source, table)| {
            let reader = &table.as_ref()?.reader;
            Some((source, reader.extractor.work().max(1.0) * reader.rows_per_window() as f64))
        });
        let work: Vec<_> = work.collect();
        let total: f64 = work.iter().map(|(_, work)| work).sum();
        let charge = |(source, work): (&Source, f64)| (plan.windows.clone(), source.clone(), seconds * work / total);
        self.ledger.borrow_mut().extend(work.into_iter().map(charge));
        Ok(Job { prepared, split })
    }

    /// `None` for features that are fitted, which are made in each fold and on its clock.
    fn seconds_of(&self, plan: &Plan, wanted: &Source) -> Option<f64> {
        let ledger = self.ledger.borrow();
        ledger.iter().find(|(windows, source, _)| source == wanted && *windows == plan.windows).map(|entry| entry.2)
    }

    /// Scores and times one row of a study.
    pub fn row(&self, entry: &Entry) -> Result<Row> {
        let job = self.prepare(&entry.recipe)?;
        job.begin(&format!("Scoring {}", entry.recipe.name), 1);
        let mut by_fold = Vec::new();
        let evaluation = job.score(|fold| {
            let Timed { fit, features, training, test_features } = self.fit_rounds(entry, &job.prepared, fold)?;
            let (outputs, predicting) = timed(|| fit.outputs(&fold.test))?;
            by_fold.push([job.score_on(&fit, &fold.train)?.value(), features, training, test_features + predicting]);
            let notices = fit.winners.iter().flat_map(|winner| winner.pipeline.notices());
            notices.for_each(|notice| self.trainer.observer.notice(&format!("{}: {notice}", entry.recipe.name)));
            Ok(outputs)
        })?;
        let [training_score, feature_seconds, train_seconds, predict_seconds] =
            std::array::from_fn(|at| mean(by_fold.iter().map(|fold| fold[at])));
        let recipe = entry.recipe.name.clone();
        Ok(Row { recipe, evaluation, training_score, feature_seconds, train_seconds, predict_seconds })
    }

    /// The score of a row on one fold of the caller's choosing.
    pub fn score_fold(&self, entry: &Entry, job: &Job, fold: &Fold) -> Result<Score> {
        let fitted = self.fit_rounds(entry, &job.prepared, fold).map_err(|error| blame(&entry.recipe, error))?;
        job.score_on(&fitted.fit, &fold.test)
    }

    fn fit_rounds(&self, entry: &Entry, prepared: &Prepared, fold: &Fold) -> Result<Timed> {
        let first = self.fit(prepared, fold)?;
        let best_column = first.fit.winners.first().and_then(|winner| winner.pipeline.selected()?.first().copied());
        let Some(recipe) = best_column.and_then(|column| entry.second_round(column)) else { return Ok(first) };
        let second = self.fit(&self.prepare(&recipe)?.prepared, fold)?;
        Ok(Timed { features: first.features + second.features, training: first.training + second.training, ..second })
    }

    fn fit(&self, prepared: &Prepared, fold: &Fold) -> Result<Timed> {
        let plan = &prepared.plan;
        let share = |windows: &[usize]| windows.len() as f64 / plan.windows.len() as f64;
        let (fit, fitting) = timed(|| prepared.fit(&fold.train))?;
        let features: f64 = plan.sources.iter().filter_map(|source| self.seconds_of(plan, source)).sum();

        // The search reads every source, but a model reads only those of its members.
        let mut test_features = 0.0;
        for table in fit.winners.iter().map(|winner| winner.table).collect::<BTreeSet<_>>() {
            test_features += match self.seconds_of(plan, &plan.sources[table]) {
                Some(seconds) => seconds * share(&fold.test),
                None => {
                    let windows: Vec<Window> = fold.test.iter().map(|&window| plan.windows[window].clone()).collect();
                    let (readers, observer) = ([fit.tables[table].reader.clone()], StopOnly(self.trainer.observer));
                    timed(|| self.trainer.read_tables(&windows, &readers, &observer))?.1
                }
            };
        }
        Ok(Timed { fit, features, training: fitting + features * share(&fold.train), test_features })
    }
}

impl Job<'_> {
    /// Announces a stage in which every fold is fitted `rounds` times.
    pub fn begin(&self, stage: &str, rounds: usize) {
        self.prepared.trainer.observer.begin(stage, rounds * self.split.folds.len() * self.prepared.steps_per_fit());
    }

    /// Scores the outputs that `answer` gives for the test windows of each fold.
    pub fn score(&self, mut answer: impl FnMut(&Fold) -> Result<Matrix>) -> Result<Evaluation> {
        let mut outputs = self.no_outputs();
        for fold in &self.split.folds {
            let answered = answer(fold).map_err(|error| blame(self.prepared.recipe, error))?;
            put(&mut outputs, &fold.test, &answered);
        }
        self.prepared.score(&self.split, &outputs)
    }

    /// The score on held-out groups, and each fold's model.
    pub fn score_and_fits(&self) -> Result<(Evaluation, Vec<Fit>)> {
        let mut fits = Vec::new();
        let evaluation = self.score(|fold| {
            let fit = self.prepared.fit(&fold.train)?;
            fit.outputs(&fold.test).inspect(|_| fits.push(fit))
        })?;
        Ok((evaluation, fits))
    }

    /// The score of `fit` on the recordings of some windows, whether or not it learnt from them.
    fn score_on(&self, fit: &Fit, windows: &[usize]) -> Result<Score> {
        let (mut outputs, mut units) = (self.no_outputs(), vec![None; self.split.units.len()]);
        put(&mut outputs, windows, &fit.outputs(windows)?);
        windows.iter().for_each(|&window| units[window] = Some(Unit::Group(self.prepared.rows.groups[window])));
        Ok(self.prepared.score(&Split { units, ..self.split.clone() }, &outputs)?.recordings)
    }

    fn no_outputs(&self) -> Matrix {
        Matrix::zeros(self.prepared.rows.len(), self.prepared.rows.target.outputs())
    }
}

/// Names the recipe in a learner's complaint, since a study has many.
pub(super) fn blame(recipe: &Recipe, error: Error) -> Error {
    match error {
        Error::Learn(error) if !matches!(error, loadsift_learn::Error::Stopped) => recipe.refuse(error),
        other => other,
    }
}

fn put(outputs: &mut Matrix, windows: &[usize], answered: &Matrix) {
    windows.iter().zip(answered.iter_rows()).for_each(|(&window, row)| outputs.row_mut(window).copy_from_slice(row));
}

fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<(T, f64)> {
    let start = Instant::now();
    Ok((work()?, start.elapsed().as_secs_f64()))
}
