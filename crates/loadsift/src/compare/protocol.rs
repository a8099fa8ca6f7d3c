//! The screen paper's protocol: train on the first N recordings, test on the last five, and keep the least error.
//!
//! Features and settings are chosen by their error on those same five, and groups are ignored. What comes out is not a
//! score. It is only ever shown beside the honest one, to measure how much the protocol flatters.

use std::ops::RangeInclusive;

use loadsift_learn::{Fold, Loss, Matrix, Samples, SearchPlan, Select, Stages, search};
use rayon::prelude::*;

use super::Row;
use super::runner::{Runner, blame};
use super::screen::plain_grnn;
use super::study::Entry;
use super::table::{Chart, Column, Line, Table, Unit, error, least, mean};
use crate::dataset::Values;
use crate::evaluation::Score;
use crate::split::Rows;
use crate::train::fit::Prepared;
use crate::{Error, Result, Trainer};

const TESTED: usize = 5;
/// Of the paper's 30 recordings, these give N = 16 to 25.
const SIZES: usize = 10;
const FEWEST_TRAINED: usize = 7;

pub(super) struct Protocol<'a> {
    runner: &'a Runner<'a>,
    sizes: RangeInclusive<usize>,
    loss: Loss,
}

impl<'a> Protocol<'a> {
    pub fn new(runner: &'a Runner<'a>) -> Result<Self> {
        let (count, needed) = (runner.trainer.dataset.recordings.len(), FEWEST_TRAINED + TESTED);
        if count < needed {
            return Err(Error::Unsuitable(format!(
                "the paper's protocol trains on at least {FEWEST_TRAINED} recordings and tests on {TESTED}, so it \
                 needs {needed}; the data set has {count}"
            )));
        }
        let loss = match &runner.trainer.target()?.values {
            Values::Classes { .. } => Loss::Errors,
            Values::Numbers(values) if values.contains(&0.0) => Loss::Squared,
            Values::Numbers(_) => Loss::Relative,
        };
        let most = count - TESTED;
        Ok(Self { runner, sizes: (most + 1).saturating_sub(SIZES).max(FEWEST_TRAINED)..=most, loss })
    }

    /// The protocol beside the honest scores, and then its error at each size.
    pub fn tables(&self, entries: &[Entry], rows: &[Row]) -> Result<[Table; 2]> {
        let errors = entries.iter().map(|entry| self.errors(entry)).collect::<Result<Vec<_>>>()?;
        let (Column { name: measure, unit }, (first, last)) = (self.measure(), self.sizes.clone().into_inner());
        let note = format!(
            "Trained on the first N = {first} to {last} recordings, with features and settings chosen by their error \
             on the last {TESTED}. What is tuned on the test rows is not a score."
        );
        let mut lines = Vec::new();
        for ((entry, row), errors) in entries.iter().zip(rows).zip(&errors) {
            let honest = [self.measured(&row.evaluation.recordings), self.untuned(entry)?];
            lines.push(Line::new(&row.recipe, honest.into_iter().chain(summary(errors))));
        }
        let honest = ["honest", "same split, untuned: mean"].map(|name| unit.column(name));
        let columns = honest.into_iter().chain(self.summary_columns()).collect();
        let title = format!("The paper's protocol beside the honest score: {measure}");
        let both = Table::new("paper-protocol", &title, "recipe", columns, lines)
            .noting(format!("{note} Untuned is the same split with every choice made inside the first N."));

        let columns = rows.iter().map(|row| unit.column(&row.recipe)).collect();
        let at_size = |(at, size)| Line::new(size, errors.iter().map(|errors: &Vec<f64>| errors[at]));
        let lines = self.sizes.clone().enumerate().map(at_size).collect();
        let title = format!("The paper's protocol by training size: {measure}, tuned on the test rows");
        let by_size = Table::new("paper-protocol-by-size", &title, "N", columns, lines).with_mean_and_least();
        Ok([both.drawn_as(Chart::Bars), by_size.noting(note).drawn_as(Chart::Lines)])
    }

    pub fn measure(&self) -> Column {
        match self.loss {
            Loss::Errors => Unit::Share.column("error rate"),
            Loss::Squared => Unit::Plain.column("RMSE"),
            Loss::Relative => Unit::Share.column("mean relative error"),
        }
    }

    /// The headings of [`summary`].
    pub fn summary_columns(&self) -> [Column; 2] {
        ["tuned on test: mean", "tuned on test: least"].map(|name| self.measure().unit.column(name))
    }

    fn measured(&self, score: &Score) -> f64 {
        match score {
            Score::Numbers(score) if self.loss == Loss::Relative => score.mean_relative_error.unwrap_or(f64::NAN),
            score => error(score),
        }
    }

