//! Logs, conditions and other rates, from training to a stream. The signals are generated.

use std::f64::consts::TAU;
use std::fs;

use loadsift::dataset::Options;
use loadsift::formats::{Channel, SignalFile};
use loadsift::live::{Settings, Stream};
use loadsift::{Answer, Clip, Dataset, Model, Recipe, Silent, Trainer, Training, Verdict};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const RECIPE: &str = r#"
name = "small"
[window]
length = 128
[[candidates]]
features = [{ family = "time" }]
scale = { method = "standard" }
model = { method = "ridge" }
"#;

fn train(dataset: &Dataset) -> Training {
    Trainer::new(dataset, Default::default(), &Silent).train(&Recipe::parse(RECIPE, "small").unwrap()).unwrap()
}

/// A tone at 50 Hz with a little noise, whose amplitude is given for each second.
fn shake(seed: u64, rate: f64, length: usize, amplitude: impl Fn(f64) -> f64) -> Vec<f64> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let sample = |time: f64| amplitude(time) * (TAU * 50.0 * time).sin() + random.random_range(-0.05..0.05);
    (0..length).map(|at| at as f64 / rate).map(sample).collect()
}

fn at_1_khz() -> Options {
    Options { sample_rate: Some(1000.0), ..Options::default() }
}

fn streamed(model: &Model, settings: &Settings, channels: &[&[f64]]) -> Vec<Verdict> {
    let updates = Stream::new(model.clone(), settings).unwrap().push(channels).unwrap();
    updates.into_iter().map(|update| update.verdict).collect()
}

fn predicted(model: &Model, clip: Clip, options: Options) -> Vec<Verdict> {
    let dataset = Dataset::from_clips(vec![clip], &options.for_model(model.about())).unwrap();
    loadsift::predict(model, &dataset, &Silent).unwrap().remove(0).windows.into_iter().map(|one| one.verdict).collect()
}

fn log_of(signal: &[f64], target: impl Fn(usize) -> f64, options: Options) -> Dataset {
    let (folder, row) = (tempfile::tempdir().unwrap(), |(at, x)| format!("{x},{}\n", target(at)));
    let path = folder.path().join("log.csv");
    fs::write(&path, "x,flow\n".to_owned() + &signal.iter().enumerate().map(row).collect::<String>()).unwrap();
    Dataset::labelled(&path, &Options { target: Some("flow".into()), ..options }).unwrap()
}

#[test]
fn each_window_of_a_log_is_learnt_and_scored_against_its_own_target() {
    let flow = |time: f64| 2.0 + (1.7 * time).sin();
    let log = |seed, options| log_of(&shake(seed, 1000.0, 20_000, flow), |at| flow(at as f64 / 1000.0), options);
    let training = train(&log(0, at_1_khz()));
    assert!(training.windows > 600, "{} windows do not overlap", training.windows);
    let scored = training.evaluation.unwrap().recordings;
    assert!(scored.value() < 0.05 && scored.count() == training.windows, "{scored}");

    let fresh =
        loadsift::evaluate(&training.model, &log(1, at_1_khz().for_model(training.model.about())), &Silent).unwrap();
    assert!(fresh.recordings.value() < 0.05 && fresh.cases.len() == 20_000 / 128, "{}", fresh.recordings);
}

/// Neighbours that share three quarters of their samples would give their target away.
#[test]
fn overlapping_windows_do_not_reach_across_a_split() {
    let (signal, target) = (shake(0, 1000.0, 20_000, |_| 0.0), shake(1, 1000.0, 20_000, |_| 0.0));
    let nearest = RECIPE.replace("ridge", "grnn");
    let dataset = log_of(&signal, |at| target[at / 256], at_1_khz());
    let training = Trainer::new(&dataset, Default::default(), &Silent)
        .train(&Recipe::parse(&nearest, "nearest").unwrap())
        .unwrap();
    let evaluation = training.evaluation.unwrap();
    assert!(evaluation.recordings.value() > 0.95 * evaluation.baseline.value());
}

#[test]
fn a_condition_tells_what_the_signal_cannot_in_a_file_and_in_a_stream() {
    let clip = |run: u32| {
        let (load, speed) = (f64::from(run % 5), f64::from(run / 5 % 4));
        let clip = Clip::of_array(vec![shake(run.into(), 1000.0, 512, |_| 1.0 + load + speed)]).labelled(load + 0.5);
        Clip::with_column(clip, "speed", 1000.0 + 100.0 * speed)
    };
    let scored = |conditions: Vec<String>| {
        train(&Dataset::from_clips((0..40).map(clip).collect(), &Options { conditions, ..at_1_khz() }).unwrap())
    };
    let (blind, told) = (scored(Vec::new()), scored(vec!["speed".into()]));
    let [blind_error, error] = [&blind, &told].map(|training| training.evaluation.as_ref().unwrap().recordings.value());
    assert!(error < 0.1 && blind_error > 0.7, "{error} and {blind_error}");

    let model = Model::from_bytes(&told.model.to_bytes().unwrap()).unwrap();
    let signal = shake(99, 1000.0, 256, |_| 4.0);
    for (speed, load) in [(1100.0, Some(2.5)), (1300.0, Some(0.5)), (1400.0, None)] {
        let conditions = vec![format!("Speed={speed}")];
        let verdicts = predicted(
            &model,
            Clip::of_array(vec![signal.clone()]),
            Options { conditions: conditions.clone(), ..at_1_khz() },
        );
        assert_eq!(verdicts[0].unfamiliar, load.is_none());
        assert!(load.is_none_or(|load| (verdicts[0].prediction.number().unwrap() - load).abs() < 0.2));
        assert_eq!(streamed(&model, &Settings { conditions, ..Settings::default() }, &[&signal]), verdicts);
        assert_eq!(streamed(&model, &Settings::default(), &[&signal, &[speed]]), verdicts);
    }
}

