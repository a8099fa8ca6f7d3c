//! What the checks on a data set found.

use loadsift_conventions::{Advice, Hint};
use serde::{Deserialize, Serialize};

/// A kind of thing that spoils a study.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FindingKind {
    /// A NaN, an infinity or an empty cell.
    MissingValue,
    /// A channel that never changes.
    Dead,
    /// A channel that meets a limit again and again.
    Clipped,
    /// Time jumps ahead or back.
    Gap,
    /// Samples are unevenly spaced.
    Jitter,
    /// Recordings have several rates, or none.
    SampleRate,
    /// Stretches of a file overlap across groups.
    Overlap,
    /// One signal is in two groups.
    Duplicate,
    /// One signal has two labels.
    ConflictingLabels,
    /// The target is the same throughout.
    ConstantTarget,
    /// A condition alone gives the target away.
    TellingCondition,
}

/// Every case of one kind of [`FindingKind`]. It prints as the first, and a count of the others.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    /// What was found.
    pub kind: FindingKind,
    /// Each names its place.
    pub cases: Vec<String>,
    /// What would help.
    #[serde(skip)]
    pub hints: Vec<Hint>,
}

impl Finding {
    pub(crate) fn of(kind: FindingKind, cases: Vec<String>) -> Option<Self> {
        (!cases.is_empty()).then_some(Self { kind, cases, hints: Vec::new() })
    }

    /// One for each kind that there is a case of.
    pub(crate) fn of_cases(mut cases: Vec<(FindingKind, String)>) -> Vec<Self> {
        cases.sort_by_key(|(kind, _)| *kind);
        let finding = |alike: &[(FindingKind, String)]| Self {
            kind: alike[0].0,
            hints: Vec::new(),
            cases: alike.iter().map(|(_, case)| case.clone()).collect(),
        };
        cases.chunk_by(|a, b| a.0 == b.0).map(finding).collect()
    }
}

impl Advice for Finding {
    fn hints(&self) -> Vec<Hint> {
        self.hints.clone()
    }
}

impl std::fmt::Display for Finding {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.cases[..] {
            [] => Ok(()),
            [only] => f.write_str(only),
            [first, others @ ..] => write!(f, "{first} (and {} more like it)", others.len()),
        }
    }
}
