//! The numbers that describe each part.

use std::f64::consts::TAU;

use loadsift_signal::decompose::summarise;

use crate::{assert_close, sampled};

#[test]
fn tones_have_their_frequencies_shares_and_correlations_at_any_scale() {
    for scale in [1.0, 1e-300, 1e300] {
        let fast = sampled(4000, |t| scale * 3.0 * (TAU * 0.2 * t).sin());
        let slow = sampled(4000, |t| scale * 4.0 * (TAU * 0.01 * t).cos());
        let level = vec![scale * 12.5_f64.sqrt(); 4000];
        let signal: Vec<f64> = (0..4000).map(|index| fast[index] + slow[index] + level[index]).collect();
        let parts = summarise(&signal, &[&fast, &slow, &level, &[0.0; 4000]]).unwrap();
        let expected = [[0.2, 0.18, 0.6], [0.01, 0.32, 0.8], [0.0, 0.5, 0.0], [0.0; 3]];
        for (part, expected) in parts.iter().zip(expected) {
            assert_close(&[part.mean_frequency, part.energy_share, part.correlation], &expected, 1e-4, scale);
        }
    }
}
