//! Bad settings, absurd sizes and the stop flag.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use loadsift_signal::Error;
use loadsift_signal::decompose::{Ensemble, Method, Plan, StopRule};

use crate::{decompose, ensemble, every_method, noise, noisy_tones};

fn refusal<T: std::fmt::Debug>(result: Result<T, Error>) -> String {
    result.unwrap_err().to_string()
}

#[test]
fn a_setting_out_of_range_is_named() {
    for (name, settings) in [
        ("trials", r#"{"method": "eemd", "trials": 0}"#),
        ("trials", r#"{"method": "ceemdan", "trials": 1000000000000}"#),
        ("noise_std", r#"{"method": "iceemdan", "noise_std": -0.2}"#),
        ("max_imfs", r#"{"method": "emd", "max_imfs": 0}"#),
        ("sifts", r#"{"method": "emd", "sifts": 0}"#),
        ("threshold", r#"{"method": "emd", "stop": {"rule": "sd", "threshold": -1}}"#),
        ("s_number", r#"{"method": "eemd", "stop": {"rule": "s-number", "s_number": 0}}"#),
        ("modes", r#"{"method": "vmd", "modes": 0}"#),
        ("alpha", r#"{"method": "vmd", "alpha": -1}"#),
        ("tau", r#"{"method": "vmd", "tau": 4}"#),
        ("max_iter", r#"{"method": "vmd", "max_iter": 0}"#),
    ] {
        let message = refusal(Plan::new(serde_json::from_str(settings).unwrap(), 0));
        assert!(message.starts_with(&format!("`{name}` is")), "{message}");
    }
    assert!(Plan::new(Method::Eemd(Ensemble { noise_std: f64::NAN, ..ensemble(2) }), 0).is_err());
}

#[test]
fn an_unknown_or_misplaced_option_is_refused() {
    let error = serde_json::from_str::<Method>(r#"{"method": "ceemdan", "trails": 5}"#).unwrap_err();
    assert!(error.to_string().contains("`trials`"), "{error}");
    assert!(refusal("riling".parse::<StopRule>()).contains("rilling"));
    assert!(refusal(StopRule::Fixed.tuned(Some(0.1), None)).contains("`threshold`"));
    assert_eq!("sd".parse::<StopRule>().unwrap().tuned(Some(0.1), None), Ok(StopRule::Sd { threshold: 0.1 }));
}

#[test]
fn given_noise_must_fit() {
    let method = Method::Ceemdan(ensemble(2));
    assert!(refusal(Plan::with_noise(method, vec![noise(50, 0)])).contains("one for each trial"));
    assert!(refusal(Plan::with_noise(method, vec![noise(50, 0), vec![f64::NAN; 50]])).contains("row 1, sample 0"));
    let plan = Plan::with_noise(method, vec![noise(50, 0), noise(50, 1)]).unwrap();
    assert!(refusal(plan.decompose(&noise(51, 2))).contains("as long as the signal, 51"));
}

#[test]
fn an_empty_or_absurd_job_is_refused() {
    for method in every_method(2) {
        let plan = Plan::new(method, 0).unwrap();
        assert!(matches!(plan.decompose(&[]), Err(Error::TooShort { length: 0, .. })));
        assert!(refusal(plan.decompose(&[0.0, f64::MAX, 0.0])).contains("largest sample"));
    }
    let plan = Plan::new(Method::Ceemdan(ensemble(100_000)), 0).unwrap();
    assert!(refusal(plan.decompose(&vec![0.0; 1_000_000])).contains("16 GiB"));
}

#[test]
fn a_raised_flag_stops_every_method() {
    for method in every_method(2) {
        let result = Plan::new(method, 0).unwrap().decompose_until(&noisy_tones(200, 0), &AtomicBool::new(true));
        assert_eq!(result, Err(Error::Stopped));
    }
}

#[test]
fn a_plan_that_was_stopped_midway_still_gives_the_right_bits() {
    let (method, signal) = (Method::Iceemdan(ensemble(40)), noisy_tones(2000, 0));
    let plan = Plan::new(method, 0).unwrap().for_length(signal.len());
    let stop = AtomicBool::new(false);
    std::thread::scope(|scope| {
        scope.spawn(|| while plan.decompose_until(&signal, &stop).is_ok() {});
        std::thread::sleep(Duration::from_millis(2));
        stop.store(true, Ordering::Relaxed);
    });
    assert!(plan.decompose(&signal).unwrap() == decompose(method, &signal));
}
