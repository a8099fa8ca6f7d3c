//! What a signal file holds.

use std::collections::{HashMap, HashSet};

use loadsift_conventions::names::{Mismatch, find};
use loadsift_conventions::{Notice, Setting};

use crate::names::{self, listed, quoted};
use crate::timing::is_default;
use crate::{Problem, ReadOptions, Result, Timing};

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
    /// What the time column says, if there is one. Of several, this is the first that a channel goes by.
    pub timing: Option<Timing>,
    /// The other time columns that channels go by. See [`Self::timing_of`].
    pub other_timings: Vec<Timing>,
    /// The line of a text file that gave the names.
    pub heading_line: Option<usize>,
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
    /// Where that rate is from, for people: "line 3", "`wf_increment`" or "the column `time`".
    pub rate_from: Option<String>,
    /// The name of the column that says when its samples were taken.
    pub time_column: Option<String>,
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

    pub(crate) fn of_numbers(column: Channel) -> Self {
        let (mut labels, mut start) = (Self { name: column.name, runs: Vec::new() }, 0);
        for run in column.samples.chunk_by(|a, b| a == b) {
            labels.push(start, &if run[0].is_nan() { String::new() } else { run[0].to_string() });
            start += run.len();
        }
        labels
    }

    /// Takes off the labels from a sample on, and counts their samples from there.
    pub(crate) fn split_off(&mut self, at: usize) -> Self {
        let first = (!self.runs.is_empty()).then(|| (0, self.at(at).to_owned()));
        let later = self.runs.split_off(self.runs.partition_point(|run| run.0 < at));
        let later = later.into_iter().filter(|run| run.0 > at).map(|(sample, value)| (sample - at, value));
        Self { name: self.name.clone(), runs: first.into_iter().chain(later).collect() }
    }
}

impl Channel {
    /// A channel with no unit and no rate.
    pub fn new(name: impl Into<String>, samples: Vec<f64>) -> Self {
        Self { name: name.into(), samples, ..Self::default() }
    }

    pub(crate) fn state_rate(&mut self, rate: Option<f64>, source: &str) {
        (self.sample_rate, self.rate_from) = (rate, rate.map(|_| source.to_owned()));
    }

    /// Takes off the samples from one on.
    pub(crate) fn split_off(&mut self, at: usize) -> Self {
        let (mut samples, mut flawed) = (std::mem::take(&mut self.samples), std::mem::take(&mut self.flawed_lines));
        let mut rest = Self { samples: samples.split_off(at.min(samples.len())), ..self.clone() };
        let later = flawed.split_off(flawed.partition_point(|run| run.0 < at));
        let ongoing = flawed.last().map(|(start, line)| (0, line + at - start));
        rest.flawed_lines = ongoing.into_iter().chain(later.iter().map(|(start, line)| (start - at, *line))).collect();
        (self.samples, self.flawed_lines) = (samples, flawed);
        rest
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
        self.first_flaw_after(0, range)
    }

    /// The same in a block that follows so many `earlier` samples.
    pub fn first_flaw_after(&self, earlier: usize, range: std::ops::Range<usize>) -> Option<String> {
        let sample = range.start + self.samples[range].iter().position(|value| !value.is_finite())?;
        let run = self.flawed_lines.iter().rev().find(|(start, _)| *start <= sample);
        let line = run.map(|(start, line)| format!(" (line {})", line + sample - start)).unwrap_or_default();
        let value = if self.samples[sample].is_nan() { "missing or NaN" } else { "infinite" };
        Some(format!("channel {}, sample {}{line} is {value}", quoted(&self.name), earlier + sample))
    }
}

impl SignalFile {
    /// The clock of one of this file's channels, if it has one.
    pub fn timing_of(&self, channel: &Channel) -> Option<&Timing> {
        let column = channel.time_column.as_ref()?;
        self.timing.iter().chain(&self.other_timings).find(|timing| timing.column == *column)
    }

    pub(crate) fn set_aside(&mut self, name: impl Into<String>, role: Role) {
        self.aside.push(Aside { name: name.into(), role });
    }

