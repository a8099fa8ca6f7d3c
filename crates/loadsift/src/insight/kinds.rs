//! What pictures tell apart: classes, or ranges of a number.

use loadsift_data::{Dataset, Values};
use loadsift_runtime::window::evenly;

use crate::evaluation::ranges;
use crate::split::gather;

/// More classes than this cannot be told apart in one picture.
const MOST_CLASSES: usize = 16;

/// The kinds of recording that are shown.
#[derive(Clone, Debug, PartialEq)]
pub struct Kinds {
    /// Their names: classes, or ranges such as `71.5 to 80.2` in rising order.
    pub names: Vec<String>,
    /// Whether they are ranges of a number.
    pub are_ranges: bool,
    /// How many classes were left out, where there are too many to show.
    pub left_out: usize,
    /// The kind of each recording, unless its class was left out.
    pub(crate) of_recording: Vec<Option<usize>>,
}

impl Kinds {
    pub(crate) fn of(dataset: &Dataset) -> Self {
        let count = dataset.recordings.len();
        let values = dataset.target.as_ref().map(|target| &target.values);
        let all: Vec<(String, Vec<usize>)> = match values {
            Some(Values::Classes { names, labels }) => {
                gather(0..count, |at| labels[at]).into_iter().map(|(class, own)| (names[class].clone(), own)).collect()
            }
            Some(Values::Numbers(numbers)) => ranges(numbers),
            None => vec![("all recordings".to_owned(), (0..count).collect())],
        };
        let (mut names, mut of_recording) = (Vec::new(), vec![None; count]);
        for (name, recordings) in evenly(all.len(), MOST_CLASSES).map(|at| &all[at]) {
            recordings.iter().for_each(|&recording| of_recording[recording] = Some(names.len()));
            names.push(name.clone());
        }
        let are_ranges = matches!(values, Some(Values::Numbers(_)));
        Self { left_out: all.len() - names.len(), names, are_ranges, of_recording }
    }

    /// An even spread of at most `count` recordings of each kind.
    pub(super) fn examples(&self, count: usize) -> Vec<Vec<usize>> {
        let by_kind = gather(0..self.of_recording.len(), |recording| self.of_recording[recording]);
        by_kind
            .into_iter()
            .filter(|(kind, _)| kind.is_some())
            .map(|(_, own)| evenly(own.len(), count).map(|at| own[at]).collect())
            .collect()
    }
}
