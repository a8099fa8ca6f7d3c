//! Alarms from healthy recordings.

use std::f64::consts::TAU;

use loadsift::dataset::{Options, Task};
use loadsift::live::Stream;
use loadsift::{Clip, Dataset, Model, Recipe, Silent, Trainer, Training, Verdict, alarm, train};

use crate::clips::{Labels, dataset_of};
use crate::machines::{RATE, hum};

const WINDOW: usize = 256;
type Channels = Vec<Vec<f64>>;

/// A vibration, and a pressure of about 5.
fn pump(windows: usize, seed: usize) -> Channels {
    let pressure = hum(7.0, windows * WINDOW, 9000 + seed).iter().map(|sample| 5.0 + 0.1 * sample).collect();
    vec![hum(50.0, windows * WINDOW, seed), pressure]
}

/// The same with a tone of 300 Hz in the vibration.
fn whining(size: f64, windows: usize, seed: usize) -> Channels {
    let mut channels = pump(windows, seed);
    (0..).zip(&mut channels[0]).for_each(|(at, sample)| *sample += size * (TAU * 300.0 * f64::from(at) / RATE).sin());
    channels
}

fn train_on(dataset: &Dataset, options: train::Options) -> loadsift::Result<Training> {
    let options = train::Options { window: Some(loadsift::recipe::Length::Samples(WINDOW)), ..options };
    Trainer::new(dataset, options, &Silent).train(&Recipe::find(Recipe::ALARM)?)
}

fn unlabelled(recordings: impl IntoIterator<Item = Channels>) -> Dataset {
    let channels = Some(vec!["vibration".to_owned(), "pressure".to_owned()]);
    let options = Options { channels, sample_rate: Some(RATE), task: Some(Task::Anomaly), ..Options::default() };
    Dataset::from_clips(recordings.into_iter().map(Clip::of_array).collect(), &options).unwrap()
}

fn healthy_pump() -> Training {
    train_on(&unlabelled((0..10).map(|seed| pump(40, seed))), Default::default()).unwrap()
}

fn verdict(model: &Model, channels: &Channels) -> Verdict {
    model.predict_samples(&[&channels[0], &channels[1]], RATE).unwrap().verdict
}

fn share_over(model: &Model, channels: &Channels) -> f64 {
    let windows = model.predict_samples(&[&channels[0], &channels[1]], RATE).unwrap().windows;
    windows.iter().filter(|window| window.verdict.score > Some(1.0)).count() as f64 / windows.len() as f64
}

#[test]
fn a_planted_fault_is_named_and_its_score_grows_with_it() {
    let model = Model::from_bytes(&healthy_pump().model.to_bytes().unwrap()).unwrap();
    let verdicts = [0.0, 0.5, 2.0, 20.0, 2000.0].map(|size| verdict(&model, &whining(size, 4, 99)));
    assert_eq!((&*verdicts[0].prediction.to_string(), &*verdicts[1].prediction.to_string()), ("normal", "anomaly"));
    assert!(verdicts[0].causes.is_empty() && verdicts.is_sorted_by(|a, b| a.score < b.score), "{verdicts:?}");
    let is_the_tone = |band: Option<[f64; 2]>| band.is_some_and(|[from, to]| (from..to).contains(&300.0));
    let band = verdicts[1].causes.iter().find(|cause| is_the_tone(cause.band_hz));
    // The tone's power of 0.125 joins about 0.01 of noise.
    assert!(
        band.is_some_and(|band| band.channel == "vibration" && (band.change - 11.5).abs() < 3.0),
        "{:?}",
        verdicts[1]
    );

    let mut leaking = pump(4, 99);
    leaking[1].iter_mut().for_each(|sample| *sample -= 0.5);
    let cause = &verdict(&model, &leaking).causes[0];
    assert!((&*cause.channel, cause.feature) == ("pressure", "level") && (cause.change + 0.5).abs() < 0.03, "{cause}");
}

