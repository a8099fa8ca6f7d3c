//! Inputs that break other tools.

use loadsift_signal::Error;
use loadsift_signal::decompose::{Emd, Ensemble, Method, Plan, Vmd};
use rayon::prelude::*;

use crate::{assert_sums_to, decompose, ensemble, every_method, mean, noisy_tones, on_threads, peak, sampled, sum_of};

#[test]
fn any_thread_count_gives_the_same_bits() {
    for length in [100, 3000] {
        let signal = noisy_tones(length, 0);
        for method in every_method(45) {
            let alone = on_threads(1, || decompose(method, &signal));
            for threads in [2, 4, 7] {
                assert!(on_threads(threads, || decompose(method, &signal)) == alone, "{method:?} on {threads}");
            }
        }
    }
}

#[test]
fn every_trial_draws_its_own_noise() {
    let signal = sampled(4096, |t| 2f64.sqrt() * (0.3 * t).sin());
    let parts = on_threads(4, || decompose(Method::Eemd(ensemble(100)), &signal));
    let squared_errors: Vec<f64> = sum_of(&parts).iter().zip(&signal).map(|(sum, x)| (sum - x).powi(2)).collect();
    // Only independent trials shrink the noise by the root of their number.
    let left = mean(&squared_errors).sqrt();
    assert!((left / 0.02 - 1.0).abs() < 0.04, "{left}");
}

#[test]
fn a_new_seed_gives_new_noise_and_leaves_no_trace() {
    let signal = noisy_tones(300, 0);
    for method in &every_method(8)[1..4] {
        let run = |seed| Plan::new(*method, seed).unwrap().for_length(300).decompose(&signal).unwrap();
        let (first, second, again) = (run(1), run(2), run(1));
        assert!(first != second && first == again);
    }
}

#[test]
fn a_level_stays_in_the_residue() {
    let torque =
        sampled(1000, |t| 100.0 + (0.1 * std::f64::consts::PI * t).sin() + (0.02 * std::f64::consts::PI * t).sin());
    for method in every_method(50) {
        let parts = decompose(method, &torque);
        assert!((mean(&sum_of(&parts)) - 100.0).abs() < 0.01, "{method:?}");
        if !matches!(method, Method::Vmd(_)) {
            assert!((mean(parts.residue()) - 100.0).abs() < 0.1, "{method:?}");
        }
    }
}

#[test]
fn flat_runs_clipping_and_square_waves_give_parts_that_sum() {
    let mut counts: Vec<f64> = noisy_tones(2000, 0).iter().map(|x| (2048.0 + 1.5 * x).round()).collect();
    counts[..40].fill(2048.0);
    let clipped = sampled(2000, |t| (0.05 * t).sin().clamp(-0.6, 0.6));
    let square = sampled(2000, |t| (0.05 * t + 0.01).sin().signum());
    let impulses = sampled(2000, |t| if t % 500.0 == 250.0 { 1.0 } else { 0.0 });
    for signal in [counts, clipped, square, impulses] {
        for method in every_method(10) {
            let parts = decompose(method, &signal);
            assert_sums_to(&parts, &signal, method);
            assert!(parts.modes().len() <= 14, "{method:?} gave {} modes", parts.modes().len());
        }
    }
}

#[test]
fn a_steady_tone_is_one_mode_however_it_was_rounded() {
    let tone = sampled(1000, |t| 0.3 + (0.1 * std::f64::consts::PI * t).sin());
    assert_eq!(decompose(Method::Emd(Emd::default()), &tone).modes().len(), 1);
}

#[test]
fn signals_that_do_not_oscillate_give_parts_that_sum() {
    for signal in
        [vec![0.1; 100], vec![0.0; 100], sampled(100, |t| 0.1 * t), vec![1.0, 3.0, 2.0], vec![1.0, 2.0], vec![7.0]]
    {
        for method in every_method(10) {
            assert_sums_to(&decompose(method, &signal), &signal, method);
        }
        let parts = decompose(Method::Emd(Emd::default()), &signal);
        assert_eq!((parts.modes().len(), parts.residue()), (0, &signal[..]));
    }
}

