//! Every format, through the public interface. `tests/files/make.py` wrote the binary files.

mod binary;
mod blocks;
mod cases;
mod clocks;
mod damage;
mod instruments;
mod layouts;
mod random;
mod reference;
mod tables;
mod text;
mod writing;

use std::io::Write;
use std::path::{Path, PathBuf};

use loadsift_conventions::{Advice, Notice};
use loadsift_formats::{ReadOptions, Result, SignalFile, read};

const RATE: f64 = 500.0;

/// What a column holds in each row.
type ByRow<T = String> = fn(usize) -> T;

/// The two signals of every fixture. All their values are exact in 8 bits.
fn signals() -> [Vec<f64>; 2] {
    let signal = |value: fn(i32) -> f64| (0..64).map(value).collect();
    [signal(|i| f64::from(i * 37 % 101 - 50) / 64.0), signal(|i| f64::from(i * i % 29 - 14) / 16.0)]
}

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files").join(name)
}

fn with_file<T>(contents: impl AsRef<[u8]>, then: impl FnOnce(&Path) -> T) -> T {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(contents.as_ref()).unwrap();
    then(file.path())
}

fn read_with(contents: impl AsRef<[u8]>, options: &ReadOptions) -> Result<SignalFile> {
    with_file(contents, |path| read(path, options))
}

fn read_bytes(contents: impl AsRef<[u8]>) -> Result<SignalFile> {
    read_with(contents, &ReadOptions::default())
}

fn wanting(names: &[&str]) -> ReadOptions {
    ReadOptions { channels: Some(names.iter().map(|name| name.to_string()).collect()), ..ReadOptions::default() }
}

fn samples(file: &SignalFile) -> Vec<&[f64]> {
    file.channels.iter().map(|channel| &channel.samples[..]).collect()
}

fn names(file: &SignalFile) -> Vec<&str> {
    file.channels.iter().map(|channel| channel.name.as_str()).collect()
}

/// The one notice of a file.
#[track_caller]
fn notice(file: &SignalFile) -> Notice {
    assert_eq!(file.notices.len(), 1, "{:?}", file.notices);
    file.notices[0].clone()
}

/// Hints are spelled as the command line does.
fn spelled(message: impl Advice) -> String {
    message.explain(|hint| format!("--{} {}", hint.setting.name('-'), hint.value.as_deref().unwrap_or("")))
}

#[track_caller]
fn assert_says(message: impl Advice, parts: &[&str]) {
    let text = spelled(message);
    assert!(parts.iter().all(|part| text.contains(part)), "expected all of {parts:?} in: {text}");
}
