//! The survey of one file, or of one recording in memory.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use loadsift_conventions::Notice;
use loadsift_conventions::clock::Clock;
use loadsift_formats::{Channel, SignalFile};
use loadsift_runtime::gate::Gate;
use serde::{Deserialize, Serialize};

use super::align::{Alignment, fastest};
use super::channels::choose_channels;
use super::load::{Opened, Surveyor};
use super::log::{Claim, Log};
use super::look::{Look, Seen};
use super::rates;
use super::stretch::{self, Stretch};
use crate::clip::Contents;
use crate::error::{Cause, Error, Result};
use crate::find::{Entry, Extent};
use crate::label::{Reference, Timescale, Track};
use crate::options::{Purpose, StartFrom};
use crate::source::{Locator, Source, SourceFile};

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
    pub claims: Vec<Claim>,
    #[serde(skip)]
    pub refusals: Vec<Error>,
}

impl Surveyor<'_> {
    /// Surveys the entries that are in one file.
    pub fn survey(&self, contents: Contents, members: &[usize]) -> FileSurvey {
        let first = &self.entries[members[0]];
        let mut part = FileSurvey { name: first.file.clone(), ..FileSurvey::default() };
        let path = if let Contents::File(path) = &contents { Some(path.clone()) } else { None };
        let mut read = self.read_options(members);
        let mut opened = match self.load(contents, members, &read) {
            Ok(opened) => opened,
            Err(error) => return FileSurvey { refusals: vec![first.blame(error)], ..part },
        };
        part.target = opened.labels.as_ref().map(|labels| labels.name.clone());
        part.notices = std::mem::take(&mut opened.file.notices);

        let mut own_gate = None;
        for &index in members {
            let entry = &self.entries[index];
            match self.recordings_of((index, members), &mut opened, self.gate.as_ref().or(own_gate.as_ref()), &mut part)
            {
                Ok(recordings) => {
                    for outcome in recordings {
                        match outcome {
                            Ok(seen) => part.seen.push(seen),
                            Err(error) => part.refusals.push(entry.blame(error)),
                        }
                    }
                }
                Err(error) => part.refusals.push(entry.blame(error)),
            }
            own_gate = own_gate.or_else(|| part.seen.first().map(Seen::as_gate));
        }
        if part.seen.is_empty() {
            return part;
        }

        let (names, samples) = take_used_channels(opened.file, &mut part.seen);
        let Some(path) = path else { return FileSurvey { source: Some(Source::Memory(Arc::new(samples))), ..part } };
        let companions = first.companions.iter().map(|path| path.canonicalize().unwrap_or(path.clone())).collect();
        let index = opened.skim.map(|skim| skim.into_index(&names));
        let in_rows = opened.rows.is_some();
        (read.channels, read.keep_labels) = (Some(opened.rows.map_or(names, |(_, columns)| columns)), false);
        let bytes = samples.iter().map(|channel| size_of_val(&channel[..])).sum();
        let kept = index.is_none().then(|| Arc::new(samples));
        let file = SourceFile { path, companions, read, in_rows, index, bytes, kept };
        FileSurvey { source: Some(Source::File(Arc::new(file))), ..part }
    }

    /// What was seen in each recording of one entry. The others in its file are among the `members`.
    fn recordings_of(
        &self,
        (index, members): (usize, &[usize]),
        opened: &mut Opened,
        gate: Option<&Gate>,
        part: &mut FileSurvey,
    ) -> Result<Vec<Result<Seen>>> {
        let (entry, rows) = (&self.entries[index], opened.rows.as_mut().map(|(rows, _)| std::mem::take(rows)));
        let (file, unfit) = (&opened.file, |cause: Cause| Error::unfit(&entry.file, cause));
        let binding = choose_channels(file, self.given(entry).filter(|_| rows.is_none()), gate).map_err(unfit)?;
        let mut channels: Vec<_> = binding.places.iter().map(|&column| &file.channels[column]).collect();
        let base = fastest(&channels).filter(|base| !base.samples.is_empty()).ok_or_else(|| unfit(Cause::NoSamples))?;
        let (own_rate, is_timed) = self.rate_of(file, base, entry, gate, &mut part.notices).map_err(unfit)?;
        let clock = &rates::clock(file, base, own_rate, self.options);

        channels.extend(opened.condition_channels.iter().filter(|_| rows.is_none()));
        let alignment = &mut Alignment::of(file, &channels, base, clock).map_err(unfit)?;
        if let Some(skim) = &opened.skim {
            alignment.covered = 0..skim.length;
        }
        let slower = alignment.slower_rates(clock.rate()).take(binding.places.len()).enumerate();
        for (channel, rate) in slower.filter_map(|(channel, rate)| Some((channel, rate?))) {
            gate.map_or(Ok(()), |gate| gate.check_slower_rate(channel, rate))
                .map_err(|refusal| unfit(refusal.into()))?;
        }

        let origin = file.timing_of(base).filter(|_| !self.options.ignore_time).map(|timing| timing.origin);
        let timescale =
            Timescale { file: &entry.file, clock, origin: origin.unwrap_or_default(), samples: alignment.covered.end };
        let is_of_log = rows.is_none() && (opened.labels.is_some() || entry.label_file.is_some());
        let stretches = match rows {
            Some(rows) if opened.labels.is_some() => labelled_rows(rows, &mut part.notices).map_err(unfit)?,
            Some(rows) => rows,
            None => {
                let span = self.span_of(entry, members, &timescale).map_err(unfit)?;
                let span = covered_part(span, &alignment.covered, base, clock, &mut part.notices).map_err(unfit)?;
                self.stretches(entry, opened, span, &timescale, part)?
            }
        };
        let look = Look {
            surveyor: self,
            entry: index,
            opened,
            binding: &binding,
            base,
            clock,
            alignment,
            own_rate,
            is_timed,
            is_of_log,
        };
        Ok(stretches.into_iter().map(|stretch| look.at(stretch)).collect())
    }

    /// The rate of a recording's fastest channel, and whether it comes from timestamps.
    fn rate_of(
        &self,
        file: &SignalFile,
        base: &Channel,
        entry: &Entry,
        gate: Option<&Gate>,
        notices: &mut Vec<Notice>,
    ) -> Result<(Option<f64>, bool), Cause> {
        let (rate, overruled) = rates::settle(file, base, entry.sample_rate, self.options)?;
        notices.extend(overruled.filter(|notice| !notices.contains(notice)));
        let Some(rate) = rate else {
            return if self.purpose == Purpose::Inspect { Ok((None, false)) } else { Err(Cause::NoRate) };
        };
        let is_timed = rates::is_timed(file, base, rate, self.options);
        let converted = rates::conversion(rate, is_timed, self.options)?;
        gate.map_or(Ok(()), |gate| gate.check_rate(converted.unwrap_or(rate)))?;
        Ok((Some(rate), is_timed))
    }

    fn span_of(&self, entry: &Entry, members: &[usize], file: &Timescale) -> Result<Range<usize>, Cause> {
        let is_in_seconds = [entry.start, entry.end].iter().any(|extent| matches!(extent, Some(Extent::Seconds(_))));
        let start_from = match self.options.start_from {
            Some(given) => given,
            None if is_in_seconds => stretch::start_from(members.iter().map(|&index| &self.entries[index]), file)?,
            None => StartFrom::Beginning,
        };
        stretch::span_of(entry, file, start_from)
    }

    /// The recordings within `span`: one, unless labels by time cut it up.
    fn stretches(
        &self,
        entry: &Entry,
        opened: &Opened,
        span: Range<usize>,
        timescale: &Timescale,
        part: &mut FileSurvey,
    ) -> Result<Vec<Stretch>> {
        let unfit = |cause: Cause| Error::unfit(&entry.file, cause);
        let (target, track) = match (&entry.label_file, &opened.labels) {
            (Some(_), _) if timescale.clock.rate().is_nan() => return Err(unfit(Cause::NoRate)),
            (Some(table), _) => {
                let reference = Reference::read(table, self.options)?;
                if !reference.names_files() && entry.line.is_none() {
                    let time = |sample: usize| timescale.origin.offset + timescale.clock.time(sample);
                    let period = time(span.start)..time(span.end);
                    part.claims.push(Claim { table: table.clone(), file: entry.file.clone(), period });
                }
                (reference.target().to_owned(), reference.track(timescale, &mut part.notices)?)
            }
            (None, Some(column)) => {
                let track = Track::of_column(column, timescale.samples, self.options.wanted_task(), &mut part.notices);
                (column.name.clone(), track.map_err(unfit)?)
            }
            (None, None) => {
                return Ok(vec![Stretch { span, row: None, label: entry.label.clone(), group: entry.group.clone() }]);
            }
        };
        let log = Log { timescale, target: &target, track: &track, groups: opened.groups.as_ref() };
        let stretches = log.cut(&span, &mut part.notices).map_err(unfit)?;
        part.target = Some(target);
        Ok(stretches.into_iter().map(|one| Stretch { group: one.group.or(entry.group.clone()), ..one }).collect())
    }
}

