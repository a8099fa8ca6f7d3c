//! How recordings of each length are cut, in training and in prediction.

use loadsift::recipe::Length;
use loadsift::train::Options;
use loadsift::{Answer, Dataset, Recipe, Silent, Trainer, Windowing};

use crate::clips::Labels;
use crate::machines::{RATE, dataset, fit, hum, recipe, three_loads, train};

#[test]
fn recordings_that_hold_fewer_than_two_windows_become_the_window() {
    let training = fit(&three_loads([1000; 9]), &recipe("'0.6s'", "ridge"));
    assert_eq!(training.model.about().window, Windowing::Fixed { length: 1000 });
    assert!(training.notices[0].text.starts_with("each recording is one window of 1000 samples"));

    let long = training.model.predict_samples(&[&hum(120.0, 3500, 99)], RATE).unwrap();
    assert_eq!(long.windows.iter().map(|window| window.start).collect::<Vec<_>>(), [0, 1000, 2000]);
    assert_eq!(long.verdict.prediction, Answer::Class("mid".to_owned()));
    let error = training.model.predict_samples(&[&hum(120.0, 999, 99)], RATE).unwrap_err().to_string();
    assert!(error.contains("999") && error.contains("1000"), "{error}");
}

#[test]
fn uneven_recordings_are_taken_whole_and_only_a_far_length_is_refused() {
    let model = fit(&three_loads((0..41).map(|run| 400 + 10 * run)), &recipe("'recording'", "ridge")).model;
    assert_eq!(model.about().window, Windowing::Whole { shortest: 400, median: 600, longest: 800 });
    let predict = |length| model.predict_samples(&[&hum(190.0, length, 99)], RATE);
    for length in [250, 617, 1500] {
        assert_eq!(predict(length).unwrap().verdict.prediction, Answer::Class("high".to_owned()));
    }
    assert!(predict(100).is_err() && predict(5000).unwrap_err().to_string().contains("400 to 800"));
}

#[test]
fn a_list_gives_the_longest_window_with_enough_examples_and_a_cap_lowers_it() {
    let recipe = recipe("[64, 256, 1024]", "ridge");
    let window = |recordings: usize, cap| {
        let (dataset, options) =
            (three_loads(vec![4096; recordings]), Options { evaluate: false, window: cap, ..Options::default() });
        Trainer::new(&dataset, options, &Silent).train(&recipe).unwrap().model.about().window.length()
    };
    assert_eq!([window(9, None), window(6, None), window(3, None)], [1024, 256, 64]);
    assert_eq!(window(9, Some(Length::Seconds(0.1))), 100);
}

#[test]
fn caps_are_applied_without_a_notice() {
    let mut recipe = recipe("64", "ridge");
    (recipe.window.per_recording, recipe.search.max_rows) = (10, 40);
    let training = fit(&three_loads([6400; 6]), &recipe);
    assert_eq!((training.windows, training.notices), (60, vec![]));
}

#[test]
fn a_window_alone_and_in_a_recording_gets_the_same_verdict() {
    let model = fit(&three_loads([1024; 9]), &recipe("128", "svm")).model;
    let signal = hum(85.0, 640, 99);
    let together = model.predict_samples(&[&signal], RATE).unwrap();
    for (window, samples) in together.windows.iter().zip(signal.chunks(128)) {
        assert_eq!(window.verdict, model.predict_window(&[samples]).unwrap());
    }
}

#[test]
fn another_rate_a_missing_channel_and_a_nan_are_refused() {
    let model = fit(&three_loads([1024; 9]), &recipe("128", "ridge")).model;
    let mut signal = hum(50.0, 256, 99);
    assert!(model.predict_samples(&[&signal], 1000.9).is_ok());
    assert!(model.predict_samples(&[&signal], 1002.0).unwrap_err().to_string().contains("1002 Hz"));
    assert!(model.predict_samples(&[], RATE).unwrap_err().to_string().contains("(x)"));
    signal[200] = f64::NAN;
    assert!(model.predict_samples(&[&signal], RATE).unwrap_err().to_string().contains("channel x: sample 200"));
}

