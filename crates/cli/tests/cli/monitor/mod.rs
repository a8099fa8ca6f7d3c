//! `loadsift monitor`. Tests wait for what they expect, never for a time.

mod broker;
mod input;
mod mqtt;
mod running;
mod security;
mod timing;
mod ways_in;

use serde_json::Value;

use crate::sandbox::tone;

/// The window of the sandbox's model.
const WINDOW: usize = 128;

fn low(windows: usize) -> Vec<f64> {
    tone(40.0, windows * WINDOW, 11)
}

fn high(windows: usize) -> Vec<f64> {
    tone(300.0, windows * WINDOW, 12)
}

fn raw(samples: &[f64]) -> Vec<u8> {
    samples.iter().flat_map(|sample| sample.to_le_bytes()).collect()
}

/// One field of each line.
fn field(lines: &[Value], key: &str) -> Vec<Value> {
    lines.iter().map(|line| line[key].clone()).collect()
}