    /// The mean error on the same splits without a look at the test rows, so that the gap is the tuning alone.
    fn untuned(&self, entry: &Entry) -> Result<f64> {
        let job = self.runner.prepare(&entry.recipe)?;
        let steps = self.sizes.clone().count() * job.prepared.steps_per_fit();
        self.runner.trainer.observer.begin(&format!("Scoring {} on the paper's split", entry.recipe.name), steps);
        let error = |size: usize| {
            let fold = self.fold(&job.prepared.rows, size, usize::MAX);
            Ok(self.measured(&self.runner.score_fold(entry, &job, &fold)?))
        };
        self.sizes.clone().map(error).collect::<Result<Vec<_>>>().map(mean)
    }

    /// The least test error at each size.
    pub fn errors(&self, entry: &Entry) -> Result<Vec<f64>> {
        let round = |recipe| self.round(&self.runner.prepare(recipe)?.prepared).map_err(|error| blame(recipe, error));
        let (errors, best_column) = round(&entry.recipe)?;
        let second = best_column.and_then(|column| entry.second_round(column));
        second.as_ref().map_or(Ok(errors), |recipe| Ok(round(recipe)?.0))
    }

    /// The same over a recipe's candidates, and the best column where it selects.
    fn round(&self, prepared: &Prepared) -> Result<(Vec<f64>, Option<usize>)> {
        let Prepared { trainer, recipe, plan, rows, .. } = prepared;
        trainer.observer.begin(&format!("Tuning {} on the test rows", recipe.name), plan.candidates.len());
        let tables = prepared.tables_fitted_on(&of_recordings(rows, |at| at < *self.sizes.start()))?;
        let (mut best, mut best_column) = (vec![f64::INFINITY; self.sizes.clone().count()], None);
        for (table, stages) in &plan.candidates {
            let (x, pieces) = (&*tables[*table].values, tables[*table].reader.rows_per_window());
            let rows = rows.take(&(0..x.rows()).map(|row| row / pieces).collect::<Vec<_>>());
            let folds = self.sizes.clone().map(|size| self.fold(&rows, size, recipe.search.max_rows)).collect();
            let tuner = Tuner { trainer, rows, folds, loss: self.loss };
            let errors = match &stages.select {
                Some(Select::Grnn { keep }) => {
                    let kept = tuner.best_columns(x, keep.value() as usize)?;
                    best_column = kept.first().copied();
                    tuner.errors(&Stages { select: None, ..stages.clone() }, &x.take_columns(&kept))?
                }
                _ => tuner.errors(stages, x)?,
            };
            best.iter_mut().zip(errors).for_each(|(best, error)| *best = best.min(error));
            trainer.observer.advance();
        }
        Ok((best, best_column))
    }

    fn fold(&self, rows: &Rows, size: usize, most_rows: usize) -> Fold {
        let first = of_recordings(rows, |at| at < size);
        let train = rows.take(&first).thin(most_rows).into_iter().map(|at| first[at]).collect();
        Fold { train, test: of_recordings(rows, |at| at >= *self.sizes.end()) }
    }
}

/// Searches one table of features on the test rows.
struct Tuner<'a> {
    trainer: &'a Trainer<'a>,
    rows: Rows,
    /// One for each size.
    folds: Vec<Fold>,
    loss: Loss,
}

impl Tuner<'_> {
    fn errors(&self, stages: &Stages, x: &Matrix) -> Result<Vec<f64>> {
        let (seed, stop) = (self.trainer.options.seed, self.trainer.observer.stop_flag());
        let samples = Samples { x, y: &self.rows.target, groups: &self.rows.groups };
        let least_error = |fold: &[Fold]| {
            let plan = SearchPlan { folds: fold, loss: self.loss, pools: Some(&self.rows.recordings), seed, stop };
            let loss = search(stages, &samples, &plan)?.loss;
            Ok(if self.loss == Loss::Squared { loss.sqrt() } else { loss })
        };
        self.folds.par_chunks(1).map(least_error).collect()
    }

    /// The columns whose one-input GRNN has the least test error, averaged over the sizes.
    fn best_columns(&self, x: &Matrix, keep: usize) -> Result<Vec<usize>> {
        let error = |column: usize| self.errors(&plain_grnn(), &x.take_columns(&[column])).map(mean);
        let errors = (0..x.cols()).into_par_iter().map(error).collect::<Result<Vec<_>>>()?;
        let mut ranking: Vec<usize> = (0..x.cols()).collect();
        ranking.sort_by(|&a, &b| errors[a].total_cmp(&errors[b]));
        ranking.truncate(keep);
        Ok(ranking)
    }
}

/// The mean and the least of the errors over the sizes.
pub(super) fn summary(errors: &[f64]) -> [f64; 2] {
    [mean(errors.iter().copied()), least(errors.iter().copied())]
}

fn of_recordings(rows: &Rows, wanted: impl Fn(usize) -> bool) -> Vec<usize> {
    (0..rows.len()).filter(|&row| wanted(rows.recordings[row])).collect()
}
