//! What holds for every feature family.

use std::collections::HashSet;

use loadsift_signal::features::{Denoise, Extractor, Family, Layout};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::oracle::{RATE, mixed, scaled, test_signal, tone};

pub fn layout(channels: usize, length: usize) -> Layout {
    Layout { channels: (1..=channels).map(|channel| format!("ch{channel}")).collect(), sample_rate: RATE, length }
}

pub fn family(settings: Value) -> Family {
    serde_json::from_value(settings).unwrap()
}

/// Every family with its defaults, and the settings that take other paths.
fn families() -> Vec<Family> {
    let others = [
        json!({"family": "log-spectrum", "segment": 32, "bins": 5}),
        json!({"family": "band-energies", "spacing": "log", "relative": true}),
        json!({"family": "envelope-spectrum", "carrier_from": 0.5, "up_to": 1, "bins": 7}),
        json!({"family": "mode-energies", "method": "ceemdan", "trials": 3}),
        json!({"family": "levels", "course": true}),
        json!({"family": "tonality", "bands": 9, "envelope": true}),
    ];
    Family::all().into_iter().chain(others.map(family)).collect()
}

fn three_channels(signal: &[f64]) -> [Vec<f64>; 3] {
    [signal.to_vec(), signal.iter().rev().copied().collect(), scaled(signal, -0.5)]
}

fn slices(channels: &[Vec<f64>]) -> Vec<&[f64]> {
    channels.iter().map(Vec::as_slice).collect()
}

fn fitted(denoise: Option<&Denoise>, families: &[Family], length: usize) -> Extractor {
    Extractor::new(&layout(3, length), denoise, families, 7, &[slices(&three_channels(&test_signal(length)))]).unwrap()
}

#[test]
fn awkward_windows_of_any_length_give_finite_rows_of_one_width() {
    let mut signals = vec![vec![0.0; 64], vec![0.1; 64], (0..64).map(f64::from).collect()];
    signals.extend([1, 2, 3, 59, 300].map(test_signal));
    signals.extend([1e-9, 1e9].map(|gain| scaled(&test_signal(64), gain)));
    signals.push(tone(64, 0.05, 0.1).iter().map(|sample| sample.signum()).collect());
    for family in families() {
        for length in [1, 3, 64] {
            let extractor = fitted(None, std::slice::from_ref(&family), length);
            for signal in &signals {
                let row = extractor.extract(&slices(&three_channels(signal))).unwrap();
                assert_eq!(row.len(), extractor.width(), "{family:?}");
                assert!(row.iter().all(|value| value.is_finite()), "{family:?}");
            }
        }
    }
}

#[test]
fn samples_too_large_to_square_give_finite_rows_or_an_error() {
    for family in families() {
        let extractor = fitted(None, &[family], 64);
        for gain in [1e160, 3e307] {
            match extractor.extract(&slices(&three_channels(&scaled(&test_signal(64), gain)))) {
                Ok(row) => assert!(row.iter().all(|value| value.is_finite())),
                Err(error) => assert!(error.to_string().contains("large"), "{error}"),
            }
        }
    }
}

#[test]
fn columns_are_distinct_and_lie_within_the_layout() {
    let extractor = fitted(None, &families(), 200);
    let columns = extractor.columns();
    assert_eq!(columns.iter().map(|column| &column.name).collect::<HashSet<_>>().len(), extractor.width());
    for column in columns {
        assert!(column.channel.is_none_or(|channel| column.name.starts_with(&format!("ch{}: ", channel + 1))));
        assert!(
            column.band_hz.is_none_or(|(low, high)| 0.0 <= low && low < high && high < 0.500_001 * RATE),
            "{column:?}"
        );
    }
    assert!(families().into_iter().all(|family| fitted(None, &[family], 200).work() > 0.0));
}

#[test]
fn a_window_gives_the_same_bits_alone_in_a_batch_and_after_saving() {
    let denoise = serde_json::from_value(json!({"method": "ceemdan", "trials": 5})).unwrap();
    let window = |i: usize| three_channels(&mixed(&test_signal(90 + i % 2), &tone(91, 0.01 * i as f64, 0.0), 1.0));
    let extractor = fitted(Some(&denoise), &families(), 90);
    let rows: Vec<_> = (0..4).into_par_iter().map(|i| extractor.extract(&slices(&window(i))).unwrap()).collect();
    let saved = serde_json::to_string(&extractor).unwrap();
    for (i, row) in rows.iter().enumerate() {
        let read: Extractor = serde_json::from_str(&saved).unwrap();
        assert!(read == extractor);
        assert!(&read.extract(&slices(&window(i))).unwrap() == row);
    }
}

/// A learner standardises each column, so a change of units may shift a column but must do so alike in every window.
#[test]
fn units_only_shift_the_logarithmic_features() {
    let names = ["log-spectrum", "spectral-peaks", "band-energies", "envelope-spectrum", "channel-relations"];
    let extractor = fitted(None, &names.map(|name| family(json!({"family": name}))), 256);
    let shifts = |signal: &[f64], gain: f64| {
        let row = |gain| extractor.extract(&slices(&three_channels(&scaled(signal, gain)))).unwrap();
        mixed(&row(gain), &row(1.0), -1.0)
    };
    // A pure tone leaves most bins on the floor.
    let (noisy, pure) = (test_signal(256), mixed(&tone(256, 0.125, 0.3), &test_signal(256), 1e-7));
    for gain in [1e-9, 1e9] {
        crate::oracle::assert_close(&shifts(&pure, gain), &shifts(&noisy, gain), 1e-5, "shifts");
    }
}

