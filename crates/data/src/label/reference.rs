//! Labels from another table, joined to a log by time: a reference measurement, events, or notes as intervals.

use std::path::Path;

use loadsift_conventions::clock::Clock;
use loadsift_conventions::names::{fold, quoted, spelling_key};
use loadsift_conventions::units::split_unit;
use loadsift_conventions::{Notice, Setting};
use loadsift_formats::{
    Channel, Origin, ReadOptions, Row, Table, TimeKind, is_missing, lists_files, parse_time, read_table_with,
    time_column,
};

use super::column::choose_column;
use super::quantity::{self, Reach, Reading};
use super::target::is_no_label;
use super::track::{Track, holds_quantity};
use crate::error::{Cause, Error, Result};
use crate::options::{Options, Purpose};

/// Labels that cover less of a log than this are reported.
const WELL_COVERED: f64 = 0.5;

/// A table of labels, and where its columns are.
pub(crate) struct Reference<'a> {
    path: &'a Path,
    table: Table,
    options: &'a Options,
    start: usize,
    /// Whether the heading says that each row holds from then on.
    are_events: bool,
    /// The day, where `start` has only the time of day.
    date: Option<usize>,
    end: Option<usize>,
    duration: Option<usize>,
    file: Option<usize>,
    target: usize,
}

/// The log that labels are joined to.
pub(crate) struct Timescale<'a> {
    pub file: &'a str,
    pub clock: &'a Clock,
    pub origin: Origin,
    pub samples: usize,
}

impl Timescale<'_> {
    /// `it runs from 118 s to 418 s`.
    pub fn period(&self) -> String {
        format!("it runs {}", self.between(self.clock.time(0), self.clock.time(self.samples)))
    }

    fn between(&self, from: f64, to: f64) -> String {
        format!("from {} to {}", self.origin.describe(from), self.origin.describe(to))
    }
}

/// A row, in seconds on the log's clock.
struct Note<'a> {
    row: &'a Row,
    from: f64,
    to: Option<f64>,
}

impl<'a> Reference<'a> {
    pub fn read(path: &'a Path, options: &'a Options) -> Result<Self> {
        let ReadOptions { encoding, decimal, .. } = options.read.clone();
        let table = read_table_with(path, &ReadOptions { encoding, decimal, ..ReadOptions::default() })?;
        let named = |words: &str| table.columns.iter().position(|heading| has_word(heading, words));
        let (begin, end, duration) = (named("start from begin von"), named("end to stop until bis"), named("duration"));
        let is_time = |&column: &usize| {
            let heading = Channel::new(&table.columns[column], vec![0.0, 1.0]);
            time_column(&[heading], &ReadOptions::default()).is_some()
        };
        let times: Vec<usize> =
            (0..table.columns.len()).filter(is_time).filter(|&time| Some(time) != duration).collect();
        let date =
            named("date datum day").filter(|&date| begin.unwrap_or(date) != date || times.iter().any(|&t| t != date));
        let start = begin.or(times.iter().copied().find(|&time| Some(time) != date));
        let start = start.ok_or_else(|| Error::unfit(path.display(), Cause::NoLabelTimes(table.columns.clone())))?;
        let file = table.columns.iter().position(|name| lists_files(name));

        let taken = [Some(start), date, end, duration, file];
        let is_candidate = |column: &usize| !taken.contains(&Some(*column)) && !table.columns[*column].is_empty();
        let candidates: Vec<usize> = (0..table.columns.len()).filter(is_candidate).collect();
        let names: Vec<String> = candidates.iter().map(|&column| table.columns[column].clone()).collect();
        let chosen = choose_column(&names, options, Purpose::Study).and_then(|chosen| chosen.ok_or(Cause::NoTarget));
        let target = candidates[chosen.map_err(|cause| Error::unfit(path.display(), cause))?];
        Ok(Self { path, table, options, start, are_events: begin.is_some(), date, end, duration, file, target })
    }

