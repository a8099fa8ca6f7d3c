//! Error against training size, which tells whether more recordings would help.
//!
//! The model's heaviest member is refitted with its settings fixed, since a search at each size would cost more than
//! training did. Those settings were chosen on all the data, so the curve shows a trend and is not a score.

use loadsift_learn::{Fold, Target};
use loadsift_runtime::Score;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use crate::error::Result;
use crate::experiment::{Experiment, FoldResult, Schedule};
use crate::split::{Split, WindowLabels, gather};
use crate::train::Training;

const FOLDS: usize = 5;
/// Shares of each fold's training windows.
const SHARES: [f64; 5] = [0.125, 0.25, 0.5, 0.75, 1.0];

/// The error by window at several sizes: the share of wrong classes, or the RMSE.
#[derive(Clone, Debug)]
pub struct SizeCurve {
    /// At least two sizes, in rising order.
    pub points: Vec<SizePoint>,
    /// The windows that the folds were made from, which may be a sample of those trained on.
    pub windows: usize,
}

/// The errors at one size, over all folds.
#[derive(Clone, Debug)]
pub struct SizePoint {
    /// The mean number of windows trained on.
    pub windows: f64,
    /// The error on held-out groups.
    pub held_out: f64,
    /// The error on the windows trained on.
    pub trained_on: f64,
}

impl SizeCurve {
    pub(super) fn new(whole: &Experiment, training: &Training) -> Result<Option<Self>> {
        let (spec, stages) = &training.members[0];
        let windows = whole.labels().thin(whole.recipe().search.max_rows);
        let Ok(split) = whole.labels().take(&windows).split(FOLDS, whole.trainer().options.seed) else {
            return Ok(None);
        };
        let experiment = whole.narrowed(&windows, spec, whole.features(spec, &windows)?, stages);
        // The settings may need more windows than a small share gives.
        let mut points: Vec<_> = SHARES.iter().filter_map(|&share| point(&experiment, &split, share).ok()).collect();
        points.dedup_by(|a, b| a.windows == b.windows);
        Ok((points.len() > 1).then_some(Self { points, windows: windows.len() }))
    }
}

fn point(experiment: &Experiment, split: &Split, share: f64) -> Result<SizePoint> {
    let train = |fold: &Fold| shrink(experiment.labels(), fold, share, experiment.trainer().options.seed);
    let own_score = |FoldResult { fit, fold, .. }: FoldResult| Ok(experiment.score(&fit, &train(fold))?.windows);
    let scored = experiment.cross_validate(
        split,
        Schedule::SideBySide,
        |fold| experiment.fit_unsearched(&train(fold)),
        own_score,
    )?;
    let windows = scored.folds.iter().map(Score::count).sum::<usize>() as f64 / scored.folds.len() as f64;
    Ok(SizePoint { windows, held_out: error(&[scored.evaluation.windows]), trained_on: error(&scored.folds) })
}

/// A share of each class's training windows, taken group by group, as a smaller study would have had them.
fn shrink(labels: &WindowLabels, fold: &Fold, share: f64, seed: u64) -> Vec<usize> {
    let mut random = ChaCha8Rng::seed_from_u64(seed.wrapping_add(fold.test[0] as u64));
    let class = |window: usize| match &labels.target {
        Target::Classes { labels, .. } => labels[window],
        Target::Numbers(_) => 0,
    };
    let mut kept = Vec::new();
    for own in gather(fold.train.iter().copied(), class).into_values() {
        let wanted = (share * own.len() as f64).ceil() as usize;
        let mut groups: Vec<_> = gather(own.into_iter(), |window| labels.groups[window]).into_values().collect();
        groups.shuffle(&mut random);
        kept.extend(groups.into_iter().flatten().take(wanted));
    }
    kept.sort_unstable();
    kept
}

/// The share of wrong classes, or the RMSE, over all the answers behind some scores.
fn error(scores: &[Score]) -> f64 {
    let loss = |score: &Score| match score {
        Score::Classes(score) => 1.0 - score.accuracy,
        Score::Numbers(score) => score.rmse * score.rmse,
    };
    let count = scores.iter().map(Score::count).sum::<usize>() as f64;
    let mean = scores.iter().map(|score| loss(score) * score.count() as f64).sum::<f64>() / count;
    if matches!(scores[0], Score::Numbers(_)) { mean.sqrt() } else { mean }
}
