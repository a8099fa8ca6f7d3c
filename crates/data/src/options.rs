//! What the user says about a data set, and what a model needs of it.

use std::path::PathBuf;
use std::str::FromStr;

use loadsift_formats::ReadOptions;
use loadsift_runtime::condition::Condition;
use loadsift_runtime::gate::Gate;
use loadsift_runtime::{About, Answers, Task};
use serde::{Deserialize, Serialize};

/// What the user says about a data set.
#[derive(Debug, Default, Clone, Serialize, Deserialize)]
pub struct Options {
    /// The column to predict. It may be left out where there is only one.
    pub target: Option<String>,
    /// Whether the target holds classes or numbers. By default this is inferred.
    pub task: Option<Task>,
    /// Every class, in the order that tables and plots are to follow. With this, the target is taken for classes.
    pub order: Option<Vec<String>>,
    /// The channels to take from every file, in this order.
    pub channels: Option<Vec<String>>,
    /// Hertz, for files that state no rate.
    pub sample_rate: Option<f64>,
    /// A regular expression whose first capture, or whole match, in a file's path is its group.
    pub group_from: Option<String>,
    /// The column of a manifest or table that holds the groups, if it is not called `group`.
    pub group_by: Option<String>,
    /// A table that holds the target by time, on the clock of the logs.
    pub label_file: Option<PathBuf>,
    /// Seconds that are added to every time in a table of labels.
    pub label_offset: f64,
    /// A regular expression, each named capture of which in a file's path is a column.
    pub columns_from: Option<String>,
    /// Columns or slow channels that are inputs beside the signals. `speed=1200` gives one its value.
    pub conditions: Vec<String>,
    /// Files with more channels of the one recording that is given, on its clock.
    pub companions: Vec<PathBuf>,
    /// What a manifest's `start` in seconds counts from. By default, whichever fits the file.
    pub start_from: Option<StartFrom>,
    /// Hertz, to which every recording is resampled.
    pub resample: Option<f64>,
    /// Whether to take the samples as they lie, whatever a time column says.
    pub ignore_time: bool,
    /// About the most values of one file that are held at once. A longer file is read in blocks.
    pub most_values: Option<usize>,
    /// What a model needs of the recordings.
    pub expect: Option<Expected>,
    /// How a single table holds its recordings. By default this is inferred.
    pub layout: Option<Layout>,
    /// The decimal mark, time unit, encoding, sheet and lines to skip of the signal files.
    pub read: ReadOptions,
}

/// What a model was trained on.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Expected {
    /// Its channels, with their units and rate.
    pub gate: Gate,
    /// The name of its target.
    pub target: String,
    /// The answers that it can give.
    pub answers: Answers,
    /// Its inputs that are not signals.
    pub conditions: Vec<Condition>,
    /// Whether it converts any rate to its own.
    pub resamples: bool,
}

impl Options {
    /// The same for recordings that go to the model that `about` describes. Labels are then read as its target.
    pub fn for_model(self, about: &About) -> Self {
        let (target, answers) = (about.target.clone(), about.answers.clone());
        let (conditions, resamples) = (about.conditions.clone(), about.resamples);
        let expect = Expected { gate: about.gate(), target, answers, conditions, resamples };
        Self { task: Some(about.answers.task()), expect: Some(expect), ..self }
    }

    /// The task, if the user or the model sets it.
    pub(crate) fn wanted_task(&self) -> Option<Task> {
        self.task.or(self.order.as_ref().map(|_| Task::Classify))
    }

    /// The name of the target, if the user or the model gives one.
    pub(crate) fn wanted_target(&self, purpose: Purpose) -> Option<&str> {
        let of_model = self.expect.as_ref().filter(|_| purpose == Purpose::Study).map(|model| &*model.target);
        self.target.as_deref().or(of_model)
    }

    /// Whether a recording of any rate is converted.
    pub(crate) fn resamples(&self) -> bool {
        self.resample.is_some() || self.expect.as_ref().is_some_and(|model| model.resamples)
    }

    /// Whether the recordings are to train an alarm, which needs no target and no second class.
    pub(crate) fn is_for_alarm(&self) -> bool {
        self.task == Some(Task::Anomaly)
    }

    /// The rate of the data set, if the model or the user sets it.
    pub(crate) fn common_rate(&self) -> Option<f64> {
        self.expect.as_ref().and_then(|model| model.gate.sample_rate).or(self.resample)
    }
}

/// What the seconds in a manifest count from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum StartFrom {
    /// The zero of the file's clock.
    Clock,
    /// The file's first sample.
    Beginning,
}

impl FromStr for StartFrom {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text {
            "clock" => Ok(Self::Clock),
            "beginning" => Ok(Self::Beginning),
            _ => Err(format!("expected `clock` or `beginning`, got `{text}`")),
        }
    }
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
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Purpose {
    /// Training or scoring: there must be a target.
    Study,
    /// Predicting or computing features: there is a target only if one is named, and nothing is checked for a study.
    Apply,
    /// Describing: what would stop a study is a finding, not an error.
    Inspect,
}
