//! The survey of a data set's files, as jobs that other processes can do. Their replies hold no samples.

use std::path::PathBuf;

use loadsift_runtime::condition::Request;
use loadsift_runtime::gate::Gate;
use serde::{Deserialize, Serialize};

use super::file::FileSurvey;
use super::load::Surveyor;
use crate::clip::Contents;
use crate::error::Result;
use crate::find::Entry;
use crate::options::{Options, Purpose};

/// A job takes files until they come to this many bytes.
const LEAST_BYTES: u64 = 8 << 20;
/// About the most jobs for one data set.
const MOST_JOBS: u64 = 256;

/// Has each job done somewhere, and gives the replies in order.
pub type Delegate<'a, E> = &'a dyn Fn(Vec<SurveyJob>) -> Result<Vec<SurveyReply>, E>;

/// Some files to survey.
#[derive(Debug, Deserialize, Serialize)]
pub struct SurveyJob {
    files: Vec<ListedFile>,
    options: Options,
    conditions: Vec<Request>,
    purpose: Purpose,
    target: Option<String>,
    gate: Option<Gate>,
}

#[derive(Debug, Deserialize, Serialize)]
struct ListedFile {
    /// Absolute, since a worker has a working directory of its own.
    path: PathBuf,
    entries: Vec<Entry>,
    /// Theirs among all entries.
    indices: Vec<usize>,
}

/// What was seen in each file of a job.
#[derive(Debug, Deserialize, Serialize)]
pub struct SurveyReply(pub(super) Vec<FileSurvey>);

/// Jobs of about equal size, unless something is not an ordinary file, which a worker could not open.
pub(super) fn of(surveyor: &Surveyor, origins: &[(Contents, Vec<usize>)]) -> Option<Vec<SurveyJob>> {
    let mut files = Vec::new();
    for (contents, indices) in origins {
        let Contents::File(path) = contents else { return None };
        let bytes = path.metadata().ok().filter(|file| file.is_file())?.len();
        let absolute = |path: &PathBuf| path.canonicalize().unwrap_or_else(|_| path.clone());
        let entry = |&index: &usize| {
            let entry = surveyor.entries[index].clone();
            let (companions, label_file) =
                (entry.companions.iter().map(absolute).collect(), entry.label_file.as_ref().map(absolute));
            Entry { path: Some(path.clone()), companions, label_file, ..entry }
        };
        let entries = indices.iter().map(entry).collect();
        files.push((ListedFile { path: path.clone(), entries, indices: indices.clone() }, bytes));
    }
    let enough = (files.iter().map(|(_, bytes)| bytes).sum::<u64>() / MOST_JOBS).max(LEAST_BYTES);
    let (mut jobs, mut held) = (Vec::<SurveyJob>::new(), 0);
    for (file, bytes) in files {
        match jobs.last_mut() {
            Some(job) if held < enough => job.files.push(file),
            _ => {
                let Surveyor { options, conditions, purpose, target, gate, .. } = surveyor;
                let (options, target) = ((*options).clone(), target.map(str::to_owned));
                jobs.push(SurveyJob {
                    files: vec![file],
                    options,
                    conditions: conditions.to_vec(),
                    purpose: *purpose,
                    target,
                    gate: gate.clone(),
                });
                held = 0;
            }
        }
        held += bytes;
    }
    Some(jobs)
}

impl SurveyJob {
    /// Does the job. Its first refusal is its error.
    pub fn run(&self) -> Result<SurveyReply> {
        let Self { options, conditions, purpose, target, gate, .. } = self;
        let survey = |ListedFile { path, entries, indices }: &ListedFile| {
            let (target, gate) = (target.as_deref(), gate.clone());
            let surveyor = Surveyor { entries, conditions, options, purpose: *purpose, target, gate };
            let mut part = surveyor.survey(Contents::File(path.clone()), &(0..entries.len()).collect::<Vec<_>>());
            if !part.refusals.is_empty() {
                return Err(part.refusals.remove(0));
            }
            part.seen.iter_mut().for_each(|seen| seen.entry = indices[seen.entry]);
            Ok(FileSurvey { source: part.source.map(|source| source.without_samples()), ..part })
        };
        self.files.iter().map(survey).collect::<Result<_>>().map(SurveyReply)
    }
}
