//! Which of many channels are worth reading in full.
//!
//! Features, and above all those of pairs, cost more with every channel, and random mixes and kernels seldom meet the
//! one that matters. So a few cheap features of each channel are ranked first, on the training windows of each fold.

use loadsift_learn::relevance;
use loadsift_signal::features::{BandEnergies, Family, Spacing, Time};

use crate::error::Result;
use crate::extraction::{FeatureSpec, Window};
use crate::split::WindowLabels;
use crate::trainer::Trainer;

/// The most windows that a ranking looks at.
const WINDOWS: usize = 400;
const BANDS: usize = 48;

/// Every channel, best first, by the most relevant of its moments and band energies in `windows`.
pub(super) fn rank_channels(
    trainer: &Trainer,
    length: usize,
    windows: &[Window],
    labels: &WindowLabels,
) -> Result<Vec<usize>> {
    let bands = BandEnergies { bands: BANDS, spacing: Spacing::Log, relative: false };
    let spec = FeatureSpec::of_whole_windows(length, vec![Family::Time(Time {}), Family::BandEnergies(bands)]);
    let kept = labels.thin(WINDOWS);
    let shown: Vec<Window> = kept.iter().map(|&at| windows[at].clone()).collect();
    let set = trainer.extraction().sets(&shown, vec![spec.sampler(trainer.dataset, &[], 0)?])?.remove(0);

    let mut best = vec![0.0_f64; trainer.dataset.channels.len()];
    let shares = relevance(&set.values, &labels.target.take(&kept))?;
    for (column, share) in set.sampler.extractor.extractor.columns().into_iter().zip(shares) {
        if let Some(channel) = column.channel {
            best[channel] = best[channel].max(share);
        }
    }
    let mut ranking: Vec<usize> = (0..best.len()).collect();
    ranking.sort_by(|&a, &b| best[b].total_cmp(&best[a]));
    Ok(ranking)
}