#[test]
fn bad_windows_name_the_channel_and_the_cause() {
    let extractor = Extractor::new(&layout(2, 3), None, &[family(json!({"family": "time"}))], 0, &[]).unwrap();
    let message = |window: &[&[f64]]| extractor.extract(window).unwrap_err().to_string();
    assert!(message(&[&[1.0, 2.0], &[1.0, f64::NAN]]).starts_with("channel `ch2`: sample 1 is NaN"));
    assert_eq!(message(&[&[1.0]]), "`channels` is 1, but must be 2 (ch1, ch2)");
    assert_eq!(message(&[&[1.0], &[1.0, 2.0]]), "channel `ch2`: `length` is 2, but must be 1, as in channel `ch1`");
    assert!(message(&[&[], &[]]).contains("0 samples"));
}

#[test]
fn an_extractor_may_read_only_some_channels() {
    let [a, b, c] = three_channels(&test_signal(64));
    let layout = Layout { channels: vec!["third".into(), "first".into()], ..layout(2, 64) };
    let both = Extractor::new(&layout, None, &[family(json!({"family": "levels"}))], 0, &[]).unwrap();
    let saved = serde_json::to_string(&both.clone().reading_only(&[2, 0], 3).unwrap()).unwrap();
    let some: Extractor = serde_json::from_str(&saved).unwrap();
    assert_eq!(some.extract(&[&a, &b, &c]).unwrap(), both.extract(&[&c, &a]).unwrap());
    assert_eq!((some.columns()[0].name.as_str(), some.columns()[0].channel), ("third: mean", Some(2)));
    assert_eq!(some.extract(&[&c, &a]).unwrap_err().to_string(), "`channels` is 2, but must be 3");
    assert!(both.reading_only(&[3, 0], 3).is_err());
    assert!(serde_json::from_str::<Extractor>(&saved.replace("[2,0]", "[2]")).is_err());
}

#[test]
fn bad_settings_name_the_family_and_the_key() {
    for (settings, key) in [
        (json!({"family": "packet-energies", "level": 40}), "level"),
        (json!({"family": "packet-entropy", "wavelets": []}), "wavelets"),
        (json!({"family": "packet-box-dimension", "wavelets": ["db0"]}), "wavelet"),
        (json!({"family": "log-spectrum", "bins": 0}), "bins"),
        (json!({"family": "envelope-spectrum", "carrier_from": 2}), "carrier_from"),
        (json!({"family": "vmd-entropy", "alphas": [-1]}), "alpha"),
        (json!({"family": "mode-energies", "trials": 0}), "trials"),
        (json!({"family": "minirocket", "kernels": 10}), "kernels"),
        (json!({"family": "minirocket"}), "examples"),
    ] {
        let family = family(settings);
        let start = format!("feature family `{}`: `{key}` is", family.name());
        let message = Extractor::new(&layout(1, 64), None, &[family], 0, &[]).unwrap_err().to_string();
        assert!(message.starts_with(&start), "{message}");
    }
    for family in Family::all() {
        assert!(serde_json::from_value::<Family>(json!({"family": family.name(), "levle": 1})).is_err());
        assert_eq!(self::family(json!({"family": family.name()})), family);
    }
}

#[test]
fn a_damaged_extractor_is_refused_when_it_is_read() {
    let saved =
        serde_json::to_value(fitted(None, &[family(json!({"family": "minirocket", "kernels": 84}))], 64)).unwrap();
    for (path, value) in [
        ("/fitted", json!([])),
        ("/fitted/0", json!([1.0])),
        ("/families/0/kernels", json!(168)),
        ("/families/0/kernels", json!(u64::MAX)),
        ("/layout/channels", json!([])),
        ("/layout/length", json!(u64::MAX)),
        ("/layout/sample_rate", json!(0.0)),
        ("/denoise", json!({"method": "vmd", "modes": 0})),
    ] {
        let mut damaged = saved.clone();
        *damaged.pointer_mut(path).unwrap() = value;
        assert!(serde_json::from_value::<Extractor>(damaged).is_err(), "{path}");
    }
}

#[test]
fn the_manual_names_every_family_and_key() {
    let manual = include_str!("../../../../docs/features.md");
    for family in Family::all() {
        let row = manual.lines().find(|line| line.starts_with(&format!("| `{}` ", family.name()))).unwrap();
        let Value::Object(keys) = serde_json::to_value(&family).unwrap() else { panic!("settings are a table") };
        assert!(keys.keys().all(|key| key == "family" || row.contains(&format!("`{key}"))), "{row}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_quantised_window_fits_any_usual_length(
        family in prop::sample::select(families()),
        usual_length in 1..400_usize,
        counts in prop::collection::vec(-3..3_i32, 1..400),
    ) {
        let extractor = fitted(None, &[family], usual_length);
        let signal: Vec<f64> = counts.into_iter().map(f64::from).collect();
        let row = extractor.extract(&slices(&three_channels(&signal))).unwrap();
        prop_assert_eq!(row.len(), extractor.columns().len());
    }
}
