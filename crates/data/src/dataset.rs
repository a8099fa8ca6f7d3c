//! A data set that has been opened, and how its samples are visited without holding them all.

use std::path::Path;

use loadsift_conventions::Notice;
use loadsift_conventions::clock::Clock;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::error::{Cause, Error, Result};
use crate::finding::Finding;
use crate::fingerprint::Fingerprint;
use crate::label::Target;
use crate::source::{Locator, Source, batches, grouped};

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
    /// An index into [`Dataset::groups`].
    pub group: usize,
    pub(crate) locator: Locator,
}

impl Dataset {
    /// Calls `each` in parallel with the index and the channels of each recording in `which`.
    ///
    /// The results are in the order of `which`, and so is the first error. Each file is read at most once, and only a
    /// few are held at a time.
    pub fn map<T: Send, E: From<Error> + Send>(
        &self,
        which: &[usize],
        each: impl Fn(usize, &[&[f64]]) -> Result<T, E> + Sync,
    ) -> Result<Vec<T>, E> {
        let visit = |(source, places): &(usize, Vec<usize>)| {
            let source = &self.sources[*source];
            let samples = match source.samples() {
                Ok(samples) => samples,
                Err(error) => return vec![(places[0], Err(error.into()))],
            };
            let one = |index: usize| {
                let recording = &self.recordings[index];
                let channels = recording.cut_from(&samples, source.at_hand().is_none())?;
                let Some(own) = &recording.locator.own_clock else { return each(index, &channels) };
                let resampled = channels.iter().map(|samples| resample_stretches(samples, own, self.sample_rate));
                let resampled: Result<Vec<_>, _> = resampled.collect();
                let resampled = resampled.map_err(|cause| Error::unfit(&recording.name, cause))?;
                each(index, &resampled.iter().map(Vec::as_slice).collect::<Vec<_>>())
            };
            places.par_iter().map(|&place| (place, one(which[place]))).collect()
        };
        let by_source = grouped(which.iter().map(|&index| self.recordings[index].locator.source));
        let (mut results, mut first_error) = (Vec::with_capacity(which.len()), usize::MAX);
        for batch in batches(&by_source, |(source, _)| self.sources[*source].bytes_to_read()) {
            if batch[0].1[0] > first_error {
                break;
            }
            for (place, result) in batch.par_iter().flat_map_iter(visit).collect::<Vec<_>>() {
                first_error = first_error.min(if result.is_err() { place } else { usize::MAX });
                results.push((place, result));
            }
        }
        results.sort_unstable_by_key(|(place, _)| *place);
        results.into_iter().map(|(_, result)| result).collect()
    }

    /// The files that the recordings are in, as absolute paths.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.sources.iter().filter_map(|source| match source {
            Source::File(file) => Some(file.path.as_path()),
            Source::Memory(_) => None,
        })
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
            order: self.order.clone(),
            simulated: self.simulated,
            notices: self.notices.clone(),
            findings: self.findings.clone(),
            is_log: self.is_log,
            sources,
        }
    }

    /// The same recordings with only the channels in `which`, in that order.
    pub fn with_channels(&self, which: &[usize]) -> Self {
        fn take<T: Clone>(all: &[T], which: &[usize]) -> Vec<T> {
            which.iter().map(|&channel| all[channel].clone()).collect()
        }
        let mut narrowed =
            Self { channels: take(&self.channels, which), units: take(&self.units, which), ..self.clone() };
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

    fn cut_from<'a>(&self, samples: &'a [Vec<f64>], read_again: bool) -> Result<Vec<&'a [f64]>> {
        let Locator { columns, span, fingerprints, .. } = &self.locator;
        let channel = |(&column, &known): (&usize, &Fingerprint)| {
            samples.get(column)?.get(span.clone()).filter(|samples| !read_again || Fingerprint::of(samples) == known)
        };
        let channels: Option<_> = columns.iter().zip(fingerprints).map(channel).collect();
        channels.ok_or_else(|| Error::unfit(&self.name, Cause::Changed))
    }
}

/// Each stretch is converted by itself, so that nothing is smeared across a gap.
fn resample_stretches(samples: &[f64], clock: &Clock, to: f64) -> loadsift_signal::Result<Vec<f64>> {
    let mut stretches =
        clock.stretches(samples.len()).map(|own| loadsift_signal::resample(&samples[own], clock.rate(), to));
    let first = stretches.next().unwrap_or(Ok(Vec::new()))?;
    stretches.try_fold(first, |mut all, next| {
        all.extend(next?);
        Ok(all)
    })
}