#[test]
fn a_sample_that_is_not_finite_is_named() {
    for bad in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
        let mut signal = noisy_tones(100, 0);
        signal[41] = bad;
        for method in every_method(2) {
            let error = Plan::new(method, 0).unwrap().decompose(&signal).unwrap_err();
            assert!(matches!(error, Error::NotFinite { index: 41, .. }), "{error}");
        }
    }
}

#[test]
fn an_odd_length_is_kept() {
    for method in every_method(4) {
        assert!(decompose(method, &noisy_tones(59, 0)).parts().all(|part| part.len() == 59));
    }
}

#[test]
fn vmd_separates_tones_of_odd_length() {
    let (fast, slow) = (sampled(999, |t| (1.5 * t).sin()), sampled(999, |t| (0.2 * t).sin()));
    let signal: Vec<f64> = fast.iter().zip(&slow).map(|(fast, slow)| fast + slow).collect();
    let parts = decompose(Method::Vmd(Vmd { modes: 2, ..Vmd::default() }), &signal);
    for (mode, tone) in parts.modes().zip([fast, slow]) {
        crate::assert_close(&mode[100..900], &tone[100..900], 0.02, "away from the ends");
    }
}

/// A history of 500 iterations would take hundreds of gigabytes here.
#[test]
fn vmd_takes_five_million_samples() {
    let signal = sampled(5_000_000, |t| (t % 8.0) - 3.5);
    let parts = decompose(Method::Vmd(Vmd { modes: 2, ..Vmd::default() }), &signal);
    assert!(parts.modes().all(|mode| mode.len() == signal.len() && peak(mode) > 0.5));
}

#[test]
fn three_modes_asked_for_are_three_modes_and_the_residue() {
    let (max_imfs, signal) = (Some(3), noisy_tones(600, 0));
    let ensemble = Ensemble { max_imfs, ..ensemble(4) };
    let (emd, vmd) = (Emd { max_imfs, ..Emd::default() }, Vmd { modes: 3, ..Vmd::default() });
    for method in [
        Method::Emd(emd),
        Method::Eemd(ensemble),
        Method::Ceemdan(ensemble),
        Method::Iceemdan(ensemble),
        Method::Vmd(vmd),
    ] {
        assert_eq!(decompose(method, &signal).parts().count(), 4, "{method:?}");
    }
}

#[test]
fn eemd_has_one_width_and_keeps_a_trend_out_of_its_modes() {
    let ramp = sampled(256, |t| t);
    let parts = decompose(Method::Eemd(Ensemble { max_imfs: Some(12), ..ensemble(20) }), &ramp);
    assert_eq!(parts.modes().len(), 12);
    assert_eq!(peak(parts.modes().last().unwrap()), 0.0);
    assert!(parts.residue()[255] - parts.residue()[0] > 200.0);
    assert_eq!(decompose(Method::Eemd(ensemble(2)), &ramp).modes().len(), 7);
}

#[test]
fn a_window_gives_the_same_bits_alone_and_in_a_batch() {
    let mut windows: Vec<Vec<f64>> =
        (0..12).map(|seed| noisy_tones(if seed % 4 == 3 { 277 } else { 300 }, seed)).collect();
    windows.push(sampled(300, |t| (0.05 * t).sin()));
    for method in every_method(20) {
        let plan = Plan::new(method, 0).unwrap().for_length(300);
        let batch: Vec<_> =
            on_threads(4, || windows.par_iter().map(|window| plan.decompose(window).unwrap()).collect());
        assert!(windows.iter().zip(batch).all(|(window, parts)| decompose(method, window) == parts), "{method:?}");
    }
}
