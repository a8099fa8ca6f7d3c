//! Data sets: labelled recordings, in files or in memory.
//!
//! Opening a data set reads each file once and keeps only what it learnt, with the samples of the first few.
//! [`Dataset::map`] then visits the recordings a few files at a time, so memory does not grow with the set.

mod channels;
mod checks;
mod drift;
mod error;
mod fingerprint;
mod groups;
mod health;
mod jobs;
mod layouts;
mod listing;
mod log;
mod manifest;
mod opening;
mod options;
mod rates;
mod source;
mod spelling;
mod survey;
mod target;
mod units;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use self::channels::match_channels;
pub use self::checks::{Finding, Spoiler, check_file};
pub use self::error::{Error, Result};
use self::fingerprint::Fingerprint;
pub(crate) use self::jobs::{SurveyJob, SurveyReply};
pub use self::listing::lists_recordings;
pub use self::options::{Expected, Layout, Options};
pub use self::rates::apply_rates;
use self::source::{Locator, Source, grouped};
pub(crate) use self::spelling::spelling_key;
pub use self::target::{Target, Task, Values};
pub use self::units::check_unit;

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
    /// The names of the groups.
    pub groups: Vec<String>,
    /// What the groups were taken from, in words.
    pub grouping: String,
    /// What is to be predicted.
    pub target: Option<Target>,
    /// Whether the manifest says that the recordings are simulated.
    pub simulated: bool,
    /// What was assumed or passed over, followed by one line for each finding.
    pub notices: Vec<String>,
    /// What spoils a study of these recordings.
    pub findings: Vec<Finding>,
    /// Whether the recordings are stretches of logs, whose ends a live model cannot know.
    pub(crate) is_log: bool,
    sources: Vec<Source>,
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
    /// An index into [`Dataset::groups`].
    pub group: usize,
    locator: Locator,
}

/// Whether two sample rates are within 0.1% of each other.
pub fn same_rate(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-3 * a.max(b)
}

impl Dataset {
    /// A data set of recordings that are in memory, each as its channels. By default each is a group of its own.
    pub fn from_memory(
        recordings: Vec<Vec<Vec<f64>>>,
        channels: Vec<String>,
        sample_rate: f64,
        target: Option<Target>,
        groups: Option<Vec<String>>,
    ) -> Result<Self> {
        rates::check("the sample rate", Some(sample_rate))?;
        let count = recordings.len();
        if count == 0 || channels.is_empty() {
            return Err(Error::unfit("the data set", "expected at least one recording and one channel"));
        }
        if let Some(groups) = groups.as_ref().filter(|groups| groups.len() != count) {
            return Err(Error::unfit(
                "the groups",
                format!("expected one for each of {count} recordings, got {}", groups.len()),
            ));
        }
        target.iter().try_for_each(|target| target.check(count))?;
        let described =
            recordings.iter().enumerate().map(|(index, samples)| Recording::in_memory(index, samples, &channels));
        let mut dataset = Self {
            recordings: described.collect::<Result<_>>()?,
            units: vec![None; channels.len()],
            channels,
            sample_rate,
            groups: Vec::new(),
            grouping: if groups.is_some() { "the groups given" } else { "recording" }.to_owned(),
            target,
            simulated: false,
            notices: Vec::new(),
            findings: Vec::new(),
            is_log: false,
            sources: recordings.into_iter().map(|samples| Source::Memory(Arc::new(samples))).collect(),
        };
        dataset.name_groups(&groups.unwrap_or_else(|| dataset.recordings.iter().map(|r| r.name.clone()).collect()));
        if dataset.target.is_some() {
            let findings = dataset.join_groups();
            dataset.report(findings);
        }
        Ok(dataset)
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
            groups: self.groups.clone(),
            grouping: self.grouping.clone(),
            target: self.target.as_ref().map(|all| Target { name: all.name.clone(), values: all.values.subset(which) }),
            simulated: self.simulated,
            notices: self.notices.clone(),
            findings: self.findings.clone(),
            is_log: self.is_log,
            sources,
        }
    }

    /// The notices without the findings.
    pub fn assumptions(&self) -> &[String] {
        &self.notices[..self.notices.len().saturating_sub(self.findings.len())]
    }

    fn report(&mut self, findings: Vec<Finding>) {
        self.notices.extend(findings.iter().map(Finding::to_string));
        self.findings = findings;
    }
}

impl Recording {
    fn in_memory(index: usize, samples: &[Vec<f64>], channels: &[String]) -> Result<Self> {
        let name = format!("recording {index}");
        if samples.len() != channels.len() {
            return Err(Error::unfit(name, format!("expected {} channels, got {}", channels.len(), samples.len())));
        }
        let length = samples[0].len();
        for (channel, samples) in channels.iter().zip(samples) {
            let cause = match samples.iter().position(|sample| !sample.is_finite()) {
                _ if samples.is_empty() => "has no samples".to_owned(),
                _ if samples.len() != length => format!("has {} samples, but the first has {length}", samples.len()),
                Some(at) => format!("has {} at sample {at}", samples[at]),
                None => continue,
            };
            return Err(Error::unfit(name, format!("channel `{channel}` {cause}")));
        }
        let fingerprints = samples.iter().map(|samples| Fingerprint::of(samples)).collect();
        let locator = Locator {
            source: index,
            columns: (0..samples.len()).collect(),
            span: 0..length,
            fingerprints,
            resample_from: None,
        };
        Ok(Self { file: name.clone(), name, start: 0, length, group: 0, locator })
    }
}
