use loadsift_signal::{hilbert, spectrum};

use crate::oracle::{RATE, assert_close, stored, test_signal};

#[test]
fn spectra_and_hilbert_quantities_match_scipy() {
    for length in [40, 41] {
        let signal = test_signal(length);
        let mode: Vec<f64> = signal.iter().map(|sample| sample - 3.5).collect();
        for (name, found) in [
            ("amplitude", spectrum::amplitude(&signal)),
            ("welch", spectrum::welch(&signal, RATE, 15)),
            ("envelope", hilbert::instantaneous(&mode, RATE).map(|both| both.0)),
            ("frequency", hilbert::instantaneous(&mode, RATE).map(|both| both.1)),
            ("envelope_spectrum", hilbert::envelope_spectrum(&signal)),
        ] {
            assert_close(&found.unwrap(), &stored::<Vec<f64>>(&format!("/transforms/{length}/{name}")), 1e-11, name);
        }
    }
}

#[test]
fn bad_signals_and_rates_are_refused() {
    assert!(spectrum::amplitude(&[]).is_err());
    assert!(hilbert::instantaneous(&[1.0, f64::NAN], RATE).unwrap_err().to_string().contains("sample 1"));
    assert!(spectrum::welch(&[1.0, 2.0], 0.0, 2).unwrap_err().to_string().contains("sample_rate"));
}
