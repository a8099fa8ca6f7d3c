//! The formats of standard input, and faults in them.

use std::fs::File;

use serde_json::{Value, json};

use super::running::{command, piped};
use super::{WINDOW, field, high, low, raw};
use crate::sandbox::{Outcome, Sandbox, signal_csv};

fn verdicts(lines: &[Value]) -> [Vec<Value>; 4] {
    ["start", "prediction", "confidence", "unfamiliar"].map(|key| field(lines, key))
}

fn rows(samples: &[f64], row: impl Fn(usize, f64) -> String) -> String {
    samples.iter().enumerate().map(|(at, &sample)| row(at, sample) + "\n").collect()
}

fn json_lines(blocks: impl IntoIterator<Item = Value>) -> String {
    blocks.into_iter().map(|block| format!("{block}\n")).collect()
}

#[test]
fn every_format_gives_the_bits_that_predict_gives() {
    let sandbox = Sandbox::with_model();
    // Multiples of 1/1024 are exact in every format. A blend of the tones keeps the confidence off its limit.
    let blend = |(at, (low, high)): (usize, (f64, f64))| low + (high - low) * at as f64 / (6 * WINDOW) as f64;
    let counts: Vec<_> = low(6).into_iter().zip(high(6)).enumerate().map(blend).map(|x| (1024.0 * x) as i16).collect();
    let samples: Vec<_> = counts.iter().map(|&count| f64::from(count) / 1024.0).collect();
    sandbox.write("new.csv", signal_csv(&samples));
    let expected = verdicts(&sandbox.run("predict m.loadsift new.csv --windows --json").json());
    assert_eq!((&expected[1][0], &expected[1][5]), (&json!("low"), &json!("high")));

    let german = rows(&samples, |at, x| format!("{:.3};7;{x}", at as f64 / 1000.0).replace('.', ","));
    let blocks = |block: fn(&[f64]) -> Value| json_lines(samples.chunks(50).map(block)).into_bytes();
    let inputs: [(&str, Vec<u8>); 12] = [
        ("", signal_csv(&samples).into()),
        ("", rows(&samples, |_, x| x.to_string()).trim_end().into()),
        ("", format!("\u{feff}Rig 3\n\nZeit;speed;Torque (Nm)\n{german}").replace('\n', "\r\n").into()),
        ("--channels b", format!("a\tb\n{}", rows(&samples, |_, x| format!("0.5\t{x}"))).into()),
        ("--format f64", raw(&samples)),
        ("--format f32", samples.iter().flat_map(|&x| (x as f32).to_le_bytes()).collect()),
        ("--format i16 --scale 0.0009765625", counts.iter().flat_map(|count| count.to_le_bytes()).collect()),
        ("", blocks(|block| json!(block))),
        ("", blocks(|block| json!({ "samples": [block], "sample_rate": 1000 }))),
        ("", blocks(|block| json!({ "rig": "3", "speed": [1], "Torque (Nm)": block }))),
        ("", json_lines(samples.iter().map(|x| json!({ "torque": x }))).into()),
        ("--replay new.csv --speed 100", Vec::new()),
    ];
    for (flags, input) in inputs {
        let ended = piped(&sandbox, flags, &input);
        assert_eq!(verdicts(&ended.lines), expected, "{flags} {:.80}", String::from_utf8_lossy(&input));
        ended.reports(json!({ "windows": 6 }), &[]);
    }
}

