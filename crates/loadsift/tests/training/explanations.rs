//! What a model is said to rely on, where the answer was planted in a known place.

use loadsift::Recipe;
use loadsift::runtime::Explanation;

use crate::clips::{Labels, dataset_of};
use crate::machines::{dataset, fit, hum, recipe, train};

const RUNS: usize = 36;

fn two_classes() -> Labels {
    Labels::classes(&(0..RUNS).map(|run| ["a", "b"][run % 2]).collect::<Vec<_>>())
}

/// A loud hum that says nothing, with `planted` added to every other recording.
fn with_planted(planted: impl Fn(f64) -> f64) -> Vec<Vec<f64>> {
    let signal = |run: usize| {
        let samples = hum(40.0, 512, run).into_iter().zip(0..);
        samples.map(|(x, at)| 5.0 + x + (run % 2) as f64 * planted(f64::from(at + 7 * run as u32))).collect()
    };
    (0..RUNS).map(signal).collect()
}

fn account(signals: Vec<Vec<f64>>, families: &str) -> Explanation {
    let source =
        format!("window.length = 256\nfeatures = [{families}]\nscale.method = 'standard'\nmodel.method = 'ridge'");
    train(&dataset(signals, two_classes(), None), &Recipe::parse(&source, "test").unwrap())
        .model
        .about()
        .account
        .clone()
}

#[test]
fn an_answer_in_the_mean_is_not_put_down_to_a_band() {
    let account = account(with_planted(|_| 1.0), "{ family = 'time' }, { family = 'band-energies', bands = 16 }");
    assert!(account.level.unwrap() > 0.9, "{account:?}");
}

#[test]
fn an_answer_in_a_band_is_found_even_by_features_that_have_no_band() {
    for (hz, from_hz) in [(90.0, 62.5), (350.0, 250.0)] {
        for families in ["{ family = 'time' }", "{ family = 'log-spectrum' }"] {
            let account = account(with_planted(|at| (std::f64::consts::TAU * hz * at / 1000.0).sin()), families);
            let band = account.bands.iter().find(|band| band.from_hz == from_hz).unwrap();
            assert!(band.share > 0.8 && account.level.unwrap() < 0.1, "{families}: {account:?}");
        }
    }
}

#[test]
fn the_telling_channel_is_found_among_few_or_many() {
    for (count, telling) in [(2, 1), (21, 13)] {
        let channel = |run: usize, at| {
            let gain = if at == telling && run % 2 == 1 { 3.0 } else { 1.0 };
            hum(300.0, 512, 100 * run + at).iter().map(|x| gain * x).collect()
        };
        let recordings = (0..RUNS).map(|run| (0..count).map(|at| channel(run, at)).collect()).collect();
        let names: Vec<String> = (0..count).map(|at| format!("sensor {at}")).collect();
        let dataset =
            dataset_of(recordings, &names.iter().map(String::as_str).collect::<Vec<_>>(), two_classes(), None);
        let account = fit(&dataset, &recipe("256", "ridge")).model.about().account.clone();
        assert!(account.channels[telling].share > 0.8, "{account:?}");
    }
}

#[test]
fn a_model_that_rests_on_an_exact_speed_or_gain_says_so() {
    let caveats = |hz: f64, gain: f64, families: &str| {
        let signal = |run: usize| {
            let (hz, gain) = if run % 2 == 1 { (hz, gain) } else { (300.0, 1.0) };
            hum(hz, 2048, run).iter().map(|x| gain * x).collect()
        };
        let source =
            format!("window.length = 1024\nfeatures = [{families}]\nscale.method = 'standard'\nmodel.method = 'ridge'");
        let training = train(
            &dataset((0..RUNS).map(signal).collect(), two_classes(), None),
            &Recipe::parse(&source, "test").unwrap(),
        );
        training.evaluation.unwrap().caveats.concat()
    };
    let by_speed = caveats(303.0, 1.0, "{ family = 'spectral-peaks' }");
    assert!(by_speed.contains("falls apart at 1%") && !by_speed.contains("gain"), "{by_speed}");
    let by_gain = caveats(300.0, 1.06, "{ family = 'time' }");
    assert!(by_gain.contains("falls apart at 5%"), "{by_gain}");
    assert_eq!(caveats(110.0, 1.0, "{ family = 'band-energies', bands = 4 }"), "");
}

#[test]
fn members_that_differ_only_in_a_setting_are_one_row() {
    let source = "window.length = 256\nfeatures = [{ family = 'log-spectrum' }]\nscale.method = 'standard'\nsearch.members = 4\n\
                  model = [{ method = 'ridge', alpha = 100.0 }, { method = 'ridge', alpha = 101.0 }]";
    let signals = with_planted(|at| 0.1 * at.sin());
    let training = fit(&dataset(signals, two_classes(), None), &Recipe::parse(source, "test").unwrap());
    assert_eq!(training.trials.iter().filter(|trial| trial.choice.weight > 0.0).count(), 2);
    let members = &training.model.about().account.members;
    assert!(
        members.len() == 1 && (members[0].weight - 1.0).abs() < 1e-9 && !members[0].stages.contains("alpha"),
        "{members:?}"
    );
}
