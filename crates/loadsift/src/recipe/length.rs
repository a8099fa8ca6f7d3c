//! The length of a window, as a recipe or the command line gives it.

use std::fmt;
use std::str::FromStr;

use loadsift_conventions::units::parse_seconds;
use serde::{Deserialize, Deserializer, de};

/// A window length: `1024`, `"0.6s"`, `"250ms"` or `"recording"`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Length {
    /// This many samples.
    Samples(usize),
    /// This much time.
    Seconds(f64),
    /// Each recording is one window.
    Recording,
}

impl Length {
    /// The fewest samples in a window.
    pub const MIN_SAMPLES: usize = loadsift_runtime::window::MIN_SAMPLES;
    /// The most samples in a window.
    pub const MAX_SAMPLES: usize = 1 << 24;

    /// The length in samples at `sample_rate`, or `None` for a whole recording.
    ///
    /// # Errors
    /// The cause, if that is outside the limits.
    pub fn samples(self, sample_rate: f64) -> Result<Option<usize>, String> {
        let (samples, given) = match self {
            Self::Samples(samples) => (samples, format!("{samples} samples")),
            Self::Seconds(seconds) => {
                let samples = (seconds * sample_rate).round() as usize;
                (samples, format!("{seconds} s, which is {samples} samples at {sample_rate} Hz,"))
            }
            Self::Recording => return Ok(None),
        };
        let (least, most) = (Self::MIN_SAMPLES, Self::MAX_SAMPLES);
        if (least..=most).contains(&samples) {
            Ok(Some(samples))
        } else {
            Err(format!("a window of {given} is outside the limits of {least} to {most} samples"))
        }
    }
}

impl FromStr for Length {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let length = match text.trim() {
            word if word.eq_ignore_ascii_case("recording") => Some(Self::Recording),
            number if !number.ends_with(char::is_alphabetic) => number.parse().ok().map(Self::Samples),
            time => parse_seconds(time).filter(|&seconds| seconds > 0.0).map(Self::Seconds),
        };
        match length {
            Some(samples @ Self::Samples(_)) => samples.samples(1.0).map(|_| samples),
            Some(length) => Ok(length),
            None => Err(format!(
                "`{text}` is not a window length; give samples (1024), a time (\"0.6s\", \"250ms\") or \"recording\""
            )),
        }
    }
}

impl fmt::Display for Length {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Samples(samples) => write!(out, "{samples}"),
            Self::Seconds(seconds) => write!(out, "{seconds}s"),
            Self::Recording => out.write_str("recording"),
        }
    }
}

impl<'de> Deserialize<'de> for Length {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match toml::Value::deserialize(deserializer)? {
            toml::Value::String(text) => text.parse(),
            other => other.to_string().parse(),
        }
        .map_err(de::Error::custom)
    }
}
