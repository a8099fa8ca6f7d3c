//! The search of every candidate on inner folds, and the choice of members from what it shows.

use loadsift_learn::{Fold, Loss, Samples, Search, SearchPlan, Stages, Target, search};
use loadsift_runtime::features::{pool, pool_pieces};
use rayon::prelude::*;

use super::blend;
use crate::error::Result;
use crate::extraction::FeatureSet;
use crate::recipe::SearchSettings;
use crate::split::{Split, WindowLabels};
use crate::trainer::Trainer;

/// What the inner folds showed.
pub(crate) struct InnerSearch {
    /// The windows that the searches saw, and their split.
    pub labels: WindowLabels,
    pub split: Split,
    /// One for each candidate, with one row of outputs for each window.
    pub searches: Vec<Search>,
    /// The candidates to keep and their weights, heaviest first.
    pub weights: Vec<(usize, f64)>,
}

/// `None` where the training windows cannot be split. Each candidate is an index into `sets`, and its stages.
pub(super) fn run(
    trainer: &Trainer,
    settings: &SearchSettings,
    candidates: &[(usize, Stages)],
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
        let plan = SearchPlan { folds: &folds, loss, pools, seed, stop: observer.stop_flag() };
        let found = search(stages, &Samples { x: &x, y: &labelled.target, groups: &labelled.groups }, &plan)?;
        observer.advance();
        Ok(Search { out_of_fold: pool_pieces(&found.out_of_fold, pieces), ..found })
    };
    let searches = candidates.par_iter().map(search_one).collect::<Result<Vec<_>>>()?;
    let weights = weights(&searches, &labels, &split, settings.members);
    Ok(Some(InnerSearch { labels, split, searches, weights }))
}

fn weights(searches: &[Search], labels: &WindowLabels, split: &Split, members: usize) -> Vec<(usize, f64)> {
    let mut ranked: Vec<usize> = (0..searches.len()).collect();
    ranked.sort_by(|&a, &b| searches[a].loss.total_cmp(&searches[b].loss));
    if members == 1 || ranked.len() == 1 {
        return vec![(ranked[0], 1.0)];
    }
    ranked.truncate(blend::MAX_CANDIDATES);
    let cases = split.cases(labels);
    let by_case = |&candidate: &usize| pool(&searches[candidate].out_of_fold, cases.iter().map(|(_, rows)| &rows[..]));
    let (units, firsts): (Vec<_>, Vec<_>) = cases.iter().map(|(unit, rows)| (*unit, rows[0])).unzip();
    let weights = blend::weights(ranked.iter().map(by_case).collect(), &labels.target.take(&firsts), &units, members);
    weights.into_iter().map(|(rank, weight)| (ranked[rank], weight)).collect()
}
