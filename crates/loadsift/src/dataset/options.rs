use std::str::FromStr;

use loadsift_formats::ReadOptions;
use serde::{Deserialize, Serialize};

use super::Task;

/// What the user says about a data set.
#[derive(Debug, Default, Clone, Serialize, Deserialize)]
pub struct Options {
    /// The column to predict. It may be left out where there is only one.
    pub target: Option<String>,
    /// Whether the target holds classes or numbers. By default this is inferred.
    pub task: Option<Task>,
    /// The channels to take from every file, in this order.
    pub channels: Option<Vec<String>>,
    /// Hertz, for files that state no rate.
    pub sample_rate: Option<f64>,
    /// A regular expression whose first capture, or whole match, in a file's path is its group.
    pub group_from: Option<String>,
    /// The column of a manifest or table that holds the groups, if it is not called `group`.
    pub group_by: Option<String>,
    /// Hertz, to which every recording is resampled.
    pub resample: Option<f64>,
    /// What a model needs of the recordings.
    pub expect: Option<Expected>,
    /// How a single table holds its recordings. By default this is inferred.
    pub layout: Option<Layout>,
    /// The decimal mark, time unit, encoding, sheet and lines to skip of the signal files.
    pub read: ReadOptions,
}

/// What a model was trained on.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
pub struct Expected {
    /// Matched by name where a file has these names, and otherwise by position.
    pub channels: Vec<String>,
    /// The unit of each, where it is known.
    pub units: Vec<Option<String>>,
    /// Hertz. Rates within 0.1% are the same.
    pub sample_rate: f64,
    /// Samples. A log whose target drifts is cut into stretches of this length.
    pub window: usize,
}

/// How one table holds many recordings.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Layout {
    /// Each row is a signal.
    Rows,
    /// Each column is a signal, and each unbroken stretch with one label is a recording.
    Log,
}

impl FromStr for Layout {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text {
            "rows" => Ok(Self::Rows),
            "log" => Ok(Self::Log),
            _ => Err(format!("expected `rows` or `log`, got `{text}`")),
        }
    }
}

/// What a data set is opened for.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Purpose {
    /// Training or scoring: there must be a target.
    Study,
    /// Predicting or computing features: there is a target only if one is named, and nothing is checked for a study.
    Apply,
    /// Describing: what would stop a study is a finding, not an error.
    Inspect,
}
