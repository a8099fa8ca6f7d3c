//! Scores that do not leak.

use loadsift::{Dataset, Recipe, Silent, Trainer};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use crate::clips::Labels;
use crate::machines::{dataset, efficiencies, fit, hum, recipe, three_loads, train};

const MACHINES: usize = 40;
const RUNS: usize = 3;

/// Each machine has a pitch of its own, which all its recordings share, and a target drawn by lot.
fn machines_with_random_targets(seed: u64, grouped: bool, numbers: bool) -> Dataset {
    let mut lots: Vec<usize> = (0..MACHINES).map(|machine| machine % 2).collect();
    lots.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
    let runs = || (0..MACHINES * RUNS).map(|run| (run, run / RUNS));
    let signals = runs().map(|(run, machine)| hum(20.0 + 11.0 * machine as f64, 1280, run)).collect();
    let values = if numbers {
        Labels::numbers(runs().map(|(_, machine)| lots[machine] as f64).collect())
    } else {
        Labels::classes(&runs().map(|(_, machine)| ["a", "b"][lots[machine]]).collect::<Vec<_>>())
    };
    dataset(signals, values, grouped.then(|| runs().map(|(_, machine)| machine.to_string()).collect()))
}

fn spectrum_recipe() -> Recipe {
    let source = "window.length = 256\nfeatures = [{ family = 'log-spectrum' }]\nscale.method = 'standard'\n\
                  model = [{ method = 'ridge' }, { method = 'kernel-ridge' }]\nsearch = { members = 2, max_rows = 200 }";
    Recipe::parse(source, "test").unwrap()
}

fn mean_score(recipe: &Recipe, grouped: bool, numbers: bool) -> f64 {
    let score = |seed| {
        train(&machines_with_random_targets(seed, grouped, numbers), recipe).evaluation.unwrap().recordings.value()
    };
    (0..3).map(score).sum::<f64>() / 3.0
}

#[test]
fn unrelated_labels_score_near_chance_though_a_leak_would_score_high() {
    let (honest, leaky) = (mean_score(&spectrum_recipe(), true, false), mean_score(&spectrum_recipe(), false, false));
    assert!((0.35..0.65).contains(&honest), "{honest}");
    assert!(leaky > 0.85, "without groups the machines should be recognised, or this test proves nothing: {leaky}");
}

#[test]
fn unrelated_numbers_are_predicted_no_better_than_by_their_mean() {
    let (honest, leaky) = (mean_score(&spectrum_recipe(), true, true), mean_score(&spectrum_recipe(), false, true));
    assert!(honest > 0.46 && leaky < 0.35, "RMSE {honest} by group and {leaky} by recording, against 0.5");
}

#[test]
fn windows_of_one_recording_never_straddle_a_split_with_the_drum_recipe() {
    let all = machines_with_random_targets(5, false, false);
    let one_run_each = all.subset(&(0..MACHINES).map(|machine| machine * RUNS).collect::<Vec<_>>());
    let source = Recipe::find("ceemdan-kpca-svm").unwrap().source;
    let source =
        source.replace("\"0.6s\"", "256").replace("trials = 100", "trials = 4").replace("points = 20", "points = 5");
    let evaluation = train(&one_run_each, &Recipe::parse(&source, "test").unwrap()).evaluation.unwrap();
    assert_eq!(evaluation.windows.count(), 5 * MACHINES);
    assert!(evaluation.windows.value() < 0.68, "{}", evaluation.windows);
}

#[test]
fn related_targets_beat_the_baseline() {
    let evaluation = train(&three_loads([1024; 15]), &recipe("128", "svm")).evaluation.unwrap();
    assert_eq!((evaluation.recordings.value(), evaluation.baseline.value()), (1.0, 1.0 / 3.0));
    assert_eq!(evaluation.confusion.unwrap().counts, [[5, 0, 0], [0, 5, 0], [0, 0, 5]]);
    assert!(evaluation.caveats.is_empty());

    let (signals, numbers) = efficiencies(0..30);
    let evaluation =
        train(&dataset(signals, Labels::numbers(numbers), None), &recipe("256", "ridge")).evaluation.unwrap();
    assert!(evaluation.recordings.value() < 0.4 * evaluation.baseline.value(), "{}", evaluation.recordings);
}

#[test]
fn one_recording_a_class_is_scored_on_blocks_of_time_and_says_so() {
    let evaluation = train(&three_loads([4096; 3]), &recipe("128", "ridge")).evaluation.unwrap();
    assert_eq!((evaluation.folds, evaluation.recordings.count()), (Some(5), 15));
    assert!(evaluation.caveats[1].contains("these recordings only"), "{:?}", evaluation.caveats);
}

#[test]
fn data_that_cannot_be_split_is_refused_a_score_but_can_be_fitted() {
    let (tiny, recipe) = (three_loads([200; 3]), recipe("128", "ridge"));
    let error = Trainer::new(&tiny, Default::default(), &Silent).train(&recipe).err().unwrap().to_string();
    assert!(error.contains("too few groups") && error.contains("class `high`"), "{error}");
    let training = fit(&tiny, &recipe);
    assert!(training.notices.iter().any(|notice| notice.text.contains("default settings")));
    assert_eq!(loadsift::predict(&training.model, &tiny, &Silent).unwrap()[0].verdict.confidence, None);
}

#[test]
fn scoring_a_model_on_its_training_data_is_called_out() {
    let (all, recipe) = (three_loads([512; 12]), recipe("128", "ridge"));
    let model = fit(&all.subset(&[0, 1, 2, 3, 4, 5]), &recipe).model;
    assert!(loadsift::evaluate(&model, &all, &Silent).unwrap().caveats[0].contains("6 of these 12"));
    assert!(loadsift::evaluate(&model, &all.subset(&[6, 7, 8]), &Silent).unwrap().caveats.is_empty());
}

#[test]
fn windows_have_a_baseline_of_their_own() {
    let lengths = (0..9).map(|run| if run % 3 == 0 { 1024 } else { 256 });
    let evaluation = train(&three_loads(lengths), &recipe("128", "ridge")).evaluation.unwrap();
    assert_eq!((evaluation.baseline.value(), evaluation.window_baseline.value()), (1.0 / 3.0, 2.0 / 3.0));
}