    /// The name of the target.
    pub fn target(&self) -> &str {
        &self.table.columns[self.target]
    }

    /// Whether each row says which log it is for.
    pub fn names_files(&self) -> bool {
        self.file.is_some()
    }

    /// The target at each sample of a log.
    pub fn track(&self, log: &Timescale, notices: &mut Vec<Notice>) -> Result<Track> {
        log.clock.check_rises().map_err(|step| Error::unfit(log.file, Cause::ClockGoesBack(step)))?;
        let notes = self.notes(log, notices)?;
        let text = |note: &Note<'_>| note.row.cells[self.target].clone();
        let until = |index: usize| notes[index].to.or(notes.get(index + 1).map(|next| next.from)).unwrap_or(f64::MAX);
        let sample_at = |time: f64| log.clock.sample_at(time, log.samples);

        let (mut readings, mut words) = (Vec::new(), Vec::new());
        for (index, note) in notes.iter().enumerate() {
            match self.table.number(note.row, self.target) {
                Ok(value) => readings.push(Reading { from: note.from, to: until(index), value }),
                Err(_) if is_missing(&text(note)) || is_no_label(&text(note)) => {}
                Err(error) => words.push(error),
            }
        }
        let track = if holds_quantity(&readings, words.len(), self.options.wanted_task()) {
            words.into_iter().next().map_or(Ok(()), Err)?;
            notices.extend(quantity::drop_sentinels(&mut readings, &quoted(self.target())));
            let mut reach = Reach::default();
            if !self.are_events && self.end.or(self.duration).is_none() && quantity::is_measured(&readings) {
                readings.iter_mut().for_each(|reading| reading.to = reading.from);
                reach = Reach::of_samples(&readings);
            }
            Track::Numbers(quantity::steps(&readings, reach, sample_at))
        } else {
            let mut runs = vec![(0, String::new())];
            for (index, note) in notes.iter().enumerate().filter(|(_, note)| !is_no_label(&text(note))) {
                for (time, label) in [(note.from, text(note)), (until(index), String::new())] {
                    let sample = sample_at(time);
                    runs.pop_if(|last| last.0 >= sample);
                    runs.push((sample, label));
                }
            }
            Track::Classes(runs)
        };
        notices.extend(self.check_coverage(&track, &notes, log)?);
        Ok(track)
    }