#[test]
fn channels_are_matched_by_name_or_interleaved() {
    let sandbox = Sandbox::with_runs();
    let table = |header: &str, a: &[f64], b: &[f64]| format!("{header}\n{}", rows(a, |at, a| format!("{a},{}", b[at])));
    for run in 0..4 {
        let (low, high) = (&low(8)[run..], &high(8)[run..]);
        sandbox.write(&format!("two/up/{run}.csv"), table("x,y", &low[..600], high));
        sandbox.write(&format!("two/down/{run}.csv"), table("x,y", &high[..600], low));
    }
    sandbox.run("train two --sample-rate 1000 --recipe quick.toml --no-evaluate -o m.loadsift").succeeds();
    let (x, y) = (low(1), high(1));
    let interleaved: Vec<_> = x.iter().zip(&y).flat_map(|(&x, &y)| [x, y]).collect();
    for (flags, input) in [
        ("", table("y,x", &y, &x).into_bytes()),
        ("", json_lines([json!({ "y": y, "x": x })]).into()),
        ("", json_lines([json!([x, y])]).into()),
        ("--format f64", raw(&interleaved)),
    ] {
        assert_eq!(field(&piped(&sandbox, flags, input).lines, "prediction"), ["up"]);
    }
    piped(&sandbox, "", table("a,b", &x, &y)).reports(json!({ "windows": 1 }), &["by position"]);
}

#[test]
fn the_state_is_debounced_and_changes_can_be_printed_alone() {
    let (sandbox, input) = (Sandbox::with_model(), raw(&[low(2), high(1), low(1), high(4)].concat()));
    let lines = piped(&sandbox, "--format f64", &input).lines;
    assert_eq!(field(&lines, "prediction"), ["low", "low", "high", "low", "high", "high", "high", "high"]);
    assert_eq!(field(&lines, "state"), ["low", "low", "low", "low", "low", "low", "high", "high"]);
    assert!(lines.iter().all(|line| line["latency_ms"].as_f64().is_some_and(|latency| latency > 0.0)));
    assert_eq!(field(&piped(&sandbox, "--format f64 --changes", &input).lines, "start"), [0, 6 * WINDOW]);
    assert_eq!(field(&piped(&sandbox, "--format f64 --hop 50ms", raw(&low(2))).lines, "start"), [0, 50, 100]);
}

#[test]
fn bad_lines_are_reported_and_no_window_spans_them() {
    let mut lines: Vec<String> = signal_csv(&low(10)).lines().map(str::to_owned).collect();
    for (sample, line) in [(10, "0.01,oops"), (200, "0.2,NaN"), (210, "0.21,\"1"), (500, "0.5"), (510, "0.51,1,2")] {
        lines[sample + 1] = line.to_owned();
    }
    lines[801] = "9".repeat(9 << 20);
    lines.drain(1001..1011);
    let ended = piped(&Sandbox::with_model(), "", lines.join("\n"));
    assert_eq!(field(&ended.lines, "start"), [11, 211, 339, 511, 639, 801, 1000, 1128]);
    ended.reports(
        json!({ "windows": 8, "bad_lines": 5, "missing_samples": 1, "gaps": 1 }),
        &[
            "line 12:",
            "`oops`",
            "line 202: `torque` is missing",
            "line 802 is longer than 8 MiB",
            "a gap before sample 1000",
        ],
    );
}

#[test]
fn json_blocks_show_their_gaps() {
    let (sandbox, block) = (Sandbox::with_model(), &low(1)[..100]);
    let numbered = |key: &str, numbers: &[u64]| json_lines(numbers.iter().map(|n| json!({ key: n, "samples": block })));
    let ended = piped(&sandbox, "", numbered("seq", &[4, 6, 6, 7]));
    assert_eq!(field(&ended.lines, "start"), [100]);
    ended.reports(json!({ "windows": 1, "gaps": 1, "bad_messages": 1 }), &["block 6 follows block 4", "twice"]);

    let ended = piped(&sandbox, "", numbered("start", &[500, 900, 1000]));
    assert_eq!(field(&ended.lines, "start"), [900]);
    ended.reports(json!({ "windows": 1, "gaps": 1 }), &["expected sample 600, but got 900"]);

    let (good, deep) = (json!(block), "[".repeat(100_000));
    let bad = ["[1, 2", "[1, \"a\"]", "[[1], [2]]", "{\"speed\": [1]}", "{\"samples\": 1, \"sample_rate\": 5}", &deep];
    let ended = piped(&sandbox, "", format!("{good}\n{}\n{good}\n{good}\n[null]\n{good}", bad.join("\n")));
    assert_eq!(field(&ended.lines, "start"), [100]);
    ended.reports(
        json!({ "windows": 1, "bad_lines": 6, "missing_samples": 1 }),
        &["line 2: expected a JSON", "line 3: expected a number", "got 2", "`torque`", "1000 Hz", "sample 300 is NaN"],
    );
}

