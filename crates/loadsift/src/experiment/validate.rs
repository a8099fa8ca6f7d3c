//! Cross-validation: each fold's windows are judged by a model that never saw their groups.

use std::time::Instant;

use loadsift_data::Values;
use loadsift_learn::{Fold, Matrix, Target};
use loadsift_runtime::Answer;
use rayon::prelude::*;

use super::decisions::Decisions;
use super::fit::Fit;
use crate::error::Result;
use crate::evaluation::{Case, Evaluation, Judged};
use crate::miss_cost;
use crate::split::{Split, SplitUnit, WindowLabels};
use crate::trainer::Trainer;

/// How the folds share the threads.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(crate) enum Schedule {
    SideBySide,
    InTurn,
}

/// One fold, once its test windows have been answered.
pub(crate) struct FoldResult<'a, 'f> {
    pub fit: Fit<'a>,
    pub fold: &'f Fold,
    /// The time to answer them, with their features.
    pub predict_seconds: f64,
}

pub(crate) struct CrossValidation<T> {
    pub evaluation: Evaluation,
    /// A row for each window, from the fold that tested it.
    pub outputs: Matrix,
    /// What was kept of each fold.
    pub folds: Vec<T>,
}

pub(super) fn hold_out<'a, T: Send>(
    labels: &WindowLabels,
    split: &Split,
    schedule: Schedule,
    fit: impl Fn(&Fold) -> Result<Fit<'a>> + Sync,
    keep: impl Fn(FoldResult<'a, '_>) -> Result<T> + Sync,
) -> Result<(Matrix, Vec<T>)> {
    let run = |fold: &Fold| {
        let fit = fit(fold)?;
        let began = Instant::now();
        let answers = fit.outputs(&fold.test)?;
        let predict_seconds = began.elapsed().as_secs_f64() + fit.prepaid_seconds(fold.test.len());
        Ok((answers, keep(FoldResult { fit, fold, predict_seconds })?))
    };
    let results: Result<Vec<_>> = match schedule {
        Schedule::SideBySide => split.folds.par_iter().map(run).collect(),
        Schedule::InTurn => split.folds.iter().map(run).collect(),
    };
    let (answers, kept): (Vec<Matrix>, Vec<T>) = results?.into_iter().unzip();
    let mut outputs = Matrix::zeros(labels.len(), labels.target.outputs());
    for (fold, answers) in split.folds.iter().zip(answers) {
        for (&window, row) in fold.test.iter().zip(answers.iter_rows()) {
            outputs.row_mut(window).copy_from_slice(row);
        }
    }
    Ok((outputs, kept))
}

/// Scores `outputs`, which has a row for every window.
pub(super) fn score(trainer: &Trainer, labels: &WindowLabels, split: &Split, outputs: &Matrix) -> Result<Evaluation> {
    let (dataset, values) = (trainer.dataset, &trainer.target()?.values);
    let (answers, costs) = (values.answers(), trainer.miss_costs()?);
    let decisions = Decisions::new(&answers, &costs, labels, split, outputs);
    let judge = |(unit, rows): (SplitUnit, Vec<usize>)| {
        let index = labels.recordings[rows[0]];
        let recording = &dataset.recordings[index];
        let group = &dataset.groups[recording.group];
        let (name, group) = match unit {
            SplitUnit::Group(_) => (recording.name.clone(), group.clone()),
            SplitUnit::Block { block, .. } => {
                (format!("{}, block {}", recording.name, block + 1), format!("{group}, block {}", block + 1))
            }
        };
        let prediction = decisions.of(&rows);
        let windows = rows.iter().map(|&row| decisions.of(&[row])).collect();
        let truth = match &labels.target {
            Target::Numbers(numbers) => Answer::Number(numbers[rows[0]]),
            Target::Classes { .. } => values.truth(index),
        };
        Judged { case: Case { name, group, truth, prediction }, recording: index, windows }
    };
    let cases = split.cases(labels);
    let time_blocks =
        2 * cases.iter().filter(|(unit, _)| matches!(unit, SplitUnit::Block { .. })).count() >= cases.len();
    let judged = cases.into_iter().map(judge).collect();

    let mut evaluation = Evaluation::new(judged, answers.classes(), dataset);
    evaluation.folds = Some(split.folds.len());
    evaluation.time_blocks = time_blocks;
    evaluation.caveats.extend(miss_cost::caveats(&costs, &evaluation.cases));
    Ok(evaluation)
}

/// What a split could not hold out.
pub(super) fn caveats_on(split: &Split, values: &Values) -> Vec<String> {
    let mut caveats = Vec::new();
    if !split.blocked.is_empty() {
        caveats.push(format!(
            "There is only one group of {}, so blocks of time were held out, with gaps between them. That part \
                 of the score covers these recordings only, and new ones may do much worse.",
            name_classes(values, &split.blocked)
        ));
    }
    if !split.untested.is_empty() {
        caveats.push(format!(
            "There is only one short group of {}, which was trained on but never tested.",
            name_classes(values, &split.untested)
        ));
    }
    caveats
}

pub(super) fn name_classes(values: &Values, classes: &[usize]) -> String {
    let Values::Classes { names, .. } = values else { return "the data".to_owned() };
    let quoted: Vec<String> =
        classes.iter().filter_map(|&class| names.get(class)).map(|name| format!("`{name}`")).collect();
    format!("{} {}", if quoted.len() == 1 { "class" } else { "each of the classes" }, quoted.join(", "))
}
