//! What the user may choose about a stream, and the defaults that follow from the model.

use std::str::FromStr;
use std::time::Duration;

use loadsift_conventions::units::parse_seconds;

use crate::about::About;
use crate::error::{Error, Result};

/// The windows that a state is drawn from, where they do not overlap.
pub const LEAST_DEFAULT_DEBOUNCE: usize = 3;
const MOST_DEBOUNCE: usize = 10_000;
const LEAST_DEFAULT_TIMEOUT: Duration = Duration::from_secs(5);

/// How a stream is cut and debounced.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// From the start of one window to the start of the next. By default, the window's length.
    pub hop: Option<Hop>,
    /// How many windows the state is drawn from. By default 3, or one more than the windows that share a sample.
    pub debounce: Option<usize>,
    /// For a number, how far it must move to change the state. By default, a quarter of the width of its interval.
    pub deadband: Option<f64>,
    /// The silence after which a sensor is taken to be gone. By default 5 s, or two windows or hops if that is more.
    pub timeout: Option<Duration>,
    /// The stream's rate, where that is not the model's. Only a model that [resamples](About::resamples) takes another.
    pub sample_rate: Option<f64>,
    /// The conditions that never change, as `speed=1200`. The stream must hold the others.
    pub conditions: Vec<String>,
    /// Whether the blocks come from a data set that was opened for the model, and so have all its inputs at its rate.
    pub is_prepared: bool,
}

/// The step between windows: `256`, `"0.1s"` or `"50ms"`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hop {
    /// This many samples.
    Samples(usize),
    /// This much time.
    Seconds(f64),
}

impl FromStr for Hop {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match (text.trim().parse(), parse_seconds(text)) {
            (Ok(samples @ 1..), _) => Ok(Self::Samples(samples)),
            (_, Some(seconds)) if seconds > 0.0 => Ok(Self::Seconds(seconds)),
            _ => Err(format!("`{text}` is not a hop; give samples (256) or a time (0.1s, 50ms)")),
        }
    }
}

impl Settings {
    /// The hop in samples, for the model that `about` describes.
    pub fn hop(&self, about: &About) -> Result<usize> {
        let samples = match self.hop {
            None => about.window.length(),
            Some(Hop::Samples(samples)) => samples,
            Some(Hop::Seconds(seconds)) => (seconds * about.sample_rate).round() as usize,
        };
        if samples == 0 {
            return Err(Error::Hop { sample_rate: about.sample_rate });
        }
        Ok(samples)
    }

    /// The timeout, for the model that `about` describes.
    pub fn timeout(&self, about: &About) -> Result<Duration> {
        self.timeout_at_speed(about, 1.0)
    }

    /// The same for samples that come `speed` times as fast as they were taken, as in a replay.
    pub fn timeout_at_speed(&self, about: &About, speed: f64) -> Result<Duration> {
        let seconds = 2.0 * self.hop(about)?.max(about.window.length()) as f64 / about.sample_rate / speed;
        let two_windows = Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX);
        Ok(self.timeout.unwrap_or(two_windows.max(LEAST_DEFAULT_TIMEOUT)))
    }

    pub(super) fn debounce(&self, about: &About) -> Result<usize> {
        let sharing_a_sample = about.window.length().div_ceil(self.hop(about)?);
        match self.debounce {
            None => Ok((sharing_a_sample + 1).clamp(LEAST_DEFAULT_DEBOUNCE, MOST_DEBOUNCE)),
            Some(windows @ 1..=MOST_DEBOUNCE) => Ok(windows),
            Some(given) => Err(Error::Debounce { given, most: MOST_DEBOUNCE }),
        }
    }

    pub(super) fn deadband(&self) -> Result<Option<f64>> {
        match self.deadband {
            Some(width) if !(width.is_finite() && width >= 0.0) => Err(Error::Deadband(width)),
            sound => Ok(sound),
        }
    }
}
