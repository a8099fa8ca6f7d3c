//! Numbers at the ends of the trained range.
//!
//! Most learners level off there, so an overload reads as the top of the range, and no held-out error shows how far
//! beyond it the truth may lie.

use serde::Serialize;

/// The most of the range that counts as each of its edges.
const WIDEST: f64 = 0.1;

/// The end of the trained range that a number is at or beyond.
#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Edge {
    /// The truth may be far lower.
    Lower,
    /// The truth may be far higher.
    Upper,
}

impl Edge {
    /// A number is at an edge if that is no further off than its interval is wide.
    pub(crate) fn of(number: f64, interval: Option<[f64; 2]>, [least, greatest]: [f64; 2]) -> Option<Self> {
        let reach = interval.map_or(f64::INFINITY, |[low, high]| high - low).min(WIDEST * (greatest - least));
        (number >= greatest - reach).then_some(Self::Upper).or((number <= least + reach).then_some(Self::Lower))
    }

    /// What it means, for people.
    pub fn warning(self) -> &'static str {
        match self {
            Self::Lower => "at the bottom of the trained range: it may be far less",
            Self::Upper => "at the top of the trained range: it may be far more",
        }
    }
}
