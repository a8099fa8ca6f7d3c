//! Every candidate on one fold. Each stage learns from the training rows alone, once for all the candidates after it.

use super::SearchPlan;
use super::loss::{Score, Scorer};
use crate::keys::Tunable;
use crate::learners::Trial;
use crate::samples::{Subset, take};
use crate::{Fold, Matrix, Reduce, Result, Samples, Stages};

/// The learner's candidates, after one setting of the earlier stages.
pub(super) struct Batch {
    pub scores: Vec<Score>,
    /// Each candidate's outputs in turn, if they are kept.
    pub outputs: Vec<f64>,
}

pub(super) struct FoldSearch<'a> {
    pub stages: &'a Stages,
    pub plan: &'a SearchPlan<'a>,
    pub scorer: &'a Scorer,
    pub keep_outputs: bool,
}

impl FoldSearch<'_> {
    /// One batch per setting of the selection and the reducer, or `None` where the fold has too few rows for it.
    pub fn run(&self, samples: &Samples, fold: &Fold) -> Result<Vec<Option<Batch>>> {
        let (train, test) = (samples.take(&fold.train), samples.x.take_rows(&fold.test));
        let Some(select) = &self.stages.select else { return self.scale(train, test) };
        let ranking = select.rank(&train.samples());
        let keeps: Vec<usize> = select.keep().counts().collect();
        self.trial(train.samples(), &test).in_parallel(keeps.len(), |index| {
            let columns = &ranking[..keeps[index].min(ranking.len())];
            let (y, groups) = (train.y.clone(), take(samples.groups, &fold.train));
            self.scale(Subset { x: train.x.take_columns(columns), y, groups }, test.take_columns(columns))
        })
    }

    fn trial<'t>(&'t self, train: Samples<'t>, test: &'t Matrix) -> Trial<'t> {
        Trial { train, test, seed: self.plan.seed, stop: self.plan.stop }
    }

    fn scale(&self, mut train: Subset, mut test: Matrix) -> Result<Vec<Option<Batch>>> {
        if let Some(scale) = &self.stages.scale {
            let scaler = scale.learn(&train.x);
            (train.x, test) = (scaler.apply(train.x), scaler.apply(test));
        }
        let trial = self.trial(train.samples(), &test);
        match &self.stages.reduce {
            Some(reduce) => self.reduce(reduce, &trial),
            None => Ok(vec![Some(self.learn(&trial)?)]),
        }
    }

    /// One map with the most components serves every smaller count.
    fn reduce(&self, reduce: &Reduce, trial: &Trial) -> Result<Vec<Option<Batch>>> {
        let counts: Vec<usize> = reduce.components().counts().collect();
        let most = Reduce::most_components(trial.train.x.rows());
        // With no count in reach, learning the smallest gives the error that says so.
        let widest = counts.iter().rposition(|&count| count <= most).unwrap_or(0);
        trial.in_parallel(reduce.candidate_count() / counts.len(), |index| {
            let (reducer, train) = reduce.candidate(index * counts.len() + widest).learn(trial.train.x)?;
            let test = reducer.place(trial.test)?;
            trial.in_parallel(counts.len(), |index| {
                let width = counts[index].min(train.cols());
                let (x, test) = (&train.first_columns(width), &test.first_columns(width));
                let trial = self.trial(Samples { x, ..trial.train }, test);
                Ok(vec![(index <= widest).then(|| self.learn(&trial)).transpose()?])
            })
        })
    }

    fn learn(&self, trial: &Trial) -> Result<Batch> {
        trial.go_on()?;
        let outputs = self.stages.model.sweep(trial)?;
        let scores = self.scorer.score_each(&outputs, trial.test.rows() * trial.train.y.outputs());
        Ok(Batch { scores, outputs: if self.keep_outputs { outputs } else { Vec::new() } })
    }
}
