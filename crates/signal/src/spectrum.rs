//! One-sided spectra. Bin `k` of a transform of `n` samples lies at `k / n` of the sample rate.

use fearless_simd::dispatch;
use realfft::num_complex::Complex64;

use crate::fft::Fft;
use crate::moments::mean;
use crate::simd;
use crate::{Error, Result};

/// The segment length of SciPy's `welch`.
pub const WELCH_SEGMENT: usize = 256;

/// A signal less its mean, as a sum of one signal for each band. `tops` are the bands' upper edges, as rising shares
/// of the sample rate. The signal is mirrored first, so that the step between its ends spills into no band.
pub fn split_into_bands(signal: &[f64], tops: &[f64]) -> Result<Vec<Vec<f64>>> {
    Error::check_signal(signal, 1)?;
    let (length, fft) = (2 * signal.len(), Fft::of_length(2 * signal.len()));
    let bins = fft.forward(&mut signal.iter().chain(signal.iter().rev()).copied().collect::<Vec<_>>());
    let mut first = 1;
    let band = |top: &f64| {
        let end = ((top * length as f64) as usize + 1).clamp(first, bins.len());
        let mut kept = vec![Complex64::ZERO; bins.len()];
        kept[first..end].copy_from_slice(&bins[first..end]);
        first = end;
        fft.inverse(&mut kept)[..signal.len()].iter().map(|sample| sample / length as f64).collect()
    };
    Ok(tops.iter().map(band).collect())
}

/// The amplitude spectrum, without a taper: a sine on a bin gives its amplitude there, and bin 0 is the size of the
/// mean.
pub fn amplitude(signal: &[f64]) -> Result<Vec<f64>> {
    Error::check_signal(signal, 1)?;
    let bins = Fft::of_length(signal.len()).forward(&mut signal.to_vec());
    let mut amplitudes: Vec<f64> = bins.iter().map(|bin| bin.norm_sqr().sqrt() / signal.len() as f64).collect();
    fold_negative_frequencies(&mut amplitudes, signal.len());
    Ok(amplitudes)
}

/// Welch's power spectral density, in squared units per Hz, as SciPy gives it by default: Hann segments that overlap
/// by half, each less its mean. A signal shorter than `segment` is one segment.
pub fn welch(signal: &[f64], sample_rate: f64, segment: usize) -> Result<Vec<f64>> {
    Error::check_signal(signal, 1)?;
    Error::check_positive("sample_rate", sample_rate)?;
    Error::check_count("segment", segment, 1..=usize::MAX)?;
    let segment = segment.min(signal.len());
    let pieces = signal.windows(segment).step_by(segment.div_ceil(2));
    let mut density = mean_power(pieces, segment, segment);
    density.iter_mut().for_each(|power| *power *= segment as f64 / sample_rate);
    Ok(density)
}

/// The power in each of the `segment / 2 + 1` bins, for a signal of any length. The bins sum to about its variance.
pub(crate) fn power(signal: &[f64], segment: usize) -> Vec<f64> {
    mean_power(covering_segments(signal, segment), segment.min(signal.len()), segment)
}

/// Evenly spread segments that overlap by at least half and reach both ends. A short signal is its own segment.
pub(crate) fn covering_segments(signal: &[f64], segment: usize) -> impl ExactSizeIterator<Item = &[f64]> {
    let segment = segment.min(signal.len());
    let slack = signal.len() - segment;
    let hops = slack.div_ceil(segment.div_ceil(2));
    (0..hops + 1).map(move |hop| &signal[hop * slack / hops.max(1)..][..segment])
}

/// A transform for pieces of one length: each loses its mean, gets a Hann taper of unit energy, and is padded with
/// zeros to `length`. Make it once for many pieces, since threads queue for the plans.
pub(crate) fn tapered_transform(piece_length: usize, length: usize) -> impl Fn(&[f64]) -> Vec<Complex64> {
    let unpadded = Fft::of_length(piece_length);
    let padded = (length != piece_length).then(|| Fft::of_length(length));
    move |piece| {
        let centre = mean(piece);
        let mut samples = vec![0.0; length];
        dispatch!(simd::level(), _ => {
            for ((tapered, sample), weight) in samples.iter_mut().zip(piece).zip(unpadded.hann()) {
                *tapered = (sample - centre) * weight;
            }
        });
        padded.as_ref().unwrap_or(&unpadded).forward(&mut samples)
    }
}

fn mean_power<'a>(pieces: impl ExactSizeIterator<Item = &'a [f64]>, piece_length: usize, length: usize) -> Vec<f64> {
    let weight = 1.0 / (pieces.len() * length) as f64;
    let mut powers = vec![0.0; length / 2 + 1];
    for bins in pieces.map(tapered_transform(piece_length, length)) {
        dispatch!(simd::level(), _ => {
            for (power, bin) in powers.iter_mut().zip(&bins) {
                *power += weight * bin.norm_sqr();
            }
        });
    }
    fold_negative_frequencies(&mut powers, length);
    powers
}

/// Doubles every bin that has a mirror image, which is all but bin 0 and the Nyquist bin.
fn fold_negative_frequencies(bins: &mut [f64], length: usize) {
    bins[1..length.div_ceil(2)].iter_mut().for_each(|bin| *bin *= 2.0);
}
