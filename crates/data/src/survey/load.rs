//! Reads one file, or takes one recording in memory, and finds how it holds its recordings.

use std::path::Path;

use loadsift_conventions::names::{same_column, unnamed};
use loadsift_conventions::{Notice, Setting};
use loadsift_formats::{Channel, Labels, Problem, ReadOptions, SignalFile};
use loadsift_runtime::condition::Request;
use loadsift_runtime::gate::Gate;

use super::stretch::Stretch;
use super::{rates, rows};
use crate::clip::Contents;
use crate::companions::read_together;
use crate::error::{Cause, Error, Result};
use crate::find::Entry;
use crate::label::choose_column;
use crate::long::Skim;
use crate::options::{Options, Purpose};

pub(super) struct Surveyor<'a> {
    pub entries: &'a [Entry],
    pub options: &'a Options,
    pub purpose: Purpose,
    pub target: Option<&'a str>,
    pub conditions: &'a [Request],
    pub gate: Option<Gate>,
}

/// A file that has been read, and how it holds its recordings.
#[derive(Default)]
pub(super) struct Opened {
    /// Its channels are the signals alone.
    pub file: SignalFile,
    /// For a long file, of which `file` has only the first samples.
    pub skim: Option<Skim>,
    pub labels: Option<Labels>,
    pub groups: Option<Labels>,
    /// The columns of numbers, and those of text, that are named like a condition.
    pub condition_channels: Vec<Channel>,
    pub condition_labels: Vec<Labels>,
    /// For a table with a signal in each row: those, and the columns that were joined.
    pub rows: Option<(Vec<Stretch>, Vec<String>)>,
}