#[test]
fn false_alarms_come_at_the_rate_that_was_asked_for() {
    let healthy = unlabelled((0..10).map(|seed| pump(60, seed)));
    for (asked, expected) in [("1%", 0.002..0.02), ("10%", 0.05..0.14), ("1/day", 0.0..0.001)] {
        let options = train::Options { false_alarms: asked.parse().ok(), ..Default::default() };
        let Training { model, alarm, .. } = train_on(&healthy, options).unwrap();
        let (alarm, seen) =
            (alarm.unwrap(), (100..200).map(|seed| share_over(&model, &pump(20, seed))).sum::<f64>() / 100.0);
        let [low, high] = alarm.false_alarms.unwrap().interval.unwrap();
        assert!(
            expected.contains(&seen) && (low - 0.02..=high).contains(&seen),
            "{asked}: {seen}, not {low} to {high}"
        );
        assert_eq!(alarm.caveats.iter().any(|caveat| caveat.contains("(1 day)")), asked == "1/day");
        assert!(alarm.suspects.is_empty() && share_over(&model, &whining(1.0, 20, 98)) == 1.0, "{:?}", alarm.suspects);
    }
}

#[test]
fn a_few_faulty_windows_are_named_and_do_not_blind_it() {
    let spoilt = |seed| {
        let (mut channels, fault) = (pump(40, seed), whining(1.0, 1, 500 + seed));
        channels[0][7 * WINDOW..8 * WINDOW].copy_from_slice(&fault[0]);
        channels
    };
    let Training { model, alarm, .. } = train_on(&unlabelled((0..10).map(spoilt)), Default::default()).unwrap();
    let suspects = alarm.unwrap().suspects;
    assert!(suspects.len() == 10 && suspects.iter().all(|one| one.time == 1.792 && one.score > 1.0), "{suspects:?}");
    assert_eq!(share_over(&model, &whining(1.0, 20, 99)), 1.0);
}

#[test]
fn the_way_between_two_healthy_states_is_not_healthy() {
    let at = |level: f64, seed| {
        let mut channels = pump(20, seed);
        channels[1].iter_mut().for_each(|sample| *sample += level);
        channels
    };
    let model =
        train_on(&unlabelled((0..12).map(|run| at([0.0, 4.0][run % 2], run))), Default::default()).unwrap().model;
    let shares = [0.0, 4.0, 2.0].map(|level| share_over(&model, &at(level, 99)));
    assert!(shares[0] <= 0.1 && shares[1] <= 0.1 && shares[2] == 1.0, "{shares:?}");
}

#[test]
fn labelled_faults_are_only_scored() {
    let runs = |first: usize| {
        let recordings = (0..12).map(|run| whining(if run % 3 == 0 { 1.0 } else { 0.0 }, 20, first + run)).collect();
        dataset_of(recordings, &["vibration", "pressure"], Labels::classes(&["worn", "new", "new"].repeat(4)), None)
    };
    assert!(train_on(&runs(0), Default::default()).unwrap_err().to_string().contains("the labels are"));
    let training = train_on(&runs(0), train::Options { healthy: Some("New".into()), ..Default::default() }).unwrap();
    assert_eq!(training.model.about().recordings, 8);
    for scored in [training.alarm.unwrap(), alarm::evaluate(&training.model, &runs(100), None, &Silent).unwrap()] {
        let (caught, false_alarms) = (scored.caught.unwrap(), scored.false_alarms.unwrap());
        assert_eq!((scored.auc, caught.share, caught.count, false_alarms.count), (Some(1.0), 1.0, 4, 160));
    }
}

#[test]
fn the_live_state_is_debounced_and_a_dead_sensor_is_no_signal() {
    let mut stream = Stream::new(healthy_pump().model, &Default::default()).unwrap();
    let mut states = |channels: Channels| -> String {
        let updates = stream.push(&[&channels[0], &channels[1]]).unwrap();
        updates.iter().map(|update| update.state.to_string().chars().last().unwrap()).collect()
    };
    // The last letters of normal and signal are alike, and that of anomaly is not.
    assert_eq!([states(pump(3, 99)), states(whining(1.0, 4, 98))], ["lll", "llyy"]);
    states(vec![vec![0.0; 3 * WINDOW]; 2]);
    assert_eq!(stream.state().to_string(), "no signal");
}

#[test]
fn too_little_data_and_a_mixed_recipe_are_refused() {
    let one = Dataset::from_clips(
        vec![Clip::of_array(vec![hum(50.0, 40, 0)])],
        &Options { sample_rate: Some(RATE), ..Options::default() },
    );
    assert!(train_on(&one.unwrap(), Default::default()).unwrap_err().to_string().contains("too few healthy windows"));
    let mixed = "window.length = 64\nmodel.method = 'ridge'\n[[distances]]\nfeatures = [{ family = 'levels' }]";
    assert!(Recipe::parse(mixed, "mine").unwrap_err().to_string().contains("only a [window]"));
}
