//! Delimited text that arrives a few lines at a time.
//!
//! Its top decides the layout, as a file's does. But a row that breaks the layout is reported, and reading goes on.

use std::io::Cursor;

use super::layout::{Kind, Layout};
use super::plan::Plan;
use super::records::Scanner;
use super::{HEAD_ROWS, TextFile, separator};
use crate::contents::Reader;
use crate::names::quoted;
use crate::roles::Roles;
use crate::timing::{quantile_step, steps};
use crate::{Channel, Problem, ReadOptions, Result, Role, SignalFile, long_form};

/// Reads the rows of a stream whose lines end with line feeds.
pub struct RowReader {
    plan: Plan,
    first_row: usize,
    kept: Vec<usize>,
    /// Those of them that need a value in every row.
    dense: Vec<usize>,
    counter: Option<Counter>,
    /// The time column, and the seconds in its unit where that is known.
    time: Option<(usize, Option<f64>)>,
}

/// What some lines held.
pub enum Rows<'a> {
    /// Finite samples in a row, for each channel that is kept, and their stamps if there is a time column.
    Samples(&'a [&'a [f64]], Option<&'a [f64]>),
    /// A line that is not a row of the table.
    Bad(Problem),
    /// A row in which a sample is missing, NaN or infinite.
    Missing(Problem),
    /// The index jumps before the next row.
    Gap(Problem),
}

/// An index column.
struct Counter {
    column: usize,
    step: f64,
    last: f64,
}

impl RowReader {
    /// More rows than this do not change what [`Self::open`] finds.
    pub const TELLING_ROWS: usize = HEAD_ROWS;

    /// A reader for the stream that starts with the whole lines `top`, and the sound rows among those as a file.
    pub fn open(top: &[u8], options: &ReadOptions) -> Result<(Self, SignalFile), Problem> {
        let options = &ReadOptions { skip_lines: 0, ..options.clone() };
        // A stray quotation mark would take all the lines below it into one cell.
        let mut top = top.to_vec();
        for line in top.split_mut(|&byte| byte == b'\n') {
            if memchr::memchr_iter(b'"', line).count() % 2 == 1 {
                line.iter_mut().filter(|byte| **byte == b'"').for_each(|byte| *byte = b'\'');
            }
        }
        let separator = separator::find(&top, options.decimal)?;
        let head = Scanner::new(&top, separator).records(HEAD_ROWS)?;
        let Layout { columns, start, heading_line, .. } = Layout::of(&head, separator, options)?;
        let mut unused = SignalFile { heading_line, ..SignalFile::default() };
        let (plan, ..) = Plan::of(columns, &head[start..], separator, options, &mut unused);

        let (preamble, rows) = top.split_at(head[start].offset);
        let is_sound = |row: &&[u8]| plan.read(row, 1).is_ok();
        let sound = lines(rows).take(HEAD_ROWS).filter(is_sound).collect::<Vec<_>>().concat();
        let mut contents =
            TextFile::open(Box::new(Cursor::new([preamble, &sound].concat())), options)?.next(usize::MAX)?;
        if long_form::turn_into_columns(&mut contents, options) {
            return Err(Problem::Unsupported("a stream in long form; send a column for each channel".to_owned()));
        }
        let (_, file) = Roles::first(contents, options)?;
        let columns = plan.read(&sound, 1)?.channels;
        let time = file.timing.as_ref().and_then(|timing| {
            let column = column_of(&plan, &timing.column)?;
            Some((column, Some(timing.seconds).filter(|_| !timing.doubtful)))
        });
        let counter = Counter::of(&file, &plan, &columns);
        Ok((Self { plan, first_row: preamble.len(), kept: Vec::new(), dense: Vec::new(), counter, time }, file))
    }

    /// The length of the first line of `top`, if that is only the end of a row.
    ///
    /// It is if it ends as a row does, and yet the lines below it show another layout by themselves than with it.
    pub fn fragment(top: &[u8], options: &ReadOptions) -> Option<usize> {
        let first = lines(top).next()?;
        let (below, file) = Self::open(&top[first.len()..], options).ok().filter(|(below, _)| below.first_row == 0)?;
        let line = String::from_utf8_lossy(first);
        let last_cell = line.trim_end().rsplit(char::from(below.plan.separator)).next()?.trim();
        let ends_as_row = last_cell.ends_with(|last: char| last.is_ascii_digit())
            && last_cell.chars().all(|letter| letter.is_ascii_digit() || ".,eE+-".contains(letter));
        // Headings may be numbers too, but there is then one for each column.
        let fits = |(all, whole): (Self, SignalFile)| {
            let is_headed = whole.channels.iter().zip(&file.channels).any(|(own, other)| own.name != other.name);
            whole.channels.len() == file.channels.len() && (all.first_row == 0 || is_headed)
        };
        let has_words = line.chars().any(|letter| letter.is_alphabetic() && !"eETZ".contains(letter));
        (ends_as_row && !has_words && !line.starts_with('#') && !Self::open(top, options).is_ok_and(fits))
            .then_some(first.len())
    }

    /// Where the rows start in the top, in bytes.
    pub fn first_row(&self) -> usize {
        self.first_row
    }

