//! Quantities of the analytic signal, which is built by one Fourier transform as in SciPy's `hilbert`.

use std::f64::consts::TAU;

use realfft::num_complex::Complex64;

use crate::fft::Fft;
use crate::moments::centred;
use crate::{Error, Result, spectrum};

/// The Hilbert transform: the imaginary part of the analytic signal.
pub fn transform(signal: &[f64]) -> Result<Vec<f64>> {
    Error::check_signal(signal, 1)?;
    let fft = Fft::of_length(signal.len());
    let mut bins = fft.forward(&mut signal.to_vec());
    let scale = 1.0 / signal.len() as f64;
    bins.iter_mut().for_each(|bin| *bin = Complex64::new(bin.im, -bin.re) * scale);
    bins[0] = Complex64::ZERO;
    bins[signal.len().div_ceil(2)..].fill(Complex64::ZERO);
    Ok(fft.inverse(&mut bins))
}

/// The instantaneous amplitude, or envelope, at each sample.
pub fn amplitude(signal: &[f64]) -> Result<Vec<f64>> {
    let mut envelope = transform(signal)?;
    envelope.iter_mut().zip(signal).for_each(|(value, sample)| *value = (*value * *value + sample * sample).sqrt());
    Ok(envelope)
}

/// The instantaneous frequency at each sample, in Hz: the central difference of the unwrapped phase, and the
/// one-sided difference at the ends.
pub fn frequency(signal: &[f64], sample_rate: f64) -> Result<Vec<f64>> {
    Error::check_signal(signal, 2)?;
    Error::check_positive("sample_rate", sample_rate)?;
    let analytic: Vec<_> = signal.iter().zip(transform(signal)?).map(|(&re, im)| Complex64::new(re, im)).collect();
    let steps: Vec<_> = analytic.windows(2).map(|pair| (pair[1] * pair[0].conj()).arg() * sample_rate / TAU).collect();
    Ok((0..signal.len()).map(|i| (steps[i.saturating_sub(1)] + steps[i.min(steps.len() - 1)]) / 2.0).collect())
}

/// The [amplitude spectrum](spectrum::amplitude) of the envelope. The signal's mean is taken out first, then the
/// envelope's.
pub fn envelope_spectrum(signal: &[f64]) -> Result<Vec<f64>> {
    Error::check_signal(signal, 1)?;
    spectrum::amplitude(&centred(&amplitude(&centred(signal))?))
}