#[test]
fn a_slow_channel_gives_the_same_verdicts_from_a_file_and_from_blocks() {
    let channels = |run: u64| {
        [
            shake(run, 1000.0, 1000, |_| 1.0),
            shake(run, 10.0, 10, |_| 0.0).iter().map(|x| x + (run % 2) as f64).collect(),
        ]
    };
    let clip = |run: u64| {
        let channel = |(samples, name): (Vec<f64>, &str)| {
            let mut channel = Channel::new(name, samples);
            channel.sample_rate = Some(channel.samples.len() as f64);
            channel
        };
        let channels = channels(run).into_iter().zip(["x", "heat"]).map(channel).collect();
        Clip::of_signals(SignalFile { channels, ..SignalFile::default() })
    };
    let clips = (0..12).map(|run| clip(run).labelled(["cold", "warm"][run as usize % 2])).collect();
    let model = train(&Dataset::from_clips(clips, &Options::default()).unwrap()).model;
    let (verdicts, [fast, slow]) = (predicted(&model, clip(21), Options::default()), channels(21));
    assert!(verdicts.iter().all(|verdict| verdict.prediction == Answer::Class("warm".into())));
    assert_eq!(streamed(&model, &Settings::default(), &[&fast, &slow]), verdicts);
}

#[test]
fn a_model_that_was_trained_with_resampling_converts_files_and_streams() {
    let clip = |run: u64| {
        Clip::of_array(vec![shake(run, 2000.0, 1024, |_| 1.0 + (run % 2) as f64)])
            .labelled(["low", "high"][run as usize % 2])
    };
    let trained = |resample| {
        let options = Options { sample_rate: Some(2000.0), resample, ..Options::default() };
        train(&Dataset::from_clips((0..12).map(clip).collect(), &options).unwrap()).model
    };
    let (model, signal) = (trained(Some(1000.0)), shake(50, 3000.0, 3 * 512, |_| 2.0));
    let settings = Settings { sample_rate: Some(3000.0), ..Settings::default() };
    let of_file = predicted(
        &model,
        Clip::of_array(vec![signal.clone()]),
        Options { sample_rate: Some(3000.0), ..Options::default() },
    );
    for verdicts in [of_file, streamed(&model, &settings, &[&signal])] {
        assert_eq!(
            verdicts.into_iter().map(|verdict| verdict.prediction).collect::<Vec<_>>(),
            vec![Answer::Class("high".into()); 4]
        );
    }
    assert!(Stream::new(trained(None), &settings).unwrap_err().to_string().contains("trained at 2000 Hz"));
}

#[test]
fn a_file_that_is_read_in_blocks_gives_the_same_model_and_verdicts() {
    let (folder, high) = (tempfile::tempdir().unwrap(), |time: f64| (time / 100.0) as usize % 2);
    let (log, notes) = (folder.path().join("log.npy"), folder.path().join("notes.csv"));
    let samples = shake(0, 1000.0, 600_000, |time| 1.0 + high(time) as f64);
    let heading = format!("{:<117}\n", "{'descr': '<f8', 'fortran_order': False, 'shape': (600000,)}");
    let values = samples.iter().flat_map(|sample| sample.to_le_bytes()).collect::<Vec<_>>();
    fs::write(&log, [b"\x93NUMPY\x01\x00\x76\x00", heading.as_bytes(), &values].concat()).unwrap();
    let reading = |second: u32| format!("{second},{}\n", 0.5 + high(second.into()) as f64 + f64::from(second) / 1e4);
    fs::write(&notes, "time,flow\n".to_owned() + &(0..=600).map(reading).collect::<String>()).unwrap();

    let [whole, in_blocks] = [None, Some(1000)].map(|most_values| {
        let options = Options { most_values, ..at_1_khz() };
        let dataset = Dataset::labelled(&log, &Options { label_file: Some(notes.clone()), ..options.clone() }).unwrap();
        assert_eq!(dataset.is_long(0), most_values.is_some());
        let model = train(&dataset).model;
        predicted(&model, Clip::of_file(&log), options)
    });
    assert!(whole.len() == 600_000 / 128 && whole == in_blocks);
}

#[test]
fn a_recording_that_short_pauses_leave_no_window_is_answered_as_unfamiliar() {
    let signal = |run: u64| shake(run, 1000.0, 128, |_| 1.0 + (run % 2) as f64);
    let clips = (0..40).map(|run| Clip::of_array(vec![signal(run)]).labelled(["low", "high"][run as usize % 2]));
    let model = train(&Dataset::from_clips(clips.collect(), &at_1_khz()).unwrap()).model;
    let verdict = |pause: f64| {
        let time = (0..128).map(|at| f64::from(at) / 1000.0 + if at < 60 { 0.0 } else { pause }).collect();
        let clip = Clip::of_columns(vec![Channel::new("time", time), Channel::new("ch1", signal(1))]);
        let dataset = Dataset::from_clips(vec![clip], &Options::default().for_model(model.about())).unwrap();
        loadsift::predict(&model, &dataset, &Silent).map(|mut all| all.remove(0).verdict)
    };
    let [unbroken, paused] = [0.0, 0.005].map(|pause| verdict(pause).unwrap());
    assert_eq!((unbroken.unfamiliar, paused.unfamiliar, unbroken.prediction), (false, true, paused.prediction));
    assert!(verdict(60.0).unwrap_err().to_string().contains("between gaps"));
}