    /// Chooses the channels to read, from those of the top. Other columns may then hold anything.
    pub fn keep<'a>(&mut self, channels: impl IntoIterator<Item = &'a Channel>) -> Result<(), Problem> {
        let lost = |name| Problem::Content(format!("bad rows at the top leave the column {} in doubt", quoted(name)));
        let column = |channel: &'a Channel| column_of(&self.plan, &channel.name).ok_or_else(|| lost(&channel.name));
        self.kept = channels.into_iter().map(column).collect::<Result<_, _>>()?;
        self.dense = self.kept.clone();
        for (index, (_, kind)) in self.plan.columns.iter_mut().enumerate() {
            let is_axis = self.counter.as_ref().is_some_and(|counter| counter.column == index)
                || self.time.is_some_and(|(column, _)| column == index);
            if !self.kept.contains(&index) && !is_axis {
                *kind = Kind::Empty;
            }
        }
        Ok(())
    }

    /// Lets the kept channel at this place have empty cells, as a slower one does.
    pub fn allow_empty(&mut self, place: usize) {
        self.dense.retain(|&column| column != self.kept[place]);
    }

    /// Whether a time or index column shows where rows are missing.
    pub fn sees_gaps(&self) -> bool {
        self.counter.is_some() || self.time.is_some()
    }

    /// The seconds in the unit of the time column, where there is one and its unit is known.
    pub fn time_unit(&self) -> Option<f64> {
        self.time.and_then(|(_, seconds)| seconds)
    }

    /// Stops reading the time and index columns.
    pub fn ignore_time(&mut self) {
        (self.counter, self.time) = (None, None);
    }

    /// Reads whole lines, of which the first has the number `first_line`, and tells `each` what they hold, in order.
    pub fn read<E>(
        &mut self,
        text: &[u8],
        first_line: usize,
        mut each: impl FnMut(Rows) -> Result<(), E>,
    ) -> Result<(), E> {
        if let Ok(part) = self.plan.read(text, first_line)
            && self.missing(&part.channels).is_none()
            && self.counter.as_mut().is_none_or(|counter| counter.follows(&part.channels))
        {
            return each(Rows::Samples(&self.samples(&part.channels), self.stamps(&part.channels)));
        }
        (first_line..).zip(lines(text)).try_for_each(|(line, text)| self.read_line(text, line, &mut each))
    }

    fn read_line<E>(&mut self, text: &[u8], line: usize, mut each: impl FnMut(Rows) -> Result<(), E>) -> Result<(), E> {
        let row = match self.plan.read(text, line) {
            Ok(part) => part.channels,
            Err(problem) => {
                if let Some(counter) = &mut self.counter {
                    counter.last = f64::NAN;
                }
                return each(Rows::Bad(problem));
            }
        };
        if let Some(counter) = &mut self.counter
            && !counter.follows(&row)
        {
            let (name, value) = (quoted(&self.plan.columns[counter.column].0), row[counter.column].samples[0]);
            let cause = format!("a gap: {name} jumps by {:.3e}", value - std::mem::replace(&mut counter.last, value));
            each(Rows::Gap(Problem::Line { line, cause: cause.into() }))?;
        }
        match self.missing(&row) {
            None => each(Rows::Samples(&self.samples(&row), self.stamps(&row))),
            Some(name) => {
                let cause = format!("{} is missing, NaN or infinite", quoted(name));
                each(Rows::Missing(Problem::Line { line, cause: cause.into() }))
            }
        }
    }

    fn samples<'a>(&self, columns: &'a [Channel]) -> Vec<&'a [f64]> {
        self.kept.iter().map(|&index| &columns[index].samples[..]).collect()
    }

    fn stamps<'a>(&self, columns: &'a [Channel]) -> Option<&'a [f64]> {
        self.time.map(|(column, _)| &columns[column].samples[..])
    }

    /// The name of a channel that lacks a sample.
    fn missing(&self, columns: &[Channel]) -> Option<&str> {
        let flawed = self.dense.iter().find(|&&index| !columns[index].flawed_lines.is_empty());
        flawed.map(|&index| self.plan.columns[index].0.as_str())
    }
}

impl Counter {
    fn of(file: &SignalFile, plan: &Plan, columns: &[Channel]) -> Option<Self> {
        let indices = file.aside.iter().filter(|aside| aside.role == Role::Index);
        let mut indices = indices.filter_map(|aside| column_of(plan, &aside.name));
        // One that wraps, or counts only now and then, cannot show a gap.
        let column = indices.find(|&column| steps(&columns[column].samples).all(|step| step > 0.0))?;
        Some(Self { column, step: quantile_step(&columns[column].samples, 0.9)?, last: f64::NAN })
    }

    /// Says whether these rows follow on without a gap, and if so moves past them.
    fn follows(&mut self, columns: &[Channel]) -> bool {
        let is_gap = |step: f64| step < 0.0 || step > 1.5 * self.step;
        let step = |last: f64, &next: &f64| (!is_gap(next - last)).then_some(next);
        let last = columns[self.column].samples.iter().try_fold(self.last, step);
        self.last = last.unwrap_or(self.last);
        last.is_some()
    }
}

fn column_of(plan: &Plan, name: &str) -> Option<usize> {
    plan.columns.iter().position(|(own, kind)| own == name && kind.is_measured())
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split_inclusive(|&byte| byte == b'\n')
}
