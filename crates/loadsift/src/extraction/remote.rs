//! Reading and feature extraction on other processes or machines.
//!
//! A job is a batch of recordings and what to make of them, as bytes. For recordings in files it holds paths, so
//! workers read the samples themselves and send back only features. A job has no effects and always gives the same
//! reply, so an engine may run it again after losing a worker.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;

use loadsift_conventions::Notice;
use loadsift_data::{Dataset, Options, SurveyJob};
use loadsift_learn::Matrix;
use loadsift_runtime::Windowing;
use loadsift_runtime::features::WindowExtractor;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::local::{self, Digest, Sampler};
use super::window::Window;
use crate::error::{Error, Result};
use crate::observer::Observer;

const VERSION: &str = env!("CARGO_PKG_VERSION");
/// About the most jobs in one pass. So many leave the last worker little to finish alone.
const MOST_JOBS: f64 = 256.0;
/// The least estimated nanoseconds in a job, beside which sending it costs little.
const LEAST_WORK: f64 = 5e7;
/// Rough nanoseconds to read one sample of one channel, or to take its levels.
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
    Survey(Box<SurveyJob>),
    Features(Batch, Vec<Sampler>),
    Digests(Batch, Vec<WindowExtractor>, Windowing),
}

/// Some recordings, and their windows.
#[derive(Deserialize, Serialize)]
struct Batch {
    dataset: Dataset,
    windows: Vec<Window>,
}

/// Does one job of an [`Executor`], unless `stop` is raised. A failure is part of the reply.
pub fn work(job: &[u8], stop: &AtomicBool) -> Vec<u8> {
    fn reply(result: Result<impl Serialize>) -> Vec<u8> {
        encode(&result.map_err(|error| Notice::of(&error)))
    }
    match decode(job) {
        Ok(Job::Survey(job)) => reply(job.run().map_err(Error::from)),
        Ok(Job::Features(Batch { dataset, windows }, samplers)) => {
            reply(local::features(&dataset, &windows, &samplers, &Flag(stop)))
        }
        Ok(Job::Digests(Batch { dataset, windows }, extractors, windowing)) => {
            reply(local::digests(&dataset, &windows, &extractors, windowing, &Flag(stop)))
        }
        Err(error) => reply(Result::<()>::Err(error)),
    }
}

/// [`Dataset::labelled`] or [`Dataset::unlabelled`], with all files but the first read by `executor`.
pub fn open_on(executor: &dyn Executor, paths: &[PathBuf], options: &Options, is_labelled: bool) -> Result<Dataset> {
    let survey =
        |jobs: Vec<SurveyJob>| scatter(executor, jobs.into_iter().map(|job| Job::Survey(job.into())))?.collect();
    Dataset::delegated(paths, options, is_labelled, Some(&survey))
}

/// One table for each sampler, with the rows of each window in turn.
pub(super) fn features(
    executor: &dyn Executor,
    dataset: &Dataset,
    windows: &[Window],
    samplers: &[Sampler],
) -> Result<Vec<Matrix>> {
    let mut batches = batches(dataset, windows, samplers.iter().map(Sampler::work).sum());
    batches.retain(|which| which.iter().any(|&recording| !Window::of_recording(windows, recording).is_empty()));
    let jobs = batches.iter().map(|which| Job::Features(Batch::of(dataset, windows, which), samplers.to_vec()));
    let empty = |sampler: &Sampler| Matrix::zeros(windows.len() * sampler.rows_per_window, sampler.width());
    let mut tables: Vec<Matrix> = samplers.iter().map(empty).collect();
    for (which, parts) in batches.iter().zip(scatter::<Vec<Matrix>>(executor, jobs)?) {
        let places: Vec<usize> = which.iter().flat_map(|&recording| Window::of_recording(windows, recording)).collect();
        for (table, part) in tables.iter_mut().zip(parts?) {
            let size = table.as_slice().len() / windows.len();
            for (place, features) in places.iter().zip(part.as_slice().chunks(size)) {
                table.as_mut_slice()[place * size..][..size].copy_from_slice(features);
            }
        }
    }
    Ok(tables)
}

/// One for each recording of the data set.
pub(super) fn digests(
    executor: &dyn Executor,
    dataset: &Dataset,
    windows: &[Window],
    extractors: &[WindowExtractor],
    windowing: Windowing,
) -> Result<Vec<Digest>> {
    let batches = batches(dataset, windows, extractors.iter().map(|one| Sampler::complete(one.clone()).work()).sum());
    let jobs =
        batches.iter().map(|which| Job::Digests(Batch::of(dataset, windows, which), extractors.to_vec(), windowing));
    let replies = scatter::<Vec<Digest>>(executor, jobs)?.collect::<Result<Vec<_>>>()?;
    let mut numbered: Vec<_> = batches.iter().flatten().zip(replies.into_iter().flatten()).collect();
    numbered.sort_unstable_by_key(|(recording, _)| **recording);
    Ok(numbered.into_iter().map(|(_, digest)| digest).collect())
}

impl Batch {
    fn of(dataset: &Dataset, windows: &[Window], which: &[usize]) -> Self {
        let renumbered = which.iter().enumerate().flat_map(|(recording, &index)| {
            windows[Window::of_recording(windows, index)]
                .iter()
                .map(move |one| Window { recording, span: one.span.clone() })
        });
        Self { dataset: dataset.subset(which), windows: renumbered.collect() }
    }
}

/// The recordings of each job: about equal in work, with those of one file together where reading it is the most of it.
fn batches(dataset: &Dataset, windows: &[Window], work_per_window: f64) -> Vec<Vec<usize>> {
    let reading = |index: usize| WORK_PER_SAMPLE * (dataset.recordings[index].length * dataset.channels.len()) as f64;
    let work = |index: usize| reading(index) + work_per_window * Window::of_recording(windows, index).len() as f64;
    let mut by_file: HashMap<&str, Vec<usize>> = HashMap::new();
    dataset.recordings.iter().enumerate().for_each(|(index, one)| by_file.entry(&one.file).or_default().push(index));
    let mut files: Vec<Vec<usize>> = by_file.into_values().collect();
    files.sort_unstable();

    let enough = ((0..dataset.recordings.len()).map(work).sum::<f64>() / MOST_JOBS).max(LEAST_WORK);
    let (mut batches, mut held) = (Vec::<Vec<usize>>::new(), 0.0);
    for file in files {
        let worth_rereading = WORK_PER_REREAD * file.iter().copied().map(reading).sum::<f64>();
        for (place, &index) in file.iter().enumerate() {
            match batches.last_mut() {
                Some(batch) if held < enough || (place > 0 && held < worth_rereading) => batch.push(index),
                _ => {
                    batches.push(vec![index]);
                    held = 0.0;
                }
            }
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
        return Err(Error::Worker(format!("the executor gave {} replies to {sent} jobs", replies.len()).into()));
    }
    Ok(replies.into_iter().map(|reply| decode::<Result<T, Notice>>(&reply)?.map_err(Error::Worker)))
}

/// The version, and then the value.
fn encode(value: &impl Serialize) -> Vec<u8> {
    // What cannot be written, such as a path that is not Unicode, is refused by the side that reads it.
    let body = rmp_serde::to_vec_named(value);
    let head = (VERSION, body.as_ref().err().map(ToString::to_string));
    [rmp_serde::to_vec(&head).unwrap_or_default(), body.unwrap_or_default()].concat()
}

fn decode<T: DeserializeOwned>(mut bytes: &[u8]) -> Result<T> {
    let refuse = |cause: String| Error::Worker(format!("a job could not pass to or from a worker: {cause}").into());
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
