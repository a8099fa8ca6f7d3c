//! The survey of one file, or of one recording in memory.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use loadsift_conventions::clock::Clock;
use loadsift_conventions::names::{same_column, unnamed};
use loadsift_conventions::{Notice, Setting};
use loadsift_formats::{Channel, Labels, Problem, ReadOptions, SignalFile};
use loadsift_runtime::gate::{Binding, Gate};
use serde::{Deserialize, Serialize};

use super::channels::choose_channels;
use super::stretch::Stretch;
use super::{log, rates, rows};
use crate::check::{SensorFault, clock_cases};
use crate::clip::Contents;
use crate::dataset::Recording;
use crate::error::{Cause, Error, Result};
use crate::find::Entry;
use crate::finding::FindingKind;
use crate::fingerprint::Fingerprint;
use crate::label::{Label, choose_column};
use crate::options::{Options, Purpose};
use crate::source::{Locator, Source, SourceFile};

/// A recording, and what was seen in it.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Seen {
    pub recording: Recording,
    pub entry: usize,
    /// Whether it is a row of a table, and so shares nothing with the others of its file.
    pub is_row: bool,
    pub channels: Vec<String>,
    pub units: Vec<Option<String>>,
    pub by_position: bool,
    /// The rate at which it was taken, before any resampling.
    pub own_rate: Option<f64>,
    pub label: Option<Label>,
    pub group: Option<String>,
    pub faults: Vec<Option<SensorFault>>,
    /// What is wrong with its values and its clock.
    pub cases: Vec<(FindingKind, String)>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct FileSurvey {
    /// The file, as the user gave it.
    pub name: String,
    pub seen: Vec<Seen>,
    /// `None` if nothing in it was fit.
    pub source: Option<Source>,
    /// Its label column, if it holds many recordings.
    pub target: Option<String>,
    pub notices: Vec<Notice>,
    #[serde(skip)]
    pub refusals: Vec<Error>,
}

pub(super) struct Surveyor<'a> {
    pub entries: &'a [Entry],
    pub options: &'a Options,
    pub purpose: Purpose,
    pub target: Option<&'a str>,
    pub gate: Option<Gate>,
}

/// A file that has been read, and how it holds its recordings.
struct Opened {
    file: SignalFile,
    labels: Option<Labels>,
    groups: Option<Labels>,
    /// For a table with a signal in each row: those, and the columns that were joined.
    rows: Option<(Vec<Stretch>, Vec<String>)>,
}

impl Seen {
    /// What the other recordings of its data set must match.
    pub fn as_gate(&self) -> Gate {
        let (channels, units) = (self.channels.clone(), self.units.clone());
        Gate { channels, units, sample_rate: None, owner: self.recording.name.clone() }
    }
}