#[test]
fn input_without_a_window_says_why() {
    let sandbox = Sandbox::with_model();
    piped(&sandbox, "", "").reports(json!({}), &["128 samples"]);
    piped(&sandbox, "", "no\nnumbers\n").reports(json!({ "bad_lines": 2 }), &["lines 1 to 2", "--format"]);
    piped(&sandbox, "--format f32", [0; 6]).reports(json!({ "missing_samples": 1 }), &["cut short"]);
}

#[test]
fn a_flood_of_faults_is_counted_but_not_all_told() {
    let ended = piped(&Sandbox::with_model(), "--format json", "?\n".repeat(20_000));
    ended.reports(json!({ "bad_lines": 20_000 }), &["line 20:"]);
    assert!(ended.stderr.lines().count() < 200);
}

#[test]
fn input_that_does_not_suit_the_model_is_refused() {
    let sandbox = Sandbox::with_model();
    let run = |flags: &str, input: String| {
        sandbox.write("in.csv", input);
        Outcome::of(command(&sandbox, flags).stdin(File::open(sandbox.path("in.csv")).unwrap()))
    };
    run("", format!("a,b\n{}", rows(&low(1), |_, x| format!("{x},{x}")))).fails_saying(&["`a`, `b`", "`torque`"]);
    let slow = || format!("time,torque\n{}", rows(&low(1), |at, x| format!("{},{x}", at as f64 / 500.0)));
    run("", slow()).fails_saying(&["500 Hz", "1000 Hz", "--ignore-time"]);
    assert_eq!(run("--ignore-time", slow()).json().len(), 1);
    run("--sample-rate 48000", String::new()).fails_saying(&["48000 Hz", "1000 Hz"]);
    run("--format json --scale 2", String::new()).fails_saying(&["--scale"]);
}

#[test]
fn a_model_of_whole_recordings_takes_each_json_block_as_one() {
    let sandbox = Sandbox::with_runs();
    for run in 0..4 {
        sandbox.write(&format!("runs/low/{run}.csv"), signal_csv(&low(2)[run..150 + 10 * run]));
        sandbox.write(&format!("runs/high/{run}.csv"), signal_csv(&high(2)[run..150 + 10 * run]));
    }
    sandbox.write("whole.toml", crate::sandbox::QUICK_RECIPE.replace("128", "'recording'"));
    sandbox.run("train runs --recipe whole.toml --no-evaluate -o m.loadsift").succeeds();
    let ended = piped(&sandbox, "", json_lines([json!(low(2)[..140]), json!([1, 2]), json!(high(2)[..190])]));
    assert_eq!(field(&ended.lines, "start"), [0, 142]);
    assert_eq!(field(&ended.lines, "prediction"), ["low", "high"]);
    ended.reports(json!({ "windows": 2, "bad_lines": 1 }), &["line 2", "150 to 177"]);
    assert_eq!(field(&piped(&sandbox, "--format f64", raw(&low(3))).lines, "start"), [0, 168]);
}

#[test]
fn a_stream_that_is_joined_in_mid_line_has_one_bad_line() {
    let sandbox = Sandbox::with_model();
    let body = rows(&low(3), |at, sample| format!("{:.3},{sample:.4}", 12.0 + at as f64 / 1000.0));
    // What is left of `11.999,0.5312`, and of a row with an exponent.
    for fragment in ["999,0.5312", ",0.5312", "5312", ".5312", "e-3"] {
        let ended = piped(&sandbox, "", format!("{fragment}\n{body}"));
        assert_eq!(field(&ended.lines, "start"), [1, 1 + WINDOW, 1 + 2 * WINDOW], "{fragment}: {}", ended.stderr);
        ended.reports(json!({ "windows": 3, "bad_lines": 1 }), &["line 1"]);
    }
}