impl Surveyor<'_> {
    /// The channels that the user chose for an entry. An array's are all taken.
    pub fn given<'a>(&'a self, entry: &'a Entry) -> Option<&'a [String]> {
        self.options.channels.as_deref().or(entry.channels.as_deref()).filter(|_| !entry.is_array)
    }

    fn has_chosen_channels(&self, members: &[usize]) -> bool {
        members.iter().any(|&index| self.given(&self.entries[index]).is_some())
    }

    /// Whether some condition of these entries must come from their file.
    fn needs_conditions(&self, members: &[usize]) -> bool {
        let lacks = |entry: &Entry| self.conditions.iter().any(|request| entry.value_of(request).is_none());
        members.iter().any(|&index| lacks(&self.entries[index]))
    }

    /// Asks for as few channels as will do for these entries.
    pub fn read_options(&self, members: &[usize]) -> ReadOptions {
        let first = &self.entries[members[0]];
        let given = self.given(first);
        let alike = members.iter().all(|&index| self.given(&self.entries[index]) == given);
        let mut read = ReadOptions {
            channels: given.filter(|_| alike && !self.needs_conditions(members)).map(<[_]>::to_vec),
            ..self.options.read.clone()
        };
        read.signals_in_rows = rows::is_settled(self.options);
        read.keep_labels = first.given_alone
            && (self.purpose == Purpose::Study
                || self.target.is_some()
                || (self.purpose == Purpose::Inspect && self.options.layout.is_some()));
        read.keep_labels |= self.needs_conditions(members);
        // A column named like the target gives the answer away, unless the user chose it as a channel.
        let is_chosen = self.has_chosen_channels(members);
        read.label_columns.extend(self.target.filter(|_| !is_chosen || first.given_alone).map(str::to_owned));
        read.label_columns.extend(self.options.group_by.iter().filter(|_| first.given_alone).cloned());
        read
    }

    pub fn load(&self, contents: Contents, members: &[usize], read: &ReadOptions) -> Result<Opened> {
        let first = &self.entries[members[0]];
        let unfit = |cause: Cause| Error::unfit(&first.file, cause);
        let (mut file, skim) = match contents {
            Contents::File(path) => self.read_file(first.path.as_ref().unwrap_or(&path), members, read)?,
            Contents::Array(rows) => (self.name_rows(rows).map_err(unfit)?, None),
            Contents::Columns(columns) => {
                (SignalFile::of_columns(columns, read).map_err(Cause::from).map_err(unfit)?, None)
            }
            Contents::Signals(file) => (*file, None),
        };
        if self.options.sample_rate.or(first.sample_rate).is_some() {
            rates::drop_doubt(&mut file);
        }
        self.lay_out(file, skim, first)
    }

    /// Where the model's channels are there by name, the others are not parsed.
    fn read_file(&self, path: &Path, members: &[usize], read: &ReadOptions) -> Result<(SignalFile, Option<Skim>)> {
        if let companions @ [_, ..] = &self.entries[members[0]].companions[..] {
            return Ok((read_together(path, companions, read)?, None));
        }
        // A model's `ch1` may be one of many columns in a table of rows, and a pipe allows no second try.
        let wanted = self.options.expect.as_ref().map(|model| &model.gate.channels);
        let by_name = wanted.filter(|names| **names != [unnamed(0)] && self.options.layout.is_none());
        if let Some(names) =
            by_name.filter(|_| !self.has_chosen_channels(members) && !self.needs_conditions(members) && path.is_file())
        {
            match self.read_or_skim(path, members, &ReadOptions { channels: Some(names.clone()), ..read.clone() }) {
                Err(loadsift_formats::Error { problem: Problem::NoSuchChannel { .. }, .. }) => {}
                result => return Ok(result?),
            }
        }
        Ok(self.read_or_skim(path, members, read)?)
    }

    fn read_or_skim(
        &self,
        path: &Path,
        members: &[usize],
        read: &ReadOptions,
    ) -> loadsift_formats::Result<(SignalFile, Option<Skim>)> {
        let is_alone = self.entries[members[0]].given_alone;
        let has_columns =
            |head: &SignalFile| !(is_alone && rows::has_signals_in_rows(head, head.labels.first(), self.options));
        if Skim::is_needed(path, self.options.most_values)
            && !self.needs_conditions(members)
            && let Some((head, skim)) = Skim::of(path, read, has_columns)?
        {
            return Ok((head, Some(skim)));
        }
        Ok((loadsift_formats::read(path, read)?, None))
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
    fn lay_out(&self, mut file: SignalFile, skim: Option<Skim>, first: &Entry) -> Result<Opened> {
        let is_condition = |name: &str| self.conditions.iter().any(|request| same_column(&request.name, name));
        let condition_channels = file.channels.extract_if(.., |channel| is_condition(&channel.name)).collect();
        let condition_labels = file.labels.extract_if(.., |labels| is_condition(&labels.name)).collect();
        let opened = Opened { skim, condition_channels, condition_labels, ..Opened::default() };
        if file.channels.is_empty() {
            return Err(Error::unfit(&first.file, Cause::NoSamples));
        } else if !first.given_alone {
            return Ok(Opened { file, ..opened });
        }
        let group_column = self.options.group_by.as_deref().unwrap_or("group");
        let (groups, mut labels): (Vec<_>, Vec<_>) =
            std::mem::take(&mut file.labels).into_iter().partition(|column| same_column(group_column, &column.name));
        let candidates: Vec<_> = labels.iter().map(|labels| labels.name.clone()).collect();
        let is_labelled = first.label_file.is_some() || (first.label.is_some() && candidates.is_empty());
        let chosen = if is_labelled { Ok(None) } else { choose_column(&candidates, self.options, self.purpose) };
        let chosen = chosen.map_err(|cause| Error::unfit(&first.file, cause))?;
        let (labels, groups) = (chosen.map(|index| labels.swap_remove(index)), groups.into_iter().next());
        let rows = (opened.skim.is_none() && rows::has_signals_in_rows(&file, labels.as_ref(), self.options))
            .then(|| rows::cut(first, &mut file, labels.as_ref(), groups.as_ref()));
        if rows.is_some() && self.options.layout.is_none() {
            let hint = Setting::Layout.hint_of("log", "if each column is one");
            file.notices.push(Notice::new("each row was read as a signal").with(hint));
        }
        Ok(Opened { file, labels, groups, rows, ..opened })
    }
}
