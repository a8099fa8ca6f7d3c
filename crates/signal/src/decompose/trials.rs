//! Averages over an ensemble's trials, on many threads, in an order that does not depend on them.
//!
//! Trials are summed in groups whose size follows from the signal's length alone, and the groups' sums are added in
//! order. Groups run in waves, so that few sums are held at once.

use std::sync::atomic::AtomicBool;
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use super::sift::Sifter;
use super::{Emd, Ensemble};
use crate::Result;
use crate::simd::combine;

/// A group covers about this many samples: enough to be worth handing to a thread.
const GROUP_SAMPLES: usize = 2048;
/// A wave's sums hold at most this many values, unless that would leave a thread without a group.
const WAVE_VALUES: usize = 1 << 18;
/// Trials at work at once cover about this many samples at most, which bounds their scratch on a many-core machine.
const SAMPLES_AT_WORK: usize = 5_000_000;
/// However long the signal, this many threads may work.
const FEWEST_WORKERS: usize = 4;
/// The values of the total that one thread adds a wave to.
const TILE: usize = 1 << 14;

pub(super) struct Trials<'a> {
    count: usize,
    length: usize,
    emd: Emd,
    stop: &'a AtomicBool,
    /// As many as have been at work at once.
    idle_sifters: Mutex<Vec<Sifter<'a>>>,
    group_sums: Vec<f64>,
}

impl<'a> Trials<'a> {
    pub(super) fn new(length: usize, settings: &Ensemble, stop: &'a AtomicBool) -> Self {
        let (count, emd) = (settings.trials, settings.emd());
        Self { count, length, emd, stop, idle_sifters: Mutex::default(), group_sums: Vec::new() }
    }

    pub(super) fn with_sifter<T>(&self, job: impl FnOnce(&mut Sifter) -> T) -> T {
        let idle = || self.idle_sifters.lock().unwrap_or_else(PoisonError::into_inner);
        let sifter = idle().pop();
        let mut sifter = sifter.unwrap_or_else(|| Sifter::new(self.length, &self.emd, self.stop));
        let result = job(&mut sifter);
        idle().push(sifter);
        result
    }

    /// The mean of the `width` values that `add_trial` adds to a sum for each trial.
    pub(super) fn average(
        &mut self,
        width: usize,
        add_trial: impl Fn(usize, &mut Sifter, &mut [f64]) -> Result<()> + Sync,
    ) -> Result<Vec<f64>> {
        let group_size = GROUP_SAMPLES.div_ceil(self.length);
        let groups = self.count.div_ceil(group_size);
        let threads = rayon::current_num_threads().min((SAMPLES_AT_WORK / self.length).max(FEWEST_WORKERS));
        let wave_size = if threads == 1 { 1 } else { (threads * (WAVE_VALUES / width / threads).max(1)).min(groups) };

        let mut sums = std::mem::take(&mut self.group_sums);
        if sums.len() != wave_size * width {
            sums = vec![0.0; wave_size * width];
        }
        let sum_group = |group: usize, sum: &mut [f64]| {
            sum.fill(0.0);
            let mut trials = group * group_size..self.count.min((group + 1) * group_size);
            self.with_sifter(|sifter| trials.try_for_each(|trial| add_trial(trial, sifter, sum)))
        };
        let mut total = vec![0.0; width];
        for first in (0..groups).step_by(wave_size) {
            let sums = &mut sums[..wave_size.min(groups - first) * width];
            sums.par_chunks_mut(width).enumerate().try_for_each(|(index, sum)| sum_group(first + index, sum))?;
            total.par_chunks_mut(TILE).enumerate().for_each(|(tile, total)| {
                sums.chunks(width).for_each(|sum| combine(total, &sum[tile * TILE..], |total, sum| total + sum));
            });
        }
        self.group_sums = sums;
        let share = (self.count as f64).recip();
        total.iter_mut().for_each(|total| *total *= share);
        Ok(total)
    }
}
