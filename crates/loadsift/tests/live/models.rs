//! Small models of tones at 1 kHz.

use std::sync::{Arc, LazyLock};

use loadsift::{Model, Recipe, Silent, Trainer, train};

use crate::clips::{Labels, dataset_of};

pub const WINDOW: usize = 64;
pub const LOW: f64 = 60.0;
pub const HIGH: f64 = 300.0;

/// Names `low` and `high` from two channels.
pub static CLASSES: LazyLock<Arc<Model>> = LazyLock::new(|| classifier(|_| 8 * WINDOW));
/// The same from whole recordings of 80 to 124 samples.
pub static WHOLE: LazyLock<Arc<Model>> = LazyLock::new(|| classifier(|run| 80 + 4 * run));
/// Gives the amplitude of a low tone.
pub static NUMBERS: LazyLock<Arc<Model>> = LazyLock::new(|| {
    let amplitudes: Vec<f64> = (1..=12).map(f64::from).collect();
    let recordings = amplitudes.iter().enumerate().map(|(run, &size)| tone(LOW, size, 8 * WINDOW, run)).collect();
    trained(recordings, Labels::numbers(amplitudes), "time")
});

/// Two channels of a tone, with noise that differs by `run`.
pub fn tone(hz: f64, amplitude: f64, samples: usize, run: usize) -> Vec<Vec<f64>> {
    let sample = |channel: usize, at: usize| {
        let noise = (((at + 7919 * (2 * run + channel)) as f64 * 12.9898).sin() * 43758.5453).fract();
        amplitude * (std::f64::consts::TAU * hz * at as f64 / 1000.0).sin() + 0.3 * noise
    };
    (0..2).map(|channel| (0..samples).map(|at| sample(channel, at)).collect()).collect()
}

pub fn slices(channels: &[Vec<f64>], span: std::ops::Range<usize>) -> Vec<&[f64]> {
    channels.iter().map(|samples| &samples[span.clone()]).collect()
}

fn classifier(length: fn(usize) -> usize) -> Arc<Model> {
    let recordings = (0..12).map(|run| tone([LOW, HIGH][run % 2], 1.0, length(run), run)).collect();
    trained(recordings, Labels::classes(&["low", "high"].repeat(6)), "band-energies")
}

fn trained(recordings: Vec<Vec<Vec<f64>>>, values: Labels, family: &str) -> Arc<Model> {
    let is_even = recordings.iter().all(|recording| recording[0].len() == recordings[0][0].len());
    let window = if is_even { WINDOW.to_string() } else { "'recording'".to_owned() };
    let recipe = format!(
        "window.length = {window}\nfeatures = [{{ family = '{family}' }}]\nscale.method = 'standard'\nmodel.method = 'ridge'"
    );
    let dataset = dataset_of(recordings, &["x", "y"], values, None);
    let trainer = Trainer::new(&dataset, train::Options::default(), &Silent);
    Arc::new(trainer.train(&Recipe::parse(&recipe, "test").unwrap()).unwrap().model)
}