impl Surveyor<'_> {
    /// Surveys the entries that are in one file.
    pub fn survey(&self, contents: Contents, members: &[usize]) -> FileSurvey {
        let first = &self.entries[members[0]];
        let mut part = FileSurvey { name: first.file.clone(), ..FileSurvey::default() };
        let path = if let Contents::File(path) = &contents { Some(path.clone()) } else { None };
        let mut read = self.read_options(members);
        let mut opened = match self.load(contents, members, &read).and_then(|file| self.lay_out(file, first)) {
            Ok(opened) => opened,
            Err(error) => return FileSurvey { refusals: vec![first.blame(error)], ..part },
        };
        part.target = opened.labels.as_ref().map(|labels| labels.name.clone());
        part.notices = std::mem::take(&mut opened.file.notices);

        let mut own_gate = None;
        for &index in members {
            let entry = &self.entries[index];
            match self.recordings_of(index, &mut opened, self.gate.as_ref().or(own_gate.as_ref()), &mut part.notices) {
                Ok(recordings) => {
                    for outcome in recordings {
                        match outcome {
                            Ok(seen) => part.seen.push(seen),
                            Err(error) => part.refusals.push(entry.blame(error)),
                        }
                    }
                }
                Err(cause) => part.refusals.push(entry.blame(Error::unfit(&entry.file, cause))),
            }
            own_gate = own_gate.or_else(|| part.seen.first().map(Seen::as_gate));
        }
        if part.seen.is_empty() {
            return part;
        }

        let (names, samples) = take_used_channels(opened.file, &mut part.seen);
        let Some(path) = path else { return FileSurvey { source: Some(Source::Memory(Arc::new(samples))), ..part } };
        let in_rows = opened.rows.is_some();
        (read.channels, read.keep_labels) = (Some(opened.rows.map_or(names, |(_, columns)| columns)), false);
        let bytes = samples.iter().map(|channel| size_of_val(&channel[..])).sum();
        let file = SourceFile { path, read, in_rows, bytes, kept: Some(Arc::new(samples)) };
        FileSurvey { source: Some(Source::File(Arc::new(file))), ..part }
    }

    /// The channels that the user chose for an entry. An array's are all taken.
    fn given<'a>(&'a self, entry: &'a Entry) -> Option<&'a [String]> {
        self.options.channels.as_deref().or(entry.channels.as_deref()).filter(|_| !entry.is_array)
    }

    fn has_chosen_channels(&self, members: &[usize]) -> bool {
        members.iter().any(|&index| self.given(&self.entries[index]).is_some())
    }

    /// Asks for as few channels as will do for these entries.
    fn read_options(&self, members: &[usize]) -> ReadOptions {
        let first = &self.entries[members[0]];
        let given = self.given(first);
        let alike = members.iter().all(|&index| self.given(&self.entries[index]) == given);
        let mut read =
            ReadOptions { channels: given.filter(|_| alike).map(<[_]>::to_vec), ..self.options.read.clone() };
        read.signals_in_rows = rows::is_settled(self.options);
        read.keep_labels = first.given_alone
            && (self.purpose == Purpose::Study
                || self.target.is_some()
                || (self.purpose == Purpose::Inspect && self.options.layout.is_some()));
        // A column named like the target gives the answer away, unless the user chose it as a channel.
        let is_chosen = self.has_chosen_channels(members);
        read.label_columns.extend(self.target.filter(|_| !is_chosen || first.given_alone).map(str::to_owned));
        read.label_columns.extend(self.options.group_by.iter().filter(|_| first.given_alone).cloned());
        read
    }

    fn load(&self, contents: Contents, members: &[usize], read: &ReadOptions) -> Result<SignalFile> {
        let first = &self.entries[members[0]];
        let unfit = |cause: Cause| Error::unfit(&first.file, cause);
        let mut file = match contents {
            Contents::File(path) => self.read_file(first.path.as_ref().unwrap_or(&path), members, read)?,
            Contents::Array(rows) => self.name_rows(rows).map_err(unfit)?,
            Contents::Columns(columns) => SignalFile::of_columns(columns, read).map_err(Cause::from).map_err(unfit)?,
            Contents::Signals(file) => *file,
        };
        if self.options.sample_rate.or(first.sample_rate).is_some() {
            rates::drop_doubt(&mut file);
        }
        Ok(file)
    }

    /// Where the model's channels are there by name, the others are not parsed.
    fn read_file(&self, path: &Path, members: &[usize], read: &ReadOptions) -> loadsift_formats::Result<SignalFile> {
        // A model's `ch1` may be one of many columns in a table of rows, and a pipe allows no second try.
        let wanted = self.options.expect.as_ref().map(|model| &model.gate.channels);
        let by_name = wanted.filter(|names| **names != [unnamed(0)] && self.options.layout.is_none());
        if let Some(names) = by_name.filter(|_| !self.has_chosen_channels(members) && path.is_file()) {
            match loadsift_formats::read(path, &ReadOptions { channels: Some(names.clone()), ..read.clone() }) {
                Err(loadsift_formats::Error { problem: Problem::NoSuchChannel { .. }, .. }) => {}
                result => return result,
            }
        }
        loadsift_formats::read(path, read)
    }

    /// An array's rows have the names that the options give, or else are the gate's channels in order.
    fn name_rows(&self, rows: Vec<Vec<f64>>) -> Result<SignalFile, Cause> {
        let known = self.options.channels.as_ref().or(self.gate.as_ref().map(|gate| &gate.channels));
        let names = known.cloned().unwrap_or_else(|| (0..rows.len()).map(unnamed).collect());
        if names.len() != rows.len() {
            return Err(Cause::ChannelCount { expected: names.len(), given: rows.len() });
        }
        let channels = names.into_iter().zip(rows).map(|(name, samples)| Channel::new(name, samples)).collect();
        Ok(SignalFile { channels, ..SignalFile::default() })
    }

    /// A file that was given by itself may be a table of many recordings.
    fn lay_out(&self, mut file: SignalFile, first: &Entry) -> Result<Opened> {
        if !first.given_alone {
            return Ok(Opened { file, labels: None, groups: None, rows: None });
        }
        let group_column = self.options.group_by.as_deref().unwrap_or("group");
        let (groups, mut labels): (Vec<_>, Vec<_>) =
            std::mem::take(&mut file.labels).into_iter().partition(|column| same_column(group_column, &column.name));
        let candidates: Vec<_> = labels.iter().map(|labels| labels.name.clone()).collect();
        let is_of_class = first.label.is_some() && candidates.is_empty();
        let chosen = if is_of_class { Ok(None) } else { choose_column(&candidates, self.options, self.purpose) };
        let chosen = chosen.map_err(|cause| Error::unfit(&first.file, cause))?;
        let (labels, groups) = (chosen.map(|index| labels.swap_remove(index)), groups.into_iter().next());
        let rows = rows::has_signals_in_rows(&file, labels.as_ref(), self.options)
            .then(|| rows::cut(first, &mut file, labels.as_ref(), groups.as_ref()));
        if rows.is_some() && self.options.layout.is_none() {
            let hint = Setting::Layout.hint_of("log", "if each column is one");
            file.notices.push(Notice::new("each row was read as a signal").with(hint));
        }
        Ok(Opened { file, labels, groups, rows })
    }

    /// What was seen in each recording of one entry.
    fn recordings_of(
        &self,
        index: usize,
        opened: &mut Opened,
        gate: Option<&Gate>,
        notices: &mut Vec<Notice>,
    ) -> Result<Vec<Result<Seen>>, Cause> {
        let (entry, Opened { file, labels, groups, rows }) = (&self.entries[index], opened);
        let binding = choose_channels(file, self.given(entry).filter(|_| rows.is_none()), gate)?;
        let (rate, overruled) =
            rates::settle(file, &file.channels[binding.places[0]], entry.sample_rate, self.options)?;
        notices.extend(overruled.filter(|notice| !notices.contains(notice)));
        let converted = match rate {
            Some(rate) => rates::conversion(rate, self.options)?,
            None if self.purpose == Purpose::Inspect => None,
            None => return Err(Cause::NoRate),
        };
        if let Some((gate, rate)) = gate.zip(rate) {
            gate.check_rate(converted.unwrap_or(rate))?;
        }

        let clock = rates::clock(file, &file.channels[binding.places[0]], rate, self.options);
        let available = binding.places.iter().map(|&column| file.channels[column].samples.len()).min().unwrap_or(0);
        let mut stretches = match (rows, &*labels) {
            (Some((rows, _)), _) => std::mem::take(rows),
            (None, Some(labels)) => {
                let log =
                    log::Log { name: &entry.file, labels, groups: groups.as_ref(), clock: &clock, samples: available };
                log.cut(self.options, notices)?
            }
            (None, None) => vec![Stretch::of_entry(entry, available, rate)?],
        };
        if labels.is_some() {
            let count = stretches.len();
            stretches.retain(|stretch| stretch.label.is_some());
            match count - stretches.len() {
                0 => {}
                all if all == count => return Err(Cause::NoLabels),
                some => notices.push(format!("{some} of {count} stretches have no label, and were left out").into()),
            }
        }
        let look = |stretch| {
            let mut seen = self.look_at(index, file, &binding, &clock, stretch)?;
            seen.own_rate = rate;
            converted.into_iter().for_each(|to| seen.recording.resample(to));
            Ok(seen)
        };
        Ok(stretches.into_iter().map(look).collect())
    }

    fn look_at(
        &self,
        index: usize,
        file: &SignalFile,
        binding: &Binding,
        clock: &Clock,
        stretch: Stretch,
    ) -> Result<Seen> {
        let (entry, Stretch { span, row, label, group }) = (&self.entries[index], stretch);
        let channels: Vec<_> = binding.places.iter().map(|&column| &file.channels[column]).collect();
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
        if let Some(flaw) = flaw.as_ref().filter(|_| self.purpose != Purpose::Inspect) {
            return Err(Error::unfit(
                if row.is_some() { &name } else { &entry.file },
                Cause::MissingValue(flaw.clone()),
            ));
        }
        let is_checked = self.purpose != Purpose::Apply && flaw.is_none();
        let (start, clock) = if row.is_some() { (0, clock.clone()) } else { (span.start, clock.part(&span)) };
        let mut cases = Vec::from_iter(flaw.map(|flaw| (FindingKind::MissingValue, flaw)));
        if let Some(timing) = file.timing_of(channels[0]).filter(|_| !self.options.ignore_time) {
            cases.extend(clock_cases(timing, &clock, start));
        }
        let locator = Locator {
            source: 0,
            columns: binding.places.clone(),
            span: span.clone(),
            fingerprints: samples().map(Fingerprint::of).collect(),
            own_clock: None,
        };
        Ok(Seen {
            recording: Recording {
                name,
                file: entry.file.clone(),
                start,
                length: span.len(),
                clock,
                group: 0,
                locator,
            },
            entry: index,
            is_row: row.is_some(),
            channels: channels.iter().map(|channel| channel.name.clone()).collect(),
            units: channels.iter().map(|channel| channel.unit.clone()).collect(),
            by_position: binding.by_position,
            own_rate: None,
            label,
            group,
            faults: samples().map(|samples| is_checked.then(|| SensorFault::of(samples)).flatten()).collect(),
            cases,
        })
    }
}

/// The names and samples of the channels that some recording has, to which the recordings then point.
fn take_used_channels(mut file: SignalFile, seen: &mut [Seen]) -> (Vec<String>, Vec<Vec<f64>>) {
    let used: BTreeSet<usize> = seen.iter().flat_map(|seen| seen.recording.locator.columns.clone()).collect();
    let used: Vec<_> = used.into_iter().collect();
    for column in seen.iter_mut().flat_map(|seen| &mut seen.recording.locator.columns) {
        *column = used.partition_point(|earlier| earlier < column);
    }
    used.iter().map(|&column| std::mem::take(&mut file.channels[column])).map(|one| (one.name, one.samples)).unzip()
}
