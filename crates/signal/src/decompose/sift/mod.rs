//! The sift kernel that the whole EMD family shares. One sift subtracts the mean of the two envelopes:
//!
//! 1. [`extrema`] marks the turning points in a bit set, and packs them into knots.
//! 2. [`ends`] mirrors knots past both ends of the signal.
//! 3. [`curvature`] solves for both splines at once.
//! 4. [`pieces`] adds the splines into one piecewise cubic, and subtracts half of it.
//!
//! Maxima and minima alternate, so they share one array, in which an envelope's knots lie two slots apart. Every step
//! then works on whole vectors of neighbouring slots, with no gathers. Nothing is allocated while sifting.

mod curvature;
mod ends;
mod extrema;
mod pieces;

use std::sync::atomic::{AtomicBool, Ordering};

use self::ends::Extent;
use self::pieces::{Blend, Pieces};
use super::{Emd, StopRule};
use crate::moments::sum_by;
use crate::simd::{Aligned, BLOCK, combine};
use crate::{Error, Result};

/// Samples in one word of a bit set.
const WORD: usize = 64;
/// The slot of the outermost knot that may be mirrored to the left. Vectors read up to a block before it.
const FIRST_SLOT: usize = BLOCK;
/// The most knots mirrored past each end.
const MIRRORED: usize = 4;
/// The slot of the first extremum.
const FIRST_EXTREMUM: usize = FIRST_SLOT + MIRRORED;
/// Fewer extrema than this make a trend.
const FEWEST_EXTREMA: usize = 3;

/// The knots of both envelopes, by slot. Slots that hold no knot hold leftovers, which never reach a result.
struct Knots {
    positions: Aligned,
    values: Aligned,
}

/// Sifts signals of one length, in place.
pub(super) struct Sifter<'a> {
    length: usize,
    rule: StopRule,
    sift_limit: usize,
    stop: &'a AtomicBool,
    /// Padded to whole words, and one block more.
    samples: Aligned,
    /// One bit for each sample, set at each knot.
    marks: Vec<u64>,
    knots: Knots,
    curvatures: Aligned,
    /// Serves first the solver, then the pieces.
    scratch: [Aligned; 4],
    /// The envelopes' mean and amplitude, negated, for the stop rules that look at them.
    mean: Aligned,
    amplitude: Aligned,
}

impl<'a> Sifter<'a> {
    pub(super) fn new(length: usize, settings: &Emd, stop: &'a AtomicBool) -> Self {
        let words = length.div_ceil(WORD);
        let by_slot = || Aligned::zeros(length + 8 * BLOCK);
        let by_sample = |is_needed| Aligned::zeros(if is_needed { words * WORD + BLOCK } else { 0 });
        Self {
            length,
            rule: settings.stop,
            sift_limit: settings.sift_limit(),
            stop,
            samples: by_sample(true),
            marks: vec![0; words],
            knots: Knots { positions: by_slot(), values: by_slot() },
            curvatures: by_slot(),
            scratch: std::array::from_fn(|_| by_slot()),
            mean: by_sample(matches!(settings.stop, StopRule::Sd { .. } | StopRule::Rilling { .. })),
            amplitude: by_sample(matches!(settings.stop, StopRule::Rilling { .. })),
        }
    }

    pub(super) fn samples(&self) -> &[f64] {
        &self.samples[..self.length]
    }

    pub(super) fn samples_mut(&mut self) -> &mut [f64] {
        &mut self.samples[..self.length]
    }

    /// Whether `signal` has enough extrema to be sifted.
    pub(super) fn oscillates(&mut self, signal: &[f64]) -> bool {
        self.samples_mut().copy_from_slice(signal);
        extrema::mark(&self.samples, self.length, &mut self.marks) >= FEWEST_EXTREMA
    }

