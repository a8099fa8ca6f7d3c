use loadsift_signal::features::{Denoised, Denoiser};
use serde_json::{Value, json};

use crate::oracle::{assert_close, mean, mixed, rms_difference, test_signal, tone};

const METHODS: [&str; 5] = ["emd", "eemd", "ceemdan", "iceemdan", "vmd"];

fn denoised(settings: Value, signal: &[f64]) -> Denoised {
    Denoiser::new(&serde_json::from_value(settings).unwrap(), signal.len(), 0).unwrap().apply(signal).unwrap()
}

#[test]
fn the_rule_drops_a_weak_disturbance_and_keeps_the_mean() {
    let clean = mixed(&[100.0; 600], &tone(600, 0.03, 0.0), 5.0);
    let signal = mixed(&clean, &tone(600, 0.31, 0.0), 1.0);
    for method in METHODS {
        let Denoised { parts, rebuilt } = denoised(json!({"method": method}), &signal);
        assert!(parts.iter().all(|part| part.kept == (part.correlation > 0.4 && part.variance_share > 0.1)));
        assert_close(&[mean(&rebuilt)], &[mean(&signal)], 1e-12, method);
        assert!(rms_difference(&rebuilt, &clean) < rms_difference(&signal, &clean), "{method}");
    }
}

#[test]
fn parts_carry_their_correlation_and_variance_share() {
    let signal = mixed(&tone(2000, 0.2, 0.0), &tone(2000, 0.02, 0.0), 2.0);
    let parts = denoised(json!({"method": "emd"}), &signal).parts;
    let found: Vec<f64> = parts[..2].iter().flat_map(|part| [part.correlation, part.variance_share]).collect();
    assert_close(&found, &[0.2f64.sqrt(), 0.2, 0.8f64.sqrt(), 0.8], 0.01, "parts");
}

#[test]
fn the_best_correlated_part_is_kept_when_none_passes() {
    let parts = denoised(json!({"method": "ceemdan", "min_correlation": 1}), &test_signal(600)).parts;
    let kept: Vec<_> = parts.iter().filter(|part| part.kept).collect();
    assert_eq!((parts.len(), kept.len()), (5, 1));
    assert!(parts.iter().all(|part| part.correlation <= kept[0].correlation));
}

#[test]
fn a_constant_comes_back_unchanged() {
    for method in METHODS {
        assert_close(&denoised(json!({"method": method}), &[0.1; 3]).rebuilt, &[0.1; 3], 1e-15, method);
    }
}
