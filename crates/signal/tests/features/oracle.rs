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
