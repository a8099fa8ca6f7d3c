//! How recordings are cut into windows.
//!
//! Windows follow one another from a recording's first sample, with no overlap, and what is left over is unused.
//! Training takes an even spread of the same windows that prediction and the live engine see.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::dataset::{Dataset, Values};
use crate::recipe::{Length, Recipe};
use crate::{Error, Result};

/// The fewest windows for which a longer window is preferred to a shorter one.
const ENOUGH_IN_ALL: usize = 30;
/// The same, for a class that must be scored on blocks of time: five blocks, with room for the gaps.
const ENOUGH_FOR_BLOCKS: usize = 20;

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
            Self::Whole { .. } => 1,
        }
    }

    /// The windows of a recording of `samples` samples.
    pub fn spans(self, samples: usize) -> Result<Vec<Range<usize>>> {
        match self {
            Self::Fixed { length } if samples < length => {
                Err(Error::Unsuitable(format!("has {samples} samples, but the model's window needs {length}")))
            }
            Self::Fixed { length } => Ok((0..self.count(samples)).map(|i| i * length..(i + 1) * length).collect()),
            Self::Whole { shortest, longest, .. } if samples < shortest.div_ceil(2) || samples / 2 > longest => {
                Err(Error::Unsuitable(format!(
                    "has {samples} samples, but the model takes whole recordings and was trained on {shortest} to \
                     {longest} samples"
                )))
            }
            Self::Whole { .. } => Ok(std::iter::once(0..samples).collect()),
        }
    }

    /// The windowing that `recipe` prefers for `dataset`, no longer than `cap`, and what to tell the user about it.
    pub(crate) fn choose(dataset: &Dataset, recipe: &Recipe, cap: Option<Length>) -> Result<(Self, Option<String>)> {
        let in_samples = |length: Length| length.samples(dataset.sample_rate).map(|n| n.unwrap_or(usize::MAX));
        let cap = in_samples(cap.unwrap_or(Length::Recording)).map_err(Error::Unsuitable)?;
        let lengths = recipe.window.lengths.iter().map(|&length| Ok(in_samples(length)?.min(cap)));
        let mut lengths = lengths.collect::<Result<Vec<_>, String>>().map_err(|cause| recipe.refuse(cause))?;
        lengths.sort_unstable_by(|a, b| b.cmp(a));

        let mut sizes: Vec<_> =
            dataset.recordings.iter().map(|recording| (recording.length, &recording.name)).collect();
        sizes.sort_unstable();
        let (Some(&(shortest, name)), Some(&(longest, _)), Some(&preferred)) =
            (sizes.first(), sizes.last(), lengths.first())
        else {
            return Err(Error::Unsuitable("there are no recordings to cut into windows".to_owned()));
        };
        let whole = if shortest == longest || longest > cap {
            Self::Fixed { length: shortest.min(cap) }
        } else {
            Self::Whole { shortest, median: sizes[sizes.len() / 2].0, longest }
        };
        let fits = |length: usize| length <= shortest / 2;
        let fixed = lengths.iter().filter(|&&length| fits(length)).map(|&length| Self::Fixed { length });
        let options: Vec<_> = (!fits(preferred)).then_some(whole).into_iter().chain(fixed).collect();
        let ample = options.iter().find(|option| option.gives_enough_windows(dataset));
        let chosen = *ample.or(options.last()).unwrap_or(&whole);

        let notice = (chosen == whole && !fits(preferred)).then(|| {
            let size = if whole.length() < longest && longest <= cap {
                format!("{shortest} to {longest}")
            } else {
                whole.length().to_string()
            };
            let reason = match preferred {
                usize::MAX => "as the recipe asks".to_owned(),
                _ => format!("since {name} holds fewer than two windows of {preferred}"),
            };
            format!("each recording is one window of {size} samples, {reason}")
        });
        Ok((chosen, notice))
    }

    fn gives_enough_windows(self, dataset: &Dataset) -> bool {
        let class_of = |index: usize| match dataset.target.as_ref().map(|target| &target.values) {
            Some(Values::Classes { labels, .. }) => labels[index],
            _ => 0,
        };
        let mut classes = std::collections::BTreeMap::new();
        for (index, recording) in dataset.recordings.iter().enumerate() {
            let (windows, first_group, several_groups) =
                classes.entry(class_of(index)).or_insert((0, recording.group, false));
            *windows += self.count(recording.length);
            *several_groups |= recording.group != *first_group;
        }
        classes.values().map(|(windows, ..)| windows).sum::<usize>() >= ENOUGH_IN_ALL
            && classes.values().all(|&(windows, _, several_groups)| several_groups || windows >= ENOUGH_FOR_BLOCKS)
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

    /// At most `per_recording` windows from each recording, spread evenly over it, in order.
    pub(crate) fn spread(dataset: &Dataset, windowing: Windowing, per_recording: usize) -> Result<Vec<Self>> {
        let mut windows = Vec::new();
        for (index, recording) in dataset.recordings.iter().enumerate() {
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