    /// Sifts the samples into their fastest mode. They have none if their extrema run out on the way.
    pub(super) fn sift(&mut self) -> Result<Option<&[f64]>> {
        self.samples[self.length..].fill(0.0);
        let mut streak = Streak::default();
        for done in 0..self.sift_limit {
            if self.stop.load(Ordering::Relaxed) {
                return Err(Error::Stopped);
            }
            let extrema = extrema::mark(&self.samples, self.length, &mut self.marks);
            if extrema < FEWEST_EXTREMA {
                return Ok(None);
            }
            let is_finished = match self.rule {
                StopRule::Fixed => self.sift_once(extrema),
                StopRule::Sd { threshold } => self.sift_by_sd(extrema, threshold),
                StopRule::Rilling { threshold } => self.sift_by_rilling(extrema, threshold),
                StopRule::SNumber { s_number } => {
                    (done > 0 && streak.extend(extrema, zero_crossings(self.samples())) >= s_number)
                        || self.sift_once(extrema)
                }
            };
            if is_finished {
                break;
            }
        }
        Ok(Some(self.samples()))
    }

    fn fit_envelopes(&mut self, extrema: usize) -> Extent {
        extrema::pack(&self.samples, &self.marks, extrema, &mut self.knots);
        let extent = ends::mirror(&self.samples[..self.length], extrema, &mut self.knots, &mut self.marks);
        curvature::solve(&self.knots, &extent, &mut self.scratch[0], &mut self.curvatures);
        extent
    }

    /// Never finishes a mode by itself.
    fn sift_once(&mut self, extrema: usize) -> bool {
        let extent = self.fit_envelopes(extrema);
        Pieces::new(Blend::Mean, &self.knots, &extent, &self.curvatures, &mut self.scratch)
            .subtract_from(&mut self.samples, &self.marks);
        false
    }

    fn evaluate(&mut self, blend: Blend, extent: &Extent) {
        let target = if blend == Blend::Mean { &mut self.mean } else { &mut self.amplitude };
        target.fill(0.0);
        Pieces::new(blend, &self.knots, extent, &self.curvatures, &mut self.scratch).subtract_from(target, &self.marks);
    }

    fn sift_by_sd(&mut self, extrema: usize, threshold: f64) -> bool {
        let extent = self.fit_envelopes(extrema);
        self.evaluate(Blend::Mean, &extent);
        let energy = |samples| sum_by(samples, |sample| sample * sample);
        let is_finished = energy(&self.mean[..self.length]) < threshold * energy(self.samples());
        combine(&mut self.samples, &self.mean, |sample, negated_mean| sample + negated_mean);
        is_finished
    }

    fn sift_by_rilling(&mut self, extrema: usize, threshold: f64) -> bool {
        let extent = self.fit_envelopes(extrema);
        self.evaluate(Blend::Mean, &extent);
        self.evaluate(Blend::Amplitude, &extent);
        let count_over = |share: f64| {
            let pairs = self.mean[..self.length].iter().zip(&self.amplitude[..self.length]);
            pairs.filter(|(mean, amplitude)| mean.abs() > share * amplitude.abs()).count()
        };
        let is_finished = 20 * count_over(threshold) <= self.length && count_over(10.0 * threshold) == 0;
        if !is_finished {
            combine(&mut self.samples, &self.mean, |sample, negated_mean| sample + negated_mean);
        }
        is_finished
    }
}

/// For how many sifts in a row the counts of extrema and zero crossings have been those of a mode, and unchanged.
#[derive(Default)]
struct Streak {
    counts: (usize, usize),
    sifts: usize,
}

impl Streak {
    fn extend(&mut self, extrema: usize, crossings: usize) -> usize {
        let earlier = if self.counts == (extrema, crossings) { self.sifts } else { 0 };
        *self = Self {
            counts: (extrema, crossings),
            sifts: if extrema.abs_diff(crossings) <= 1 { earlier + 1 } else { 0 },
        };
        self.sifts
    }
}

fn zero_crossings(samples: &[f64]) -> usize {
    samples.iter().zip(&samples[1..]).filter(|&(&before, &after)| (before < 0.0) != (after < 0.0)).count()
}
