//! The survey of a data set's files, as jobs that other processes can do. Their replies hold no samples.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::channels::Reference;
use super::listing::Entry;
use super::options::Purpose;
use super::source::File;
use super::survey::{Survey, Surveyor};
use super::{Error, Options, Result};

/// A job takes files until they come to this many bytes.
const LEAST_BYTES: u64 = 8 << 20;
/// About the most jobs for one data set.
const MOST_JOBS: u64 = 256;

/// Has each job done somewhere, and gives the replies in order.
pub(crate) type Delegate<'a, E> = &'a dyn Fn(Vec<SurveyJob>) -> Result<Vec<SurveyReply>, E>;
/// For when there is no delegate.
pub(super) const HERE: Option<Delegate<Error>> = None;

/// Some files to survey.
#[derive(Deserialize, Serialize)]
pub(crate) struct SurveyJob {
    /// The entries of each file, and their indices among all entries.
    files: Vec<(Vec<Entry>, Vec<usize>)>,
    options: Options,
    purpose: Purpose,
    target: Option<String>,
    reference: Option<Reference>,
}

/// What was seen in each file of a job.
#[derive(Deserialize, Serialize)]
pub(crate) struct SurveyReply(pub(super) Vec<(File, Survey)>);

impl Surveyor<'_> {
    /// Jobs of about equal size for `files`, each given as its absolute path and the indices of its entries.
    pub(super) fn jobs<'a>(&self, files: impl Iterator<Item = (&'a PathBuf, &'a [usize])> + Clone) -> Vec<SurveyJob> {
        let bytes = |path: &PathBuf| path.metadata().map_or(0, |file| file.len());
        let enough = (files.clone().map(|(path, _)| bytes(path)).sum::<u64>() / MOST_JOBS).max(LEAST_BYTES);
        let (mut batches, mut held) = (Vec::<Vec<_>>::new(), enough);
        for (path, members) in files {
            if held >= enough {
                batches.push(Vec::new());
                held = 0;
            }
            // A worker has a working directory of its own.
            let entries = members.iter().map(|&index| Entry { path: path.clone(), ..self.entries[index].clone() });
            batches.last_mut().into_iter().for_each(|batch| batch.push((entries.clone().collect(), members.to_vec())));
            held += bytes(path);
        }
        let job = |files| SurveyJob {
            files,
            options: self.options.clone(),
            purpose: self.purpose,
            target: self.target.cloned(),
            reference: self.reference.clone(),
        };
        batches.into_iter().map(job).collect()
    }
}

impl SurveyJob {
    pub fn run(&self) -> Result<SurveyReply> {
        let Self { options, purpose, target, reference, .. } = self;
        let survey = |(entries, indices): &(Vec<Entry>, Vec<usize>)| {
            let surveyor =
                Surveyor { entries, options, purpose: *purpose, target: target.as_ref(), reference: reference.clone() };
            let (file, mut part) = surveyor.file(&entries[0].path, &(0..entries.len()).collect::<Vec<_>>())?;
            part.seen.iter_mut().for_each(|seen| seen.entry = indices[seen.entry]);
            Ok((File { kept: None, ..file }, part))
        };
        self.files.iter().map(survey).collect::<Result<_>>().map(SurveyReply)
    }
}
