//! Every candidate on one fold. Each stage learns from the training rows alone, once for all the candidates after it.

use super::SearchPlan;
use super::loss::{Score, Scorer};
use crate::keys::Tunable;
use crate::learners::Trial;
use crate::numeric::dense::Side;
use crate::samples::take;
use crate::view::View;
use crate::{Fold, Learner, Matrix, Reduce, Result, Samples, Stages};

/// Their products take 200 MB.
const MOST_SHARED_ROWS: usize = 5000;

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
    /// See [`shared_products`].
    pub products: Option<&'a Matrix>,
    pub keep_outputs: bool,
}

/// Ridge on a wide table needs only the inner products among its rows. Where no stage comes before it, those are the
/// same in every fold, and are found once.
pub(super) fn shared_products(stages: &Stages, x: &Matrix, folds: &[Fold]) -> Option<Matrix> {
    let is_bare_ridge = matches!(stages, Stages { select: None, scale: None, reduce: None, model: Learner::Ridge(_) });
    let suits = |fold: &Fold| fold.train.len() < x.cols() && x.rows() <= 2 * fold.train.len();
    (is_bare_ridge && x.rows() <= MOST_SHARED_ROWS && folds.len() > 1 && folds.iter().all(suits))
        .then(|| View::whole(x).less_first_row().gram(Side::Rows))
}

impl FoldSearch<'_> {
    /// One batch per setting of the selection and the reducer, or `None` where the fold has too few rows for it.
    pub fn run(&self, samples: &Samples, fold: &Fold) -> Result<Vec<Option<Batch>>> {
        let (y, groups) = (&samples.y.take(&fold.train), &take(samples.groups, &fold.train));
        let SearchPlan { seed, stop, .. } = *self.plan;
        let trial = Trial { x: &View::new(samples.x, &fold.train), y, groups, seed, stop };
        let Some(select) = &self.stages.select else {
            let view = |rows| View::new(samples.x, rows).with_products(self.products);
            return self.scale(&trial, view(&fold.train), view(&fold.test));
        };
        let ranking = select.rank(&trial);
        let keeps: Vec<usize> = select.keep().counts().collect();
        trial.in_parallel(keeps.len(), |index| {
            let table = &samples.x.take_columns(&ranking[..keeps[index].min(ranking.len())]);
            self.scale(&trial, View::new(table, &fold.train), View::new(table, &fold.test))
        })
    }

    fn scale(&self, trial: &Trial, train: View, test: View) -> Result<Vec<Option<Batch>>> {
        trial.go_on()?;
        let scaler = self.stages.scale.as_ref().map(|scale| scale.learn_for(&train, trial.y));
        let (trial, test) = (Trial { x: &train.scaled(scaler.as_ref()), ..*trial }, test.scaled(scaler.as_ref()));
        match &self.stages.reduce {
            Some(reduce) => self.reduce(reduce, &trial, &test),
            None => Ok(vec![Some(self.learn(&trial, &test)?)]),
        }
    }

    /// One map with the most components serves every smaller count.
    fn reduce(&self, reduce: &Reduce, trial: &Trial, test: &View) -> Result<Vec<Option<Batch>>> {
        let (train, test) = (trial.x.to_matrix(), test.to_matrix());
        let counts: Vec<usize> = reduce.components().counts().collect();
        // With no count in reach, learning the smallest gives the error that says so.
        let widest = counts.iter().rposition(|&count| count <= Reduce::most_components(train.rows())).unwrap_or(0);
        trial.in_parallel(reduce.candidate_count() / counts.len(), |index| {
            let (reducer, train) = reduce.candidate(index * counts.len() + widest).learn(&train)?;
            let test = reducer.place(&test)?;
            trial.in_parallel(counts.len(), |index| {
                let [train, test] = [&train, &test].map(|rows| rows.first_columns(counts[index].min(rows.cols())));
                let learn = || self.learn(&Trial { x: &View::whole(&train), ..*trial }, &View::whole(&test));
                Ok(vec![(index <= widest).then(learn).transpose()?])
            })
        })
    }

    fn learn(&self, trial: &Trial, test: &View) -> Result<Batch> {
        let outputs = self.stages.model.sweep(trial, test)?;
        let scores = self.scorer.score_each(&outputs, test.rows() * trial.y.outputs());
        Ok(Batch { scores, outputs: if self.keep_outputs { outputs } else { Vec::new() } })
    }
}
