//! How recordings are cut into windows.
//!
//! Windows follow one another from the first sample of each unbroken stretch, with no overlap, and what is left over
//! is unused. Training takes an even spread of the same windows that prediction and the live engine see.

use std::ops::Range;

use loadsift_conventions::clock::Clock;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

/// The fewest samples in a window, or in a piece of one.
pub const MIN_SAMPLES: usize = 8;

/// What a model takes as one window.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "snake_case", tag = "kind")]
pub enum Windowing {
    /// A fixed number of samples.
    Fixed {
        /// Samples in a window.
        length: usize,
    },
    /// Each recording whole, because those trained on were uneven. Half the shortest to twice the longest is taken.
    Whole {
        /// The shortest training recording.
        shortest: usize,
        /// The median training length.
        median: usize,
        /// The longest training recording.
        longest: usize,
    },
}

impl Windowing {
    /// The window's length, or the median training length where recordings are taken whole.
    pub fn length(self) -> usize {
        match self {
            Self::Fixed { length } | Self::Whole { median: length, .. } => length,
        }
    }

    /// The shortest window that training saw.
    pub fn shortest(self) -> usize {
        match self {
            Self::Fixed { length } | Self::Whole { shortest: length, .. } => length,
        }
    }

    /// The longest window that training saw.
    pub fn longest(self) -> usize {
        match self {
            Self::Fixed { length } | Self::Whole { longest: length, .. } => length,
        }
    }

    /// The same span of time at so many times the rate.
    pub fn scaled(self, factor: f64) -> Self {
        let scaled = |samples: usize| ((samples as f64 * factor).round() as usize).max(1);
        match self {
            Self::Fixed { length } => Self::Fixed { length: scaled(length) },
            Self::Whole { shortest, median, longest } => {
                Self::Whole { shortest: scaled(shortest), median: scaled(median), longest: scaled(longest) }
            }
        }
    }

    /// How many windows an unbroken stretch of so many samples holds.
    pub fn count(self, samples: usize) -> usize {
        match self {
            Self::Fixed { length } => samples / length.max(1),
            Self::Whole { shortest, longest, .. } => {
                usize::from(samples >= shortest.div_ceil(2) && samples / 2 <= longest)
            }
        }
    }

    /// The windows of a recording of so many samples, or why it has none.
    pub fn spans(self, samples: usize, clock: &Clock) -> Result<Vec<Range<usize>>> {
        let mut spans = Vec::new();
        for stretch in clock.stretches(samples) {
            let length = if let Self::Fixed { length } = self { length } else { stretch.len() };
            let starts = (0..self.count(stretch.len())).map(|turn| stretch.start + turn * length);
            spans.extend(starts.map(|start| start..start + length));
        }
        if spans.is_empty() {
            let longest = clock.stretches(samples).map(|stretch| stretch.len()).max().unwrap_or(0);
            return Err(self.refusal(longest, longest < samples));
        }
        Ok(spans)
    }

    pub(crate) fn refusal(self, samples: usize, has_gaps: bool) -> Error {
        match self {
            Self::Fixed { length } => Error::TooShort { samples, needed: length, has_gaps },
            Self::Whole { shortest, longest, .. } => Error::OtherLength { samples, shortest, longest, has_gaps },
        }
    }
}

/// At most `wanted` of the positions `0..count`, each in the middle of an equal share.
pub fn evenly(count: usize, wanted: usize) -> impl Iterator<Item = usize> {
    let taken = wanted.min(count);
    (0..taken).map(move |share| (2 * share + 1) * count / (2 * taken))
}

/// The same stretch of every channel.
pub fn cut<'a>(channels: &[&'a [f64]], span: &Range<usize>) -> Vec<&'a [f64]> {
    channels.iter().map(|samples| &samples[span.clone()]).collect()
}

/// Whether every channel holds one value throughout.
pub fn is_flat(channels: &[impl AsRef<[f64]>]) -> bool {
    channels.iter().map(AsRef::as_ref).all(|samples| samples.iter().all(|&sample| sample == samples[0]))
}

/// Tells recordings apart by an even sample of their values, without storing any. Model files hold these.
pub fn fingerprint(channels: &[&[f64]]) -> u64 {
    let mut halves = [crc32fast::Hasher::new(), crc32fast::Hasher::new()];
    for samples in channels {
        let picked = evenly(samples.len(), 256).map(|at| samples[at]);
        picked.enumerate().for_each(|(turn, sample)| halves[turn % 2].update(&sample.to_le_bytes()));
    }
    halves.into_iter().fold(0, |print, half| print << 32 | u64::from(half.finalize()))
}
