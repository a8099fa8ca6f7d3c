//! A recording that a program hands over, with what it knows about it.

use std::path::PathBuf;

use loadsift_formats::{Channel, SignalFile};

/// One recording for [`Dataset::from_clips`](crate::Dataset::from_clips).
#[derive(Clone, Debug)]
pub struct Clip {
    pub(crate) contents: Contents,
    /// Its class or its number, as it would stand in a manifest.
    pub label: Option<String>,
    /// Its bearing, day or workpiece. By default it is a group of its own.
    pub group: Option<String>,
    /// The name and the text of whatever else a manifest would say of it, such as a condition.
    pub columns: Vec<(String, String)>,
}

/// Where the samples of a recording come from.
#[derive(Clone, Debug)]
pub(crate) enum Contents {
    File(PathBuf),
    Array(Vec<Vec<f64>>),
    Columns(Vec<Channel>),
    Signals(Box<SignalFile>),
}

impl Clip {
    /// A signal file.
    pub fn of_file(path: impl Into<PathBuf>) -> Self {
        Self::of(Contents::File(path.into()))
    }

    /// One list of samples for each channel. [`Options::channels`](crate::Options::channels) names them.
    pub fn of_array(channels: Vec<Vec<f64>>) -> Self {
        Self::of(Contents::Array(channels))
    }

    /// The columns of a table. Those that hold the time, an index or labels are set aside, as a file's are.
    pub fn of_columns(columns: Vec<Channel>) -> Self {
        Self::of(Contents::Columns(columns))
    }

    /// A file that has been read.
    pub fn of_signals(file: SignalFile) -> Self {
        Self::of(Contents::Signals(Box::new(file)))
    }

    /// The same with its class or its number.
    pub fn labelled(self, label: impl ToString) -> Self {
        Self { label: Some(label.to_string()), ..self }
    }

    /// The same with its group.
    pub fn in_group(self, group: impl ToString) -> Self {
        Self { group: Some(group.to_string()), ..self }
    }

    /// The same with one more of its [`columns`](Self::columns).
    pub fn with_column(mut self, name: &str, value: impl ToString) -> Self {
        self.columns.push((name.to_owned(), value.to_string()));
        self
    }

    fn of(contents: Contents) -> Self {
        Self { contents, label: None, group: None, columns: Vec::new() }
    }
}
