use loadsift::live::{Hop, Settings, Stream};
use loadsift::{Answer, Windowing};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::models::{CLASSES, HIGH, LOW, WHOLE, WINDOW, slices, tone};

fn stream(hop: usize) -> Stream {
    Stream::new(CLASSES.clone(), &Settings { hop: Some(Hop::Samples(hop)), ..Settings::default() }).unwrap()
}

#[test]
fn a_stream_and_a_file_give_the_same_bits() {
    let signal = tone(170.0, 1.0, 100 * WINDOW + 9, 99);
    let whole = slices(&signal, 0..signal[0].len());
    let file = CLASSES.predict_samples(&whole, 1000.0).unwrap().windows;
    let live = Stream::new(CLASSES.clone(), &Settings::default()).unwrap().push(&whole).unwrap();
    assert_eq!((live.len(), file.len()), (100, 100));
    assert!(live.iter().zip(&file).all(|(live, file)| live.start == file.start as u64 && live.verdict == file.verdict));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn windows_depend_on_hop_and_gaps_but_not_on_blocks(
        hop in 1..3 * WINDOW,
        blocks in prop::collection::vec(0..150_usize, 1..12),
        flaws in prop::collection::btree_set(0..900_usize, 0..4),
    ) {
        let length = blocks.iter().sum();
        let mut signal = tone(170.0, 1.0, length, 7);
        let flaws: Vec<usize> = flaws.into_iter().filter(|&at| at < length).collect();
        flaws.iter().for_each(|&at| signal[at % 2][at] = [f64::NAN, f64::INFINITY][at / 2 % 2]);

        let (mut stream, mut live, mut from) = (stream(hop), Vec::new(), 0);
        for block in blocks {
            live.extend(stream.push(&slices(&signal, from..from + block)).unwrap());
            from += block;
        }

        let stretches = [0].into_iter().chain(flaws.iter().map(|at| at + 1)).zip(flaws.iter().chain([&length]));
        let starts = stretches.flat_map(|(first, end)| (first..(end + 1).saturating_sub(WINDOW)).step_by(hop));
        let judged = |start| (start as u64, CLASSES.predict_window(&slices(&signal, start..start + WINDOW)).unwrap());
        let live: Vec<_> = live.into_iter().map(|update| (update.start, update.verdict)).collect();
        prop_assert_eq!(live, starts.map(judged).collect::<Vec<_>>());
        prop_assert_eq!((stream.position(), stream.missing()), (length as u64, flaws.len() as u64));
    }
}

#[test]
fn no_window_spans_a_declared_gap() {
    let (signal, mut stream) = (tone(LOW, 1.0, 100, 0), stream(WINDOW));
    assert!(stream.push(&slices(&signal, 0..60)).unwrap().is_empty());
    stream.gap(1000);
    assert!(stream.push(&slices(&signal, 0..60)).unwrap().is_empty());
    assert_eq!(stream.push(&slices(&signal, 60..70)).unwrap()[0].start, 1060);
}

#[test]
fn a_model_of_whole_recordings_takes_blocks_or_the_median_length() {
    assert_eq!(WHOLE.about().window, Windowing::Whole { shortest: 80, median: 104, longest: 124 });
    let (signal, mut stream) = (tone(HIGH, 1.0, 300, 50), Stream::new(WHOLE.clone(), &Settings::default()).unwrap());
    let cut = stream.push(&slices(&signal, 0..300)).unwrap();
    assert_eq!(cut.iter().map(|update| update.start).collect::<Vec<_>>(), [0, 104]);

    let error = stream.push_recording(&slices(&signal, 0..10)).unwrap_err().to_string();
    assert!(error.contains("10 samples") && error.contains("80 to 124"), "{error}");
    let update = stream.push_recording(&slices(&signal, 0..91)).unwrap();
    assert_eq!((update.start, &update.verdict.prediction), (310, &Answer::Class("high".to_owned())));
    assert_eq!(update.verdict, WHOLE.predict_samples(&slices(&signal, 0..91), 1000.0).unwrap().verdict);
}

#[test]
fn bad_blocks_and_settings_are_refused() {
    let refusal = |block: &[&[f64]]| stream(1).push(block).unwrap_err().to_string();
    assert_eq!(refusal(&[&[1.0]]), "the model takes 2 channels (x, y), but got 1");
    assert_eq!(refusal(&[&[1.0], &[]]), "the channels (x, y) must have one length, but have [1, 0]");
    for (settings, word) in [
        (Settings { hop: Some(Hop::Seconds(1e-4)), ..Settings::default() }, "hop"),
        (Settings { debounce: Some(0), ..Settings::default() }, "debounce"),
        (Settings { deadband: Some(f64::NAN), ..Settings::default() }, "deadband"),
    ] {
        assert!(Stream::new(CLASSES.clone(), &settings).is_err_and(|error| error.to_string().contains(word)));
    }
    assert_eq!(["1", "50ms", "0"].map(|hop| hop.parse().ok()), [Some(Hop::Samples(1)), Some(Hop::Seconds(0.05)), None]);
}
