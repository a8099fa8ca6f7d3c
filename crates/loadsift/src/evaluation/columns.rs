//! The score at each value of a manifest's other columns.

use loadsift_conventions::names::rounded;
use loadsift_data::{Recording, spelling_key};
use loadsift_formats::parse_number;
use serde::Serialize;

use super::score::{Attempt, score};
use crate::split::gather;

/// A column of numbers with more values than this is cut into ranges.
const MOST_VALUES: usize = 12;
const RANGES: usize = 4;

/// The score by one column.
#[derive(Clone, Debug, Serialize)]
pub struct ColumnScores {
    /// Its name.
    pub column: String,
    /// Each of its values, or each of four ranges.
    pub values: Vec<ValueScore>,
}

/// The result where a column has one value.
#[derive(Clone, Debug, Serialize)]
pub struct ValueScore {
    /// The value, or a range such as `1450 to 1480`.
    pub value: String,
    /// The recordings that have it.
    pub count: usize,
    /// Their accuracy, or their RMSE.
    pub score: f64,
}

/// Of each column that divides the `attempts`, short of naming nearly every one. Each has its entry in `recordings`.
pub(super) fn by_column(attempts: &[Attempt], recordings: &[&Recording]) -> Vec<ColumnScores> {
    let of_column = |(column, _): &(String, String)| {
        let cell = |at: usize| recordings[at].columns.iter().find(|(name, _)| name == column).map_or("", |one| &one.1);
        let filled: Vec<usize> = (0..attempts.len()).filter(|&at| !cell(at).is_empty()).collect();
        let number = |at: usize| parse_number(cell(at), None).filter(|number| number.is_finite());
        let alike = gather(filled.iter().copied(), |at| spelling_key(cell(at)));
        let mut parts: Vec<_> = alike.into_values().map(|own| (cell(own[0]).to_owned(), own)).collect();
        if let Some(numbers) = filled.iter().map(|&at| number(at)).collect::<Option<Vec<_>>>() {
            parts.sort_by(|a, b| number(a.1[0]).unwrap_or(0.0).total_cmp(&number(b.1[0]).unwrap_or(0.0)));
            if parts.len() > MOST_VALUES {
                let among_all = |(name, own): (String, Vec<usize>)| (name, own.iter().map(|&at| filled[at]).collect());
                parts = ranges(&numbers).into_iter().map(among_all).collect();
            }
        }
        let value_score = |(value, own): (String, Vec<usize>)| {
            let score = score(&own.iter().map(|&at| attempts[at]).collect::<Vec<_>>()).value();
            ValueScore { value, count: own.len(), score }
        };
        let divides = (2..=filled.len() / 2).contains(&parts.len());
        divides.then(|| ColumnScores { column: column.clone(), values: parts.into_iter().map(value_score).collect() })
    };
    recordings.first().into_iter().flat_map(|first| &first.columns).filter_map(of_column).collect()
}

/// Ranges with about as many recordings each. Equal numbers share a range.
pub(crate) fn ranges(numbers: &[f64]) -> Vec<(String, Vec<usize>)> {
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