    /// Keeps the clocks that channels go by, in the order of those, and says which rates are in doubt.
    pub(crate) fn keep_own_timings(&mut self) {
        let all = self.timing.take().into_iter().chain(std::mem::take(&mut self.other_timings));
        let mut all: HashMap<_, _> = all.map(|timing| (timing.column.clone(), timing)).collect();
        let doubts: HashSet<_> = all.values().filter_map(Timing::doubt).collect();
        self.notices.retain(|notice| !doubts.contains(notice));
        let mut own = self.channels.iter().filter_map(|channel| all.remove(channel.time_column.as_ref()?));
        (self.timing, self.other_timings) = (own.next(), own.collect());
        self.notices.extend(self.timing.iter().chain(&self.other_timings).find_map(Timing::doubt));
    }

    /// Takes off all that lies from a sample on.
    pub(crate) fn split_off(&mut self, at: usize) -> Self {
        let length = self.channels.iter().map(|channel| channel.samples.len()).max().unwrap_or(0);
        let split = |timing: &mut Timing| {
            let (clock, follows_gap) =
                (timing.clock.part(&(at..length)), timing.clock.gaps().binary_search(&at).is_ok());
            timing.clock = timing.clock.part(&(0..at));
            Timing { clock, follows_gap, column: timing.column.clone(), ..*timing }
        };
        Self {
            channels: self.channels.iter_mut().map(|channel| channel.split_off(at)).collect(),
            aside: self.aside.clone(),
            labels: self.labels.iter_mut().map(|labels| labels.split_off(at)).collect(),
            timing: self.timing.as_mut().map(split),
            other_timings: self.other_timings.iter_mut().map(split).collect(),
            notices: Vec::new(),
            ..*self
        }
    }

    /// Keeps the channels that were asked for.
    pub(crate) fn with_wanted(mut self, options: &ReadOptions) -> Result<Self, Problem> {
        if let Some(wanted) = &options.channels {
            let chosen = wanted.iter().map(|name| self.find(name)).collect::<Result<Vec<_>, _>>()?.concat();
            let mut all: Vec<_> = std::mem::take(&mut self.channels).into_iter().map(Some).collect();
            for index in chosen {
                let twice = || Problem::Content(format!("the channels {} name one channel twice", listed(wanted)));
                self.channels.push(all[index].take().ok_or_else(twice)?);
            }
            all.into_iter().flatten().for_each(|channel| self.set_aside(channel.name, Role::Unwanted));
            self.keep_own_timings();
        }
        if self.channels.is_empty() {
            let others: Vec<_> = self.aside.iter().take(5).map(Aside::to_string).collect();
            let others = if others.is_empty() { String::new() } else { format!(": {}", others.join("; ")) };
            return Err(Problem::Content(format!("the file holds no signal{others}")));
        }
        let is_unproven =
            |channel: &&Channel| channel.time_column.is_none() && channel.sample_rate.is_some_and(is_default);
        if let Some(source) = self.channels.iter().find(is_unproven).and_then(|channel| channel.rate_from.as_ref()) {
            let notice = Notice::new(format!("{source} states 1 Hz, as programs also do that do not know their rate"));
            self.notices.push(notice.with(Setting::SampleRate.hint("if it is another")));
        }
        if !options.keep_labels {
            self.labels.clear();
        }
        Ok(self)
    }

    /// The index of the channel that a name stands for, or those of the columns of the matrix that it stands for.
    pub fn find(&self, wanted: &str) -> Result<Vec<usize>, Problem> {
        let found = match find(wanted, self.channels.iter().map(|channel| channel.name.as_str())) {
            // A variable that takes its name from the text beside it still answers to its path.
            Err(Mismatch::Missing) if self.channels.iter().all(|channel| channel.variable.is_some()) => {
                let paths = self.channels.iter().filter_map(|channel| channel.variable.as_deref());
                find(wanted, paths).map_err(|_| Mismatch::Missing)
            }
            found => found,
        };
        found.map_err(|mismatch| match mismatch {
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
