//! A data set that has been opened.

use std::ops::Range;
use std::path::{Path, PathBuf};

use loadsift_conventions::Notice;
use loadsift_conventions::clock::Clock;
use loadsift_runtime::Answer;
use loadsift_runtime::condition::Condition;
use serde::{Deserialize, Serialize};

use crate::course::Course;
use crate::finding::Finding;
use crate::label::Target;
use crate::source::{Locator, Source, grouped};

/// Recordings with the same channels and sample rate.
///
/// Serialised, a data set of files holds their absolute paths and none of their samples.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Dataset {
    /// In the order in which they were listed.
    pub recordings: Vec<Recording>,
    /// The names of the channels.
    pub channels: Vec<String>,
    /// The unit of each channel, where a recording states one.
    pub units: Vec<Option<String>>,
    /// Hertz.
    pub sample_rate: f64,
    /// For each channel, its own rate if that is lower. It is empty where none is.
    pub slower_rates: Vec<Option<f64>>,
    /// Whether the user had every recording converted to that rate.
    pub resamples: bool,
    /// The inputs that are not signals.
    pub conditions: Vec<Condition>,
    /// The data sets that were pooled into this one, as the user gave them. Files given by themselves are one.
    pub pooled: Vec<String>,
    /// The names of the groups.
    pub groups: Vec<String>,
    /// What the groups were taken from, in words.
    pub grouping: String,
    /// What else is known of them.
    pub kinship: Kinship,
    /// What is to be predicted.
    pub target: Option<Target>,
    /// The order of the classes, if the user gave one. It may also name those that only a model knows.
    pub order: Option<Vec<String>>,
    /// Whether the manifest says that the recordings are simulated.
    pub simulated: bool,
    /// What was assumed or passed over, followed by one line for each finding.
    pub notices: Vec<Notice>,
    /// What spoils a study of these recordings.
    pub findings: Vec<Finding>,
    /// Whether the recordings are stretches of logs, whose ends a live model cannot know.
    pub is_log: bool,
    pub(crate) sources: Vec<Source>,
    pub(crate) label_files: Vec<PathBuf>,
}

/// What is known of the groups beyond their members.
#[derive(Debug, Default, Clone, Serialize, Deserialize)]
pub struct Kinship {
    /// Whether the user named them.
    pub is_named: bool,
    /// For each, the names by which another data set would know it. A file or a row has none.
    pub(crate) names: Vec<Vec<String>>,
}

/// A file, or a stretch of one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Recording {
    /// For people: the file, and the stretch if it is not all of it.
    pub name: String,
    /// As the user gave it.
    pub file: String,
    /// Its first sample within the file, at the data set's rate.
    pub start: usize,
    /// Its samples in each channel, at the data set's rate.
    pub length: usize,
    /// The time of each of those on the file's clock, and the gaps between them.
    pub clock: Clock,
    /// Where that clock has dates, the seconds from 1970 to its zero, and otherwise 0.
    pub clock_offset: f64,
    /// An index into [`Dataset::groups`].
    pub group: usize,
    /// An index into [`Dataset::pooled`].
    pub pool: usize,
    /// Its target, where that varies through it.
    pub(crate) course: Option<Course>,
    pub(crate) conditions: Vec<Course>,
    /// The name and the text of each other column of its manifest.
    pub columns: Vec<(String, String)>,
    pub(crate) locator: Locator,
}

impl Dataset {
    /// The target during `span` of a recording: its class, or its mean.
    pub fn truth(&self, recording: usize, span: &Range<usize>) -> Option<Answer> {
        let (own, target) = (&self.recordings[recording], self.target.as_ref()?);
        let mean = own.course.as_ref().map(|course| Answer::Number(course.mean(span, own.length)));
        Some(mean.unwrap_or_else(|| target.values.truth(recording)))
    }

    /// Whether the target varies within some recording, so that each window is an example of its own.
    pub fn has_varying_target(&self) -> bool {
        self.recordings.iter().any(|recording| recording.course.is_some())
    }

    /// The files that the recordings and their labels are in.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        let files = self.sources.iter().filter_map(|source| match source {
            Source::File(file) => Some(file),
            Source::Memory(_) => None,
        });
        files.flat_map(|file| file.companions.iter().chain([&file.path])).chain(&self.label_files).map(|path| &**path)
    }

    /// The recordings in `which`, in that order. Groups and classes keep their indices.
    pub fn subset(&self, which: &[usize]) -> Self {
        let mut recordings: Vec<_> = which.iter().map(|&index| self.recordings[index].clone()).collect();
        let mut sources = Vec::new();
        for (source, places) in grouped(recordings.iter().map(|recording| recording.locator.source)) {
            places.into_iter().for_each(|place| recordings[place].locator.source = sources.len());
            sources.push(self.sources[source].clone());
        }
        Self {
            recordings,
            channels: self.channels.clone(),
            units: self.units.clone(),
            sample_rate: self.sample_rate,
            slower_rates: self.slower_rates.clone(),
            resamples: self.resamples,
            conditions: self.conditions.clone(),
            pooled: self.pooled.clone(),
            groups: self.groups.clone(),
            grouping: self.grouping.clone(),
            kinship: self.kinship.clone(),
            target: self.target.as_ref().map(|all| Target { name: all.name.clone(), values: all.values.subset(which) }),
            order: self.order.clone(),
            simulated: self.simulated,
            notices: self.notices.clone(),
            findings: self.findings.clone(),
            is_log: self.is_log,
            sources,
            label_files: self.label_files.clone(),
        }
    }

    /// The same recordings with only the channels in `which`, in that order.
    pub fn with_channels(&self, which: &[usize]) -> Self {
        fn take<T: Clone>(all: &[T], which: &[usize]) -> Vec<T> {
            which.iter().map(|&channel| all[channel].clone()).collect()
        }
        let mut narrowed =
            Self { channels: take(&self.channels, which), units: take(&self.units, which), ..self.clone() };
        if !self.slower_rates.is_empty() {
            narrowed.slower_rates = take(&self.slower_rates, which);
        }
        for Recording { locator, .. } in &mut narrowed.recordings {
            (locator.columns, locator.fingerprints) =
                (take(&locator.columns, which), take(&locator.fingerprints, which));
        }
        narrowed
    }

    /// The same recordings, converted to another rate whenever they are read.
    pub fn resampled(mut self, rate: f64) -> Self {
        if rate != self.sample_rate {
            self.recordings.iter_mut().for_each(|recording| recording.resample(rate));
            self.sample_rate = rate;
        }
        self
    }

    /// The notices without the findings.
    pub fn assumptions(&self) -> &[Notice] {
        &self.notices[..self.notices.len().saturating_sub(self.findings.len())]
    }
}

impl Recording {
    /// The samples in the longest of its stretches between gaps.
    pub fn unbroken_length(&self) -> usize {
        self.clock.stretches(self.length).map(|stretch| stretch.len()).max().unwrap_or(0)
    }

    /// Has the samples converted to another rate whenever they are read.
    pub(crate) fn resample(&mut self, to: f64) {
        self.start = (self.start as f64 * to / self.clock.rate()).round() as usize;
        if let Some(own) = self.locator.own_clock.take() {
            (self.clock, self.length) = (own, self.locator.span.len());
        }
        let (clock, length) = self.clock.resampled(self.length, to);
        self.length = length;
        self.locator.own_clock = Some(std::mem::replace(&mut self.clock, clock));
    }
}
