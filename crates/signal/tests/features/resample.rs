use loadsift_signal::resample;

use crate::oracle::{assert_close, tone};

const RATES: [(f64, f64); 5] =
    [(48_000.0, 12_000.0), (48_828.0, 12_000.0), (833.33, 1000.0), (1.0, 7.5), (1000.0, 999.0)];

/// Without the ends, where the mirror breaks a tone.
fn middle(signal: &[f64]) -> &[f64] {
    &signal[signal.len() / 4..signal.len() * 3 / 4]
}

#[test]
fn tones_in_the_pass_band_keep_their_amplitude_and_phase() {
    for (from, to) in RATES {
        for share in [0.013, 0.4, 0.8] {
            let hz = share * from.min(to) / 2.0;
            let found = resample(&tone(2000, hz / from, 0.7), from, to).unwrap();
            let expected = tone((2000.0 * to / from).round() as usize, hz / to, 0.7);
            assert_close(middle(&found), middle(&expected), 1e-4, &format!("{hz} Hz from {from} to {to}"));
        }
    }
}

#[test]
fn tones_that_would_alias_lose_90_decibels() {
    for (from, to) in RATES.into_iter().filter(|(from, to)| to < from) {
        for step in 0..20 {
            let hz = (to + (from - to) * (f64::from(step) / 20.0).powi(2)) / 2.0;
            let found = resample(&tone(2000, hz / from, 0.7), from, to).unwrap();
            assert!(middle(&found).iter().all(|sample| sample.abs() < 10f64.powf(-4.5)), "{hz} Hz");
        }
    }
}

#[test]
fn an_offset_is_kept_to_the_ends_at_any_length() {
    for ((from, to), length) in RATES.into_iter().flat_map(|rates| [1, 2, 7, 100].map(|length| (rates, length))) {
        let found = resample(&vec![100.0; length], from, to).unwrap();
        assert!(!found.is_empty() && found.iter().all(|sample| (sample - 100.0).abs() < 1e-11));
    }
}

#[test]
fn bad_rates_are_refused() {
    for (from, to) in [(0.0, 1.0), (1.0, 0.0), (1.0, -1.0), (1.0, f64::NAN), (1.0, 1e9)] {
        assert!(resample(&[1.0], from, to).unwrap_err().to_string().contains("sample_rate"));
    }
}
