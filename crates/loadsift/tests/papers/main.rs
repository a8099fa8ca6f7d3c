//! Comparisons, the papers' studies and their recipes, on small generated data.

#[path = "../clips/mod.rs"]
mod clips;
mod compare;
mod studies;

use loadsift::compare::{Comparison, Options, Study, StudyTable};
use loadsift::{Dataset, Result, Silent, Trainer};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::clips::{Labels, dataset_of};

fn compare(dataset: &Dataset, study: &Study, paper_protocol: bool) -> Result<Comparison> {
    Trainer::new(dataset, Default::default(), &Silent).compare(study, &Options { paper_protocol })
}

#[track_caller]
fn table<'a>(comparison: &'a Comparison, id: &str) -> &'a StudyTable {
    comparison.tables.iter().find(|table| table.id == id).unwrap_or_else(|| panic!("no table `{id}`"))
}

#[track_caller]
fn cell(table: &StudyTable, row: &str, column: &str) -> f64 {
    let line = table.rows.iter().chain(&table.footer).find(|line| line.name == row).expect("no such row");
    line.values[table.columns.iter().position(|one| one.name == column).expect("no such column")].expect("no value")
}

/// A noisy tone at 1 kHz for each `(hz, samples)`, in each of `channels`.
fn tones(recordings: &[(f64, usize)], channels: usize, values: Labels) -> Dataset {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut tone = |hz: f64, samples: usize| {
        let sample =
            |at: usize| (std::f64::consts::TAU * hz * at as f64 / 1000.0).sin() + random.random_range(-0.3..0.3);
        (0..samples).map(sample).collect::<Vec<f64>>()
    };
    let signals = recordings.iter().map(|&(hz, samples)| (0..channels).map(|_| tone(hz, samples)).collect()).collect();
    dataset_of(signals, &["ch1", "ch2", "ch3"][..channels], values, None)
}

/// Recordings that are `low` and `high` by turns.
fn two_classes(count: usize, samples: impl Fn(usize) -> usize, channels: usize) -> Dataset {
    let recordings: Vec<_> = (0..count).map(|at| ([40.0, 300.0][at % 2], samples(at))).collect();
    let labels: Vec<_> = (0..count).map(|at| ["low", "high"][at % 2]).collect();
    tones(&recordings, channels, Labels::classes(&labels))
}
