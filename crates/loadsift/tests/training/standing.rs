//! When a score that beats guessing proves nothing.

use std::f64::consts::TAU;

use loadsift::{Dataset, Evaluation, Model, Silent, Standing};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::clips::Labels;
use crate::machines::{dataset, efficiencies, fit, hum, recipe, three_loads, train};

const PARTS: usize = 60;

/// One run in parts, with three tones whose levels wander by `drift`, and a fourth with the level that `effect` gives.
fn run(seed: u64, drift: f64, effect: impl Fn(usize) -> f64) -> Vec<Vec<f64>> {
    let (mut random, mut levels) = (ChaCha8Rng::seed_from_u64(seed), [0.0_f64; 3]);
    let part = |part: usize| {
        levels.iter_mut().for_each(|level| *level += drift * random.random_range(-1.0..1.0));
        let tones = [(0.04, levels[0].exp()), (0.2, levels[1].exp()), (0.39, levels[2].exp()), (0.3, effect(part))];
        let tone = |at: u32| tones.iter().map(|(step, size)| size * (TAU * step * f64::from(at)).sin()).sum::<f64>();
        (0..512).map(|at| tone(at) + random.random_range(-1.0..1.0)).collect()
    };
    (0..PARTS).map(part).collect()
}

fn in_stretches(length: usize) -> Labels {
    Labels::classes(&(0..PARTS).map(|part| ["a", "b"][part / length % 2]).collect::<Vec<_>>())
}

fn score(dataset: &Dataset) -> Evaluation {
    train(dataset, &recipe("256", "kernel-ridge")).evaluation.unwrap()
}

#[test]
fn drift_is_not_taken_for_skill() {
    type Layout = fn() -> (Labels, Option<Vec<String>>);
    let layouts: [Layout; 4] = [
        || (in_stretches(30), None),
        || (in_stretches(10), None),
        || (in_stretches(30), Some(vec!["one log".to_owned(); PARTS])),
        || (Labels::numbers((0..PARTS).map(|part| part as f64).collect()), None),
    ];
    for (kind, layout) in layouts.into_iter().enumerate() {
        let standing = |seed| score(&dataset(run(seed, 0.2, |_| 0.0), layout().0, layout().1)).standing;
        let standings: Vec<_> = (0..6).map(standing).collect();
        let is_fooled = standings.contains(&Standing::ClearlyBetter);
        assert!(!is_fooled && standings.contains(&Standing::Unproven), "layout {kind}: {standings:?}");
    }
}

#[test]
fn an_effect_stands_without_drift_or_far_above_it_or_in_a_mixed_order() {
    let standing = |drift, effect: f64, stretch| {
        let signals = run(1, drift, |part| effect * (part / stretch % 2) as f64);
        score(&dataset(signals, in_stretches(stretch), None)).standing
    };
    assert_eq!([standing(0.0, 0.3, 30), standing(0.2, 5.0, 30), standing(0.2, 0.4, 1)], [Standing::ClearlyBetter; 3]);
}

#[test]
fn the_model_keeps_its_standing_and_the_reason() {
    let model = train(&dataset(run(0, 0.2, |_| 0.0), in_stretches(30), None), &recipe("256", "ridge")).model;
    let about = Model::from_bytes(&model.to_bytes().unwrap()).unwrap().about().clone();
    assert_eq!(about.standing, Some(Standing::Unproven));
    assert!(about.caveats[0].contains("drift may explain") && about.caveats[0].contains("Record several"));
}

#[test]
fn one_recording_of_each_class_proves_nothing() {
    let evaluation = score(&three_loads([4096; 3]));
    assert_eq!((evaluation.recordings.value(), evaluation.standing), (1.0, Standing::Unproven));
}

#[test]
fn other_recordings_of_known_bearings_prove_nothing_but_new_bearings_do() {
    let bearings = |names: std::ops::Range<usize>, seed: usize| {
        let signals = names.clone().map(|bearing| hum(50.0 + 200.0 * (bearing % 2) as f64, 512, seed + bearing));
        let labels: Vec<_> = names.clone().map(|bearing| ["a", "b"][bearing % 2]).collect();
        dataset(signals.collect(), Labels::classes(&labels), Some(names.map(|bearing| format!("B{bearing}")).collect()))
    };
    let model = fit(&bearings(0..12, 0), &recipe("256", "ridge")).model;
    let [known, some, new] =
        [0..12, 6..24, 12..24].map(|names| loadsift::evaluate(&model, &bearings(names, 100), &Silent).unwrap());
    assert_eq!(
        [known.standing, some.standing, new.standing],
        [Standing::Unproven, Standing::ClearlyBetter, Standing::ClearlyBetter]
    );
    assert!(
        known.caveats[0].contains("groups or files of 12 of these 12") && some.caveats[0].contains("On the other 12")
    );
    assert!(!new.caveats.concat().contains("flatters"));
}

#[test]
fn a_saved_model_is_not_proven_by_two_stretches_of_a_drifting_run() {
    let model =
        fit(&dataset(run(0, 0.0, |part| (part % 2) as f64), in_stretches(1), None), &recipe("256", "ridge")).model;
    let standing =
        |signals| loadsift::evaluate(&model, &dataset(signals, in_stretches(30), None), &Silent).unwrap().standing;
    assert_eq!(standing(run(1, 0.0, |part| (part / 30) as f64)), Standing::ClearlyBetter);
    assert_eq!(standing(run(1, 0.0, |part| (part as f64 / 36.0).powi(4))), Standing::Unproven);
}

#[test]
fn a_new_sensor_is_unfamiliar_and_a_new_reference_is_a_shift() {
    let (signals, numbers) = efficiencies(0..40);
    let model = fit(&dataset(signals, Labels::numbers(numbers), None), &recipe("256", "ridge")).model;
    let scored = |gain: f64, shift: f64| {
        let (mut signals, numbers) = efficiencies(40..60);
        signals.iter_mut().flatten().for_each(|sample| *sample *= gain);
        let numbers = Labels::numbers(numbers.iter().map(|number| number + shift).collect());
        loadsift::evaluate(&model, &dataset(signals, numbers, None), &Silent).unwrap()
    };
    assert_eq!(scored(1.0, 0.0).caveats, [""; 0]);
    assert!(scored(1.0, -1.0).caveats.concat().contains("too high by"));
    let louder = scored(50.0, 0.0);
    assert!(louder.unfamiliar == Some(20) && louder.caveats.concat().contains("20 of these 20 recordings are unlike"));
}
