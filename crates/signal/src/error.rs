//! What can be wrong with a signal or a setting.

use std::fmt::Display;
use std::ops::RangeInclusive;

use crate::moments::sum_by;

/// Why a signal could not be processed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A sample is NaN or infinite.
    #[error("sample {index} is {value}; every sample must be a finite number")]
    NotFinite {
        /// Its position, from 0.
        index: usize,
        /// What was found.
        value: f64,
    },
    /// The signal has too few samples.
    #[error("the signal has {length} samples, but at least {needed} are needed")]
    TooShort {
        /// Samples received.
        length: usize,
        /// Samples needed.
        needed: usize,
    },
    /// A setting is out of range.
    #[error("`{name}` is {received}, but must be {expected}")]
    Setting {
        /// The setting, as users spell it.
        name: &'static str,
        /// The value received.
        received: String,
        /// The values allowed.
        expected: String,
    },
    /// A feature is beyond the range of a 64-bit float.
    #[error("the feature `{column}` overflows; give the samples in larger units")]
    Overflow {
        /// The feature's name.
        column: String,
    },
    /// Another error, in a named channel, feature family or denoiser.
    #[error("{place}: {cause}")]
    Within {
        /// Where it happened.
        place: String,
        /// What happened.
        cause: Box<Error>,
    },
    /// The caller raised its stop flag.
    #[error("stopped before the end")]
    Stopped,
}

/// A result with this crate's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// Refuses a setting.
    pub fn setting(name: &'static str, received: impl ToString, expected: impl ToString) -> Self {
        Self::Setting { name, received: received.to_string(), expected: expected.to_string() }
    }

    /// Says where this happened.
    pub(crate) fn within(self, place: String) -> Self {
        Self::Within { place, cause: Box::new(self) }
    }

    /// Refuses a value outside `allowed`.
    pub(crate) fn check_range<T: PartialOrd + Display>(
        name: &'static str,
        value: T,
        allowed: RangeInclusive<T>,
    ) -> Result<()> {
        if allowed.contains(&value) {
            return Ok(());
        }
        Err(Self::setting(name, value, format!("from {} to {}", allowed.start(), allowed.end())))
    }

    /// Refuses a share outside 0 to 1.
    pub(crate) fn check_share(name: &'static str, share: f64) -> Result<()> {
        Self::check_range(name, share, 0.0..=1.0)
    }

    /// Refuses a count outside `allowed`.
    pub(crate) fn check_count(name: &'static str, count: usize, allowed: RangeInclusive<usize>) -> Result<()> {
        match (*allowed.start(), *allowed.end()) {
            (least, usize::MAX) if count < least => Err(Self::setting(name, count, format!("at least {least}"))),
            _ => Self::check_range(name, count, allowed),
        }
    }

    /// Refuses a number that is not finite and above 0.
    pub(crate) fn check_positive(name: &'static str, value: f64) -> Result<()> {
        if value.is_finite() && value > 0.0 { Ok(()) } else { Err(Self::setting(name, value, "a number above 0")) }
    }

    /// Refuses a signal that is shorter than `needed`, or holds a NaN or an infinity.
    pub fn check_signal(signal: &[f64], needed: usize) -> Result<()> {
        if signal.len() < needed {
            return Err(Self::TooShort { length: signal.len(), needed });
        }
        // Only NaN and infinity times 0 are not 0, so the usual, clean case is one vectorised sum.
        if sum_by(signal, |sample| sample * 0.0) == 0.0 {
            return Ok(());
        }
        let index = signal.iter().take_while(|sample| sample.is_finite()).count();
        Err(Self::NotFinite { index, value: signal[index] })
    }
}
