use loadsift::live::{Debouncer, Frame, Hop, Settings, State, Stream};
use loadsift::{Answer, Verdict};

use crate::models::{CLASSES, HIGH, LOW, NUMBERS, WINDOW, slices, tone};

/// The first letter of the state after each window: `l` and `h` are tones, `X` is far too loud, `0` is flat and `_`
/// is a silence.
fn states(windows: &str, settings: &Settings) -> String {
    let mut stream = Stream::new(CLASSES.clone(), settings).unwrap();
    let mut state_after = |(run, kind)| {
        let signal = match kind {
            'l' | 'h' => tone(if kind == 'l' { LOW } else { HIGH }, 1.0, WINDOW, run),
            'X' => tone(HIGH, 100.0, WINDOW, run),
            _ => vec![vec![2.5; WINDOW]; 2],
        };
        let before = stream.state().clone();
        if kind == '_' {
            stream.silence();
        } else {
            let update = stream.push(&slices(&signal, 0..WINDOW)).unwrap().remove(0);
            assert_eq!(update.changed, run == 0 || update.state != before);
        }
        stream.state().to_string().remove(0)
    };
    windows.chars().enumerate().map(&mut state_after).collect()
}

fn settled(answers: impl IntoIterator<Item = Answer>, interval: Option<[f64; 2]>, settings: &Settings) -> Vec<String> {
    let mut debouncer = Debouncer::new(NUMBERS.about(), settings).unwrap();
    let frame = Frame { time: 0.0, start: 0, channels: Vec::new() };
    let verdict = |prediction| Verdict { interval, ..Verdict::of(prediction) };
    answers
        .into_iter()
        .map(|answer| debouncer.follow(&frame, verdict(answer), Default::default()).state.to_string())
        .collect()
}

#[test]
fn odd_windows_do_not_flip_a_class() {
    assert_eq!(states("lhlhhlhhhlh", &Settings::default()), "llllllllhhh");
    assert_eq!(states("lhl", &Settings { debounce: Some(1), ..Settings::default() }), "lhl");
}

#[test]
fn a_class_that_no_window_names_does_not_stand() {
    let classes = "abcbcb".chars().map(|class| Answer::Class(class.to_string()));
    assert_eq!(settled(classes, None, &Settings::default()).concat(), "aaabbb");
}

#[test]
fn one_odd_sample_does_not_flip_overlapping_windows() {
    let settings = Settings { hop: Some(Hop::Samples(WINDOW / 8)), ..Settings::default() };
    let classes = "abbbbbbbbb".chars().map(|class| Answer::Class(class.to_string()));
    assert_eq!(settled(classes, None, &settings).concat(), "aaaaaaaaab");
}

#[test]
fn a_silent_or_stuck_sensor_is_no_signal() {
    assert_eq!(states("ll_hh", &Settings::default()), "llnhh");
    assert_eq!(states("0l0l0000h", &Settings::default()), "nlllllnnh");
    assert_eq!(serde_json::to_string(&State::NoSignal).unwrap(), r#""no signal""#);
}

#[test]
fn a_number_follows_the_median_in_steps() {
    let numbers = || [5.0, 99.0, 5.1, 5.2, 5.3, 8.0, 8.1, 8.2].map(Answer::Number);
    assert_eq!(settled(numbers(), Some([0.0, 2.0]), &Settings::default()).join(" "), "5 5 5 5 5 5 8 8");
    let exact = Settings { deadband: Some(0.0), ..Settings::default() };
    assert_eq!(settled(numbers(), Some([0.0, 2.0]), &exact).join(" "), "5 5 5.1 5.2 5.2 5.3 8 8.1");

    let mut stream = Stream::new(NUMBERS.clone(), &Settings::default()).unwrap();
    for amplitude in [3.0, 9.0] {
        stream.push(&slices(&tone(LOW, amplitude, 4 * WINDOW, 30), 0..4 * WINDOW)).unwrap();
        assert!(matches!(stream.state(), State::Known(Answer::Number(state)) if (state - amplitude).abs() < 0.5));
    }
}

#[test]
fn unfamiliar_windows_name_no_class_and_become_a_state_of_their_own() {
    assert_eq!(states("lXXlXXXlXlll", &Settings::default()), "lllllluuuuul");
    assert_eq!(states("Xhhh", &Settings::default()), "uuuh");
    assert_eq!(serde_json::to_string(&State::Unfamiliar).unwrap(), r#""unfamiliar""#);
}

#[test]
fn unfamiliar_windows_do_not_move_a_number() {
    let mut stream = Stream::new(NUMBERS.clone(), &Settings::default()).unwrap();
    let mut after = |amplitude| stream.push(&slices(&tone(LOW, amplitude, WINDOW, 30), 0..WINDOW)).unwrap().remove(0);
    let states = [5.0, 900.0, 900.0, 900.0, 5.0, 5.0, 5.0].map(|amplitude| after(amplitude).state);
    assert!(states[0].number().is_some() && [1, 2, 6].iter().all(|&at| states[at] == states[0]), "{states:?}");
    assert_eq!(states[3..6], [State::Unfamiliar, State::Unfamiliar, State::Unfamiliar]);
}
