//! Model files of each format version, which every later release must open and agree with.
//!
//! They are never rewritten. Only a missing one is made, by `cargo test -- --ignored store_missing_models`.

use std::path::{Path, PathBuf};

use loadsift::{Model, Recipe};
use serde_json::Value;

use crate::clips::Labels;
use crate::machines::{RATE, dataset, fit};

/// The recipes that format 1 had.
const RELEASED: [&str; 4] = ["auto", "ceemdan-kpca-svm", "eemd-bp", "wpee-kpca-grnn"];

/// A tone under a rough hiss, from whole-number arithmetic so that no library's generator can change it.
fn signal(hz: f64, run: usize) -> Vec<f64> {
    let hiss = |at: usize| ((at + 31 * run).pow(2) * 7919 % 1009) as f64 / 1009.0 - 0.5;
    (0..200).map(|at| (std::f64::consts::TAU * hz * at as f64 / RATE + run as f64).sin() + hiss(at)).collect()
}

fn verdicts(model: &Model) -> Value {
    let verdict = |hz| model.predict_samples(&[&signal(hz, 99)], RATE).unwrap().verdict;
    serde_json::to_value([50.0, 190.0, 420.0].map(verdict)).unwrap()
}

fn path(recipe: &str, extension: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/stored/1/{recipe}.{extension}"))
}

/// Instruction sets round differently.
fn agree(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => (a.as_f64().unwrap() - b.as_f64().unwrap()).abs() < 1e-3,
        (Value::Array(a), Value::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| agree(a, b)),
        (Value::Object(a), Value::Object(_)) => a.iter().all(|(key, a)| agree(a, &b[key])),
        _ => a == b,
    }
}

#[test]
fn stored_models_open_and_give_their_stored_verdicts() {
    for name in RELEASED {
        let model = Model::load(path(name, "loadsift")).unwrap();
        let stored = serde_json::from_slice(&std::fs::read(path(name, "json")).unwrap()).unwrap();
        assert!(agree(&stored, &verdicts(&model)), "{name}: {stored} has become {}", verdicts(&model));
        assert_eq!(Recipe::parse(&model.about().recipe_source, name).unwrap().name, name);
    }
}

#[test]
#[ignore = "writes files into the source tree"]
fn store_missing_models() {
    for name in RELEASED.into_iter().filter(|name| !path(name, "loadsift").exists()) {
        let pitches: Vec<f64> = (0..12).map(|run| [50.0, 190.0][run % 2] + run as f64).collect();
        let values = match name {
            "wpee-kpca-grnn" => Labels::numbers(pitches.iter().map(|hz| hz / 100.0).collect()),
            _ => Labels::classes(&["low", "high"].repeat(6)),
        };
        let signals = pitches.iter().enumerate().map(|(run, &hz)| signal(hz, run)).collect();
        let model = fit(&dataset(signals, values, None), &Recipe::find(name).unwrap()).model;
        std::fs::create_dir_all(path(name, "json").parent().unwrap()).unwrap();
        model.save(path(name, "loadsift")).unwrap();
        std::fs::write(path(name, "json"), format!("{:#}\n", verdicts(&model))).unwrap();
    }
}
