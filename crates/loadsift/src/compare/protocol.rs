//! The screen paper's protocol: train on the first N recordings, test on the last five, and keep the least error.
//!
//! Features and settings are chosen by their error on those same five, and groups are ignored. What comes out is not a
//! score. It is only ever shown beside the honest one, to measure how much the protocol flatters.

use std::ops::RangeInclusive;

use loadsift_data::Values;
use loadsift_learn::learners::Grnn;
use loadsift_learn::{Fold, Learner, Loss, Matrix, Samples, Scale, SearchPlan, Select, Stages, search};
use loadsift_runtime::Score;
use rayon::prelude::*;

use super::runner::{RecipeScore, Run};
use super::study::StudyRow;
use super::table::{ChartKind, NumberStyle, StudyTable, TableColumn, TableRow, error, least, mean};
use crate::error::{Error, Result};
use crate::experiment::Experiment;
use crate::recipe::Recipe;
use crate::split::WindowLabels;
use crate::trainer::Trainer;

const TESTED: usize = 5;
/// Of the paper's 30 recordings, these give N = 16 to 25.
const SIZES: usize = 10;
const FEWEST_TRAINED: usize = 7;

pub(super) struct Protocol<'a> {
    trainer: &'a Trainer<'a>,
    sizes: RangeInclusive<usize>,
    loss: Loss,
}

impl<'a> Protocol<'a> {
    pub fn new(trainer: &'a Trainer<'a>) -> Result<Self> {
        let (count, needed) = (trainer.dataset.recordings.len(), FEWEST_TRAINED + TESTED);
        if count < needed {
            return Err(Error::TooFewForProtocol { trained: FEWEST_TRAINED, tested: TESTED, recordings: count });
        }
        let loss = match &trainer.target()?.values {
            Values::Classes { .. } => Loss::Errors,
            Values::Numbers(values) if values.contains(&0.0) => Loss::Squared,
            Values::Numbers(_) => Loss::Relative,
        };
        let most = count - TESTED;
        Ok(Self { trainer, sizes: (most + 1).saturating_sub(SIZES).max(FEWEST_TRAINED)..=most, loss })
    }

    /// The protocol beside the honest scores, and then its error at each size.
    pub fn tables(&self, entries: &[StudyRow], rows: &[RecipeScore]) -> Result<[StudyTable; 2]> {
        let errors = entries.iter().map(|entry| self.errors(entry)).collect::<Result<Vec<_>>>()?;
        let (TableColumn { name: measure, unit }, (first, last)) = (self.measure(), self.sizes.clone().into_inner());
        let note = format!(
            "Trained on the first N = {first} to {last} recordings, with features and settings chosen by their error \
             on the last {TESTED}. What is tuned on the test rows is not a score."
        );
        let mut lines = Vec::new();
        for ((entry, row), errors) in entries.iter().zip(rows).zip(&errors) {
            let honest = [self.measured(&row.evaluation.recordings), self.untuned(entry)?];
            lines.push(TableRow::new(&row.recipe, honest.into_iter().chain(summary(errors))));
        }
        let honest = ["honest", "same split, untuned: mean"].map(|name| unit.column(name));
        let columns = honest.into_iter().chain(self.summary_columns()).collect();
        let title = format!("The paper's protocol beside the honest score: {measure}");
        let both = StudyTable::new("paper-protocol", &title, "recipe", columns, lines)
            .noting(format!("{note} Untuned is the same split with every choice made inside the first N."));

        let columns = rows.iter().map(|row| unit.column(&row.recipe)).collect();
        let at_size = |(at, size)| TableRow::new(size, errors.iter().map(|errors: &Vec<f64>| errors[at]));
        let lines = self.sizes.clone().enumerate().map(at_size).collect();
        let title = format!("The paper's protocol by training size: {measure}, tuned on the test rows");
        let by_size = StudyTable::new("paper-protocol-by-size", &title, "N", columns, lines).with_mean_and_least();
        Ok([both.drawn_as(ChartKind::Bars), by_size.noting(note).drawn_as(ChartKind::Lines)])
    }

