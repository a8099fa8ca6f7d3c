//! The stored results of tests/oracles/features.py.

use std::sync::LazyLock;

use serde::de::DeserializeOwned;
use serde_json::Value;

pub const RATE: f64 = 833.33;

static RESULTS: LazyLock<Value> =
    LazyLock::new(|| serde_json::from_str(include_str!("../oracles/features.json")).unwrap());

pub fn stored<T: DeserializeOwned>(path: &str) -> T {
    T::deserialize(RESULTS.pointer(path).unwrap()).unwrap()
}

pub fn test_signal(length: usize) -> Vec<f64> {
    let noise = |i: usize| ((i * i * 7919 + i * 104_729) % 1009) as f64 / 1009.0;
    (0..length).map(|i| 3.0 + (0.21 * i as f64).sin() + 0.5 * (1.7 * i as f64).cos() + noise(i)).collect()
}

/// Each value is within `tolerance` of its own size, or of 1 if it is smaller.
#[track_caller]
pub fn assert_close(found: &[f64], expected: &[f64], tolerance: f64, what: &str) {
    assert_eq!(found.len(), expected.len(), "{what}");
    for (i, (a, b)) in found.iter().zip(expected).enumerate() {
        assert!((a - b).abs() <= tolerance * b.abs().max(1.0), "{what}: value {i} is {a}, not {b}");
    }
}

/// A cosine whose frequency is in cycles per sample.
pub fn tone(length: usize, frequency: f64, phase: f64) -> Vec<f64> {
    (0..length).map(|i| (std::f64::consts::TAU * frequency * i as f64 + phase).cos()).collect()
}

pub fn mixed(first: &[f64], second: &[f64], gain: f64) -> Vec<f64> {
    first.iter().zip(second).map(|(a, b)| a + gain * b).collect()
}

pub fn scaled(signal: &[f64], gain: f64) -> Vec<f64> {
    signal.iter().map(|sample| gain * sample).collect()
}

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

pub fn rms_difference(first: &[f64], second: &[f64]) -> f64 {
    mean(&mixed(first, second, -1.0).iter().map(|difference| difference * difference).collect::<Vec<_>>()).sqrt()
}
