//! `loadsift decompose`.

use std::f64::consts::TAU;

use serde_json::Value;

use crate::sandbox::{Sandbox, signal_csv};

/// 100 Hz of amplitude 1 and 10 Hz of amplitude 2, at 1 kHz. They mirror smoothly and peak on samples, so their
/// envelopes are true.
fn two_tones() -> Vec<f64> {
    (0..1000).map(f64::from).map(|t| (TAU * 0.1 * t).cos() + 2.0 * (TAU * 0.01 * t).cos()).collect()
}

fn with_tones() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("tones.csv", signal_csv(&two_tones()));
    sandbox
}

fn rows(csv: &str) -> Vec<Vec<f64>> {
    csv.lines().skip(1).map(|line| line.split(',').map(|cell| cell.parse().unwrap()).collect()).collect()
}

#[track_caller]
fn assert_near(found: &Value, expected: f64, tolerance: f64) {
    assert!((found.as_f64().unwrap() - expected).abs() <= tolerance, "{found} is not {expected}");
}

#[test]
fn every_method_writes_parts_that_sum_to_the_signal() {
    let sandbox = with_tones();
    for method in ["emd", "eemd", "ceemdan", "iceemdan", "vmd", "packets"] {
        let printed = sandbox.run(&format!("decompose tones.csv --method {method} -o parts.csv")).succeeds().stdout;
        let written = sandbox.read("parts.csv");
        assert!(written.lines().next().unwrap().split(',').all(|name| printed.contains(name)), "{printed}");
        assert!(["mean frequency (Hz)", "energy share", "correlation"].iter().all(|word| printed.contains(word)));
        let sums: Vec<f64> = rows(&written).iter().map(|row| row.iter().sum()).collect();
        let tolerance = if method == "eemd" { 0.2 } else { 1e-9 };
        assert_eq!(sums.len(), 1000);
        assert!(sums.iter().zip(two_tones()).all(|(sum, sample)| (sum - sample).abs() < tolerance), "{method}");
    }
}

#[test]
fn the_summary_finds_each_tone() {
    let sandbox = with_tones();
    for settings in ["emd --max-imfs 2", "emd --max-imfs 2 --stop rilling --threshold 0.1", "vmd --modes 2"] {
        let found = &sandbox.run(&format!("decompose tones.csv --json --method {settings}")).json()[0];
        assert_eq!((&found["channel"], &found["parts"][2]["name"]), (&"torque".into(), &"residue".into()));
        for (index, (hz, share)) in [(100.0, 0.2), (10.0, 0.8)].into_iter().enumerate() {
            assert_near(&found["parts"][index]["mean_frequency"], hz, 1.0);
            assert_near(&found["parts"][index]["energy_share"], share, 0.02);
            assert_near(&found["parts"][index]["correlation"], f64::sqrt(share), 0.02);
        }
    }
    let packets =
        &sandbox.run("decompose tones.csv --json --method packets --wavelet db20 --level 3").json()[0]["parts"];
    assert_near(&packets[1]["band"][0], 62.5, 1e-6);
    assert_near(&packets[1]["energy_share"], 0.2, 0.03);
}

#[test]
fn npy_holds_the_same_parts_in_rows() {
    let sandbox = with_tones();
    for name in ["parts.csv", "parts.npy"] {
        sandbox.run(&format!("decompose tones.csv --max-imfs 1 -o {name}")).succeeds();
    }
    let (rows, npy) = (rows(&sandbox.read("parts.csv")), std::fs::read(sandbox.path("parts.npy")).unwrap());
    let values: Vec<u8> = (0..2).flat_map(|part| rows.iter().flat_map(move |row| row[part].to_le_bytes())).collect();
    assert!(String::from_utf8_lossy(npy.strip_suffix(&values[..]).unwrap()).contains("(2, 1000)"));
}

#[test]
fn the_seed_decides_the_result_and_the_threads_do_not() {
    let sandbox = with_tones();
    let run = |flags| sandbox.run(&format!("decompose tones.csv --method ceemdan --trials 12 --json {flags}")).json();
    assert_eq!(run("--threads 1"), run("--threads 3"));
    assert_ne!(run("--seed 1"), run("--seed 2"));
}

#[test]
fn without_a_rate_frequencies_are_per_sample() {
    let sandbox = Sandbox::new();
    sandbox.write("bare.txt", two_tones().iter().map(|sample| format!("{sample}\n")).collect::<String>());
    assert!(sandbox.run("decompose bare.txt").succeeds().stdout.contains("cycles/sample"));
    let found = &sandbox.run("decompose bare.txt --json").json()[0];
    assert!(found["sample_rate"].is_null());
    assert_near(&found["parts"][0]["mean_frequency"], 0.1, 0.001);
    let slow = &sandbox.run("decompose bare.txt --json --sample-rate 0.016667").json()[0];
    assert_near(&slow["parts"][0]["mean_frequency"], 0.1 / 60.0, 2e-5);
    sandbox.run("decompose bare.txt --resample 500").fails_saying(&["bare.txt", "--sample-rate"]);
}

#[test]
fn one_of_several_channels_must_be_chosen() {
    let sandbox = Sandbox::new();
    let lines: String = two_tones().iter().map(|sample| format!("{sample},{}\n", sample * sample)).collect();
    sandbox.write("two.csv", format!("torque,current\n{lines}"));
    sandbox.run("decompose two.csv").fails_saying(&["two.csv", "torque", "current", "--channel"]);
    assert_eq!(sandbox.run("decompose two.csv --channel current --json").json()[0]["channel"], "current");
}

#[test]
fn bad_input_is_named_and_nothing_is_overwritten() {
    let sandbox = with_tones();
    let mut holed = two_tones();
    holed[41] = f64::NAN;
    sandbox.write("holed.csv", signal_csv(&holed));
    sandbox.write("parts.csv", "kept");
    for (arguments, words) in [
        ("holed.csv", &["holed.csv", "torque", "41"][..]),
        ("absent.csv", &["absent.csv"]),
        (".", &["data set"]),
        ("tones.csv --method eemd --trials 0", &["trials"]),
        ("tones.csv --method emd --trials 5", &["--trials", "ceemdan"]),
        ("tones.csv --method vmd --max-imfs 3", &["--max-imfs"]),
        ("tones.csv --method packets --wavelet db99", &["db99"]),
    ] {
        sandbox.run(&format!("decompose {arguments} -o parts.csv")).fails_saying(words);
        assert_eq!(sandbox.read("parts.csv"), "kept");
    }
    sandbox.run("decompose tones.csv -o tones.csv").fails_saying(&["not be overwritten"]);
    assert_eq!(sandbox.run("decompose tones.csv --method ceemdam").status, Some(2));
}