    pub fn measure(&self) -> TableColumn {
        match self.loss {
            Loss::Errors => NumberStyle::Share.column("error rate"),
            Loss::Squared => NumberStyle::Plain.column("RMSE"),
            Loss::Relative => NumberStyle::Share.column("mean relative error"),
        }
    }

    /// The headings of [`summary`].
    pub fn summary_columns(&self) -> [TableColumn; 2] {
        ["tuned on test: mean", "tuned on test: least"].map(|name| self.measure().unit.column(name))
    }

    fn measured(&self, score: &Score) -> f64 {
        match score {
            Score::Numbers(score) if self.loss == Loss::Relative => score.mean_relative_error.unwrap_or(f64::NAN),
            score => error(score),
        }
    }

    /// The mean error on the same splits without a look at the test rows, so that the gap is the tuning alone.
    fn untuned(&self, entry: &StudyRow) -> Result<f64> {
        let run = Run::new(self.trainer, &entry.recipe)?;
        let steps = self.sizes.clone().count() * run.experiment.steps_per_fit();
        self.trainer.observer.begin(&format!("Scoring {} on the paper's split", entry.recipe.name), steps);
        let error = |size: usize| {
            let fold = self.fold(run.experiment.labels(), size, usize::MAX);
            let fit = run.fit_rounds(entry, &fold).map_err(|error| entry.recipe.blame(error))?;
            Ok(self.measured(&run.experiment.score(&fit, &fold.test)?.recordings))
        };
        self.sizes.clone().map(error).collect::<Result<Vec<_>>>().map(mean)
    }

    /// The least test error at each size.
    pub fn errors(&self, entry: &StudyRow) -> Result<Vec<f64>> {
        let round = |recipe: &Recipe| {
            self.round(&Run::new(self.trainer, recipe)?.experiment).map_err(|error| recipe.blame(error))
        };
        let (errors, best_column) = round(&entry.recipe)?;
        let second = best_column.and_then(|column| entry.second_round(column));
        second.as_ref().map_or(Ok(errors), |recipe| Ok(round(recipe)?.0))
    }

    /// The same over a recipe's candidates, and the best column where it selects.
    fn round(&self, experiment: &Experiment) -> Result<(Vec<f64>, Option<usize>)> {
        let (trainer, recipe, rows) = (self.trainer, experiment.recipe(), experiment.labels());
        trainer.observer.begin(&format!("Tuning {} on the test rows", recipe.name), experiment.steps_per_fit());
        let sets = experiment.candidate_sets(&of_recordings(rows, |at| at < *self.sizes.start()))?;
        let (mut best, mut best_column) = (vec![f64::INFINITY; self.sizes.clone().count()], None);
        for (set, (_, stages)) in sets.iter().zip(experiment.candidates()) {
            let (x, pieces) = (&*set.values, set.rows_per_window());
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

    fn fold(&self, rows: &WindowLabels, size: usize, most_rows: usize) -> Fold {
        let first = of_recordings(rows, |at| at < size);
        let train = rows.take(&first).thin(most_rows).into_iter().map(|at| first[at]).collect();
        Fold { train, test: of_recordings(rows, |at| at >= *self.sizes.end()) }
    }
}

/// Searches one table of features on the test rows.
struct Tuner<'a> {
    trainer: &'a Trainer<'a>,
    rows: WindowLabels,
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

/// A GRNN on columns as they are, by which single features are judged.
pub(super) fn plain_grnn() -> Stages {
    let scale = Some(Scale::Range { low: 0.0, high: 1.0 });
    Stages { select: None, scale, reduce: None, model: Learner::Grnn(Grnn::default()) }
}

/// The mean and the least of the errors over the sizes.
pub(super) fn summary(errors: &[f64]) -> [f64; 2] {
    [mean(errors.iter().copied()), least(errors.iter().copied())]
}

fn of_recordings(rows: &WindowLabels, wanted: impl Fn(usize) -> bool) -> Vec<usize> {
    (0..rows.len()).filter(|&row| wanted(rows.recordings[row])).collect()
}