fn labelled_rows(mut rows: Vec<Stretch>, notices: &mut Vec<Notice>) -> Result<Vec<Stretch>, Cause> {
    let count = rows.len();
    rows.retain(|row| row.label.is_some());
    match count - rows.len() {
        0 => {}
        all if all == count => return Err(Cause::NoLabels),
        some => notices.push(format!("{some} of {count} rows have no label, and were left out").into()),
    }
    Ok(rows)
}

/// The part of `span` in which every channel has values.
fn covered_part(
    span: Range<usize>,
    covered: &Range<usize>,
    base: &Channel,
    clock: &Clock,
    notices: &mut Vec<Notice>,
) -> Result<Range<usize>, Cause> {
    if covered.len() < base.samples.len() && clock.rate().is_finite() {
        let [from, to] = [covered.start, covered.end].map(|sample| clock.time(sample));
        let notice = Notice::new(format!("only from {from:.3} to {to:.3} s do all its channels have values"));
        notices.extend((!notices.contains(&notice)).then_some(notice));
    }
    let start = span.start.max(covered.start);
    if start < span.end { Ok(start..span.end) } else { Err(Cause::EmptyStretch { start: span.start }) }
}

/// The names and samples of the channels that some recording has, to which the recordings then point.
fn take_used_channels(mut file: SignalFile, seen: &mut [Seen]) -> (Vec<String>, Vec<Vec<f64>>) {
    let used: BTreeSet<usize> = seen.iter().flat_map(|seen| seen.recording.locator.columns.clone()).collect();
    let used: Vec<_> = used.into_iter().collect();
    for Locator { columns, holds, .. } in seen.iter_mut().map(|seen| &mut seen.recording.locator) {
        for column in columns.iter_mut().chain(holds.iter_mut().map(|hold| &mut hold.0)) {
            *column = used.partition_point(|earlier| earlier < column);
        }
    }
    used.iter().map(|&column| std::mem::take(&mut file.channels[column])).map(|one| (one.name, one.samples)).unzip()
}
