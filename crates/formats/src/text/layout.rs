//! Works out from the top rows of a file what its columns hold, where its data start, and what stands above them.
//!
//! ```text
//! Rig 3, sample rate: 1 kHz      preamble
//! time    torque   state         headings
//! s       Nm                     units
//! 0.000   12.5     idle          data
//! ```

use loadsift_conventions::{Notice, Setting};

use super::headings::{Headings, Shape, preamble_rate, stated_rate};
use super::records::Record;
use crate::moment::StampFormat;
use crate::names::{self, quoted};
use crate::number::{self, is_missing, is_number};
use crate::{Decimal, Problem, ReadOptions, Result};

/// What the cells of a column hold.
#[derive(Clone)]
pub(super) enum Kind {
    Numbers(Option<Decimal>),
    Stamps(StampFormat),
    Text,
    Empty,
}

impl Kind {
    pub fn is_measured(&self) -> bool {
        matches!(self, Self::Numbers(_) | Self::Stamps(_))
    }

    pub fn reads(&self, cell: &str) -> bool {
        match self {
            Self::Stamps(format) => format.clone().seconds(cell).is_some(),
            _ => is_number(cell),
        }
    }
}

pub(super) struct Field {
    pub heading: Option<String>,
    pub unit: Option<String>,
    pub kind: Kind,
}

pub(super) struct Layout {
    pub columns: Vec<Field>,
    /// The index of the first row of data.
    pub start: usize,
    pub heading_line: Option<usize>,
    /// The rate that the preamble states, and its line.
    pub sample_rate: Option<(f64, usize)>,
    pub notices: Vec<Notice>,
}

impl Layout {
    pub fn of(rows: &[Record], separator: u8, options: &ReadOptions) -> Result<Self, Problem> {
        let (given, below) = rows.split_at(rows.partition_point(|row| Some(row.line) <= options.header_line));
        let lower = &below[below.len() / 2..];
        let widths = lower.iter().map(|row| row.cells.len());
        let in_rows = options.signals_in_rows == Some(true);
        let width = if in_rows { widths.min() } else { super::commonest(widths) }.unwrap_or(0);
        let kinds: Vec<_> = (0..width).map(|column| kind_of(lower, column, 0.5)).collect();
        let measured: Vec<_> = kinds.iter().enumerate().filter(|(_, kind)| kind.is_measured()).collect();
        let start = data_start(rows, given.len(), &measured).ok_or_else(|| no_numbers(rows))?;
        let (above, data) = rows.split_at(start);

        let shape = Shape::of(data, &kinds, separator);
        let Headings { names: headings, units, line: heading_line, notices } =
            shape.headings(above, options.header_line)?;
        let width = if in_rows { data.iter().map(|row| row.cells.len()).max().unwrap_or(0) } else { width };
        let filled = |cells: &[String], column: usize| cells.get(column).filter(|cell| !cell.is_empty()).cloned();
        let column = |column| {
            let heading = filled(&headings, column);
            let unit = filled(&units, column).map(|unit| unit.trim_matches(['(', ')', '[', ']']).to_owned());
            let unit = unit.or_else(|| names::split_unit(heading.as_ref()?).1.map(str::to_owned));
            let mut kind = match kinds.get(column) {
                // A column with a heading counts however few values it has. Without one, they are remarks.
                None | Some(Kind::Empty) if heading.is_some() => kind_of(data, column, 0.0),
                None if in_rows => Kind::Numbers(None),
                kind => kind.cloned().unwrap_or(Kind::Empty),
            };
            if let Kind::Stamps(format) = &mut kind {
                format.start_at(data[0].cell(column));
            }
            Field { heading, unit: unit.filter(|unit| unit != "-"), kind }
        };
        let columns = (0..width.max(headings.len())).map(column).collect();
        let increment = headings.iter().zip(&units).find_map(|(name, value)| stated_rate(&format!("{name}: {value}")));
        let stated = above.iter().find_map(|row| Some((preamble_rate(row, separator)?, row.line)));
        let sample_rate = stated.or(increment.zip(above.last().map(|row| row.line)));
        let mut layout = Self { columns, start, heading_line, sample_rate, notices };
        layout.settle_decimal_marks(data, separator, options.decimal);
        Ok(layout)
    }

    /// Each column's own cells decide its mark. Where they cannot, as with `1,234`, the other columns do.
    fn settle_decimal_marks(&mut self, data: &[Record], separator: u8, given: Option<Decimal>) {
        let cells = |column: usize| data.iter().map(move |row| row.cell(column));
        let proven = |(index, column): (usize, &Field)| match column.kind {
            Kind::Numbers(_) => given.or_else(|| number::proven_mark(cells(index))),
            _ => None,
        };
        let proven: Vec<_> = self.columns.iter().enumerate().map(proven).collect();
        let of_file = proven.iter().flatten().next().copied();
        for (index, column) in self.columns.iter_mut().enumerate() {
            let Kind::Numbers(mark) = &mut column.kind else { continue };
            *mark = proven[index];
            let open = || cells(index).find(|cell| cell.contains(['.', ',']) && is_number(cell));
            let Some(cell) = mark.is_none().then(open).flatten() else { continue };
            let own = if cell.contains(',') { Decimal::Comma } else { Decimal::Point };
            *mark = of_file.or(Some(own));
            let usual = *mark == Some(own) && (own == Decimal::Point || of_file.is_some() || separator == b';');
            if let Some(value) = number::parse(cell, *mark).filter(|_| !usual && self.notices.is_empty()) {
                let other = if *mark == Some(Decimal::Comma) { "point" } else { "comma" };
                let notice = Notice::new(format!("{} was read as {value}", quoted(cell)));
                self.notices.push(notice.with(Setting::Decimal.hint_of(other, "if that is wrong")));
            }
        }
    }
}

