//! The recordings that were found, and what is said about each.

use std::path::{Path, PathBuf};

use loadsift_conventions::Notice;
use loadsift_conventions::names::same_column;
use loadsift_formats::Moment;
use loadsift_runtime::condition::Request;
use serde::{Deserialize, Serialize};

use crate::clip::{Clip, Contents};
use crate::error::{Cause, Error, Result};
use crate::label::{DEFAULT_TARGETS, Label, is_no_label};
use crate::options::{Options, Purpose};

/// A file, or a stretch of one, and what is said about it.
#[derive(Debug, Default, Clone, Serialize, Deserialize)]
pub(crate) struct Entry {
    /// As the user gave it.
    pub file: String,
    /// `None` for samples in memory.
    pub path: Option<PathBuf>,
    /// Files with more of its channels.
    pub companions: Vec<PathBuf>,
    /// The table that holds its target by time.
    pub label_file: Option<PathBuf>,
    /// An index into [`Listing::pooled`].
    pub pool: usize,
    /// The path within the data set, in which a pattern for the groups looks first.
    pub inner_path: String,
    /// The manifest and its line.
    pub line: Option<String>,
    pub channels: Option<Vec<String>>,
    pub sample_rate: Option<f64>,
    pub start: Option<Extent>,
    pub length: Option<Extent>,
    pub end: Option<Extent>,
    pub group: Option<String>,
    pub label: Option<Label>,
    /// The name and the text of each other column of its manifest.
    pub columns: Vec<(String, String)>,
    /// Whether the file was given by itself, and so may be a table of many recordings.
    pub given_alone: bool,
    /// Whether it is an array, every row of which is a channel.
    pub is_array: bool,
}

/// A `start`, a `length` or an `end`.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Extent {
    Samples(usize),
    Seconds(f64),
    /// A time of day or a date.
    Moment(Moment),
}

impl Entry {
    pub fn of_file(path: &Path, root: &Path) -> Self {
        let inner_path = path.strip_prefix(root).unwrap_or(path).to_string_lossy().replace('\\', "/");
        Self { file: path.display().to_string(), path: Some(path.to_owned()), inner_path, ..Self::default() }
    }

    /// The value of a condition, where the user or a column gives it for the whole recording.
    pub fn value_of<'a>(&'a self, request: &'a Request) -> Option<&'a str> {
        let in_column = self.columns.iter().find(|(name, text)| same_column(&request.name, name) && !is_no_label(text));
        request.value.as_deref().or(in_column.map(|(_, text)| text.as_str()))
    }

    /// Adds the manifest's line to an error about this entry.
    pub fn blame(&self, error: Error) -> Error {
        match &self.line {
            Some(line) => Error::Listed { line: line.clone(), error: Box::new(error) },
            None => error,
        }
    }
}

#[derive(Default)]
pub(crate) struct Listing {
    /// The path that was given first.
    pub name: Option<String>,
    pub pooled: Vec<String>,
    pub entries: Vec<Entry>,
    /// The samples of each entry that has no path, in order.
    pub held: Vec<Contents>,
    pub target: Option<String>,
    pub simulated: bool,
    pub notices: Vec<Notice>,
}

impl Listing {
    /// The recordings that a program hands over. If any has a label or a group, all must.
    pub fn of_clips(clips: Vec<Clip>, options: &Options) -> Result<Self> {
        let (count, is_labelled) = (clips.len(), clips.iter().any(|clip| clip.label.is_some()));
        let grouped = clips.iter().filter(|clip| clip.group.is_some()).count();
        if grouped > 0 && grouped < count {
            return Err(Error::unfit("the groups", Cause::NotOneEach { expected: count, given: grouped }));
        }
        let target = options.wanted_target(Purpose::Study).unwrap_or(DEFAULT_TARGETS[1]);
        let mut listing = Self { target: is_labelled.then(|| target.to_owned()), ..Self::default() };
        for (index, Clip { contents, label, group, columns }) in clips.into_iter().enumerate() {
            let entry = match &contents {
                Contents::File(path) => Entry::of_file(path, Path::new("")),
                held => Entry {
                    file: format!("recording {index}"),
                    is_array: matches!(held, Contents::Array(_)),
                    ..Entry::default()
                },
            };
            let label = label.as_deref().map(str::trim).filter(|text| !is_no_label(text));
            if is_labelled && label.is_none() {
                return Err(Error::unfit(entry.file, Cause::NoLabel));
            }
            listing.held.extend(entry.path.is_none().then_some(contents));
            listing.entries.push(Entry {
                label: label.map(|text| Label::of_text(text, &entry.file)),
                group,
                columns,
                ..entry
            });
        }
        Ok(listing)
    }
}
