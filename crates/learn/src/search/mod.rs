//! The search over every grid of a set of stages, on given folds.

mod fold;
mod loss;

use std::sync::atomic::AtomicBool;

use serde::{Deserialize, Serialize};

use self::fold::{Batch, FoldSearch, shared_products};
pub use self::loss::Loss;
use self::loss::{Score, Scorer};
use crate::keys::Tunable;
use crate::{Error, Fold, Matrix, Result, Samples, Stages, Target, parallel};

/// Up to this many outputs are kept for all candidates. Past it, the best candidate runs again.
const MOST_KEPT_OUTPUTS: usize = 1 << 22;
/// The most outputs that a learner may hold for one fold: 2 GiB.
const MOST_SWEPT_OUTPUTS: usize = 1 << 28;

/// How to search.
#[derive(Clone, Copy, Debug)]
pub struct SearchPlan<'a> {
    /// The splits that score each candidate.
    pub folds: &'a [Fold],
    /// What to make least.
    pub loss: Loss,
    /// An id for each row. Test rows of a fold that share one are averaged before they are scored.
    pub pools: Option<&'a [usize]>,
    /// Seeds the learners that draw random numbers.
    pub seed: u64,
    /// Raising this ends the search with [`Error::Stopped`].
    pub stop: &'a AtomicBool,
}

/// What a search found.
#[derive(Clone, Debug)]
pub struct Search {
    /// The best candidate, with one value per key.
    pub best: Stages,
    /// Its loss over the test rows of all folds.
    pub loss: f64,
    /// Its outputs for each row from the fold that tested it, or NaN where none did.
    pub out_of_fold: Matrix,
    /// Every candidate's loss.
    pub surface: Surface,
}

/// The loss at every point of a grid.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Surface {
    /// The keys that had several values.
    pub axes: Vec<Axis>,
    /// One loss per point, with the last axis changing fastest. `None` marks a point that some fold could not give.
    pub losses: Vec<Option<f64>>,
}

/// One searched key.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Axis {
    /// The stage and key, as in `model.gamma`.
    pub name: String,
    /// Its values, in rising order.
    pub values: Vec<f64>,
}

/// Tries every candidate of `stages` on the plan's folds. Of equally good candidates, it takes the most central.
pub fn search(stages: &Stages, samples: &Samples, plan: &SearchPlan) -> Result<Search> {
    stages.check()?;
    samples.check()?;
    let (rows, outputs) = (samples.x.rows(), samples.y.outputs());
    let stages = stages.resolved(samples.x.cols(), outputs);
    let (candidates, per_batch) = (stages.candidate_count(), stages.model.candidate_count());
    plan.check(samples, per_batch)?;

    let scorer = |fold: &Fold| Scorer::new(plan.loss, samples.y, plan.pools, &fold.test);
    let scorers: Vec<Scorer> = plan.folds.iter().map(scorer).collect();
    let terms: usize = scorers.iter().map(Scorer::terms).sum();
    if terms == 0 {
        return Err(Error::Data("every tested target is zero, so there is no relative error to search by".into()));
    }
    let products = shared_products(&stages, samples.x, plan.folds);
    let run = |stages: &Stages, keep_outputs: bool| -> Result<Vec<Vec<Option<Batch>>>> {
        let run_fold = |index: usize| {
            FoldSearch { stages, plan, scorer: &scorers[index], products: products.as_ref(), keep_outputs }
                .run(samples, &plan.folds[index])
        };
        parallel::map(scorers.len(), run_fold).into_iter().collect()
    };
    let tested: usize = plan.folds.iter().map(|fold| fold.test.len()).sum();
    let keep_outputs = candidates.saturating_mul(tested * outputs) <= MOST_KEPT_OUTPUTS || candidates == 1;
    let folds = run(&stages, keep_outputs)?;

    let scores = total_scores(&folds, per_batch);
    let axes = stages.axes();
    let (index, score) = most_central_best(&scores, &axes)
        .ok_or_else(|| Error::Data("no candidate gave finite outputs; scale the features".into()))?;
    let best = stages.candidate(index);

    let (folds, batch, place) =
        if keep_outputs { (folds, index / per_batch, index % per_batch) } else { (run(&best, true)?, 0, 0) };
    let mut out_of_fold = Matrix::new(rows, outputs, vec![f64::NAN; rows * outputs]);
    for (fold, batches) in plan.folds.iter().zip(&folds) {
        let found =
            batches[batch].iter().flat_map(|batch| batch.outputs.chunks_exact(outputs).skip(place * fold.test.len()));
        fold.test.iter().zip(found).for_each(|(&row, found)| out_of_fold.row_mut(row).copy_from_slice(found));
    }
    let losses = scores.iter().map(|score| score.map(|score| score.loss / terms as f64)).collect();
    Ok(Search { best, loss: score.loss / terms as f64, out_of_fold, surface: Surface { axes, losses } })
}

