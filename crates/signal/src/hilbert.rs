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
    Ok(quadrature(&fft, fft.forward(&mut signal.to_vec()), signal.len()))
}

/// The instantaneous amplitude, or envelope, and frequency at each sample.
///
/// The frequency is in Hz: the central difference of the unwrapped phase, and the one-sided difference at the ends.
pub fn instantaneous(signal: &[f64], sample_rate: f64) -> Result<(Vec<f64>, Vec<f64>)> {
    Error::check_signal(signal, 2)?;
    Error::check_positive("sample_rate", sample_rate)?;
    let imaginary = transform(signal)?;
    let analytic = |at: usize| Complex64::new(signal[at], imaginary[at]);
    let step = |at: usize| (analytic(at) * analytic(at - 1).conj()).arg() * sample_rate / TAU;
    let steps: Vec<_> = (1..signal.len()).map(step).collect();
    let frequency = (0..signal.len()).map(|i| (steps[i.saturating_sub(1)] + steps[i.min(steps.len() - 1)]) / 2.0);
    Ok((magnitudes(imaginary, signal), frequency.collect()))
}

/// The [amplitude spectrum](spectrum::amplitude) of the envelope. The signal's mean is taken out first, then the
/// envelope's.
pub fn envelope_spectrum(signal: &[f64]) -> Result<Vec<f64>> {
    Error::check_signal(signal, 1)?;
    spectrum::amplitude(&centred(&amplitude_above(signal, 0.0)))
}

/// The envelope of what lies above a share of the Nyquist frequency, which never includes the mean.
pub(crate) fn amplitude_above(signal: &[f64], share: f64) -> Vec<f64> {
    let (fft, length) = (Fft::of_length(signal.len()), signal.len());
    let mut passed = centred(signal);
    let mut bins = fft.forward(&mut passed.clone());
    if share > 0.0 {
        bins[..(share * (length / 2) as f64) as usize].fill(Complex64::ZERO);
        passed = fft.inverse(&mut bins.iter().map(|bin| bin / length as f64).collect::<Vec<_>>());
    }
    magnitudes(quadrature(&fft, bins, length), &passed)
}

/// The signal of these bins, with every frequency a quarter of a cycle late.
fn quadrature(fft: &Fft, mut bins: Vec<Complex64>, length: usize) -> Vec<f64> {
    let scale = 1.0 / length as f64;
    bins.iter_mut().for_each(|bin| *bin = Complex64::new(bin.im, -bin.re) * scale);
    bins[0] = Complex64::ZERO;
    bins[length.div_ceil(2)..].fill(Complex64::ZERO);
    fft.inverse(&mut bins)
}

fn magnitudes(mut imaginary: Vec<f64>, real: &[f64]) -> Vec<f64> {
    imaginary.iter_mut().zip(real).for_each(|(im, re)| *im = (*im * *im + re * re).sqrt());
    imaginary
}
