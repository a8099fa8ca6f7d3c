//! Where samples come from.

use std::collections::HashMap;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use loadsift_conventions::clock::Clock;
use loadsift_formats::{Channel, ReadOptions};
use serde::{Deserialize, Serialize};

use crate::companions::read_together;
use crate::error::Result;
use crate::fingerprint::Fingerprint;
use crate::hold::Hold;
use crate::long::{Cursor, Index};

/// Files are read together until they come to this many bytes, or until each thread has one.
const BATCH_BYTES: usize = 16 << 20;

pub(crate) type Samples = Arc<Vec<Vec<f64>>>;

/// The channels that recordings are cut from.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) enum Source {
    Memory(Samples),
    File(Arc<SourceFile>),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct SourceFile {
    pub path: PathBuf,
    pub companions: Vec<PathBuf>,
    /// Names exactly the channels that are needed.
    pub read: ReadOptions,
    /// Whether those are joined, row by row, into one.
    pub in_rows: bool,
    /// For a long file, the way to its blocks.
    pub index: Option<Index>,
    /// The size of the samples.
    pub bytes: usize,
    /// The samples, if there was room to keep them.
    #[serde(skip)]
    pub kept: Option<Samples>,
}

/// Where the samples of one recording are.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Locator {
    pub source: usize,
    pub columns: Vec<usize>,
    /// Each column that was not sampled together with the others, and how it lies among their samples.
    pub holds: Vec<(usize, Hold)>,
    pub span: Range<usize>,
    /// Of each channel as it was when the data set was opened.
    pub fingerprints: Vec<Fingerprint>,
    /// The clock of these samples, if they are to be resampled to the data set's rate.
    pub own_clock: Option<Clock>,
}

impl Source {
    /// The same, to be read again when it is needed.
    pub fn without_samples(self) -> Self {
        match self {
            Self::File(file) => Self::File(Arc::new(SourceFile { kept: None, ..Arc::unwrap_or_clone(file) })),
            memory => memory,
        }
    }

    pub fn at_hand(&self) -> Option<&Samples> {
        match self {
            Self::Memory(samples) => Some(samples),
            Self::File(file) => file.kept.as_ref(),
        }
    }

    /// The reader of a long file.
    pub fn cursor(&self) -> Option<Cursor<'_>> {
        let Self::File(file) = self else { return None };
        Some(Cursor::new(&file.path, file.index.as_ref()?))
    }

    pub fn bytes_to_read(&self) -> usize {
        match self {
            Self::File(file) if file.kept.is_none() => file.bytes,
            _ => 0,
        }
    }

    pub fn samples(&self) -> Result<Samples> {
        match self {
            Self::Memory(samples) => Ok(samples.clone()),
            Self::File(file) => file.kept.clone().map_or_else(|| file.read().map(Arc::new), Ok),
        }
    }
}

impl SourceFile {
    fn read(&self) -> Result<Vec<Vec<f64>>> {
        let channels = if self.companions.is_empty() {
            loadsift_formats::read(&self.path, &self.read)?.channels
        } else {
            let mut all = read_together(&self.path, &self.companions, &self.read)?.channels;
            all.retain(|channel| self.read.channels.iter().flatten().any(|name| *name == channel.name));
            all
        };
        Ok(match self.in_rows {
            true => vec![join_rows(&channels.iter().collect::<Vec<_>>())],
            false => channels.into_iter().map(|channel| channel.samples).collect(),
        })
    }
}

/// The rows of a table, one after another.
pub(crate) fn join_rows(columns: &[&Channel]) -> Vec<f64> {
    let rows = columns.iter().map(|column| column.samples.len()).min().unwrap_or(0);
    (0..rows).flat_map(|row| columns.iter().map(move |column| column.samples[row])).collect()
}

/// Splits items into runs that are worked on together. Work stealing alone could open every file at once.
pub(crate) fn batches<T>(mut items: &[T], bytes: impl Fn(&T) -> usize) -> impl Iterator<Item = &[T]> {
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

/// Each distinct key, in order of first appearance, with the places at which it appears.
pub(crate) fn grouped<K: Clone + Eq + std::hash::Hash>(keys: impl Iterator<Item = K>) -> Vec<(K, Vec<usize>)> {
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
