use std::f64::consts::TAU;

use loadsift_data::FindingKind;

use crate::*;

/// What is found in a set of one sound recording and this one.
fn findings(time: &[f64], signal: &[f64]) -> Vec<FindingKind> {
    let folder = Folder::new();
    folder.write("p/1.csv", csv("time,x", &[&times(1000.0, 400), &noise(0, 400)]));
    folder.write("q/1.csv", csv("time,x", &[time, signal]));
    Dataset::inspected(&folder.path(""), &Options::default()).unwrap().findings.iter().map(|found| found.kind).collect()
}

fn tone(period: f64) -> impl Iterator<Item = f64> {
    (0..400).map(move |index| (TAU * f64::from(index) / period).sin())
}

#[test]
fn faulty_channels_are_found() {
    let of = |signal: Vec<f64>| findings(&times(1000.0, 400), &signal);
    assert_eq!(of(vec![2.5; 400]), [FindingKind::Dead]);
    assert_eq!(of(tone(37.3).map(|x| x.min(0.9)).collect()), [FindingKind::Clipped]);
    assert_eq!(of(noise(1, 400).iter().map(|x| x.max(-0.93)).collect()), [FindingKind::Clipped]);
    assert_eq!(of(tone(9.0).map(|x| x.sqrt()).collect()), [FindingKind::MissingValue]);
}

#[test]
fn sound_channels_raise_no_alarm() {
    let sound: [Vec<f64>; 5] = [
        tone(20.0).collect(),
        tone(8.0).map(|x| (x * 1000.0).round()).collect(),
        tone(37.3).map(f64::signum).collect(),
        tone(37.3).map(|x| x.max(0.0)).collect(),
        noise(1, 400).iter().map(|x| (x * 8.0).round()).collect(),
    ];
    sound.iter().for_each(|signal| assert_eq!(findings(&times(1000.0, 400), signal), []));
}

#[test]
fn gaps_jitter_and_mixed_rates_are_found() {
    let (mut time, signal) = (times(1000.0, 401), noise(1, 400));
    time.remove(200);
    assert_eq!(findings(&time, &signal), [FindingKind::Gap]);
    let shaky: Vec<_> = times(1000.0, 400).iter().zip(noise(2, 400)).map(|(t, shake)| t + shake * 1e-4).collect();
    assert_eq!(findings(&shaky, &signal), [FindingKind::Jitter]);
    assert_eq!(findings(&times(2000.0, 400), &signal), [FindingKind::SampleRate]);
}

#[test]
fn mixed_rates_are_an_error_that_names_both() {
    let folder = Folder::new();
    folder.write("p/1.csv", csv("time,x", &[&times(12e3, 400), &noise(0, 400)]));
    folder.write("q/1.csv", csv("time,x", &[&times(48e3, 400), &noise(1, 400)]));
    assert_says(folder.open(&Options::default()).unwrap_err(), &["48000 Hz", "12000 Hz", "--resample 12000"]);
}

#[test]
fn resampling_gives_one_rate_and_no_alias() {
    let folder = Folder::new();
    let wave = |rate: f64, hz: f64| times(rate, rate as usize / 10).into_iter().map(move |t| (TAU * hz * t).sin());
    let with_high_tone: Vec<_> = wave(48e3, 700.0).zip(wave(48e3, 10_000.0)).map(|(low, high)| low + high).collect();
    folder.write("p/1.csv", csv("time,x", &[&times(12e3, 1200), &wave(12e3, 500.0).collect::<Vec<_>>()]));
    folder.write("q/1.csv", csv("time,x", &[&times(48e3, 4800), &with_high_tone]));
    let at = |rate| folder.open(&Options { resample: Some(rate), ..Options::default() });

    let dataset = at(12e3).unwrap();
    let resampled = &samples(&dataset)[1][0];
    assert_eq!((dataset.sample_rate, dataset.recordings[1].length, resampled.len()), (12e3, 1200, 1200));
    assert!(resampled.iter().zip(wave(12e3, 700.0)).skip(50).take(1100).all(|(got, tone)| (got - tone).abs() < 1e-3));
    assert_says(at(48e3).unwrap().notices, &["1 of 2 recordings", "give --resample 12000"]);
    assert_says(at(1e9).unwrap_err(), &["12 to 1200000 Hz"]);
}

#[test]
fn copies_share_a_group_even_at_single_precision() {
    let folder = Folder::with_signals(&["p/1.csv", "p/2.csv", "q/1.csv"]);
    folder.write("q/2.csv", csv("x", &[&noise(1, 100).iter().map(|&x| f64::from(x as f32)).collect::<Vec<_>>()]));
    let dataset = folder.open(&at_1_khz()).unwrap();
    assert_eq!((groups(&dataset), dataset.groups.len()), (vec![0, 1, 2, 1], 3));
    assert_says(dataset.notices, &["are the same signal, so their groups", "labelled `p` and `q`"]);
}

#[test]
fn overlapping_stretches_share_a_group_and_touching_ones_need_not() {
    let rows = "file,start,length,group,y\na.csv,0,50,g1,p\na.csv,10,10,g2,p\n./a.csv,49,21,g3,q\na.csv,70,30,g4,q";
    let dataset = Folder::with_signals(&["a.csv"]).with_manifest(rows).unwrap();
    assert_eq!((groups(&dataset), dataset.findings[0].kind), (vec![0, 0, 0, 1], FindingKind::Overlap));
}

#[test]
fn neither_a_large_offset_nor_a_machine_at_rest_makes_a_copy() {
    let folder = Folder::new();
    let counter = |seed| noise(seed, 100).iter().map(|x| 1e9 + x).collect::<Vec<_>>();
    let signals = [counter(0), counter(1), vec![0.0; 100], vec![0.0; 100], counter(1)];
    for (name, signal) in ["p/1.csv", "p/2.csv", "q/1.csv", "q/2.csv", "q/3.csv"].into_iter().zip(signals) {
        folder.write(name, csv("x", &[&signal]));
    }
    assert_eq!(groups(&folder.open(&at_1_khz()).unwrap()), [0, 1, 2, 3, 1]);
}
