//! The answers that held-out outputs stand for, by the rule that the finished model goes by.

use loadsift_learn::Matrix;
use loadsift_runtime::doubt::Calibration;
use loadsift_runtime::features::mean_row;
use loadsift_runtime::{Answer, Answers, DecisionRule, MissCosts};

use crate::doubt::{calibrate, calibrate_on};
use crate::split::{Split, WindowLabels};

pub(super) struct Decisions<'a> {
    answers: &'a Answers,
    costs: &'a MissCosts,
    outputs: &'a Matrix,
    /// For each row, the calibrations of a window and of a recording. Only costs need them.
    calibrations: Vec<Option<(Calibration, Calibration)>>,
}

impl<'a> Decisions<'a> {
    /// Costs are weighed against chances, and a fold's are calibrated on the other folds, so that no answer has seen
    /// its own truth.
    pub fn new(
        answers: &'a Answers,
        costs: &'a MissCosts,
        labels: &WindowLabels,
        split: &Split,
        outputs: &'a Matrix,
    ) -> Self {
        // A fit that is scored on its own windows has no folds.
        let unsplit = (split.folds.is_empty() && !costs.is_empty()).then(|| calibrate(labels, split, outputs));
        let mut calibrations = vec![unsplit; labels.len()];
        for fold in split.folds.iter().filter(|_| !costs.is_empty()) {
            let mut others = split.cases(labels);
            others.retain(|(_, rows)| fold.test.binary_search(&rows[0]).is_err());
            let fitted = (!others.is_empty()).then(|| calibrate_on(labels, &others, outputs));
            fold.test.iter().for_each(|&row| calibrations[row] = fitted);
        }
        Self { answers, costs, outputs, calibrations }
    }

    /// The answer for one window, or for those of one recording together.
    pub fn of(&self, rows: &[usize]) -> Answer {
        let outputs = mean_row(rows.iter().map(|&row| self.outputs.row(row)));
        let Some((window, recording)) = self.calibrations[rows[0]] else { return self.answers.decide(&outputs) };
        let calibration = if rows.len() == 1 { window } else { recording };
        DecisionRule::new(self.answers, self.costs, Some(calibration)).verdict(&outputs, false).prediction
    }
}