    /// The rows for this log, in order of time, of which none overlaps another.
    fn notes(&self, log: &Timescale, notices: &mut Vec<Notice>) -> Result<Vec<Note<'_>>> {
        let is_own = |row: &&Row| self.file.is_none_or(|column| names_file(&row.cells[column], log.file));
        let mut notes = Vec::new();
        for row in self.table.rows.iter().filter(is_own) {
            let from = self.seconds(row, self.start, log, notices)?;
            let given = |column: Option<usize>| column.filter(|&column| !row.cells[column].is_empty());
            let to = match (given(self.end), given(self.duration)) {
                (Some(end), _) => Some(self.seconds(row, end, log, notices)?),
                (None, Some(duration)) => Some(from + self.table.time(row, duration, None)?.seconds),
                (None, None) => None,
            };
            if to.is_some_and(|to| to < from) {
                return Err(self.table.error_at(row, "it ends before it starts").into());
            }
            notes.push(Note { row, from, to });
        }
        // Notes may be written in any order, and a logger may put its newest reading first.
        if self.end.or(self.duration).is_some() || notes.is_sorted_by(|a, b| a.from >= b.from) {
            notes.sort_by(|a, b| a.from.total_cmp(&b.from));
        }
        let mut merged: Vec<Note> = Vec::new();
        for note in notes {
            match merged.last_mut() {
                Some(last) if note.from <= last.from || last.to.is_some_and(|to| note.from < to) => {
                    self.check_agree(last, &note)?;
                    last.to = last.to.zip(note.to).map(|(one, other)| one.max(other));
                }
                _ => merged.push(note),
            }
        }
        Ok(merged)
    }

    /// Two rows may speak of the same time only if they say the same.
    fn check_agree(&self, first: &Note, second: &Note) -> Result<()> {
        let ([one, other], line) = ([first, second].map(|note| &note.row.cells[self.target]), first.row.line);
        let cause = if second.from < first.from {
            format!("its time goes back by {} s from that of line {line}", (first.from - second.from) as f32)
        } else if spelling_key(one) != spelling_key(other) {
            format!("it has {} for a time at which line {line} has {}", quoted(other), quoted(one))
        } else {
            return Ok(());
        };
        Err(self.table.error_at(second.row, cause).into())
    }

    fn seconds(&self, row: &Row, column: usize, log: &Timescale, notices: &mut Vec<Notice>) -> Result<f64> {
        let dated = |date: usize| parse_time(&format!("{} {}", row.cells[date], row.cells[column]), None, None);
        let moment =
            self.date.and_then(dated).map_or_else(|| self.table.time(row, column, self.options.read.time_unit), Ok)?;
        let seconds = match log.origin.seconds_to(&moment, log.clock.time(0)) {
            Some(seconds) => seconds,
            None if moment.origin.kind == TimeKind::Elapsed => {
                let notice = Notice::new(format!("the seconds in {} were counted from its start", self.path.display()));
                notices.extend((!notices.contains(&notice)).then_some(notice));
                log.clock.time(0) + moment.seconds
            }
            None => {
                let cause = format!("{} is a date, but {} has none", quoted(&row.cells[column]), log.file);
                return Err(self.table.error_at(row, cause).into());
            }
        };
        Ok(seconds + self.options.label_offset)
    }

    fn check_coverage(&self, track: &Track, notes: &[Note], log: &Timescale) -> Result<Option<Notice>> {
        let (Some(first), Some(last)) = (notes.first(), notes.last()) else {
            return Err(Error::unfit(log.file, Cause::NotAmongLabels(self.path.display().to_string())));
        };
        let edges = track.edges();
        let spans = edges.iter().zip(edges[1..].iter().chain([&log.samples]));
        let covered: usize =
            spans.filter(|(start, _)| track.is_known_at(**start)).map(|(start, end)| end - start).sum();
        let own = log.between(first.from, last.to.unwrap_or(last.from));
        let spans = format!("{}, and the labels in {} {own}", log.period(), self.path.display());
        if covered == 0 {
            return Err(Error::unfit(log.file, Cause::LabelsMiss(spans)));
        }
        let share = covered as f64 / log.samples as f64;
        let notice = Notice::new(format!("only {:.0}% of it has labels: {spans}", 100.0 * share));
        Ok((share < WELL_COVERED).then(|| notice.with(Setting::LabelOffset.hint("if their clocks differ"))))
    }
}

/// Whether a heading is one of `words`, alone or beside `time` and a unit.
fn has_word(heading: &str, words: &str) -> bool {
    let name = fold(split_unit(heading).0);
    let is_filler =
        |part: &&str| ["", "t", "time"].contains(part) || part.parse::<loadsift_formats::TimeUnit>().is_ok();
    let mut parts =
        name.split([' ', '_', '/', '-']).filter(|part| words.split(' ').any(|w| w == *part) || !is_filler(part));
    parts.next().is_some_and(|part| words.split(' ').any(|word| word == part.trim_end_matches("time")))
        && parts.next().is_none()
}

/// Whether a cell is the end of a file's path, with or without its extension.
fn names_file(cell: &str, file: &str) -> bool {
    let [cell, file] = [cell, file].map(|path| fold(&path.replace('\\', "/")));
    let file = Path::new(&file);
    !cell.is_empty() && (file.ends_with(&cell) || file.with_extension("").ends_with(&cell))
}
