//! Generated recordings, and quick ways to train on them.

use std::f64::consts::TAU;

use loadsift::train::Options;
use loadsift::{Dataset, Recipe, Silent, Trainer, Training};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::clips::{Labels, dataset_of};

pub const RATE: f64 = 1000.0;

/// A tone in noise, at a phase of its own.
pub fn hum(hz: f64, samples: usize, seed: usize) -> Vec<f64> {
    let mut random = ChaCha8Rng::seed_from_u64(seed as u64);
    let phase = random.random_range(0.0..TAU);
    (0..samples).map(|at| (TAU * hz * at as f64 / RATE + phase).sin() + random.random_range(-0.5..0.5)).collect()
}

pub fn dataset(signals: Vec<Vec<f64>>, values: Labels, groups: Option<Vec<String>>) -> Dataset {
    let recordings = signals.into_iter().map(|signal| vec![signal]).collect();
    dataset_of(recordings, &["x"], values, groups)
}

/// Recordings of these lengths, which are `low` (50 Hz), `mid` (120 Hz) and `high` (190 Hz) in turn.
pub fn three_loads(lengths: impl IntoIterator<Item = usize>) -> Dataset {
    let signals: Vec<_> =
        lengths.into_iter().enumerate().map(|(run, n)| hum(50.0 + 70.0 * (run % 3) as f64, n, run)).collect();
    let labels: Vec<_> = (0..signals.len()).map(|run| ["low", "mid", "high"][run % 3]).collect();
    dataset(signals, Labels::classes(&labels), None)
}

/// Recordings whose target is the amplitude of their tone, measured with an error of up to 0.1.
pub fn efficiencies(runs: std::ops::Range<usize>) -> (Vec<Vec<f64>>, Vec<f64>) {
    let run = |run: usize| {
        let mut random = ChaCha8Rng::seed_from_u64(!(run as u64));
        let size = random.random_range(1.0..2.0);
        (hum(80.0, 1024, run).iter().map(|sample| size * sample).collect(), size + random.random_range(-0.1..0.1))
    };
    runs.map(run).unzip()
}

/// A recipe with this window, cheap features and this learner.
pub fn recipe(window: &str, learner: &str) -> Recipe {
    let features = "features = [{ family = 'band-energies', bands = 16 }]\nscale.method = 'standard'";
    Recipe::parse(&format!("window.length = {window}\n{features}\nmodel.method = '{learner}'"), "test").unwrap()
}

pub fn train(dataset: &Dataset, recipe: &Recipe) -> Training {
    Trainer::new(dataset, Options::default(), &Silent).train(recipe).unwrap()
}

pub fn fit(dataset: &Dataset, recipe: &Recipe) -> Training {
    Trainer::new(dataset, Options { evaluate: false, ..Options::default() }, &Silent).train(recipe).unwrap()
}
