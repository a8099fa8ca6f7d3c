//! What a signal file holds.

use std::collections::HashMap;

use loadsift_conventions::Notice;
use loadsift_conventions::names::{Mismatch, find};

use crate::axis::{self, Axis, Heading, Timing};
use crate::names::{self, listed, quoted};
use crate::{Problem, ReadOptions, Result};

/// The contents of a signal file.
#[derive(Debug, Default, Clone)]
pub struct SignalFile {
    /// The name of the format, for people.
    pub format: &'static str,
    /// The signals, in the order of the file, or in the order in which they were asked for.
    pub channels: Vec<Channel>,
    /// The columns and variables that are not among the channels.
    pub aside: Vec<Aside>,
    /// The label columns, if [`ReadOptions::keep_labels`] asked for them.
    pub labels: Vec<Labels>,
    /// What the time column says, if there is one.
    pub timing: Option<Timing>,
    /// Whether writing stopped midway, which may leave some channels longer than others.
    pub cut_short: bool,
    /// What was assumed or passed over.
    pub notices: Vec<Notice>,
}

/// One signal.
#[derive(Debug, Default, Clone, PartialEq)]
pub struct Channel {
    /// The heading, the dotted path of a variable, or `ch1`, `ch2`, … for an unnamed column.
    pub name: String,
    /// The unit, if the file states one.
    pub unit: Option<String>,
    /// Hertz, if the file states or implies it.
    pub sample_rate: Option<f64>,
    /// The values. A missing one is NaN.
    pub samples: Vec<f64>,
    /// The variable that this is, or is a column of, in a file of unrelated variables such as a MAT file.
    pub variable: Option<String>,
    /// The first sample of each run of values that are not finite, and its line in a text file.
    pub(crate) flawed_lines: Vec<(usize, usize)>,
}

/// A column or variable that is not a channel.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Aside {
    /// Its name in the file.
    pub name: String,
    /// What it is.
    pub role: Role,
}

/// Why a column or variable is not a channel.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Role {
    /// It holds the time.
    Time,
    /// It counts the rows.
    Index,
    /// It holds text, or its name says that it labels the rows.
    Label,
    /// Other channels were asked for.
    Unwanted,
    /// It holds what this describes, such as "complex numbers".
    Unreadable(String),
}

/// A label column, as runs of equal values.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Labels {
    /// The heading.
    pub name: String,
    /// The sample at which each run starts, and its value.
    pub runs: Vec<(usize, String)>,
}

impl Labels {
    /// The value at a sample.
    pub fn at(&self, sample: usize) -> &str {
        self.runs[..self.runs.partition_point(|run| run.0 <= sample)].last().map_or("", |run| &run.1)
    }

    pub(crate) fn push(&mut self, sample: usize, value: &str) {
        if self.runs.last().is_none_or(|(_, last)| last != value) {
            self.runs.push((sample, value.to_owned()));
        }
    }
}

impl Channel {
    /// A channel with no unit and no rate.
    pub fn new(name: impl Into<String>, samples: Vec<f64>) -> Self {
        Self { name: name.into(), samples, ..Self::default() }
    }

    #[inline]
    pub(crate) fn push_from_line(&mut self, value: f64, line: usize) {
        if !value.is_finite() && self.samples.last().is_none_or(|last| last.is_finite()) {
            self.flawed_lines.push((self.samples.len(), line));
        }
        self.samples.push(value);
    }

    /// Says where the first NaN or infinity among the samples in `range` is, if there is one.
    pub fn first_flaw(&self, range: std::ops::Range<usize>) -> Option<String> {
        let sample = range.start + self.samples[range].iter().position(|value| !value.is_finite())?;
        let run = self.flawed_lines.iter().rev().find(|(start, _)| *start <= sample);
        let line = run.map(|(start, line)| format!(" (line {})", line + sample - start)).unwrap_or_default();
        let value = if self.samples[sample].is_nan() { "missing or NaN" } else { "infinite" };
        Some(format!("channel {}, sample {sample}{line} is {value}", quoted(&self.name)))
    }
}

impl SignalFile {
    pub(crate) fn new(format: &'static str) -> Self {
        Self { format, ..Self::default() }
    }

    /// Named columns in memory, with time, index and label columns set aside as a file's are.
    pub fn of_columns(columns: Vec<Channel>, options: &ReadOptions) -> Result<Self, Problem> {
        let is_label = |column: &Channel| options.calls_label(&column.name) || names::is_label(&column.name);
        let (mut file, (labels, others)): (_, (Vec<_>, Vec<_>)) =
            (Self::new("columns"), columns.into_iter().partition(is_label));
        labels.into_iter().for_each(|column| file.add_numbered_labels(column, options));
        file.add_columns(others.into_iter().map(|column| (Heading::Named, column)).collect(), options);
        file.finish(options)
    }

    pub(crate) fn set_aside(&mut self, name: impl Into<String>, role: Role) {
        self.aside.push(Aside { name: name.into(), role });
    }

    /// Sets aside a column of numbers that are labels.
    pub(crate) fn add_numbered_labels(&mut self, column: Channel, options: &ReadOptions) {
        self.set_aside(&column.name, Role::Label);
        if options.keep_labels {
            let (mut labels, mut start) = (Labels { name: column.name, runs: Vec::new() }, 0);
            for run in column.samples.chunk_by(|a, b| a == b) {
                labels.push(start, &if run[0].is_nan() { String::new() } else { run[0].to_string() });
                start += run.len();
            }
            self.labels.push(labels);
        }
    }

