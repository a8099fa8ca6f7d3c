//! What the default recipe must cope with.

use loadsift::{Dataset, Model, Recipe, Training};

use crate::clips::{Labels, dataset_of};
use crate::machines::{RATE, dataset, fit, hum, train};

fn auto() -> Recipe {
    Recipe::find("auto").unwrap()
}

fn score(training: &Training) -> f64 {
    training.evaluation.as_ref().unwrap().recordings.value()
}

/// Each channel hums at a pitch that varies by lot, but for the middle one, whose pitch is `hz` of the recording.
fn many_channels(count: usize, hz: impl Fn(usize) -> f64) -> (Vec<Vec<Vec<f64>>>, Dataset) {
    let signal = |run: usize, channel: usize| {
        let seed = run * count + channel;
        hum(if channel == count / 2 { hz(run) } else { 250.0 + 200.0 * hum(0.0, 1, seed)[0].sin() }, 128, seed)
    };
    let runs: Vec<Vec<_>> = (0..60).map(|run| (0..count).map(|channel| signal(run, channel)).collect()).collect();
    let names: Vec<String> = (0..count).map(|channel| format!("s{channel}")).collect();
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    (runs.clone(), dataset_of(runs, &names, Labels::classes(&["a", "b", "c"].repeat(20)), None))
}

#[test]
fn one_telling_channel_is_found_among_hundreds() {
    for count in [6, 64, 256] {
        let (runs, dataset) = many_channels(count, |run| 100.0 + 30.0 * (run % 3) as f64);
        let training = train(&dataset, &auto());
        assert!(score(&training) > 0.9, "{} of {count} channels", score(&training));

        let model = Model::from_bytes(&training.model.to_bytes().unwrap()).unwrap();
        let window: Vec<&[f64]> = runs[1].iter().map(Vec::as_slice).collect();
        assert_eq!(model.predict_window(&window).unwrap().prediction.to_string(), "b");
        let shares = &model.about().account.channels;
        assert!(shares[..count].iter().all(|other| other.share <= shares[count / 2].share));
    }
}

/// Among so many channels some follow the labels by luck, and screening on all recordings would find those.
#[test]
fn screening_does_not_see_the_test_folds() {
    let (_, dataset) = many_channels(500, |_| 100.0);
    let recipe = "max_channels = 12\nwindow.length = 128\nfeatures = [{ family = 'time' }, { family = 'band-energies', \
                  bands = 48, spacing = 'log' }]\nscale.method = 'relevance'\nmodel.method = 'ridge'";
    for recipe in [Recipe::parse(recipe, "test").unwrap(), auto()] {
        let accuracy = score(&train(&dataset, &recipe));
        assert!(accuracy < 0.5, "{}: {accuracy}", recipe.name);
    }
}

#[test]
fn a_few_short_recordings_do_not_set_the_window_for_all() {
    // From 100 to a million samples, at pitches that a short window cannot tell apart.
    let signal = |run: usize| hum(50.0 + (run % 3) as f64, (100.0 * 1e4_f64.powf(run as f64 / 44.0)) as usize, run);
    let runs = dataset((0..45).map(signal).collect(), Labels::classes(&["a", "b", "c"].repeat(15)), None);
    let mut recipe = auto();
    recipe.window.per_recording = 5;
    let training = train(&runs, &recipe);
    assert!(training.model.about().window.length() >= 500, "{:?}", training.model.about().window);
    assert!(score(&training) > 0.9, "{}", score(&training));
    assert!(training.evaluation.unwrap().caveats.concat().contains("too short"));
}

#[test]
fn a_load_that_follows_a_level_is_followed_beyond_the_trained_range() {
    let as_offset = |load: f64, sample: f64| sample + 5.0 * load;
    let as_size = |load: f64, sample: f64| sample * (2.0 + load);
    for with_load in [as_offset, as_size] {
        let signal = |load: f64, seed| hum(80.0, 512, seed).iter().map(|&x| with_load(load, x)).collect::<Vec<_>>();
        let loads: Vec<f64> = (0..60).map(|run| f64::from(run) / 59.0).collect();
        let signals = loads.iter().enumerate().map(|(run, &load)| signal(load, run)).collect();
        let training = fit(&dataset(signals, Labels::numbers(loads), None), &auto());
        let model = Model::from_bytes(&training.model.to_bytes().unwrap()).unwrap();
        for load in [-1.0, 0.5, 1.1, 2.0, 4.0] {
            let answer = model.predict_samples(&[&signal(load, 99)], RATE).unwrap().verdict.prediction;
            assert!((answer.number().unwrap() - load).abs() < 0.1 * load.abs().max(1.0), "{answer} for {load}");
        }
    }
}

#[test]
fn a_level_that_says_nothing_is_not_followed() {
    let loads: Vec<f64> = (0..60).map(|run| 50.0 + f64::from(run)).collect();
    let signals = (0..loads.len()).map(|run| hum(80.0, 512, run)).collect();
    let model = fit(&dataset(signals, Labels::numbers(loads), None), &auto()).model;
    assert!(model.about().account.members.iter().all(|member| !member.stages.contains("leading")));
}
