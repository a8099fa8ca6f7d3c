//! Labelled rows.

use crate::matrix::LARGEST_VALUE;
use crate::{Error, Matrix, Result};

/// What is to be predicted, one entry per row.
#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    /// Classes, some of which may have no rows.
    Classes {
        /// Each row's class, below `count`.
        labels: Vec<usize>,
        /// The number of classes, at least two.
        count: usize,
    },
    /// A quantity.
    Numbers(Vec<f64>),
}

impl Target {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        match self {
            Self::Classes { labels, .. } => labels.len(),
            Self::Numbers(values) => values.len(),
        }
    }

    /// The number of columns that a model of this target puts out.
    pub fn outputs(&self) -> usize {
        match self {
            Self::Classes { count, .. } => *count,
            Self::Numbers(_) => 1,
        }
    }

    /// A copy of the given rows, in that order.
    pub fn take(&self, rows: &[usize]) -> Self {
        match self {
            Self::Classes { labels, count } => Self::Classes { labels: take(labels, rows), count: *count },
            Self::Numbers(values) => Self::Numbers(take(values, rows)),
        }
    }

    /// The outputs of a perfect model: one-hot rows, or the numbers.
    pub fn to_matrix(&self) -> Matrix {
        match self {
            Self::Classes { labels, count } => {
                Matrix::from_fn(labels.len(), *count, |row, class| f64::from(labels[row] == class))
            }
            Self::Numbers(values) => Matrix::new(values.len(), 1, values.clone()),
        }
    }

    /// The rows of each class. Numbers are one stratum.
    pub(crate) fn strata(&self) -> Vec<Vec<usize>> {
        let Self::Classes { labels, count } = self else { return vec![(0..self.rows()).collect()] };
        let mut strata = vec![Vec::new(); *count];
        labels.iter().enumerate().for_each(|(row, &label)| strata[label].push(row));
        strata
    }

    /// About `limit` rows in order, evenly spaced within each class, none of which is lost.
    pub(crate) fn even_subsample(&self, limit: usize) -> Vec<usize> {
        let mut kept = Vec::new();
        for stratum in self.strata().iter().filter(|stratum| !stratum.is_empty()) {
            let share = (stratum.len() * limit / self.rows()).max(1);
            kept.extend(evenly_spaced(stratum.len(), share).into_iter().map(|index| stratum[index]));
        }
        kept.sort_unstable();
        kept
    }

    fn check(&self) -> Result<()> {
        let fault = match self {
            Self::Classes { count, .. } if *count < 2 => Some(format!("the target has {count} classes, but needs two")),
            Self::Classes { labels, count } => (labels.iter().position(|label| label >= count))
                .map(|row| format!("row {row} has class {}, but the classes are 0 to {}", labels[row], count - 1)),
            Self::Numbers(values) => (values.iter().position(|value| value.is_nan() || value.abs() > LARGEST_VALUE))
                .map(|row| {
                    format!("the target of row {row} is {:e}, but must lie between -1e100 and 1e100", values[row])
                }),
        };
        fault.map_or(Ok(()), |fault| Err(Error::Data(fault)))
    }
}

/// The class that a row of outputs names: the first of its largest.
pub fn best_class(scores: &[f64]) -> usize {
    (1..scores.len()).fold(0, |best, class| if scores[class] > scores[best] { class } else { best })
}

/// At most `limit` indices below `count`, evenly spaced.
pub(crate) fn evenly_spaced(count: usize, limit: usize) -> Vec<usize> {
    let kept = count.min(limit);
    (0..kept).map(|index| (2 * index + 1) * count / (2 * kept)).collect()
}

pub(crate) fn take<T: Copy>(values: &[T], rows: &[usize]) -> Vec<T> {
    rows.iter().map(|&row| values[row]).collect()
}

/// Rows to learn from.
#[derive(Clone, Copy, Debug)]
pub struct Samples<'a> {
    /// The features.
    pub x: &'a Matrix,
    /// The target.
    pub y: &'a Target,
    /// Each row's group. A stage that holds rows out for itself holds out whole groups.
    pub groups: &'a [usize],
}

impl Samples<'_> {
    pub(crate) fn check(&self) -> Result<()> {
        let (rows, targets, groups) = (self.x.rows(), self.y.rows(), self.groups.len());
        if targets != rows || groups != rows {
            return Err(Error::Data(format!("the table has {rows} rows, but {targets} targets and {groups} groups")));
        }
        self.x.check_training()?;
        self.y.check()
    }
}

/// One split of the rows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fold {
    /// The rows to learn from.
    pub train: Vec<usize>,
    /// The rows to score.
    pub test: Vec<usize>,
}
