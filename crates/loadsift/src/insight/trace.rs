//! Signals and spectra, made small enough to draw.

use loadsift_signal::{hilbert, spectrum};

use crate::error::Result;

/// Stretches that a long signal is cut into: more than a plot has pixels.
const STRETCHES: usize = 800;
/// The shortest and longest segments of a power spectrum.
const SEGMENTS: (usize, usize) = (64, 4096);

/// A curve of bounded size. A long one keeps the least and greatest value of each stretch, so spikes survive.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Trace {
    /// Place and value, in order. A stretch with no finite value gives NaN.
    pub points: Vec<(f64, f64)>,
}

impl Trace {
    /// Of `values` that lie `step` apart, from `start`.
    pub fn new(values: &[f64], start: f64, step: f64) -> Self {
        let width = values.len().div_ceil(STRETCHES).max(1);
        let mut kept = Vec::new();
        for first in (0..values.len()).step_by(width) {
            let finite = (first..values.len().min(first + width)).filter(|&at| values[at].is_finite());
            let by_value = |a: &usize, b: &usize| values[*a].total_cmp(&values[*b]);
            let least = finite.clone().min_by(by_value).unwrap_or(first);
            let greatest = finite.max_by(by_value).unwrap_or(first);
            kept.extend([least.min(greatest), least.max(greatest)]);
        }
        kept.dedup();
        let value = |at: usize| if values[at].is_finite() { values[at] } else { f64::NAN };
        Self { points: kept.into_iter().map(|at| (start + at as f64 * step, value(at))).collect() }
    }

    /// The amplitude spectrum of `signal` less its mean, which would dwarf the rest.
    pub fn amplitude_spectrum(signal: &[f64], sample_rate: f64) -> Result<Self> {
        let mut amplitudes = spectrum::amplitude(signal)?;
        amplitudes[0] = 0.0;
        Ok(Self::new(&amplitudes, 0.0, sample_rate / signal.len() as f64))
    }

    /// Welch's power spectral density of `signal`, above 0 Hz.
    pub fn power_spectrum(signal: &[f64], sample_rate: f64) -> Result<Self> {
        let segment = (signal.len() / 2).clamp(SEGMENTS.0, SEGMENTS.1).min(signal.len());
        let step = sample_rate / segment as f64;
        Ok(Self::new(&spectrum::welch(signal, sample_rate, segment)?[1..], step, step))
    }
}

/// The energy of some modes over time and instantaneous frequency.
#[derive(Clone, Debug)]
pub struct HilbertSpectrum {
    /// For each equal stretch of time, the mean squared amplitude in each equal band from 0 Hz up.
    pub energies: Vec<Vec<f64>>,
    /// The top of the last band: the Nyquist frequency, or less where there is next to nothing above.
    pub top_hz: f64,
}

impl HilbertSpectrum {
    const TIMES: usize = 160;
    const BANDS: usize = 64;
    /// The share of the energy that the bands cover.
    const COVERED: f64 = 0.995;

    /// Of `modes`, which have one length.
    pub fn new(modes: &[&[f64]], sample_rate: f64) -> Result<Self> {
        const FINE: usize = 64 * HilbertSpectrum::BANDS;
        let length = modes.first().map_or(0, |mode| mode.len());
        let times = Self::TIMES.min(length);
        let mut fine = vec![vec![0.0; FINE]; times];
        for mode in modes {
            let (amplitudes, frequencies) = hilbert::instantaneous(mode, sample_rate)?;
            let instants = amplitudes.into_iter().zip(frequencies);
            // Where a mode's amplitude nears zero its phase may run backwards, which has no place on the axis.
            for (at, (amplitude, hz)) in instants.enumerate().filter(|(_, (_, hz))| *hz >= 0.0) {
                let band = ((2.0 * hz / sample_rate * FINE as f64) as usize).min(FINE - 1);
                fine[at * times / length][band] += amplitude * amplitude * times as f64 / length as f64;
            }
        }
        let mut total = 0.0;
        let running = (0..FINE).map(|band| {
            total += fine.iter().map(|bands| bands[band]).sum::<f64>();
            total
        });
        let running: Vec<f64> = running.collect();
        let needed = running.partition_point(|&below| below < Self::COVERED * total) + 1;
        let merged = (needed + needed / 4).div_ceil(Self::BANDS).min(FINE / Self::BANDS);
        let merge = |bands: &Vec<f64>| bands.chunks(merged).take(Self::BANDS).map(|few| few.iter().sum()).collect();
        let top_hz = sample_rate / 2.0 * (merged * Self::BANDS) as f64 / FINE as f64;
        Ok(Self { energies: fine.iter().map(merge).collect(), top_hz })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn single_spikes_survive_thinning() {
        let mut values = vec![0.0; 1_000_003];
        (values[123_457], values[123_458], values[1_000_002]) = (9.0, -7.0, 4.0);
        let points = Trace::new(&values, 10.0, 0.5).points;
        assert!(points.len() <= 2 * STRETCHES && points.is_sorted_by(|a, b| a.0 < b.0));
        for spike in [(61_738.5, 9.0), (61_739.0, -7.0), (500_011.0, 4.0)] {
            assert!(points.contains(&spike), "{spike:?} was lost");
        }
    }

    #[test]
    fn the_hilbert_spectrum_of_a_tone_lies_in_its_band() {
        let tone: Vec<f64> = (0..1600).map(|at| 3.0 * (std::f64::consts::TAU * f64::from(at) / 20.0).sin()).collect();
        let found = HilbertSpectrum::new(&[&tone], 1000.0).unwrap();
        assert!((50.0..100.0).contains(&found.top_hz), "{}", found.top_hz);
        let band = (50.0 / found.top_hz * HilbertSpectrum::BANDS as f64) as usize;
        assert!(found.energies.iter().all(|bands| (bands[band] - 9.0).abs() < 1e-6));
    }
}
