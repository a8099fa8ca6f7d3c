//! Where samples come from, and how they are visited without holding them all.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use loadsift_formats::ReadOptions;
use loadsift_signal::resample;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::fingerprint::Fingerprint;
use super::layouts::join_rows;
use super::{Dataset, Error, Recording, Result};

/// Files are read together until they come to this many bytes, or until each thread has one.
const BATCH_BYTES: usize = 16 << 20;

pub(super) type Samples = Arc<Vec<Vec<f64>>>;

/// The channels that recordings are cut from.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) enum Source {
    Memory(Samples),
    File(Arc<File>),
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct File {
    pub path: PathBuf,
    /// Names exactly the channels that are needed.
    pub read: ReadOptions,
    /// Whether those are joined, row by row, into one.
    pub in_rows: bool,
    /// The size of the samples.
    pub bytes: usize,
    /// The samples, if there was room to keep them.
    #[serde(skip)]
    pub kept: Option<Samples>,
}

/// Where the samples of one recording are.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Locator {
    pub source: usize,
    pub columns: Vec<usize>,
    pub span: Range<usize>,
    /// Of each channel as it was when the data set was opened.
    pub fingerprints: Vec<Fingerprint>,
    /// The rate of these samples, if they are to be resampled to the data set's.
    pub resample_from: Option<f64>,
}

impl Source {
    fn at_hand(&self) -> Option<&Samples> {
        match self {
            Self::Memory(samples) => Some(samples),
            Self::File(file) => file.kept.as_ref(),
        }
    }

    fn bytes_to_read(&self) -> usize {
        match self {
            Self::File(file) if file.kept.is_none() => file.bytes,
            _ => 0,
        }
    }

    fn samples(&self) -> Result<Samples> {
        match self {
            Self::Memory(samples) => Ok(samples.clone()),
            Self::File(file) => file.kept.clone().map_or_else(|| file.read().map(Arc::new), Ok),
        }
    }
}

impl File {
    fn read(&self) -> Result<Vec<Vec<f64>>> {
        let channels = loadsift_formats::read(&self.path, &self.read)?.channels;
        Ok(match self.in_rows {
            true => vec![join_rows(&channels.iter().collect::<Vec<_>>())],
            false => channels.into_iter().map(|channel| channel.samples).collect(),
        })
    }
}

/// Splits items into runs that are worked on together. Work stealing alone could open every file at once.
pub(super) fn batches<T>(mut items: &[T], bytes: impl Fn(&T) -> usize) -> impl Iterator<Item = &[T]> {
    std::iter::from_fn(move || {
        let (mut total, threads) = (0_usize, rayon::current_num_threads());
        let fitting = items.iter().take_while(|item| {
            total = total.saturating_add(bytes(item));
            total <= BATCH_BYTES
        });
        let count = (fitting.count() / threads).max(1) * threads;
        items.split_off(..count.min(items.len())).filter(|batch| !batch.is_empty())
    })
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
                let Some(own_rate) = recording.locator.resample_from else { return each(index, &channels) };
                let resampled: Result<Vec<_>, _> =
                    channels.iter().map(|x| resample(x, own_rate, self.sample_rate)).collect();
                let resampled = resampled.map_err(|error| Error::unfit(&recording.name, error.to_string()))?;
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
}

impl Recording {
    /// Has the samples converted from one rate to another whenever they are read.
    pub(super) fn resample(&mut self, from: f64, to: f64) {
        let converted = |samples: usize| (samples as f64 / (from / to)).round() as usize;
        (self.start, self.length) = (converted(self.start), converted(self.length).max(1));
        self.locator.resample_from = Some(from);
    }

    fn cut_from<'a>(&self, samples: &'a [Vec<f64>], read_again: bool) -> Result<Vec<&'a [f64]>> {
        let Locator { columns, span, fingerprints, .. } = &self.locator;
        let channel = |(&column, &known): (&usize, &Fingerprint)| {
            samples.get(column)?.get(span.clone()).filter(|samples| !read_again || Fingerprint::of(samples) == known)
        };
        let channels: Option<_> = columns.iter().zip(fingerprints).map(channel).collect();
        channels.ok_or_else(|| Error::unfit(&self.name, "the file has changed since the data set was opened"))
    }
}

/// Each distinct key, in order of first appearance, with the places at which it appears.
pub(super) fn grouped<K: Clone + Eq + std::hash::Hash>(keys: impl Iterator<Item = K>) -> Vec<(K, Vec<usize>)> {
    let (mut groups, mut known) = (Vec::<(K, Vec<usize>)>::new(), HashMap::new());
    for (place, key) in keys.enumerate() {
        let group = *known.entry(key.clone()).or_insert(groups.len());
        if group == groups.len() {
            groups.push((key, Vec::new()));
        }
        groups[group].1.push(place);
    }
    groups
}
