//! Reads every file of a data set once, and notes all that is needed to know of it without its samples.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use loadsift_formats::{Problem, ReadOptions, SignalFile, Timing};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::channels::{self, Reference};
use super::fingerprint::Fingerprint;
use super::health::Fault;
use super::jobs::Delegate;
use super::layouts::{self, Stretch};
use super::listing::Entry;
use super::manifest::Extent;
use super::options::Purpose;
use super::source::{self, Locator, Source, batches, grouped};
use super::target::Label;
use super::{Error, Options, Recording, Result, rates};

/// Samples are kept until they come to this many bytes. The other files are read again when they are needed.
const KEPT_BYTES: usize = 64 << 20;

/// A recording, and what was seen in it.
#[derive(Serialize, Deserialize)]
pub(super) struct Seen {
    pub recording: Recording,
    pub entry: usize,
    /// Whether it is a row of a table, and so shares nothing with the others of its file.
    pub is_row: bool,
    pub channels: Vec<String>,
    pub units: Vec<Option<String>>,
    pub by_position: bool,
    /// The rate that the file itself states.
    pub own_rate: Option<f64>,
    pub label: Option<Label>,
    pub group: Option<String>,
    pub faults: Vec<Option<Fault>>,
    /// Where the first NaN or infinity is.
    pub flaw: Option<String>,
    /// The file's timing, with the gaps that lie within this recording.
    pub timing: Option<Timing>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Survey {
    pub seen: Vec<Seen>,
    pub sources: Vec<Source>,
    /// Each table that holds many recordings, and its label column.
    pub targets: Vec<(String, String)>,
    /// Each with the file that it is about, if it does not name that itself.
    pub notices: Vec<(Option<String>, String)>,
    kept_bytes: usize,
}

pub(super) struct Surveyor<'a> {
    pub entries: &'a [Entry],
    pub options: &'a Options,
    pub purpose: Purpose,
    pub target: Option<&'a String>,
    pub reference: Option<Reference>,
}

/// With a `delegate`, only the first file is read here, for the channels that the others must match.
pub(super) fn survey<E: From<Error>>(
    entries: &[Entry],
    target: Option<&String>,
    options: &Options,
    purpose: Purpose,
    delegate: Option<Delegate<E>>,
) -> Result<Survey, E> {
    let reference =
        options.expect.as_ref().map(|model| Reference { names: model.channels.clone(), owner: "the model".into() });
    let mut surveyor = Surveyor { entries, options, purpose, target: target.or(options.target.as_ref()), reference };
    // A file that is given alone may be cut up, so it is not shared with a manifest's rows.
    let identity = |(index, entry): (usize, &Entry)| {
        (entry.path.canonicalize().unwrap_or_else(|_| entry.path.clone()), entry.given_alone.then_some(index))
    };
    let files = grouped(entries.iter().enumerate().map(identity));

    let mut all = Survey::default();
    let mut rest = &files[..];
    if surveyor.reference.is_none()
        && let Some(((path, _), members)) = rest.split_off_first()
    {
        all.absorb(surveyor.file(path, members)?, files.len() == 1);
        surveyor.reference = Some(all.seen[0].as_reference());
    }
    if let Some(delegate) = delegate.filter(|_| rest.iter().all(|((path, _), _)| path.is_file())) {
        let files = std::mem::take(&mut rest).iter().map(|((path, _), members)| (path, &members[..]));
        delegate(surveyor.jobs(files))?.into_iter().flat_map(|reply| reply.0).for_each(|one| all.absorb(one, false));
    }
    for batch in batches(rest, |((path, _), _)| path.metadata().map_or(0, |file| file.len() as usize)) {
        for one in batch.par_iter().map(|((path, _), members)| surveyor.file(path, members)).collect::<Vec<_>>() {
            all.absorb(one?, files.len() == 1);
        }
    }
    all.seen.sort_by_key(|seen| seen.entry);
    Ok(all)
}

impl Seen {
    fn as_reference(&self) -> Reference {
        Reference { names: self.channels.clone(), owner: self.recording.name.clone() }
    }
}

