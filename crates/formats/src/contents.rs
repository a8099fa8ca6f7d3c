//! What a format's reader hands over: columns whose roles are still open.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::moment::{Midnights, Origin, StampFormat};
use crate::names::{self, same_column};
use crate::number::is_missing;
use crate::{Channel, Labels, Problem, ReadOptions, Result, Role, SignalFile};

/// A file, or some rows of it.
#[derive(Clone, Default)]
pub(crate) struct Contents {
    /// All but the channels and their timing.
    pub file: SignalFile,
    pub columns: Vec<Column>,
    /// The rates that settings state for everything under a path, each with the name of its setting.
    stated: HashMap<String, (f64, String)>,
}

/// A column of numbers, or a variable.
#[derive(Clone)]
pub(crate) struct Column {
    /// Its rate is the one that the file states.
    pub channel: Channel,
    pub heading: Heading,
    /// The dotted path of the group, struct or matrix that holds it.
    pub scope: String,
    /// Its name within that.
    pub own_name: String,
    /// Its samples in the whole file, where a reader of blocks knows that.
    pub total: Option<usize>,
}

/// What is known of a column before its values are looked at.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Heading {
    Named,
    Unnamed,
    /// Stored for its own sake, so only its name can make it an axis.
    Variable,
    /// Times, in seconds from an origin.
    Clock(Origin),
    /// Known not to be an axis.
    Signal,
}

/// Gives the rows of a file in order.
pub(crate) trait Reader: Send {
    /// The next `rows` of each column, or as many as are left. Asked for fewer than it can part with, it gives all.
    fn next(&mut self, rows: usize) -> Result<Contents, Problem>;

    fn has_more(&self) -> bool;

    /// Where the next rows are, and the way back there. A file that was read whole needs neither.
    fn position(&self) -> Position {
        Position::default()
    }

    fn seek(&mut self, _position: &Position) -> Result<(), Problem> {
        Err(Problem::Content("it has changed since it was first read".to_owned()))
    }
}

/// A row of a file, and in a text the way to it.
#[derive(Debug, Default, Clone, Serialize, Deserialize)]
pub(crate) struct Position {
    pub row: usize,
    /// The start of a row that lies shortly before it.
    pub mark: Mark,
    /// For each column of times of day.
    pub midnights: Vec<Midnights>,
}

/// How many rows, lines and bytes of a text lie before some row.
#[derive(Debug, Default, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Mark {
    pub rows: usize,
    pub lines: usize,
    pub bytes: u64,
}

/// A file that had to be read whole.
impl Reader for Contents {
    fn next(&mut self, _rows: usize) -> Result<Contents, Problem> {
        Ok(std::mem::take(self))
    }

    fn has_more(&self) -> bool {
        false
    }
}

impl Contents {
    pub fn new(format: &'static str) -> Self {
        Self { file: SignalFile { format, ..SignalFile::default() }, ..Self::default() }
    }

    pub fn pass_over(&mut self, name: impl Into<String>, what: impl Into<String>) {
        self.file.set_aside(name, Role::Unreadable(what.into()));
    }

    /// Adds a column of text: a clock if it holds dates or times, and otherwise labels.
    pub fn add_texts(&mut self, texts: Labels, rows: usize, options: &ReadOptions) {
        let top: Vec<_> =
            texts.runs.iter().map(|run| run.1.as_str()).filter(|text| !is_missing(text)).take(100).collect();
        let Some(mut format) = StampFormat::of(&top).filter(|_| !options.calls_label(&texts.name)) else {
            self.file.set_aside(&texts.name, Role::Label);
            return self.file.labels.push(texts);
        };
        let (mut seconds, ends) = (Vec::new(), texts.runs.iter().skip(1).map(|run| run.0).chain([rows]));
        texts
            .runs
            .iter()
            .zip(ends)
            .for_each(|(run, end)| seconds.resize(end, format.seconds(&run.1).unwrap_or(f64::NAN)));
        if format.origin == Origin::TIME_OF_DAY {
            Midnights::default().count_on(&mut seconds);
        }
        self.columns.push(Column::new(Heading::Clock(format.origin), Channel::new(texts.name, seconds)));
    }

    /// Takes note of a setting of everything under `scope`, in case it states the sample rate.
    pub fn setting(&mut self, scope: &str, name: &str, value: f64) {
        if let Some(rate) = names::stated_rate(name, value, None) {
            self.stated.entry(scope.to_owned()).or_insert((rate, names::quoted(name)));
        }
    }

    /// Gives each column the rate of the nearest setting above it.
    pub fn apply_settings(&mut self) {
        for Column { channel, scope, .. } in &mut self.columns {
            let own = channel.variable.iter().map(String::as_str);
            let nearest = own.chain(lineage(scope)).find_map(|path| self.stated.get(path));
            if let Some((rate, setting)) = nearest {
                channel.state_rate(Some(*rate), setting);
            }
        }
    }
}

impl Column {
    /// A column of a table.
    pub fn new(heading: Heading, channel: Channel) -> Self {
        Self { own_name: channel.name.clone(), scope: String::new(), total: None, heading, channel }
    }

    /// A column whose name is a dotted path.
    pub fn at_path(heading: Heading, channel: Channel) -> Self {
        let (scope, own_name) = split(&channel.name);
        Self { scope: scope.to_owned(), own_name: own_name.to_owned(), total: None, heading, channel }
    }

    pub fn length(&self) -> usize {
        self.total.unwrap_or(self.channel.samples.len())
    }

    pub fn is_label(&self, options: &ReadOptions) -> bool {
        let is_called = options.calls_label(&self.own_name) || options.calls_label(&self.channel.name);
        is_called || names::is_label(&self.own_name)
    }

    /// Whether this is the column that the options name as the time.
    pub fn is_given_time(&self, options: &ReadOptions) -> bool {
        let is_named = |time: &str| same_column(time, &self.channel.name) || same_column(time, &self.own_name);
        options.time.as_deref().is_some_and(is_named)
    }

    /// Whether it may be among the channels that were asked for.
    pub fn is_wanted(&self, options: &ReadOptions) -> bool {
        options.may_want(&self.channel.name) || self.channel.variable.iter().any(|path| options.names_channel(path))
    }
}

/// The path of `name` inside `parent`.
pub(crate) fn child(parent: &str, name: &str) -> String {
    if parent.is_empty() { name.to_owned() } else { format!("{parent}.{name}") }
}

/// The parent and the last name of a path.
pub(crate) fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('.').unwrap_or(("", path))
}

/// A path and all those above it, up to the empty one.
pub(crate) fn lineage(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| (!path.is_empty()).then(|| split(path).0))
}
