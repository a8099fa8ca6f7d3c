//! The timeline of a recording, against the live engine's states.

use loadsift::conventions::clock::{Clock, Pace};
use loadsift::live::{Settings, Stream};
use loadsift::timeline::{Stretch, totals};
use loadsift::{Model, timeline};

use crate::models::{CLASSES, HIGH, LOW, NUMBERS, WINDOW, slices, tone};

/// A window for each letter: `l` and `h` are tones, `X` is far too loud, `0` is flat, and another digit is the size
/// of a low tone.
fn signal(windows: &str) -> Vec<Vec<f64>> {
    let mut channels = vec![Vec::new(); 2];
    for (run, kind) in windows.chars().enumerate() {
        let window = match kind {
            'l' | 'h' => tone(if kind == 'l' { LOW } else { HIGH }, 1.0, WINDOW, run),
            'X' => tone(HIGH, 100.0, WINDOW, run),
            '0' => vec![vec![2.5; WINDOW]; 2],
            size => tone(LOW, f64::from(size.to_digit(10).unwrap()), WINDOW, run),
        };
        channels.iter_mut().zip(window).for_each(|(channel, samples)| channel.extend(samples));
    }
    channels
}

fn stretches_on(model: &Model, windows: &str, clock: &Clock) -> Vec<Stretch> {
    let channels = signal(windows);
    let prediction = model.predict_recording(&slices(&channels, 0..channels[0].len()), clock, &|| true).unwrap();
    timeline(model.about(), &prediction.windows, &Settings::default()).unwrap()
}

/// The first letter of the timeline's state in each window.
fn states(model: &Model, windows: &str) -> String {
    let letters = |one: &Stretch| one.state.to_string()[..1].repeat((one.seconds * 1000.0).round() as usize / WINDOW);
    stretches_on(model, windows, &Clock::even(1000.0)).iter().map(letters).collect()
}

/// The same of the live state.
fn live_states(model: &Model, windows: &str) -> String {
    let (mut stream, channels) = (Stream::new(model.clone(), &Settings::default()).unwrap(), signal(windows));
    let updates = stream.push(&slices(&channels, 0..channels[0].len())).unwrap();
    updates.iter().map(|update| update.state.to_string().remove(0)).collect()
}

fn wary(cost: &str) -> Model {
    let mut model = Model::clone(&CLASSES);
    loadsift::overrule_miss_costs(&mut model, &[cost.parse().unwrap()]).unwrap();
    model
}

#[test]
fn changes_are_dated_back_and_odd_windows_are_passed_over() {
    assert_eq!(live_states(&CLASSES, "llhllhhhhlll"), "lllllllhhhhl");
    assert_eq!(states(&CLASSES, "llhllhhhhlll"), "lllllhhhhlll");
    assert_eq!(states(&CLASSES, "llXXXXhhh0000lll"), "lluuuuhhhnnnnlll");
}

#[test]
fn a_costly_class_takes_over_sooner_and_stands_as_long() {
    assert_eq!(live_states(&wary("high=3"), "lllhllllhh"), "lllhhhllhh");
    assert_eq!(live_states(&wary("high=2"), "lllhllllhh"), "lllllllllh");
    assert_eq!(states(&wary("high=3"), "lllhllllhh"), "lllhllllhh");
    assert_eq!(states(&CLASSES, "lllhllllhh"), "llllllllll");
}

#[test]
fn any_timeline_has_the_live_states_in_turn_and_covers_every_window_once() {
    let runs = |states: String| {
        let mut letters: Vec<char> = states.chars().collect();
        letters.dedup();
        letters
    };
    for (seed, model) in (0..40_usize).zip([Model::clone(&CLASSES), wary("high=2"), wary("low=3")].iter().cycle()) {
        let kind =
            |at: usize| ['l', 'h', 'l', 'h', 'X', '0'][(at / (1 + seed % 3) + 31 * seed).pow(2) * 7919 % 1009 % 6];
        let windows: String = (0..40).map(kind).collect();
        assert_eq!(states(model, &windows).len(), 40, "{windows}");
        assert_eq!(runs(states(model, &windows)), runs(live_states(model, &windows)), "{windows}");
    }
}

#[test]
fn a_gap_ends_a_stretch_even_between_two_whole_windows() {
    let stamp = |at: usize| at as f64 / 1000.0 + if at < 4 * WINDOW { 118.0 } else { 178.0 };
    let stamps: Vec<f64> = (0..9 * WINDOW).map(stamp).collect();
    let clock =
        Clock::of_stamps(&stamps, 1.0, 1000.0, &Pace::of(stamps.windows(2).map(|two| two[1] - two[0])).unwrap());
    let stretches = stretches_on(&CLASSES, "llllllhhh", &clock);
    let told: Vec<_> = stretches.iter().map(|one| format!("{} {} {}", one.from, one.to, one.state)).collect();
    assert_eq!(told, ["118 118.256 low", "178.256 178.384 low", "178.384 178.576 high"]);
    let totals = totals(CLASSES.about(), &stretches);
    let told: Vec<_> = totals.iter().map(|one| (&*one.state, one.seconds, one.stretches, one.longest)).collect();
    assert_eq!(told, [("high", 0.192, 1, 0.192), ("low", 0.384, 2, 0.256)]);
}

#[test]
fn a_number_is_a_series_of_steps_with_intervals() {
    let stretches = stretches_on(&NUMBERS, "333933388888", &Clock::even(1000.0));
    let within = |time: f64| stretches.iter().find(|one| one.from <= time && time < one.to).unwrap();
    for (time, size) in [(0.0, 3.0), (0.2, 3.0), (0.447, 3.0), (0.448, 8.0), (0.767, 8.0)] {
        let (number, [low, high]) = (within(time).state.number().unwrap(), within(time).interval.unwrap());
        assert!((number - size).abs() < 0.5 && low < number && number < high, "at {time}: {stretches:?}");
    }
    let shares: f64 = totals(NUMBERS.about(), &stretches).iter().map(|total| total.share).sum();
    assert!((shares - 1.0).abs() < 1e-9);
}
