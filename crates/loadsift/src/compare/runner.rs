//! Runs the rows of a study on the outer folds.

use loadsift_conventions::Notice;
use loadsift_learn::Fold;
use serde::Serialize;

use super::study::StudyRow;
use super::table::mean;
use crate::error::Result;
use crate::evaluation::Evaluation;
use crate::experiment::{CrossValidation, Experiment, Fit, FoldResult, Schedule};
use crate::recipe::Recipe;
use crate::split::Split;
use crate::trainer::Trainer;

/// How the times of a [`RecipeScore`] are charged, for whatever shows them.
pub const TIMES: &str = "Times are seconds for one fold. Shared features are computed once, and every row that uses \
                         them is charged for its windows: training includes the search and the features of the \
                         training windows, and prediction those of the test windows.";

/// One recipe's score and cost. The times are means over the outer folds; see [`TIMES`].
#[derive(Clone, Debug, Serialize)]
pub struct RecipeScore {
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

/// A recipe with its features made and its windows split.
pub(super) struct Run<'a> {
    pub experiment: Experiment<'a>,
    pub split: Split,
}

impl<'a> Run<'a> {
    pub fn new(trainer: &'a Trainer<'a>, recipe: &Recipe) -> Result<Self> {
        let experiment = Experiment::plan(trainer, recipe)?;
        Ok(Self { split: experiment.outer_split()?, experiment: experiment.extract()? })
    }

    /// Announces a stage in which every fold is fitted `rounds` times.
    pub fn begin(&self, stage: &str, rounds: usize) {
        let steps = rounds * self.split.folds.len() * self.experiment.steps_per_fit();
        self.experiment.trainer().observer.begin(stage, steps);
    }

    /// The recipe's score, and what `keep` takes of each fold.
    pub fn validate<T: Send>(&self, keep: impl Fn(FoldResult) -> Result<T> + Sync) -> Result<CrossValidation<T>> {
        self.validate_with(Schedule::SideBySide, |fold| self.experiment.fit(&fold.train), keep)
    }

    /// The same with the caller's own fit. A study has many recipes, so an error names this one.
    pub fn validate_with<T: Send>(
        &self,
        schedule: Schedule,
        fit: impl Fn(&Fold) -> Result<Fit<'a>> + Sync,
        keep: impl Fn(FoldResult) -> Result<T> + Sync,
    ) -> Result<CrossValidation<T>> {
        let outcome = self.experiment.cross_validate(&self.split, schedule, fit, keep);
        outcome.map_err(|error| self.experiment.recipe().blame(error))
    }

    /// The model of a study's row on one fold, after its second round if it has one.
    pub fn fit_rounds(&self, row: &StudyRow, fold: &Fold) -> Result<Fit<'a>> {
        let first = self.experiment.fit(&fold.train)?;
        let best_column = first.members[0].pipeline.selected().and_then(|columns| columns.first().copied());
        let Some(recipe) = best_column.and_then(|column| row.second_round(column)) else { return Ok(first) };
        let mut second = Experiment::plan(self.experiment.trainer(), &recipe)?.extract()?.fit(&fold.train)?;
        second.feature_seconds += first.feature_seconds;
        second.seconds += first.seconds;
        Ok(second)
    }
}

/// Scores and times one row of a study.
pub(super) fn score_row(trainer: &Trainer, row: &StudyRow) -> Result<RecipeScore> {
    let (run, recipe) = (Run::new(trainer, &row.recipe)?, row.recipe.name.clone());
    run.begin(&format!("Scoring {recipe}"), 1);
    let figures = |FoldResult { fit, fold, predict_seconds }: FoldResult| {
        for notice in fit.members.iter().flat_map(|member| member.pipeline.notices()) {
            trainer.observer.notice(&Notice::new(notice).about(&recipe));
        }
        let training_score = run.experiment.score(&fit, &fold.train)?.recordings.value();
        Ok([training_score, fit.feature_seconds, fit.seconds, predict_seconds])
    };
    // Folds side by side would be charged for one another's time.
    let CrossValidation { evaluation, folds, .. } =
        run.validate_with(Schedule::InTurn, |fold| run.fit_rounds(row, fold), figures)?;
    let [training_score, feature_seconds, train_seconds, predict_seconds] =
        std::array::from_fn(|at| mean(folds.iter().map(|fold| fold[at])));
    Ok(RecipeScore { recipe, evaluation, training_score, feature_seconds, train_seconds, predict_seconds })
}
