//! When the monitor speaks, waits and ends.

use std::io::{Read, Write};
use std::time::{Duration, Instant};

use serde_json::json;

use super::running::{Process, Running, command, piped};
use super::{WINDOW, field, high, low, raw};
use crate::sandbox::{Sandbox, signal_csv};

#[test]
fn a_verdict_comes_while_the_input_is_open_and_sigterm_ends_cleanly() {
    let sandbox = Sandbox::with_model();
    let block = format!("{}\n", json!(low(1)));
    for (flags, input) in [("", signal_csv(&low(1)).into_bytes()), ("", block.into()), ("--format f64", raw(&low(1)))] {
        let mut monitor = Running::start(&mut command(&sandbox, &format!("--threads 1 {flags}")));
        monitor.send(input);
        assert_eq!(monitor.line()["state"], "low");
        monitor.terminate().reports(json!({ "windows": 1 }), &[]);
    }
}

#[test]
fn a_silent_sensor_turns_the_state_to_no_signal() {
    let sandbox = Sandbox::with_model();
    let mut monitor = Running::start(&mut command(&sandbox, "--timeout 0.2 --changes"));
    monitor.send(format!("{}\n", json!(low(2)[..WINDOW + 30])));
    assert_eq!(monitor.line()["state"], "low");
    assert_eq!(monitor.line(), json!({ "start": WINDOW, "prediction": null, "state": "no signal", "changed": true }));
    monitor.send(format!("{}\n", json!(high(1))));
    let line = monitor.line();
    assert_eq!((&line["start"], &line["state"]), (&json!(WINDOW + 30), &json!("high")));
    monitor.end().reports(json!({ "windows": 2, "gaps": 1 }), &["after a silence"]);
}

#[test]
fn standard_input_waits_and_loses_nothing() {
    let ended = piped(&Sandbox::with_model(), "--format f64 --backlog 1 --hop 4", raw(&low(40)));
    assert_eq!(field(&ended.lines, "start"), (0..=39 * WINDOW).step_by(4).collect::<Vec<_>>());
}

#[test]
fn a_closed_pipe_ends_it_cleanly() {
    let sandbox = Sandbox::with_model();
    let mut monitor = Process::start(&mut command(&sandbox, "--format f64"));
    drop(monitor.0.stdout.take());
    monitor.0.stdin.as_ref().unwrap().write_all(&raw(&low(1))).unwrap();
    assert_eq!(monitor.status(), Some(0));
    let mut stderr = String::new();
    monitor.0.stderr.take().unwrap().read_to_string(&mut stderr).unwrap();
    assert!(stderr.starts_with(r#"{"windows":1,"#), "{stderr}");
}

#[test]
fn a_replay_takes_as_long_as_its_recordings_and_keeps_them_apart() {
    let sandbox = Sandbox::with_model();
    sandbox.write("new/1.csv", signal_csv(&low(2)[..200]));
    sandbox.write("new/2.csv", signal_csv(&high(2)));
    let began = Instant::now();
    let lines = piped(&sandbox, "--replay new", "").lines;
    assert!(began.elapsed() >= Duration::from_millis(456));
    assert_eq!(field(&lines, "start"), [0, 200, 328]);
    assert_eq!(field(&lines, "prediction"), ["low", "high", "high"]);
}
