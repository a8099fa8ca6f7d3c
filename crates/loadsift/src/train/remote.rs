//! Reading and feature extraction on other processes or machines.
//!
//! A job is a batch of recordings and what to make of them, as bytes. For recordings in files it holds paths, so
//! workers read the samples themselves and send back only features. A job has no effects and always gives the same
//! reply, so an engine may run it again after losing a worker.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use loadsift_learn::Matrix;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Trainer;
use crate::dataset::{Dataset, Options, SurveyJob, SurveyReply};
use crate::doubt::Portrait;
use crate::model::fingerprint;
use crate::reader::{Reader, read_tables};
use crate::window::{Window, Windowing, cut};
use crate::{Error, Observer, Result};

const VERSION: &str = env!("CARGO_PKG_VERSION");
/// About the most jobs in one pass. So many leave the last worker little to finish alone.
const MOST_JOBS: f64 = 256.0;
/// The least estimated nanoseconds in a job, beside which sending it costs little.
const LEAST_WORK: f64 = 5e7;
/// Rough nanoseconds to read one sample of one channel, or to portray it.
const WORK_PER_SAMPLE: f64 = 30.0;
/// A file is shared between jobs only if each has this many times the work of reading it again.
const WORK_PER_REREAD: f64 = 8.0;

/// An engine that runs jobs elsewhere.
pub trait Executor: Sync {
    /// The reply of [`work`] to each job, in order.
    fn run(&self, jobs: Vec<Vec<u8>>) -> Result<Vec<Vec<u8>>>;
}

#[derive(Deserialize, Serialize)]
enum Job {
    Survey(SurveyJob),
    Features(Batch, Vec<Reader>),
    Remember(Batch, Windowing),
}

/// Some recordings, and their windows.
#[derive(Deserialize, Serialize)]
struct Batch {
    dataset: Dataset,
    windows: Vec<Window>,
}

/// A recording's fingerprint, and a portrait of each of its windows.
type Memory = (u64, Vec<Portrait>);

/// Does one job of an [`Executor`], unless `stop` is raised. A failure is part of the reply.
pub fn work(job: &[u8], stop: &AtomicBool) -> Vec<u8> {
    fn reply(result: Result<impl Serialize>) -> Vec<u8> {
        encode(&result.map_err(|error| error.to_string()))
    }
    match decode(job) {
        Ok(Job::Survey(job)) => reply(job.run().map_err(Error::from)),
        Ok(Job::Features(Batch { dataset, windows }, readers)) => {
            reply(read_tables(&dataset, &windows, &readers, &Flag(stop)))
        }
        Ok(Job::Remember(Batch { dataset, windows }, windowing)) => {
            reply(remember(&dataset, &windows, windowing, &Flag(stop)))
        }
        Err(error) => reply(Result::<()>::Err(error)),
    }
}

impl Dataset {
    /// [`Self::labelled`], with all files but the first read by `executor`.
    pub fn labelled_on(executor: &dyn Executor, path: &Path, options: &Options) -> Result<Self> {
        Self::delegated(&[path.to_owned()], options, true, &|jobs| survey(executor, jobs))
    }

    /// [`Self::unlabelled`], with all files but the first read by `executor`.
    pub fn unlabelled_on(executor: &dyn Executor, paths: &[PathBuf], options: &Options) -> Result<Self> {
        Self::delegated(paths, options, false, &|jobs| survey(executor, jobs))
    }
}

fn survey(executor: &dyn Executor, jobs: Vec<SurveyJob>) -> Result<Vec<SurveyReply>> {
    scatter(executor, jobs.into_iter().map(Job::Survey))?.collect()
}

impl Trainer<'_> {
    /// One table for each reader, with the rows of each window in turn.
    pub(crate) fn read_tables(
        &self,
        windows: &[Window],
        readers: &[Reader],
        observer: &dyn Observer,
    ) -> Result<Vec<Matrix>> {
        let Some(executor) = self.executor.filter(|_| !readers.is_empty()) else {
            return read_tables(self.dataset, windows, readers, observer);
        };
        let work = readers.iter().map(|reader| reader.rows_per_window() as f64 * reader.extractor.work()).sum();
        let batches = batches(self.dataset, windows, work);
        let jobs = batches.iter().map(|which| Job::Features(Batch::of(self.dataset, windows, which), readers.to_vec()));
        let empty = |reader: &Reader| Matrix::zeros(windows.len() * reader.rows_per_window(), reader.extractor.width());
        let mut tables: Vec<Matrix> = readers.iter().map(empty).collect();
        for (which, parts) in batches.iter().zip(scatter::<Vec<Matrix>>(executor, jobs)?) {
            let places: Vec<usize> = which.iter().flat_map(|&recording| places_of(windows, recording)).collect();
            for (table, part) in tables.iter_mut().zip(parts?) {
                let size = table.as_slice().len() / windows.len();
                for (place, features) in places.iter().zip(part.as_slice().chunks(size)) {
                    table.as_mut_slice()[place * size..][..size].copy_from_slice(features);
                }
            }
        }
        Ok(tables)
    }

    /// The sorted fingerprints of the recordings, and a portrait of each window.
    pub(crate) fn remember(&self, windows: &[Window], windowing: Windowing) -> Result<(Vec<u64>, Vec<Portrait>)> {
        let memories = match self.executor {
            None => remember(self.dataset, windows, windowing, self.observer)?,
            Some(executor) => {
                let work = WORK_PER_SAMPLE * (windowing.length() * self.dataset.channels.len()) as f64;
                let batches = batches(self.dataset, windows, work);
                let jobs =
                    batches.iter().map(|which| Job::Remember(Batch::of(self.dataset, windows, which), windowing));
                let replies = scatter::<Vec<Memory>>(executor, jobs)?.collect::<Result<Vec<_>>>()?;
                let mut numbered: Vec<_> = batches.iter().flatten().zip(replies.into_iter().flatten()).collect();
                numbered.sort_unstable_by_key(|(recording, _)| **recording);
                numbered.into_iter().map(|(_, memory)| memory).collect()
            }
        };
        let (mut seen, portraits): (Vec<u64>, Vec<Vec<Portrait>>) = memories.into_iter().unzip();
        seen.sort_unstable();
        Ok((seen, portraits.into_iter().flatten().collect()))
    }
}

