//! Ensemble EMD: mode k is ⟨Eₖ(x + ε·std(x)·wᵢ)⟩, and the residue is the mean residue.

use std::sync::atomic::AtomicBool;

use super::emd::take_mode;
use super::noise::Noise;
use super::trials::Trials;
use super::{Decomposition, Ensemble};
use crate::Result;
use crate::moments::Moments;
use crate::simd::combine;

/// Every trial yields this many modes, with zeros for those it lacks, so that a trend never lands in a mode.
pub(super) fn mode_count(settings: &Ensemble, length: usize) -> usize {
    settings.max_imfs.unwrap_or(length.max(2).ilog2() as usize - 1)
}

pub(super) fn decompose(
    signal: &[f64],
    settings: &Ensemble,
    noise: &Noise,
    stop: &AtomicBool,
) -> Result<Decomposition> {
    let length = signal.len();
    let mode_values = mode_count(settings, length) * length;
    let amplitude = settings.noise_std * Moments::of(signal).std();
    let noise = noise.for_signal(length, settings.trials);

    let mut modes = Trials::new(length, settings, stop).average(mode_values + length, |trial, sifter, sums| {
        let (mode_sums, residue_sum) = sums.split_at_mut(mode_values);
        let mut residue = noise.white(trial);
        combine(&mut residue, signal, |noise, sample| sample + amplitude * noise);
        for sum in mode_sums.chunks_exact_mut(length) {
            let Some(mode) = take_mode(&mut residue, sifter)? else { break };
            combine(sum, mode, |sum, mode| sum + mode);
        }
        combine(residue_sum, &residue, |sum, residue| sum + residue);
        Ok(())
    })?;
    let residue = modes.split_off(mode_values);
    Ok(Decomposition::new(modes, residue))
}
