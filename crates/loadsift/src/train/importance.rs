//! What a model's answers rest on: the mean level, each band and each channel.
//!
//! One part of a held-out window is replaced by that of a window with another target. The part's share is how far the
//! answer then moves toward that target. That tells what the model uses, not what causes the load.

use std::ops::Range;

use loadsift_data::Dataset;
use loadsift_runtime::{BandShare, ChannelShare, Explanation, MemberSummary};
use loadsift_signal::Moments;
use loadsift_signal::spectrum::split_into_bands;
use rayon::prelude::*;

use super::probe::{Probe, TestWindow};
use crate::error::Result;

/// Bands below the Nyquist frequency: octaves, with the lowest reaching down to just above 0.
const BANDS: i32 = 7;
/// A move of less than this share of the way to the other target is none.
const LEAST_MOVE: f64 = 0.05;
/// More channels than this are swapped together first, and one by one only where that makes this share of the move.
const MOST_SINGLY: usize = 8;
const FOLLOWED_SHARE: f64 = 0.1;

/// How far the answer moves, times the distance to the other target.
struct Moves {
    /// The mean level, and then each band.
    parts: Vec<f64>,
    channels: Vec<f64>,
    /// What going all the way would count.
    whole_way: f64,
}

/// A window, and another whose parts it is given.
struct Swap<'a> {
    probe: &'a Probe<'a>,
    window: &'a TestWindow,
    /// For each signal and condition, the donor's samples less the window's own.
    differences: Vec<Vec<f64>>,
    /// The same of their targets.
    direction: Vec<f64>,
}

pub(super) fn explain(probe: &Probe, dataset: &Dataset, members: Vec<MemberSummary>) -> Result<Explanation> {
    let tops: Vec<f64> = (0..BANDS).map(|band| 2f64.powi(band - BANDS)).collect();
    let swaps = (0..probe.windows.len()).into_par_iter().filter_map(|at| Swap::of(probe, at));
    let moves = swaps.map(|swap| swap.moves(&tops)).collect::<Result<Vec<_>>>()?;
    let whole_way: f64 = moves.iter().map(|moves| moves.whole_way).sum();
    let shares = |count: usize, of: fn(&Moves) -> &[f64]| {
        let sums: Vec<f64> = (0..count).map(|at| moves.iter().map(|one| of(one)[at]).sum::<f64>().max(0.0)).collect();
        let total: f64 = sums.iter().sum();
        sums.into_iter().map(|sum| if total > LEAST_MOVE * whole_way { sum / total } else { 0.0 }).collect::<Vec<_>>()
    };

    let names: Vec<_> = dataset.channels.iter().chain(dataset.conditions.iter().map(|one| &one.name)).collect();
    let by_channel = names.iter().zip(shares(names.len(), |moves| &moves.channels));
    let channels = by_channel.map(|(name, share)| ChannelShare { channel: (*name).clone(), share }).collect();
    let parts = shares(1 + tops.len(), |moves| &moves.parts);
    let band = |at: usize| BandShare {
        from_hz: at.checked_sub(1).map_or(0.0, |below| tops[below] * dataset.sample_rate),
        to_hz: tops[at] * dataset.sample_rate,
        share: parts[1 + at],
    };
    Ok(Explanation { members, channels, level: Some(parts[0]), bands: (0..tops.len()).map(band).collect() })
}

impl<'a> Swap<'a> {
    /// With a donor of the same fold if there is one, since a model may know its training windows by their noise.
    fn of(probe: &'a Probe, at: usize) -> Option<Self> {
        let (window, count) = (&probe.windows[at], probe.windows.len());
        // A different stride for each, so that windows in a regular order still meet all kinds of donor.
        let others = (0..count).map(|step| &probe.windows[(at * 8 + count / 2 + step) % count]);
        let donor = others.filter(|other| other.truth != window.truth).min_by_key(|other| other.fold != window.fold)?;
        let difference = |channel: usize| {
            let given = &donor.samples[channel];
            let there_and_back = given.iter().chain(given.iter().rev()).cycle();
            there_and_back.zip(&window.samples[channel]).map(|(given, own)| given - own).collect()
        };
        let direction = donor.truth.iter().zip(&window.truth).map(|(given, own)| given - own).collect();
        Some(Self { probe, window, differences: (0..window.samples.len()).map(difference).collect(), direction })
    }

    /// `tops` are the bands' upper edges, as shares of the sample rate.
    fn moves(&self, tops: &[f64]) -> Result<Moves> {
        let (signals, conditions) = self.differences.split_at(self.probe.signals);
        let level = |difference: &Vec<f64>| vec![Moments::of(difference).mean; difference.len()];
        let levels: Vec<_> = signals.iter().map(level).collect();
        let bands = signals.iter().map(|one| split_into_bands(one, tops)).collect::<Result<Vec<_>, _>>()?;
        let mut parts = vec![self.moved_by(|channel| levels.get(channel))?];
        for band in 0..tops.len() {
            parts.push(self.moved_by(|channel| bands.get(channel).map(|bands| &bands[band]))?);
        }
        let total: f64 = parts.iter().sum();
        let mut channels =
            if self.probe.signals == 1 { vec![total] } else { self.halves(0..self.probe.signals, total)? };
        for (place, difference) in (signals.len()..).zip(conditions) {
            channels.push(self.moved_by(|input| (input == place).then_some(difference))?);
        }
        Ok(Moves { parts, channels, whole_way: self.whole_way() })
    }

    /// The move of each of these channels, where all parts together make the `total`.
    fn halves(&self, channels: Range<usize>, total: f64) -> Result<Vec<f64>> {
        let middle = channels.start.midpoint(channels.end);
        let mut moves = Vec::new();
        for half in [channels.start..middle, middle..channels.end] {
            let together = || self.moved_by(|channel| half.contains(&channel).then(|| &self.differences[channel]));
            if half.len() == 1 {
                moves.push(together()?);
            } else if self.probe.signals <= MOST_SINGLY {
                moves.extend(self.halves(half, total)?);
            } else {
                let moved = together()?;
                let is_small = moved < FOLLOWED_SHARE * total.max(FOLLOWED_SHARE * self.whole_way());
                moves.extend(if is_small {
                    vec![moved / half.len() as f64; half.len()]
                } else {
                    self.halves(half, total)?
                });
            }
        }
        Ok(moves)
    }

    fn whole_way(&self) -> f64 {
        self.direction.iter().map(|step| step * step).sum()
    }

    /// The move once each signal has had its `addition`.
    fn moved_by<'s>(&self, addition: impl Fn(usize) -> Option<&'s Vec<f64>>) -> Result<f64> {
        let change = |channel: usize, samples: &[f64]| {
            let addition = addition(channel).filter(|addition| addition.iter().any(|step| *step != 0.0))?;
            Some(samples.iter().zip(addition).map(|(sample, step)| sample + step).collect())
        };
        let outputs = self.probe.outputs(self.window, change)?;
        let moves = outputs.iter().zip(&self.window.outputs).map(|(after, before)| after - before);
        Ok(moves.zip(&self.direction).map(|(moved, direction)| moved * direction).sum())
    }
}