    /// Sets an axis aside, and gives the rate that follows from it.
    pub(crate) fn add_axis(&mut self, name: String, axis: Axis) -> Option<f64> {
        let Axis::Time(timing) = axis else {
            self.set_aside(name, Role::Index);
            return None;
        };
        self.set_aside(name, Role::Time);
        let timing = timing?;
        let rate = timing.clock.rate();
        // Of a date column and a time column, the finer one is the axis.
        if self.timing.as_ref().is_none_or(|known| known.clock.rate() < rate / 1.01 || known.doubtful) {
            self.timing = Some(timing);
        }
        Some(rate)
    }

    /// Adds the columns of one table or matrix. Those that are axes give the rate to the others.
    pub(crate) fn add_columns(&mut self, columns: Vec<(Heading, Channel)>, options: &ReadOptions) {
        let (first, earlier) = (self.channels.len(), self.timing.take());
        let alone = columns.len() == 1 && !self.aside.iter().any(|aside| aside.role == Role::Unwanted);
        let mut axes: Vec<_> =
            columns.iter().map(|(heading, column)| axis::recognise(&column.name, *heading, column, options)).collect();
        // Time has more names than can be listed, but it usually comes first.
        if axes.iter().all(Option::is_none)
            && let Some((Heading::Named, column)) = columns.first()
            && !options.names_channel(&column.name)
            && !names::is_measurement(&column.name)
            && column.unit.is_none()
            && axis::is_line(&column.samples)
        {
            axes[0] = Some(options.time_unit.map_or(Axis::Index, |unit| Axis::Time(axis::timing(column, Some(unit)))));
        }
        for ((heading, column), axis) in columns.into_iter().zip(axes) {
            match axis {
                Some(axis) if !alone || heading == Heading::Clock || names::is_surely_time(&column.name) => {
                    _ = self.add_axis(column.name, axis)
                }
                _ => self.channels.push(column),
            }
        }
        let stated = self.channels[first..].iter().any(|channel| channel.sample_rate.is_some());
        if let Some(timing) = &mut self.timing {
            timing.doubtful &= !stated;
            for channel in &mut self.channels[first..] {
                channel.sample_rate.get_or_insert(timing.clock.rate());
            }
        }
        self.timing = earlier.or(self.timing.take());
    }

    /// The last step of every reader: makes names distinct, and keeps the channels that were asked for.
    pub(crate) fn finish(mut self, options: &ReadOptions) -> Result<Self, Problem> {
        self.channels.retain(|channel| !channel.samples.is_empty());
        make_distinct(self.channels.iter_mut().map(|channel| &mut channel.name));
        if let Some(wanted) = &options.channels {
            let chosen = wanted.iter().map(|name| self.find(name)).collect::<Result<Vec<_>, _>>()?.concat();
            let mut all: Vec<_> = std::mem::take(&mut self.channels).into_iter().map(Some).collect();
            for index in chosen {
                let twice = || Problem::Content(format!("the channels {} name one channel twice", listed(wanted)));
                self.channels.push(all[index].take().ok_or_else(twice)?);
            }
            all.into_iter().flatten().for_each(|channel| self.set_aside(channel.name, Role::Unwanted));
        }
        if self.channels.is_empty() {
            let others: Vec<_> = self.aside.iter().take(5).map(Aside::to_string).collect();
            let others = if others.is_empty() { String::new() } else { format!(": {}", others.join("; ")) };
            return Err(Problem::Content(format!("the file holds no signal{others}")));
        }
        self.notices.extend(self.timing.as_ref().and_then(Timing::doubt));
        Ok(self)
    }

    /// The index of the channel that a name stands for, or those of the columns of the matrix that it stands for.
    pub fn find(&self, wanted: &str) -> Result<Vec<usize>, Problem> {
        find(wanted, self.channels.iter().map(|channel| channel.name.as_str())).map_err(|mismatch| match mismatch {
            Mismatch::Missing => {
                let aside = self.aside.iter().find(|aside| names::closeness(wanted, &aside.name).is_some());
                let unwanted = self.aside.iter().filter(|aside| aside.role == Role::Unwanted).map(|aside| &aside.name);
                let available = self.channels.iter().map(|channel| &channel.name).chain(unwanted).cloned().collect();
                Problem::NoSuchChannel { wanted: wanted.to_owned(), available, because: aside.map(Aside::to_string) }
            }
            Mismatch::Ambiguous(found) => {
                let names: Vec<_> = found.iter().map(|&index| &self.channels[index].name).collect();
                Problem::Content(format!("{} could be any of {}", quoted(wanted), listed(&names)))
            }
        })
    }
}

/// Numbers the second and later uses of a name: `x`, `x #2`.
pub(crate) fn make_distinct<'a>(names: impl Iterator<Item = &'a mut String>) {
    let mut uses = HashMap::new();
    for name in names {
        let count: &mut usize = uses.entry(name.clone()).or_default();
        *count += 1;
        if *count > 1 {
            *name = format!("{name} #{count}");
        }
    }
}

impl std::fmt::Display for Aside {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let name = quoted(&self.name);
        match &self.role {
            Role::Time => write!(f, "{name} is the time"),
            Role::Index => write!(f, "{name} is an index or a clock without a unit"),
            Role::Label => write!(f, "{name} holds text or labels"),
            Role::Unwanted => write!(f, "{name} was not asked for"),
            Role::Unreadable(what) => write!(f, "{name} holds {what}"),
        }
    }
}
