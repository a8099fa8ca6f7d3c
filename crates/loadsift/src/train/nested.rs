//! The outer score: each fold's windows are judged by a model that never saw their groups.

use loadsift_learn::Matrix;
use rayon::prelude::*;

use super::Trainer;
use super::fit::Prepared;
use crate::dataset::Values;
use crate::evaluation::{Case, Evaluation, Judged};
use crate::reader::mean_row;
use crate::split::{Rows, Split, TooFewGroups, Unit};
use crate::verdict::Answers;
use crate::{Error, Result};

/// Outer folds, where there are groups enough.
const OUTER_FOLDS: usize = 5;
/// Each fold copies its features, so with more than this the folds take turns.
const MOST_VALUES_SIDE_BY_SIDE: usize = 10_000_000;

/// The outer folds, and a row of outputs for each window from the fold that tested it.
pub(crate) struct HeldOut {
    pub split: Split,
    pub outputs: Matrix,
}

impl Trainer<'_> {
    pub(crate) fn outer_split(&self, rows: &Rows) -> Result<Split> {
        let values = &self.target()?.values;
        rows.split(OUTER_FOLDS, self.options.seed).map_err(|TooFewGroups(class)| {
            Error::Unsuitable(format!(
                "too few groups to score the model: {} cannot be both trained on and tested (grouped by {}). \
                 Add recordings in other groups, give a shorter --window, or fit without a score (train --no-evaluate)",
                name_classes(values, &[class]),
                self.dataset.grouping,
            ))
        })
    }
}

impl Prepared<'_> {
    pub(crate) fn hold_out(&self, split: Split) -> Result<HeldOut> {
        let answers = Answers::of(&self.trainer.target()?.values);
        self.trainer.observer.begin("Scoring on held-out groups", split.folds.len() * self.steps_per_fit());
        let mut outputs = Matrix::zeros(self.rows.len(), answers.outputs());
        let values: usize = self.tables.iter().flatten().map(|table| table.values.as_slice().len()).sum();
        let in_turn = if values > MOST_VALUES_SIDE_BY_SIDE { split.folds.len() } else { 1 };
        let answered =
            split.folds.par_iter().with_min_len(in_turn).map(|fold| self.fit(&fold.train)?.outputs(&fold.test));
        for (fold, answered) in split.folds.iter().zip(answered.collect::<Result<Vec<_>>>()?) {
            fold.test
                .iter()
                .zip(answered.iter_rows())
                .for_each(|(&row, new)| outputs.row_mut(row).copy_from_slice(new));
        }
        Ok(HeldOut { split, outputs })
    }

    /// Scores `outputs`, which has a row for every window.
    pub(crate) fn score(&self, split: &Split, outputs: &Matrix) -> Result<Evaluation> {
        let dataset = self.trainer.dataset;
        let values = &self.trainer.target()?.values;
        let answers = Answers::of(values);
        let judge = |(unit, rows): (Unit, Vec<usize>)| {
            let index = self.rows.recordings[rows[0]];
            let recording = &dataset.recordings[index];
            let group = &dataset.groups[recording.group];
            let (name, group) = match unit {
                Unit::Group(_) => (recording.name.clone(), group.clone()),
                Unit::Block { block, .. } => {
                    (format!("{}, block {}", recording.name, block + 1), format!("{group}, block {}", block + 1))
                }
            };
            let prediction = answers.decide(&mean_row(rows.iter().map(|&row| outputs.row(row))));
            let windows = rows.iter().map(|&row| answers.decide(outputs.row(row))).collect();
            Judged { case: Case { name, group, truth: Answers::truth(values, index), prediction }, windows }
        };
        let cases = split.cases(&self.rows);
        let time_blocks =
            2 * cases.iter().filter(|(unit, _)| matches!(unit, Unit::Block { .. })).count() >= cases.len();
        let judged = cases.into_iter().map(judge).collect();

        let mut evaluation = Evaluation::new(judged, answers.classes(), dataset);
        evaluation.folds = Some(split.folds.len());
        evaluation.time_blocks = time_blocks;
        evaluation.caveats.extend(self.plan.caveats.iter().cloned());
        if !split.blocked.is_empty() {
            evaluation.caveats.push(format!(
                "There is only one group of {}, so blocks of time were held out, with gaps between them. That part \
                 of the score covers these recordings only, and new ones may do much worse.",
                name_classes(values, &split.blocked)
            ));
        }
        if !split.untested.is_empty() {
            evaluation.caveats.push(format!(
                "There is only one short group of {}, which was trained on but never tested.",
                name_classes(values, &split.untested)
            ));
        }
        Ok(evaluation)
    }
}

fn name_classes(values: &Values, classes: &[usize]) -> String {
    let Values::Classes { names, .. } = values else { return "the data".to_owned() };
    let quoted: Vec<String> =
        classes.iter().filter_map(|&class| names.get(class)).map(|name| format!("`{name}`")).collect();
    format!("{} {}", if quoted.len() == 1 { "class" } else { "each of the classes" }, quoted.join(", "))
}
