//! The windows of a data set.

use std::ops::Range;

use loadsift_conventions::names::listed;
use loadsift_data::{Dataset, Recording};
use loadsift_runtime::Windowing;
use loadsift_runtime::window::evenly;
use serde::{Deserialize, Serialize};

/// A sample of a log lies in at most this many training windows. More tell nothing new.
const MOST_LAYERS: usize = 4;
/// A class with fewer windows has none to spare for the wider gaps that overlap needs between blocks of time.
const FEWEST_TO_OVERLAP: usize = 20;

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

    /// About `wanted` windows of `length` from the stretches of logs, shared evenly between the `classes`. Where a
    /// class holds fewer, they overlap. Also gives the most that share samples with the one after them.
    pub(crate) fn along_logs(
        dataset: &Dataset,
        classes: &[Vec<usize>],
        length: usize,
        wanted: usize,
    ) -> (Vec<Self>, usize) {
        let (mut windows, mut overlap) = (Vec::new(), 0);
        let held = |class: &Vec<usize>| -> usize {
            class.iter().map(|&at| window_count(Windowing::Fixed { length }, &dataset.recordings[at])).sum()
        };
        let may_overlap = !classes.iter().any(|class| (1..FEWEST_TO_OVERLAP).contains(&held(class)));
        for class in classes {
            let share = wanted.div_ceil(classes.len());
            let layers =
                if may_overlap { share.checked_div(held(class)).unwrap_or(1).clamp(1, MOST_LAYERS) } else { 1 };
            let hop = length.div_ceil(layers);
            let of_recording = |&recording: &usize| {
                let own = &dataset.recordings[recording];
                let starts =
                    |stretch: Range<usize>| (stretch.start..(stretch.end + 1).saturating_sub(length)).step_by(hop);
                own.clock
                    .stretches(own.length)
                    .flat_map(starts)
                    .map(move |start| Self { recording, span: start..start + length })
            };
            let all: Vec<Self> = class.iter().flat_map(of_recording).collect();
            windows.extend(evenly(all.len(), share).map(|at| all[at].clone()));
            overlap = overlap.max(layers - 1);
        }
        windows.sort_by_key(|window| (window.recording, window.span.start));
        (windows, overlap)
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
