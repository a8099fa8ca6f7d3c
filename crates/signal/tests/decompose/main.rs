//! The decompositions against their oracles, a naive sift, their own laws, and inputs that break other tools.

mod naive;
mod oracles;
mod pitfalls;
mod properties;
mod refusals;
mod summary;

use loadsift_signal::decompose::{Decomposition, Emd, Ensemble, Method, Plan, Vmd};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

fn ensemble(trials: usize) -> Ensemble {
    Ensemble { trials, ..Ensemble::default() }
}

fn every_method(trials: usize) -> [Method; 5] {
    let ensemble = ensemble(trials);
    let (emd, vmd) = (Method::Emd(Emd::default()), Method::Vmd(Vmd::default()));
    [emd, Method::Eemd(ensemble), Method::Ceemdan(ensemble), Method::Iceemdan(ensemble), vmd]
}

fn decompose(method: Method, signal: &[f64]) -> Decomposition {
    Plan::new(method, 0).unwrap().decompose(signal).unwrap()
}

fn sampled(length: usize, at: impl Fn(f64) -> f64) -> Vec<f64> {
    (0..length).map(|index| at(index as f64)).collect()
}

fn noise(length: usize, seed: u64) -> Vec<f64> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    (0..length).map(|_| random.sample(StandardNormal)).collect()
}

fn noisy_tones(length: usize, seed: u64) -> Vec<f64> {
    let tones = sampled(length, |t| (0.7 * t).sin() + 2.0 * (0.06 * t).sin());
    tones.iter().zip(noise(length, seed)).map(|(tones, noise)| tones + 0.3 * noise).collect()
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn peak(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |peak, value| value.abs().max(peak))
}

fn sum_of(parts: &Decomposition) -> Vec<f64> {
    (0..parts.residue().len()).map(|index| parts.parts().map(|part| part[index]).sum()).collect()
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], tolerance: f64, context: impl std::fmt::Debug) {
    assert_eq!(found.len(), expected.len(), "{context:?}");
    for (index, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!((found - expected).abs() <= tolerance, "{context:?}: sample {index} is {found}, not {expected}");
    }
}

/// To rounding, but for EEMD, whose parts keep the mean of its trials' noise.
#[track_caller]
fn assert_sums_to(parts: &Decomposition, signal: &[f64], method: Method) {
    let mut tolerance = 1e-12 * parts.parts().map(peak).fold(0.0, f64::max);
    if let Method::Eemd(Ensemble { trials, noise_std, .. }) = method {
        let centre = mean(signal);
        let variance = mean(&signal.iter().map(|sample| (sample - centre).powi(2)).collect::<Vec<_>>());
        tolerance += 6.0 * noise_std * (variance / trials as f64).sqrt();
    }
    assert!(tolerance.is_finite());
    assert_close(&sum_of(parts), signal, tolerance, method);
}

fn on_threads<T: Send>(threads: usize, job: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(job)
}