/// What most of a column's cells hold, provided that at least `least_share` of them hold anything.
fn kind_of(rows: &[Record], column: usize, least_share: f64) -> Kind {
    let cells: Vec<_> = rows.iter().map(|row| row.cell(column)).filter(|cell| !is_missing(cell)).collect();
    if cells.is_empty() || (cells.len() as f64) < least_share * rows.len() as f64 {
        Kind::Empty
    } else if 2 * cells.iter().filter(|cell| is_number(cell)).count() >= cells.len() {
        Kind::Numbers(None)
    } else {
        StampFormat::of(&cells).or_else(|| StampFormat::of(&cells[..1])).map_or(Kind::Text, Kind::Stamps)
    }
}

/// The first row of data, which is not among the first `skipped`.
fn data_start(rows: &[Record], skipped: usize, measured: &[(usize, &Kind)]) -> Option<usize> {
    let readable = |row: &Record| measured.iter().filter(|(column, kind)| kind.reads(row.cell(*column))).count();
    let missing = |row: &Record| measured.iter().filter(|(column, _)| is_missing(row.cell(*column))).count();
    let (&(first, first_kind), &(last, _)) = (measured.first()?, measured.last()?);
    let sound =
        |row: &Record| row.cells.len() > last && readable(row) > 0 && readable(row) + missing(row) == measured.len();
    let mut start = skipped + rows[skipped..].iter().position(sound)?;
    // A preamble may have a line or two of numbers. They have no heading of their own, and the true heading follows.
    let heads = |row: &Record| measured.len() > 1 && row.cells.len() > last && readable(row) + missing(row) == 0;
    if let Some(heading) = (start..rows.len() / 2).find(|&index| heads(&rows[index]))
        && rows[start..heading].iter().filter(|row| sound(row)).count() <= 3
        && !(start > 0 && heads(&rows[start - 1]))
    {
        start = heading + rows[heading..].iter().position(sound)?;
    }
    if skipped == 0 && numbers_the_columns(&rows[start], rows.get(start + 1)) {
        return Some(start + 1).filter(|&start| start < rows.len());
    }
    // A first row with a flaw is still data. To take it for a heading would lose it without a word.
    let flawed = |index: usize| {
        let (row, has_heading) = (&rows[index], index > 0 && rows[index - 1].cells.len() > last);
        let cell = row.cell(first);
        let ends_in_number = has_heading && readable(row) > 0 && cell.rsplit(' ').next().is_some_and(is_number);
        let garbled =
            ends_in_number || (is_garbled_number(cell) && (readable(row) > 0 || has_heading && measured.len() == 1));
        let all_missing = missing(row) == measured.len() && !cell.is_empty() && !cell.starts_with('-');
        garbled
            || (has_heading && !cell.is_empty() && 2 * readable(row) > measured.len())
            || all_missing
            || (first_kind.reads(cell) && (has_heading || row.cells.len() > last))
    };
    while start > skipped && flawed(start - 1) {
        start -= 1;
    }
    Some(start)
}

/// Whether a cell is something like `1.5x`, `(1.5)` or `about 1.5`, but not `ch1` or `Sensor 2`.
pub(super) fn is_garbled_number(cell: &str) -> bool {
    let (digits, letters) = (cell.chars().filter(|c| c.is_numeric()), cell.chars().filter(|c| c.is_alphabetic()));
    let has_fraction = cell.rsplit(' ').next().is_some_and(|word| word.contains(['.', ',']) && is_number(word));
    let mostly_digits = !cell.starts_with(char::is_alphabetic) && digits.count() > letters.count();
    (has_fraction || mostly_digits) && !cell.contains([':', '='])
}

/// Whether a row is `0,1,2,…`, as pandas heads columns that have no names.
pub(super) fn numbers_the_columns(row: &Record, next: Option<&Record>) -> bool {
    let numbers: Vec<_> =
        row.cells.iter().filter(|cell| is_number(cell)).map(|cell| cell.parse::<usize>().ok()).collect();
    let Some(&Some(from @ (0 | 1))) = numbers.first() else { return false };
    let fractions =
        next.is_some_and(|next| next.cells.iter().filter(|c| c.contains(['.', ','])).count() >= numbers.len());
    let telling = numbers.len() >= 8 || (fractions && from == 0 && (numbers.len() >= 3 || row.cell(0).is_empty()));
    telling && numbers.iter().zip(from..).all(|(number, expected)| *number == Some(expected))
}

fn no_numbers(rows: &[Record]) -> Problem {
    let Some(row) = rows.last() else { return Problem::Content("the file is empty".to_owned()) };
    let (line, text) = (row.line, quoted(&row.cells.join(" ")));
    let cause = Notice::new(format!("expected rows of numbers, but found none up to line {line}, which reads {text}"));
    Problem::Unsettled(cause.with(Setting::SkipLines.hint("if they start further down")))
}
