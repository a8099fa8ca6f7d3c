//! The windows of a data set.

use std::ops::Range;

use loadsift_conventions::names::listed;
use loadsift_data::{Dataset, Recording};
use loadsift_runtime::Windowing;
use loadsift_runtime::window::evenly;
use serde::{Deserialize, Serialize};

/// One window of a data set.
#[derive(Clone, Debug, Deserialize, Eq, PartialEq, Serialize)]
pub struct Window {
    /// The index of its recording.
    pub recording: usize,
    /// Its samples within that recording.
    pub span: Range<usize>,
}

impl Window {
    /// Where those of `windows`, which are in order of recording, lie that belong to `recording`.
    pub(crate) fn of_recording(windows: &[Self], recording: usize) -> Range<usize> {
        let before = |end: usize| windows.partition_point(|window| window.recording < end);
        before(recording)..before(recording + 1)
    }

    /// At most `per_recording` windows from each recording, spread evenly over it, in order. A short one has none.
    pub(crate) fn spread(dataset: &Dataset, windowing: Windowing, per_recording: usize) -> Vec<Self> {
        let mut windows = Vec::new();
        for (index, recording) in dataset.recordings.iter().enumerate() {
            let spans = windowing.spans(recording.length, &recording.clock).unwrap_or_default();
            let taken = evenly(spans.len(), per_recording);
            windows.extend(taken.map(|at| Self { recording: index, span: spans[at].clone() }));
        }
        windows
    }
}

/// How many windows a recording holds.
pub(crate) fn window_count(windowing: Windowing, recording: &Recording) -> usize {
    recording.clock.stretches(recording.length).map(|stretch| windowing.count(stretch.len())).sum()
}

/// Names the recordings that hold no window, if there are any.
pub(crate) fn caveat_on_unused(windowing: Windowing, dataset: &Dataset) -> Option<String> {
    let unused: Vec<_> =
        dataset.recordings.iter().filter(|recording| window_count(windowing, recording) == 0).collect();
    let is_long = |recording: &&Recording| recording.unbroken_length() > windowing.longest();
    let fault = if unused.iter().any(is_long) { "too long or too short" } else { "too short" };
    let (names, window): (Vec<_>, _) = (unused.iter().map(|recording| &recording.name).collect(), windowing.shortest());
    (!names.is_empty()).then(|| format!("Left out as {fault} for a window of {window} samples: {}.", listed(&names)))
}
