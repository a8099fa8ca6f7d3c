//! The search of every candidate on inner folds, and the choice of members from what it shows.

use loadsift_learn::{Fold, Loss, Samples, Search, SearchPlan, Stages, Target, search};
use loadsift_runtime::features::{pool, pool_pieces};
use loadsift_signal::Moments;
use rayon::prelude::*;

use super::blend;
use super::plan::TrainingPlan;
use crate::error::Result;
use crate::extraction::FeatureSet;
use crate::recipe::SearchSettings;
use crate::split::{Split, WindowLabels};
use crate::trainer::Trainer;

/// The most of the target's variance that a leader may leave unexplained, and by how much it may trail the blend.
const LEADER_UNEXPLAINED: f64 = 0.25;
const LEADER_LAG: f64 = 0.05;

/// What the inner folds showed.
pub(crate) struct InnerSearch {
    /// The windows that the searches saw, and their split.
    pub labels: WindowLabels,
    pub split: Split,
    /// One for each candidate, with one row of outputs for each window.
    pub searches: Vec<Search>,
    /// The candidates to keep and their weights, heaviest first.
    pub weights: Vec<(usize, f64)>,
    /// The one of them that takes over the answer beyond the trained range. Its weight within that may be 0.
    pub leader: Option<usize>,
}

/// `None` where the training windows cannot be split. `sets` has one for each of the plan's specs.
pub(super) fn run(
    trainer: &Trainer,
    settings: &SearchSettings,
    plan: &TrainingPlan,
    sets: &[FeatureSet],
    all: &WindowLabels,
    train: &[usize],
) -> Result<Option<InnerSearch>> {
    let (observer, seed) = (trainer.observer, trainer.options.seed);
    let windows: Vec<usize> = all.take(train).thin(settings.max_rows).into_iter().map(|at| train[at]).collect();
    let labels = all.take(&windows);
    let Ok(split) = labels.split(settings.folds, seed) else { return Ok(None) };
    let loss = match (&labels.target, settings.loss) {
        (Target::Classes { .. }, None | Some(Loss::Relative)) => Loss::Errors,
        (Target::Numbers(_), None | Some(Loss::Errors)) => Loss::Squared,
        (_, Some(loss)) => loss,
    };
    let search_one = |(set, stages): &(usize, Stages)| {
        observer.check()?;
        let set = &sets[*set];
        let pools = set.repeat(0..windows.len());
        let (x, labelled) = (set.take(&windows), labels.take(&pools));
        let in_pieces = |fold: &Fold| Fold { train: set.rows_of(&fold.train), test: set.rows_of(&fold.test) };
        let folds: Vec<Fold> = split.folds.iter().map(in_pieces).collect();
        let pieces = set.rows_per_window();
        let pools = (pieces > 1).then_some(&pools[..]);
        let scoring = SearchPlan { folds: &folds, loss, pools, seed, stop: observer.stop_flag() };
        let found = search(stages, &Samples { x: &x, y: &labelled.target, groups: &labelled.groups }, &scoring)?;
        observer.advance();
        Ok(Search { out_of_fold: pool_pieces(&found.out_of_fold, pieces), ..found })
    };
    let searches = plan.candidates.par_iter().map(search_one).collect::<Result<Vec<_>>>()?;
    let mut weights = weights(&searches, &labels, &split, settings);
    let leader = leader(&plan.extrapolating, &searches, &weights, &labels.target);
    if let Some(leader) = leader.filter(|leader| weights.iter().all(|(member, _)| member != leader)) {
        weights.push((leader, 0.0));
    }
    Ok(Some(InnerSearch { labels, split, searches, weights, leader }))
}

/// The best of the `extrapolating` candidates, if within the trained range it does nearly as well as the blend.
///
/// Held-out groups seldom lie beyond that range, so the weights say nothing of which member holds there.
fn leader(extrapolating: &[usize], searches: &[Search], weights: &[(usize, f64)], target: &Target) -> Option<usize> {
    let Target::Numbers(truths) = target else { return None };
    let variance = Moments::of(truths).variance;
    let unexplained = |members: &[(usize, f64)]| {
        let answer =
            |row| members.iter().map(|&(at, weight)| weight * searches[at].out_of_fold.row(row)[0]).sum::<f64>();
        let squares = truths.iter().enumerate().map(|(row, truth)| (answer(row) - truth).powi(2));
        squares.sum::<f64>() / (truths.len() as f64 * variance)
    };
    let alone = extrapolating.iter().map(|&candidate| (candidate, unexplained(&[(candidate, 1.0)])));
    let (best, share) = alone.min_by(|a, b| a.1.total_cmp(&b.1))?;
    (share <= LEADER_UNEXPLAINED.min(unexplained(weights) + LEADER_LAG)).then_some(best)
}

fn weights(searches: &[Search], labels: &WindowLabels, split: &Split, settings: &SearchSettings) -> Vec<(usize, f64)> {
    let mut ranked: Vec<usize> = (0..searches.len()).collect();
    ranked.sort_by(|&a, &b| searches[a].loss.total_cmp(&searches[b].loss));
    if settings.members == 1 || ranked.len() == 1 {
        return vec![(ranked[0], 1.0)];
    }
    ranked.truncate(blend::MAX_CANDIDATES);
    let cases = split.cases(labels);
    let by_case = |&candidate: &usize| pool(&searches[candidate].out_of_fold, cases.iter().map(|(_, rows)| &rows[..]));
    let (units, firsts): (Vec<_>, Vec<_>) = cases.iter().map(|(unit, rows)| (*unit, rows[0])).unzip();
    let weights = blend::weights(ranked.iter().map(by_case).collect(), &labels.target.take(&firsts), &units, settings);
    weights.into_iter().map(|(rank, weight)| (ranked[rank], weight)).collect()
}