impl SearchPlan<'_> {
    fn check(&self, samples: &Samples, model_candidates: usize) -> Result<()> {
        let rows = samples.x.rows();
        let refuse = |fault: String| Err(Error::Data(fault));
        match (self.loss, samples.y, self.pools) {
            (Loss::Errors, Target::Numbers(_), _) => return refuse("only classes can be searched by errors".into()),
            (Loss::Relative, Target::Classes { .. }, _) => {
                return refuse("only numbers can be searched by relative error".into());
            }
            (.., Some(pools)) if pools.len() != rows => {
                return refuse(format!("the table has {rows} rows, but {} pool ids", pools.len()));
            }
            _ if self.folds.is_empty() => return refuse("a search needs at least one fold".into()),
            _ => {}
        }
        for (index, Fold { train, test }) in self.folds.iter().enumerate() {
            if train.is_empty() || test.is_empty() {
                return refuse(format!(
                    "fold {index} has {} rows to learn from and {} to test",
                    train.len(),
                    test.len()
                ));
            }
            if let Some(row) = train.iter().chain(test).find(|&&row| row >= rows) {
                return refuse(format!("fold {index} names row {row}, but the table has {rows} rows"));
            }
            let held = model_candidates.saturating_mul(test.len()).saturating_mul(samples.y.outputs());
            if held > MOST_SWEPT_OUTPUTS {
                return Err(Error::TooLarge(format!(
                    "{model_candidates} settings of the model on {} test rows make {held} outputs, but a fold may hold \
                     at most {MOST_SWEPT_OUTPUTS}; search a smaller grid or fewer rows",
                    test.len()
                )));
            }
        }
        Ok(())
    }
}

/// Each candidate's score over all folds, unless a fold skipped it or gave no finite outputs.
fn total_scores(folds: &[Vec<Option<Batch>>], per_batch: usize) -> Vec<Option<Score>> {
    let mut totals = vec![Score::default(); folds[0].len() * per_batch];
    for batches in folds {
        for (totals, batch) in totals.chunks_exact_mut(per_batch).zip(batches) {
            let Some(batch) = batch else {
                totals.iter_mut().for_each(|total| total.squared = f64::NAN);
                continue;
            };
            for (total, score) in totals.iter_mut().zip(&batch.scores) {
                *total = Score { loss: total.loss + score.loss, squared: total.squared + score.squared };
            }
        }
    }
    totals.into_iter().map(|total| (total.loss + total.squared).is_finite().then_some(total)).collect()
}

/// Of the candidates with the best score, the one nearest their centre: the edge of a plateau is next to a cliff.
fn most_central_best(scores: &[Option<Score>], axes: &[Axis]) -> Option<(usize, Score)> {
    let best = scores.iter().flatten().copied().reduce(|best, score| if score < best { score } else { best })?;
    let tied: Vec<usize> = (0..scores.len()).filter(|&index| scores[index] == Some(best)).collect();
    let mut distances = vec![0.0; tied.len()];
    let mut stride = 1;
    for axis in axes.iter().rev() {
        let places = tied.iter().map(|index| (index / stride % axis.values.len()) as f64);
        let centre = places.clone().sum::<f64>() / tied.len() as f64;
        distances.iter_mut().zip(places).for_each(|(distance, place)| *distance += (place - centre).powi(2));
        stride *= axis.values.len();
    }
    tied.into_iter().zip(distances).min_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| (index, best))
}
