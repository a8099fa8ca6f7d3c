//! Data sets in every layout, through the public interface.

mod channels;
mod checks;
mod clocks;
mod conditions;
mod groups;
mod layouts;
mod loading;
mod logs;
mod long;
mod manifests;
mod names;
mod rates;
mod real;
mod references;

use std::fs;
use std::path::PathBuf;

use loadsift_conventions::{Advice, Hint, Notice};
use loadsift_data::{Dataset, Error, Expected, Finding, Options, Values};
use loadsift_runtime::Answers;
use loadsift_runtime::gate::Gate;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// A folder that is removed after the test.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    /// Writes a file of one noisy channel, `x`, for each name. No two are alike.
    fn with_signals(names: &[&str]) -> Self {
        let folder = Self::new();
        names.iter().zip(0..).for_each(|(name, seed)| _ = folder.write(name, csv("x", &[&noise(seed, 100)])));
        folder
    }

    fn open(&self, options: &Options) -> Result<Dataset, Error> {
        Dataset::labelled(self.0.path(), options)
    }

    fn with_manifest(&self, manifest: &str) -> Result<Dataset, Error> {
        Dataset::labelled(&self.write("list.csv", manifest), &at_1_khz())
    }
}

fn noise(seed: u64, length: usize) -> Vec<f64> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    (0..length).map(|_| random.random_range(-1.0..1.0)).collect()
}

fn times(rate: f64, length: usize) -> Vec<f64> {
    (0..length).map(|index| index as f64 / rate).collect()
}

fn csv(heading: &str, columns: &[&[f64]]) -> String {
    let row = |index: usize| columns.iter().map(|column| column[index].to_string()).collect::<Vec<_>>().join(",");
    (0..columns[0].len()).fold(format!("{heading}\n"), |text, index| text + &row(index) + "\n")
}

fn at_1_khz() -> Options {
    Options { sample_rate: Some(1000.0), ..Options::default() }
}

fn for_model(channels: &[&str]) -> Options {
    let (channels, units) = channels.iter().map(|name| (name.to_string(), None)).unzip();
    let gate = Gate {
        channels,
        units,
        sample_rate: Some(1000.0),
        slower_rates: Vec::new(),
        conditions: 0,
        owner: "the model".to_owned(),
    };
    let expect = Expected {
        gate,
        target: "efficiency".to_owned(),
        answers: Answers::Numbers,
        conditions: Vec::new(),
        resamples: false,
    };
    Options { expect: Some(expect), ..at_1_khz() }
}

fn samples(dataset: &Dataset) -> Vec<Vec<Vec<f64>>> {
    let all: Vec<_> = (0..dataset.recordings.len()).collect();
    dataset.map(&all, |_, channels| Ok::<_, Error>(channels.iter().map(|channel| channel.to_vec()).collect())).unwrap()
}

fn labels(dataset: &Dataset) -> Vec<&str> {
    let Values::Classes { names, labels } = &dataset.target.as_ref().unwrap().values else { panic!("not classes") };
    labels.iter().map(|&label| names[label].as_str()).collect()
}

/// The first sample and the length of each recording.
fn spans(dataset: &Dataset) -> Vec<(usize, usize)> {
    dataset.recordings.iter().map(|recording| (recording.start, recording.length)).collect()
}

fn mean_target(dataset: &Dataset, recording: usize, span: std::ops::Range<usize>) -> f64 {
    dataset.truth(recording, &span).unwrap().number().unwrap()
}

fn groups(dataset: &Dataset) -> Vec<usize> {
    dataset.recordings.iter().map(|recording| recording.group).collect()
}

/// Something that the user gets to read, with its hints spelled as the command line does.
trait Words {
    fn words(&self) -> String;
}

fn flag(hint: &Hint) -> String {
    format!("--{} {}", hint.setting.name('-'), hint.value.as_deref().unwrap_or(""))
}

impl Words for Error {
    fn words(&self) -> String {
        self.explain(flag)
    }
}

impl Words for Notice {
    fn words(&self) -> String {
        self.explain(flag)
    }
}

impl Words for Vec<Notice> {
    fn words(&self) -> String {
        self.iter().map(Notice::words).collect()
    }
}

impl Words for Finding {
    fn words(&self) -> String {
        self.to_string()
    }
}

impl Words for String {
    fn words(&self) -> String {
        self.clone()
    }
}

impl<T: Words> Words for &T {
    fn words(&self) -> String {
        T::words(self)
    }
}

#[track_caller]
fn assert_says(said: impl Words, parts: &[&str]) {
    let text = said.words();
    assert!(parts.iter().all(|part| text.contains(part)), "expected all of {parts:?} in: {text}");
}
