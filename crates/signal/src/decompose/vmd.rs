//! Variational mode decomposition.
//!
//! Every filter is real, so each mode keeps the phase of the signal's spectrum. The iteration therefore runs on
//! amplitudes alone, and the phases return at the end.

use std::sync::atomic::{AtomicBool, Ordering};

use fearless_simd::{dispatch, prelude::*};
use realfft::num_complex::Complex;

use super::{Decomposition, Vmd};
use crate::fft::Fft;
use crate::simd::{Aligned, BLOCK, combine, level};
use crate::{Error, Result};

/// Bins that all modes update before any goes on, so that they stay in the nearest cache.
const TILE: usize = 1024;

pub(super) fn decompose(mut residue: Vec<f64>, settings: &Vmd, stop: &AtomicBool) -> Result<Decomposition> {
    let length = residue.len();
    let margin = length / 2;
    let (head, tail) = residue.split_at(margin);
    let mut mirrored: Vec<f64> = head.iter().rev().chain(&residue).chain(tail.iter().rev()).copied().collect();

    let fft = Fft::of_length(2 * length);
    let mut phases = fft.forward(&mut mirrored);
    drop(mirrored);

    let mut spectra = Spectra::new(length, settings);
    for (bin, amplitude) in phases[..length].iter_mut().zip(spectra.unexplained.iter_mut()) {
        *amplitude = bin.norm_sqr().sqrt();
        *bin = if *amplitude > 0.0 { *bin / (*amplitude * (2 * length) as f64) } else { Complex::ZERO };
    }
    for _ in 0..settings.max_iter {
        if stop.load(Ordering::Relaxed) {
            return Err(Error::Stopped);
        }
        if spectra.iterate() < settings.tol {
            break;
        }
    }

    spectra.modes.sort_by(|a, b| b.centre.total_cmp(&a.centre));
    let centres = spectra.modes.iter().map(|mode| mode.centre).collect();
    let mut modes = Vec::with_capacity(settings.modes * length);
    let mut spectrum = phases.clone();
    for mode in spectra.modes {
        for ((bin, phase), amplitude) in spectrum.iter_mut().zip(&phases).zip(&mode.amplitudes[..length]) {
            *bin = phase * amplitude;
        }
        spectrum[0].im = 0.0;
        // The authors' code fills the Nyquist bin from its neighbour, and published results follow it.
        spectrum[length] = if length > 1 { spectrum[length - 1].re.into() } else { Complex::ZERO };
        let samples = &fft.inverse(&mut spectrum)[margin..margin + length];
        combine(&mut residue, samples, |residue, mode| residue - mode);
        modes.extend_from_slice(samples);
    }
    Error::check_signal(&residue, 1)
        .map_err(|_| Error::setting("tau", settings.tau, "smaller for this signal, on which VMD diverged"))?;
    Ok(Decomposition { modes, residue, centres })
}

/// The state of the iteration, as amplitudes at the frequencies j/2n, padded with zeros to whole blocks.
struct Spectra {
    modes: Vec<Mode>,
    /// The signal, less the modes and half the multiplier.
    unexplained: Aligned,
    /// Half the Lagrange multiplier.
    multiplier: Aligned,
    bin_width: f64,
    alpha: f64,
    tau: f64,
}

struct Mode {
    amplitudes: Aligned,
    centre: f64,
    /// Of this iteration.
    sums: Sums,
}

/// Σu², Σj·u² and Σ(Δu)² over the bins j, lane by lane.
#[derive(Default)]
struct Sums {
    power: [f64; BLOCK],
    moment: [f64; BLOCK],
    change: [f64; BLOCK],
}

impl Spectra {
    fn new(length: usize, settings: &Vmd) -> Self {
        let bins = length.next_multiple_of(BLOCK);
        let centres = (0..settings.modes).map(|index| 0.5 * index as f64 / settings.modes as f64);
        Self {
            modes: centres
                .map(|centre| Mode { amplitudes: Aligned::zeros(bins), centre, sums: Sums::default() })
                .collect(),
            unexplained: Aligned::zeros(bins),
            multiplier: Aligned::zeros(if settings.tau > 0.0 { bins } else { 0 }),
            bin_width: 0.5 / length as f64,
            alpha: settings.alpha,
            tau: settings.tau,
        }
    }

    /// Updates each mode in turn, then the multiplier and the centres. Gives Σₖ ‖Δuₖ‖²/‖uₖ‖².
    fn iterate(&mut self) -> f64 {
        dispatch!(level(), simd => self.update_spectra(simd));
        let mut relative_change = 0.0;
        for mode in &mut self.modes {
            let Sums { power, moment, change } = std::mem::take(&mut mode.sums);
            let [power, moment, change] = [power, moment, change].map(|lanes| lanes.iter().sum::<f64>());
            if power > 0.0 {
                mode.centre = moment / power * self.bin_width;
                relative_change += change / power;
            }
        }
        relative_change
    }

    #[inline(always)]
    fn update_spectra<S: Simd>(&mut self, simd: S) {
        let sharpness = self.alpha.sqrt();
        for (tile, unexplained) in self.unexplained.chunks_mut(TILE).enumerate() {
            let first = tile * TILE;
            for mode in &mut self.modes {
                mode.filter(simd, first, unexplained, sharpness, self.bin_width);
            }
            for (unexplained, multiplier) in unexplained.iter_mut().zip(self.multiplier.iter_mut().skip(first)) {
                let step = -0.5 * self.tau * (*unexplained + *multiplier);
                *multiplier += step;
                *unexplained -= step;
            }
        }
    }
}

impl Mode {
    /// Over the bins from `first`, becomes what the other modes leave, through the filter 1/(1 + α(f − fₖ)²).
    #[inline(always)]
    fn filter<S: Simd>(&mut self, simd: S, first: usize, unexplained: &mut [f64], sharpness: f64, bin_width: f64) {
        let lanes = S::f64s::LEN;
        let load = |values: &[f64]| S::f64s::from_slice(simd, &values[..lanes]);
        let Sums { power, moment, change } = &self.sums;
        let (mut power, mut moment, mut change) = (load(power), load(moment), load(change));
        let mut bins = S::f64s::from_fn(simd, |lane| lane as f64) + first as f64;
        let (slope, intercept) = (sharpness * bin_width, -sharpness * self.centre);
        let amplitudes = self.amplitudes[first..].chunks_exact_mut(lanes);
        for (amplitudes, unexplained) in amplitudes.zip(unexplained.chunks_exact_mut(lanes)) {
            let old = load(amplitudes);
            let target = load(unexplained) + old;
            let distance = bins.mul_add(slope, intercept);
            let new = target / distance.mul_add(distance, 1.0);
            new.store_slice(amplitudes);
            (target - new).store_slice(unexplained);
            let (square, step) = (new * new, new - old);
            power += square;
            moment = square.mul_add(bins, moment);
            change = step.mul_add(step, change);
            bins += lanes as f64;
        }
        power.store_slice(&mut self.sums.power[..lanes]);
        moment.store_slice(&mut self.sums.moment[..lanes]);
        change.store_slice(&mut self.sums.change[..lanes]);
    }
}
