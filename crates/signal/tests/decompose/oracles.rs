//! Against the results that `oracles/decompose.py` stored from PyEMD and vmdpy.

use loadsift_signal::decompose::{Ensemble, Method, Plan};
use serde::Deserialize;

use crate::{assert_close, decompose};

#[derive(Deserialize)]
struct Case {
    method: Method,
    signal: Vec<f64>,
    modes: Vec<Vec<f64>>,
    #[serde(default)]
    noise: Vec<Vec<f64>>,
    #[serde(default)]
    centres: Vec<f64>,
}

fn check(is_chosen: fn(&Method) -> bool) {
    let mut cases: Vec<Case> = serde_json::from_str(include_str!("../oracles/decompose.json")).unwrap();
    cases.retain(|case| is_chosen(&case.method));
    assert!(!cases.is_empty());
    for case in cases {
        let parts = Plan::with_noise(case.method, case.noise).unwrap().decompose(&case.signal).unwrap();
        let context = (case.method, case.signal.len());
        assert_eq!(parts.modes().len(), case.modes.len(), "{context:?}");
        for (index, (found, expected)) in parts.modes().zip(&case.modes).enumerate() {
            assert_close(found, expected, 1e-9, (context, index));
        }
        assert_close(parts.centres(), &case.centres, 1e-12, context);
    }
}

#[test]
fn emd_matches_pyemd() {
    check(|method| matches!(method, Method::Emd(_)));
}

#[test]
fn ensembles_match_their_formulas_on_pyemd() {
    check(|method| matches!(method, Method::Eemd(_) | Method::Ceemdan(_) | Method::Iceemdan(_)));
}

#[test]
fn vmd_matches_vmdpy() {
    check(|method| matches!(method, Method::Vmd(_)));
}

/// Saved models depend on these values: a change of generator or sampler would change their features.
#[test]
fn the_drawn_noise_is_pinned() {
    // Too short for any mode, and of unit deviation, so the residue is the signal plus the trials' mean noise.
    let signal = [-1.0, 1.0];
    let mean_noise = |trials| {
        let parts = decompose(Method::Eemd(Ensemble { trials, noise_std: 1.0, ..Ensemble::default() }), &signal);
        [parts.residue()[0] - signal[0], parts.residue()[1] - signal[1]]
    };
    let pinned = [0.6999607946268154, -0.14406163542784767, -0.022084275845708934, -0.045502045582011985];
    assert_close(&[mean_noise(1), mean_noise(1000)].concat(), &pinned, 1e-14, "noise");
}
