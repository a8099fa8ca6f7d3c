//! Error against training size, which tells whether more recordings would help.
//!
//! The model's heaviest member is refitted with its settings fixed, since a search at each size would cost more than
//! training did. Those settings were chosen on all the data, so the curve shows a trend and is not a score.

use loadsift_learn::{Fold, Matrix, Samples, Stages, Target, best_class};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::features_of;
use crate::reader::pool_pieces;
use crate::split::{Rows, gather};
use crate::train::fit::Prepared;
use crate::{Result, Training};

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

struct Refit<'a> {
    stages: &'a Stages,
    rows: Rows,
    features: Matrix,
    pieces: usize,
    seed: u64,
}

impl SizeCurve {
    pub(super) fn new(prepared: &Prepared, training: &Training) -> Result<Option<Self>> {
        let ((source, stages), seed) = (&training.members[0], prepared.trainer.options.seed);
        let windows = prepared.rows.thin(prepared.recipe.search.max_rows);
        let rows = prepared.rows.take(&windows);
        let Ok(split) = rows.split(FOLDS, seed) else { return Ok(None) };
        let (reader, features) = features_of(prepared, *source, &windows)?;
        let refit = Refit { stages, rows, features, pieces: reader.rows_per_window(), seed };
        let mut points: Vec<_> = SHARES.par_iter().filter_map(|&share| refit.at(share, &split.folds)).collect();
        points.dedup_by(|a, b| a.windows == b.windows);
        Ok((points.len() > 1).then_some(Self { points, windows: windows.len() }))
    }
}

impl Refit<'_> {
    /// `None` where the settings need more windows than this share gives.
    fn at(&self, share: f64, folds: &[Fold]) -> Option<SizePoint> {
        let (mut held_out, mut trained_on) = (Vec::new(), Vec::new());
        for (index, fold) in folds.iter().enumerate() {
            let train = self.shrink(&fold.train, share, index as u64);
            let repeated: Vec<usize> = self.pieces_of(&train).iter().map(|piece| piece / self.pieces).collect();
            let (x, rows) = (self.features.take_rows(&self.pieces_of(&train)), self.rows.take(&repeated));
            let pipeline =
                self.stages.fit(&Samples { x: &x, y: &rows.target, groups: &rows.groups }, self.seed).ok()?;
            for (windows, losses) in [(&fold.test, &mut held_out), (&train, &mut trained_on)] {
                let outputs = pipeline.predict(&self.features.take_rows(&self.pieces_of(windows))).ok()?;
                let outputs = pool_pieces(&outputs, self.pieces);
                losses.extend(windows.iter().zip(outputs.iter_rows()).map(|(&window, row)| self.loss(window, row)));
            }
        }
        let windows = trained_on.len() as f64 / folds.len() as f64;
        Some(SizePoint { windows, held_out: self.error(&held_out), trained_on: self.error(&trained_on) })
    }

    /// A share of each class's windows, taken group by group, as a smaller study would have had them.
    fn shrink(&self, windows: &[usize], share: f64, fold: u64) -> Vec<usize> {
        let mut random = ChaCha8Rng::seed_from_u64(self.seed.wrapping_add(fold));
        let class = |window: usize| match &self.rows.target {
            Target::Classes { labels, .. } => labels[window],
            Target::Numbers(_) => 0,
        };
        let mut kept = Vec::new();
        for own in gather(windows.iter().copied(), class).into_values() {
            let wanted = (share * own.len() as f64).ceil() as usize;
            let mut groups: Vec<_> = gather(own.into_iter(), |window| self.rows.groups[window]).into_values().collect();
            groups.shuffle(&mut random);
            kept.extend(groups.into_iter().flatten().take(wanted));
        }
        kept.sort_unstable();
        kept
    }

    fn pieces_of(&self, windows: &[usize]) -> Vec<usize> {
        windows.iter().flat_map(|window| window * self.pieces..(window + 1) * self.pieces).collect()
    }

    fn loss(&self, window: usize, outputs: &[f64]) -> f64 {
        match &self.rows.target {
            Target::Classes { labels, .. } => f64::from(best_class(outputs) != labels[window]),
            Target::Numbers(values) => (outputs[0] - values[window]).powi(2),
        }
    }

    fn error(&self, losses: &[f64]) -> f64 {
        let mean = losses.iter().sum::<f64>() / losses.len() as f64;
        if matches!(self.rows.target, Target::Numbers(_)) { mean.sqrt() } else { mean }
    }
}
