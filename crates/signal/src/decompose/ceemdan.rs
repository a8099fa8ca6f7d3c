//! CEEMDAN and ICEEMDAN, which average each mode over the trials before they go on to the next.

use std::sync::atomic::AtomicBool;

use super::emd::is_rounding_error;
use super::noise::Noise;
use super::trials::Trials;
use super::{Decomposition, Ensemble};
use crate::Result;
use crate::moments::Moments;
use crate::simd::combine;

/// With Eₖ the k-th EMD mode, E₀(w) = w, and r the residue so far, mode k = 1, 2, … is:
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Variant {
    /// ⟨E₁(r + βEₖ₋₁(wᵢ))⟩, where β = ε·std(r), over std(Eₖ₋₁(wᵢ)) after the first mode.
    Original,
    /// r − ⟨y − E₁(y)⟩ with y = r + βEₖ(wᵢ), where β = ε·std(r), over std(E₁(wᵢ)) for the first mode.
    Improved,
}

pub(super) fn decompose(
    mut residue: Vec<f64>,
    variant: Variant,
    settings: &Ensemble,
    noise: &Noise,
    stop: &AtomicBool,
) -> Result<Decomposition> {
    let length = residue.len();
    let noise = noise.for_signal(length, settings.trials);
    let mut trials = Trials::new(length, settings, stop);
    let mut modes = Vec::new();

    for taken in 0..settings.emd().mode_limit(length) {
        if is_rounding_error(&residue) || !trials.with_sifter(|sifter| sifter.oscillates(&residue)) {
            break;
        }
        let amplitude = settings.noise_std * Moments::of(&residue).std();
        let (noise_mode, is_normalised) = match variant {
            Variant::Original => (taken, taken > 0),
            Variant::Improved => (taken + 1, taken == 0),
        };
        let mode = trials.average(length, |trial, sifter, sum| {
            match noise.load_mode(trial, noise_mode, sifter)? {
                None => sifter.samples_mut().copy_from_slice(&residue),
                Some(noise_deviation) => {
                    let beta = if is_normalised { amplitude / noise_deviation } else { amplitude };
                    if variant == Variant::Improved {
                        combine(sum, sifter.samples(), |sum, noise| sum - beta * noise);
                    }
                    combine(sifter.samples_mut(), &residue, |noise, residue| residue + beta * noise);
                }
            }
            if let Some(mode) = sifter.sift()? {
                combine(sum, mode, |sum, mode| sum + mode);
            }
            Ok(())
        })?;
        // No trial could sift a mode out of it, so the residue is a trend.
        if mode.iter().all(|&sample| sample == 0.0) {
            break;
        }
        combine(&mut residue, &mode, |residue, mode| residue - mode);
        modes.extend_from_slice(&mode);
    }
    Ok(Decomposition::new(modes, residue))
}
