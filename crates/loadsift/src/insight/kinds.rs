//! What pictures tell apart: classes, or ranges of a number.

use loadsift_conventions::names::rounded;
use loadsift_data::{Dataset, Values};
use loadsift_runtime::window::evenly;

use crate::split::gather;

/// More classes than this cannot be told apart in one picture.
const MOST_CLASSES: usize = 16;
const RANGES: usize = 4;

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

    /// The middle recording of each kind.
    pub(super) fn examples(&self) -> Vec<usize> {
        let by_kind = gather(0..self.of_recording.len(), |recording| self.of_recording[recording]);
        by_kind.into_iter().filter(|(kind, _)| kind.is_some()).map(|(_, own)| own[own.len() / 2]).collect()
    }
}

/// Ranges with about as many recordings each. Equal numbers share a range.
fn ranges(numbers: &[f64]) -> Vec<(String, Vec<usize>)> {
    let mut order: Vec<usize> = (0..numbers.len()).collect();
    order.sort_by(|&a, &b| numbers[a].total_cmp(&numbers[b]));
    let range = |at: usize| order.partition_point(|&other| numbers[other] < numbers[at]) * RANGES / order.len();
    let named = |own: Vec<usize>| {
        let (low, high) = (rounded(numbers[own[0]]), rounded(numbers[own[own.len() - 1]]));
        (if low == high { low } else { format!("{low} to {high}") }, own)
    };
    gather(order.iter().copied(), range).into_values().map(named).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_numbers_share_a_range() {
        let found = ranges(&[5.0, 1.0, 1.0, 1.0, 1.0, 2.0, 3.0, 4.0]);
        let expected = [("1", vec![1, 2, 3, 4]), ("2 to 3", vec![5, 6]), ("4 to 5", vec![7, 0])];
        assert_eq!(found, expected.map(|(name, own)| (name.to_owned(), own)));
    }
}
