//! Changing the sample rate.

use std::f64::consts::PI;
use std::sync::OnceLock;

use rayon::prelude::*;

use crate::moments::sum_by_pairs;
use crate::wavelet::Extension;
use crate::{Error, Result};

/// Where the filter's gain is a half, as a share of the lower Nyquist frequency.
const CUTOFF: f64 = 0.9;
/// The zero crossings on each side of the filter's centre. They make it fall from 0.8 to 1 of that frequency.
const CROSSINGS: f64 = 40.0;
/// Shifted copies of the filter for each crossing. Outputs are interpolated between two copies.
const SHIFTS_PER_CROSSING: f64 = 256.0;
/// Between rates this close, no more than the top twentieth of the band can alias.
const NEAR: f64 = 0.95;
const MAX_RATIO: f64 = 1000.0;

/// Resamples a signal between any two rates, with no delay: sample `i` of the result stands at `i / to_hz` seconds.
///
/// A windowed sinc passes everything below 0.8 of the lower rate's Nyquist frequency to within 1e-4, and takes at
/// least 90 dB off whatever would alias. The ends are mirrored, so an offset causes no ringing there.
pub fn resample(signal: &[f64], from_hz: f64, to_hz: f64) -> Result<Vec<f64>> {
    filtered(signal, from_hz, to_hz, CUTOFF)
}

/// [`resample`] for recordings that go to one model. Between rates that are nearly equal it keeps the whole band, so
/// that a model cannot tell the converted recordings from the others by their empty top.
pub fn convert_rate(signal: &[f64], from_hz: f64, to_hz: f64) -> Result<Vec<f64>> {
    filtered(signal, from_hz, to_hz, if (NEAR..=NEAR.recip()).contains(&(from_hz / to_hz)) { 1.0 } else { CUTOFF })
}

fn filtered(signal: &[f64], from_hz: f64, to_hz: f64, cutoff: f64) -> Result<Vec<f64>> {
    Error::check_signal(signal, 1)?;
    Error::check_positive("sample_rate", from_hz)?;
    let stride = from_hz / to_hz;
    if !(1.0 / MAX_RATIO..=MAX_RATIO).contains(&stride) {
        let expected = format!("within a factor of {MAX_RATIO} of the signal's {from_hz} Hz");
        return Err(Error::setting("sample_rate", to_hz, expected));
    }
    if from_hz == to_hz {
        return Ok(signal.to_vec());
    }

    let crossings_per_sample = cutoff / stride.max(1.0);
    // Taps in whole vectors are summed without a scalar tail.
    let reach = ((CROSSINGS / crossings_per_sample).ceil() as usize + 1).next_multiple_of(4) - 1;
    let shifts = (SHIFTS_PER_CROSSING * crossings_per_sample).ceil();
    // Rates in a simple ratio use only a few of the shifts, and making them all would take longer than a short signal.
    let filters = vec![OnceLock::new(); shifts as usize + 1];
    let filter = |shift: usize| {
        filters[shift].get_or_init(|| shifted_filter(reach, shift as f64 / shifts, crossings_per_sample))
    };

    let mirrored = |position: isize| signal[Extension::Symmetric.source(position, signal.len())];
    let extended: Vec<f64> = (-(reach as isize)..(signal.len() + reach + 1) as isize).map(mirrored).collect();
    let output = |index: usize| {
        let position = index as f64 * stride;
        let (samples, shift) = (&extended[position as usize..][..2 * reach + 2], position.fract() * shifts);
        let filtered = |shift: usize| sum_by_pairs(samples, filter(shift), |sample, tap| sample * tap);
        let before = filtered(shift as usize);
        if shift.fract() == 0.0 { before } else { before + shift.fract() * (filtered(shift as usize + 1) - before) }
    };
    let length = ((signal.len() as f64 / stride).round() as usize).max(1);
    Ok((0..length).into_par_iter().with_min_len(1 << 12).map(output).collect())
}

/// A sinc under a four-term Blackman–Harris taper, centred `shift` samples after tap `reach`, with a gain of 1.
fn shifted_filter(reach: usize, shift: f64, crossings_per_sample: f64) -> Vec<f64> {
    let tap = |index: usize| {
        let angle = PI * (index as f64 - reach as f64 - shift) * crossings_per_sample;
        let cosine = (angle / CROSSINGS).clamp(-PI, PI).cos();
        let taper = 0.21747 + cosine * (0.45325 + cosine * (0.28256 + cosine * 0.04672));
        if angle == 0.0 { taper } else { taper * angle.sin() / angle }
    };
    let taps: Vec<f64> = (0..2 * reach + 2).map(tap).collect();
    let gain: f64 = taps.iter().sum();
    taps.iter().map(|tap| tap / gain).collect()
}
