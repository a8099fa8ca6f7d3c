//! How recordings are cut into windows.
//!
//! Windows follow one another from a recording's first sample, with no overlap, and what is left over is unused.
//! Training takes an even spread of the same windows that prediction and the live engine see.

use std::ops::Range;

use loadsift_formats::names::listed;
use serde::{Deserialize, Serialize};

use crate::dataset::Dataset;
use crate::{Error, Result};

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
    pub(crate) fn shortest(self) -> usize {
        match self {
            Self::Fixed { length } | Self::Whole { shortest: length, .. } => length,
        }
    }

    pub(crate) fn count(self, samples: usize) -> usize {
        match self {
            Self::Fixed { length } => samples / length.max(1),
            Self::Whole { shortest, .. } => usize::from(samples >= shortest.div_ceil(2)),
        }
    }

    /// Names the recordings that are too short for a window, if there are any.
    pub(crate) fn caveat_on_short(self, dataset: &Dataset) -> Option<String> {
        let short = dataset.recordings.iter().filter(|recording| self.count(recording.length) == 0);
        let (names, window): (Vec<_>, _) = (short.map(|recording| &recording.name).collect(), self.shortest());
        (!names.is_empty())
            .then(|| format!("Left out as too short for a window of {window} samples: {}.", listed(&names)))
    }

    /// The windows of a recording of `samples` samples.
    pub fn spans(self, samples: usize) -> Result<Vec<Range<usize>>> {
        match self {
            Self::Fixed { length } if samples < length => {
                Err(Error::Unsuitable(format!("has {samples} samples, but the model's window needs {length}")))
            }
            Self::Fixed { length } => Ok((0..self.count(samples)).map(|i| i * length..(i + 1) * length).collect()),
            Self::Whole { shortest, longest, .. } if self.count(samples) == 0 || samples / 2 > longest => {
                Err(Error::Unsuitable(format!(
                    "has {samples} samples, but the model takes whole recordings and was trained on {shortest} to \
                     {longest} samples"
                )))
            }
            Self::Whole { .. } => Ok(std::iter::once(0..samples).collect()),
        }
    }
}

/// One window of a data set.
#[derive(Clone, Debug, Deserialize, Eq, PartialEq, Serialize)]
pub struct Window {
    /// The index of its recording.
    pub recording: usize,
    /// Its samples within that recording.
    pub span: Range<usize>,
}

impl Window {
    /// Those of `windows`, which are in order of recording, that belong to `recording`.
    pub(crate) fn of_recording(windows: &[Self], recording: usize) -> &[Self] {
        let rest = &windows[windows.partition_point(|window| window.recording < recording)..];
        &rest[..rest.partition_point(|window| window.recording == recording)]
    }

    /// At most `per_recording` windows from each recording, spread evenly over it, in order. A short one has none.
    pub(crate) fn spread(dataset: &Dataset, windowing: Windowing, per_recording: usize) -> Result<Vec<Self>> {
        let mut windows = Vec::new();
        for (index, recording) in dataset.recordings.iter().enumerate() {
            if windowing.count(recording.length) == 0 {
                continue;
            }
            let spans = windowing.spans(recording.length).map_err(|error| error.within(&recording.name))?;
            let taken = evenly(spans.len(), per_recording);
            windows.extend(taken.map(|at| Self { recording: index, span: spans[at].clone() }));
        }
        Ok(windows)
    }
}

/// At most `wanted` of the positions `0..count`, each in the middle of an equal share.
pub(crate) fn evenly(count: usize, wanted: usize) -> impl Iterator<Item = usize> {
    let taken = wanted.min(count);
    (0..taken).map(move |share| (2 * share + 1) * count / (2 * taken))
}

/// The same stretch of every channel.
pub(crate) fn cut<'a>(channels: &[&'a [f64]], span: &Range<usize>) -> Vec<&'a [f64]> {
    channels.iter().map(|samples| &samples[span.clone()]).collect()
}