#[test]
fn a_list_of_lengths_is_halved_until_lone_recordings_can_be_scored() {
    let training = train(&three_loads([500; 3]), &recipe("[256, 2048]", "ridge"));
    assert_eq!(training.model.about().window, Windowing::Fixed { length: 125 });
    assert!(training.evaluation.unwrap().time_blocks);
}

#[test]
fn a_length_is_samples_or_any_unit_of_time() {
    let samples = |text: &str| text.parse::<Length>().and_then(|length| length.samples(100.0)).ok();
    let found = ["64", "0.6s", "250 ms", "30min", "1H", "Recording", "3 recording", "-1s", "s"].map(samples);
    assert_eq!(found[..5], [64, 60, 25, 180_000, 360_000].map(|samples| Some(Some(samples))));
    assert_eq!(found[5..], [Some(None), None, None, None]);
}

#[test]
fn a_recording_that_was_cut_off_is_named_and_left_out_of_training_and_scores() {
    let dataset = three_loads((0..15).map(|run| if run == 4 { 300 } else { 3000 }));
    let training = train(&dataset, &recipe("512", "ridge"));
    let about = training.model.about();
    assert_eq!((about.window, about.recordings), (Windowing::Fixed { length: 512 }, 14));
    for evaluation in [loadsift::evaluate(&training.model, &dataset, &Silent).unwrap(), training.evaluation.unwrap()] {
        assert_eq!(evaluation.recordings.count(), 14);
        assert!(evaluation.caveats.concat().contains("too short for a window of 512 samples: `recording 4`"));
    }
}

/// Three classes that differ only in how long they were recorded, on a `course` from start to end.
fn told_by_length(course: fn(f64) -> f64) -> Dataset {
    let signal = |run: usize| {
        let length = 1000 + 300 * (run % 3) + run;
        hum(80.0, length, run).iter().enumerate().map(|(at, x)| x + course(at as f64 / length as f64)).collect()
    };
    dataset((0..45).map(signal).collect(), Labels::classes(&["a", "b", "c"].repeat(15)), None)
}

#[test]
fn the_length_of_a_steady_recording_cannot_be_learnt() {
    let training = train(&told_by_length(|_| 0.0), &Recipe::find("auto").unwrap());
    assert_eq!(training.model.about().window, Windowing::Fixed { length: 500 });
    let accuracy = training.evaluation.unwrap().recordings.value();
    assert!(accuracy < 0.55, "{accuracy}");
}

#[test]
fn cycles_are_taken_whole_with_a_caveat_where_their_length_tells_the_target() {
    let training = train(&told_by_length(|time| 3.0 * time), &recipe("2048", "ridge"));
    assert!(matches!(training.model.about().window, Windowing::Whole { shortest: 1000, .. }));
    assert!(training.evaluation.unwrap().caveats[0].contains("sees how long each recording is"));
    let by_chance = train(&three_loads((0..41).map(|run| 400 + 10 * run)), &recipe("'recording'", "ridge"));
    assert_eq!(by_chance.evaluation.unwrap().caveats, [""; 0]);
}

#[test]
fn a_model_reads_all_of_its_window_whatever_the_size_of_the_set() {
    let source = "window.length = 4096\nscale.method = 'standard'\nmodel.method = 'ridge'\n\
                  [[candidates]]\nwindow.length = 512\nfeatures = [{ family = 'band-energies', bands = 8 }]";
    let late_tone = |run: usize| [hum(50.0, 2048, run), hum([50.0, 300.0][run % 2], 2048, 1000 + run)].concat();
    // Past 250 recordings, the search has room for only one piece of each.
    for count in [250, 251, 600] {
        let labels = Labels::classes(&(0..count).map(|run| ["a", "b"][run % 2]).collect::<Vec<_>>());
        let training =
            train(&dataset((0..count).map(late_tone).collect(), labels, None), &Recipe::parse(source, "test").unwrap());
        assert!(training.evaluation.unwrap().recordings.value() >= 0.9, "{count}");
        for (run, class) in [(500, "a"), (501, "b")] {
            let verdict = training.model.predict_samples(&[&late_tone(run)], RATE).unwrap().verdict;
            assert_eq!(verdict.prediction.to_string(), class, "{count}");
        }
    }
}