impl Survey {
    fn absorb(&mut self, (mut file, mut part): (source::File, Self), only_file: bool) {
        // A pipe cannot be read a second time.
        if only_file || self.kept_bytes + file.bytes <= KEPT_BYTES || !file.path.is_file() {
            self.kept_bytes += file.bytes;
        } else {
            file.kept = None;
        }
        part.seen.iter_mut().for_each(|seen| seen.recording.locator.source = self.sources.len());
        self.sources.push(Source::File(Arc::new(file)));
        self.seen.append(&mut part.seen);
        self.notices.append(&mut part.notices);
        self.targets.append(&mut part.targets);
    }
}

impl Surveyor<'_> {
    /// Surveys the entries that are in one file.
    pub fn file(&self, path: &std::path::Path, members: &[usize]) -> Result<(source::File, Survey)> {
        let first = &self.entries[members[0]];
        let (mut file, mut read) = self.read(members).map_err(|error| first.blame(error.into()))?;
        if self.options.sample_rate.or(first.sample_rate).is_some() {
            rates::drop_doubt(&mut file);
        }
        let mut part = Survey::default();
        let mut cut = match first.given_alone {
            true => layouts::cut(&first.file, &mut file, self.options, self.purpose)
                .map_err(|c| Error::unfit(&first.file, c))?,
            false => None,
        };
        let mut own_reference = None;
        for &index in members {
            let entry = &self.entries[index];
            let unfit = |cause| entry.blame(Error::unfit(&entry.file, cause));
            let in_rows = cut.as_ref().is_some_and(|cut| cut.row_columns.is_some());
            let reference = self.reference.as_ref().or(own_reference.as_ref());
            let choice = channels::choose(&file, self.given(entry).filter(|_| !in_rows), reference).map_err(unfit)?;
            let rate = entry.sample_rate.or(self.options.sample_rate).or(file.channels[choice.columns[0]].sample_rate);
            let available = choice.columns.iter().map(|&column| file.channels[column].samples.len()).min().unwrap_or(0);
            let stretches = match &mut cut {
                Some(cut) => std::mem::take(&mut cut.stretches),
                None => vec![stretch_of(entry, available, rate).map_err(unfit)?],
            };
            part.seen.extend(stretches.into_iter().map(|stretch| self.look_at(index, &file, &choice, stretch)));
            own_reference.get_or_insert_with(|| part.seen[0].as_reference());
        }

        let used: BTreeSet<usize> = part.seen.iter().flat_map(|seen| seen.recording.locator.columns.clone()).collect();
        let used: Vec<_> = used.into_iter().collect();
        for column in part.seen.iter_mut().flat_map(|seen| &mut seen.recording.locator.columns) {
            *column = used.partition_point(|earlier| earlier < column);
        }
        let mut take =
            |&column: &usize| (file.channels[column].name.clone(), std::mem::take(&mut file.channels[column].samples));
        let (names, samples): (Vec<_>, Vec<_>) = used.iter().map(&mut take).unzip();
        let row_columns = cut.as_mut().and_then(|cut| cut.row_columns.take());
        let in_rows = row_columns.is_some();
        (read.channels, read.keep_labels) = (Some(row_columns.unwrap_or(names)), false);

        part.notices.extend(file.notices.into_iter().map(|notice| (Some(first.file.clone()), notice)));
        if let Some(cut) = cut {
            part.targets.extend(cut.target.map(|target| (first.file.clone(), target)));
            part.notices.extend(cut.notices.into_iter().map(|notice| (None, notice)));
        }
        let bytes = samples.iter().map(|channel| size_of_val(&channel[..])).sum();
        Ok((source::File { path: PathBuf::from(path), read, in_rows, bytes, kept: Some(Arc::new(samples)) }, part))
    }

    fn given<'a>(&'a self, entry: &'a Entry) -> Option<&'a [String]> {
        self.options.channels.as_deref().or(entry.channels.as_deref())
    }

    /// Reads as few channels as will do for these entries.
    fn read(&self, members: &[usize]) -> loadsift_formats::Result<(SignalFile, ReadOptions)> {
        let first = &self.entries[members[0]];
        let given = self.given(first);
        let alike = members.iter().all(|&index| self.given(&self.entries[index]) == given);
        let mut read =
            ReadOptions { channels: given.filter(|_| alike).map(<[_]>::to_vec), ..self.options.read.clone() };
        read.keep_labels = first.given_alone
            && (self.purpose == Purpose::Study
                || self.target.is_some()
                || (self.purpose == Purpose::Inspect && self.options.layout.is_some()));
        // A column named like the target gives the answer away, unless the user chose it as a channel.
        read.label_columns.extend(self.target.filter(|_| given.is_none() || first.given_alone).cloned());
        read.label_columns.extend(self.options.group_by.iter().filter(|_| first.given_alone).cloned());

        // A model's `ch1` may be one of many columns in a table of rows, and a pipe allows no second try.
        let by_name =
            self.options.expect.as_ref().filter(|model| model.channels != ["ch1"] && self.options.layout.is_none());
        if let Some(model) = by_name.filter(|_| given.is_none() && alike && first.path.is_file()) {
            let narrow = ReadOptions { channels: Some(model.channels.clone()), ..read.clone() };
            match loadsift_formats::read(&first.path, &narrow) {
                Err(loadsift_formats::Error { problem: Problem::NoSuchChannel { .. }, .. }) => {}
                result => return Ok((result?, read)),
            }
        }
        Ok((loadsift_formats::read(&first.path, &read)?, read))
    }

    fn look_at(&self, index: usize, file: &SignalFile, choice: &channels::Choice, stretch: Stretch) -> Seen {
        let Stretch { span, row, label, group } = stretch;
        let entry = &self.entries[index];
        let channels: Vec<_> = choice.columns.iter().map(|&column| &file.channels[column]).collect();
        let samples = || channels.iter().map(|channel| &channel.samples[span.clone()]);
        let name = match row {
            Some(row) => format!("{}, row {row}", entry.file),
            None if span.len() == channels[0].samples.len() => entry.file.clone(),
            None => format!("{}, samples {} to {}", entry.file, span.start, span.end - 1),
        };
        let flaw = match row {
            Some(_) => samples()
                .flatten()
                .position(|x| !x.is_finite())
                .map(|at| format!("sample {at} is missing, NaN or infinite")),
            None => channels.iter().find_map(|channel| channel.first_flaw(span.clone())),
        };
        let timing = file.timing.as_ref().map(|timing| {
            let within = |edge: usize| timing.gaps.partition_point(|gap| gap.0 < edge);
            Timing {
                gaps: timing.gaps[within(span.start + 1)..within(span.end)].to_vec(),
                column: timing.column.clone(),
                ..*timing
            }
        });
        let checked = self.purpose != Purpose::Apply && flaw.is_none();
        let fingerprints = samples().map(Fingerprint::of).collect();
        let locator = Locator {
            source: 0,
            columns: choice.columns.clone(),
            span: span.clone(),
            fingerprints,
            resample_from: None,
        };
        let start = if row.is_some() { 0 } else { span.start };
        Seen {
            recording: Recording { name, file: entry.file.clone(), start, length: span.len(), group: 0, locator },
            entry: index,
            is_row: row.is_some(),
            channels: channels.iter().map(|channel| channel.name.clone()).collect(),
            units: channels.iter().map(|channel| channel.unit.clone()).collect(),
            by_position: choice.by_position,
            own_rate: channels[0].sample_rate,
            label,
            group,
            faults: samples().map(|samples| checked.then(|| Fault::of(samples)).flatten()).collect(),
            flaw,
            timing,
        }
    }
}

/// The stretch that an entry names, in a file of `available` samples.
fn stretch_of(entry: &Entry, available: usize, rate: Option<f64>) -> Result<Stretch, String> {
    let samples = |extent: Option<Extent>| extent.map(|extent| extent.samples(rate)).transpose();
    let start = samples(entry.start)?.unwrap_or(0);
    let length = samples(entry.length)?.or(samples(entry.end)?.map(|end| end.saturating_sub(start)));
    let end = length.map_or(available, |length| start.saturating_add(length));
    if length == Some(0) {
        return Err(format!("its stretch from sample {start} is empty"));
    }
    if start >= end || end > available {
        let length = length.map(|length| format!(" and length {length}")).unwrap_or_default();
        return Err(format!("start {start}{length} reach past the end of its {available} samples"));
    }
    Ok(Stretch { span: start..end, row: None, label: entry.label.clone(), group: entry.group.clone() })
}