fn remember(
    dataset: &Dataset,
    windows: &[Window],
    windowing: Windowing,
    observer: &dyn Observer,
) -> Result<Vec<Memory>> {
    dataset.map(&(0..dataset.recordings.len()).collect::<Vec<_>>(), |recording, channels| {
        observer.check()?;
        let own = Window::of_recording(windows, recording).iter();
        let portraits: Result<_> = own.map(|window| Portrait::of(&cut(channels, &window.span), windowing)).collect();
        Ok((fingerprint(channels), portraits?))
    })
}

impl Batch {
    fn of(dataset: &Dataset, windows: &[Window], which: &[usize]) -> Self {
        let renumbered = which.iter().enumerate().flat_map(|(recording, &index)| {
            Window::of_recording(windows, index).iter().map(move |one| Window { recording, span: one.span.clone() })
        });
        Self { dataset: dataset.subset(which), windows: renumbered.collect() }
    }
}

fn places_of(windows: &[Window], recording: usize) -> std::ops::Range<usize> {
    let start = windows.partition_point(|window| window.recording < recording);
    start..start + Window::of_recording(windows, recording).len()
}

/// The recordings of each job: about equal in work, with those of one file together where reading it is the most of it.
fn batches(dataset: &Dataset, windows: &[Window], work_per_window: f64) -> Vec<Vec<usize>> {
    let reading = |index: usize| WORK_PER_SAMPLE * (dataset.recordings[index].length * dataset.channels.len()) as f64;
    let work = |index: usize| reading(index) + work_per_window * places_of(windows, index).len() as f64;
    let mut by_file: HashMap<&str, Vec<usize>> = HashMap::new();
    dataset.recordings.iter().enumerate().for_each(|(index, one)| by_file.entry(&one.file).or_default().push(index));
    let mut files: Vec<Vec<usize>> = by_file.into_values().collect();
    files.sort_unstable();

    let enough = ((0..dataset.recordings.len()).map(work).sum::<f64>() / MOST_JOBS).max(LEAST_WORK);
    let (mut batches, mut held) = (Vec::<Vec<usize>>::new(), f64::INFINITY);
    for file in files {
        let worth_rereading = WORK_PER_REREAD * file.iter().copied().map(reading).sum::<f64>();
        for (place, &index) in file.iter().enumerate() {
            if held >= enough && (place == 0 || held >= worth_rereading) {
                batches.push(Vec::new());
                held = 0.0;
            }
            batches.last_mut().into_iter().for_each(|batch| batch.push(index));
            held += work(index);
        }
    }
    batches
}

/// Each job's result, decoded only when it is taken, so that no table is held three times.
fn scatter<T: DeserializeOwned>(
    executor: &dyn Executor,
    jobs: impl Iterator<Item = Job>,
) -> Result<impl Iterator<Item = Result<T>>> {
    let jobs: Vec<_> = jobs.map(|job| encode(&job)).collect();
    let (sent, replies) = (jobs.len(), executor.run(jobs)?);
    if replies.len() != sent {
        return Err(Error::Unsuitable(format!("the executor gave {} replies to {sent} jobs", replies.len())));
    }
    Ok(replies.into_iter().map(|reply| decode::<Result<T, String>>(&reply)?.map_err(Error::Unsuitable)))
}

/// The version, and then the value.
fn encode(value: &impl Serialize) -> Vec<u8> {
    // What cannot be written, such as a path that is not Unicode, is refused by the side that reads it.
    let body = rmp_serde::to_vec_named(value);
    let head = (VERSION, body.as_ref().err().map(ToString::to_string));
    [rmp_serde::to_vec(&head).unwrap_or_default(), body.unwrap_or_default()].concat()
}

fn decode<T: DeserializeOwned>(mut bytes: &[u8]) -> Result<T> {
    let refuse = |cause: String| Error::Unsuitable(format!("a job could not pass to or from a worker: {cause}"));
    match rmp_serde::from_read::<_, (String, Option<String>)>(&mut bytes).map_err(|error| refuse(error.to_string()))? {
        (version, _) if version != VERSION => Err(refuse(format!("loadsift is {VERSION} here, but {version} there"))),
        (_, Some(cause)) => Err(refuse(cause)),
        _ => rmp_serde::from_slice(bytes).map_err(|error| refuse(error.to_string())),
    }
}

/// The observer of a worker, which can only be stopped.
struct Flag<'a>(&'a AtomicBool);

impl Observer for Flag<'_> {
    fn stop_flag(&self) -> &AtomicBool {
        self.0
    }
}
