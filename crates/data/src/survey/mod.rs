//! Reads every recording of a data set once, and notes all that is needed to know of it without its samples.

mod align;
mod channels;
mod file;
mod jobs;
mod load;
mod log;
mod look;
pub(crate) mod rates;
mod rows;
mod stretch;

use std::sync::Arc;

use loadsift_conventions::Notice;
use loadsift_runtime::condition::Request;
use rayon::prelude::*;

pub(crate) use self::channels::{choose_channels, headings};
use self::file::FileSurvey;
pub use self::jobs::{Delegate, SurveyJob, SurveyReply};
use self::load::Surveyor;
use self::log::{Claim, shared_labels};
pub(crate) use self::look::Seen;
pub use self::rates::apply_rates;
pub use self::rows::rows_as_channels;
use crate::clip::Contents;
use crate::error::Error;
use crate::find::Entry;
use crate::options::{Options, Purpose};
use crate::source::{Source, batches, grouped};

/// Samples are kept until they come to this many bytes. The other files are read again when they are needed.
const KEPT_BYTES: usize = 64 << 20;

#[derive(Default)]
pub(crate) struct Survey {
    pub seen: Vec<Seen>,
    pub sources: Vec<Source>,
    /// Each table that holds many recordings, and its label column.
    pub targets: Vec<(String, String)>,
    /// Each with the file that it is about.
    pub notices: Vec<(String, Notice)>,
    /// Why each of the recordings that are not among `seen` was refused, in their order.
    pub refusals: Vec<Error>,
    kept_bytes: usize,
    claims: Vec<Claim>,
}

/// What is to be surveyed, and how.
pub(crate) struct Brief<'a> {
    pub entries: &'a [Entry],
    /// The samples of each entry that has no path, in order.
    pub held: Vec<Contents>,
    pub target: Option<&'a str>,
    pub conditions: &'a [Request],
    pub options: &'a Options,
    pub purpose: Purpose,
    /// Whether to go on after a refusal.
    pub is_patient: bool,
}

/// With a `delegate`, only the first file is read here, for the channels that the others must match.
pub(crate) fn survey<E>(brief: Brief, delegate: Option<Delegate<E>>) -> Result<Survey, E> {
    let Brief { entries, held, target, conditions, options, purpose, is_patient } = brief;
    let gate = options.expect.as_ref().map(|model| model.gate.clone());
    let mut surveyor =
        Surveyor { entries, conditions, options, purpose, target: target.or(options.wanted_target(purpose)), gate };
    let mut origins = origins(entries, held);
    let (mut all, is_only_file) = (Survey::default(), origins.len() == 1);
    let must_stop = |all: &Survey| !is_patient && !all.refusals.is_empty();

    if surveyor.gate.is_none() {
        let (contents, members) = origins.remove(0);
        all.absorb(surveyor.survey(contents, &members), is_only_file);
        surveyor.gate = all.seen.first().map(Seen::as_gate);
    }
    if let Some(delegate) = delegate.filter(|_| !must_stop(&all))
        && let Some(jobs) = jobs::of(&surveyor, &origins)
    {
        origins.clear();
        delegate(jobs)?.into_iter().flat_map(|reply| reply.0).for_each(|one| all.absorb(one, false));
    }
    let bytes = |(contents, _): &(Contents, _)| match contents {
        Contents::File(path) => path.metadata().map_or(0, |file| file.len() as usize),
        _ => 0,
    };
    let sizes: Vec<usize> = batches(&origins, bytes).map(<[_]>::len).collect();
    let mut origins = origins.into_iter();
    for size in sizes {
        if must_stop(&all) {
            break;
        }
        let batch: Vec<_> = origins.by_ref().take(size).collect();
        let surveys: Vec<_> = batch.into_par_iter().map(|(one, members)| surveyor.survey(one, &members)).collect();
        surveys.into_iter().for_each(|one| all.absorb(one, is_only_file));
    }
    all.seen.sort_by_key(|seen| seen.entry);
    all.refusals.extend(shared_labels(&mut all.claims));
    Ok(all)
}

/// Each file or set of samples, and the entries that are in it, in order.
fn origins(entries: &[Entry], held: Vec<Contents>) -> Vec<(Contents, Vec<usize>)> {
    // A file that is given alone may be cut up, so it is not shared with a manifest's rows.
    let identity = |(index, entry): (usize, &Entry)| {
        let path = entry.path.as_ref().map(|path| path.canonicalize().unwrap_or_else(|_| path.clone()));
        let is_own = entry.given_alone || path.is_none();
        (path, (entry.companions.clone(), is_own.then_some(index)))
    };
    let mut held = held.into_iter();
    let origin =
        |((path, _), members): ((Option<_>, _), _)| Some((path.map(Contents::File).or_else(|| held.next())?, members));
    grouped(entries.iter().enumerate().map(identity)).into_iter().filter_map(origin).collect()
}

impl Survey {
    fn absorb(&mut self, mut part: FileSurvey, is_only_file: bool) {
        self.refusals.append(&mut part.refusals);
        let Some(mut source) = part.source else { return };
        if let Source::File(file) = &mut source {
            // A pipe cannot be read a second time.
            if is_only_file || self.kept_bytes + file.bytes <= KEPT_BYTES || !file.path.is_file() {
                self.kept_bytes += file.bytes;
            } else {
                Arc::make_mut(file).kept = None;
            }
        }
        part.seen.iter_mut().for_each(|seen| seen.recording.locator.source = self.sources.len());
        self.sources.push(source);
        self.claims.append(&mut part.claims);
        self.seen.append(&mut part.seen);
        self.notices.extend(part.notices.into_iter().map(|notice| (part.name.clone(), notice)));
        self.targets.extend(part.target.map(|target| (part.name, target)));
    }
}
