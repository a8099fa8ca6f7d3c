//! Finds the headings, the units and the rate among the lines above a table.
//!
//! Headings must agree with the data in count and in kind, or are not used.

use std::borrow::Cow;
use std::collections::HashSet;

use loadsift_conventions::{Notice, Setting};

use super::layout::{Kind, numbers_the_columns};
use super::records::Record;
use crate::names::{self, quoted};
use crate::number::{self, is_number};
use crate::{Decimal, Problem, Result, axis};

/// The headings are among so many lines above the data.
const REACH: usize = 8;

#[derive(Default)]
pub(super) struct Headings {
    pub names: Vec<String>,
    pub units: Vec<String>,
    pub line: Option<usize>,
    pub notices: Vec<Notice>,
}

/// What headings have to agree with.
pub(super) struct Shape<'a> {
    data: &'a [Record<'a>],
    kinds: &'a [Kind],
    separator: u8,
    /// The columns of numbers and times, of which there is at least one.
    measured: Vec<usize>,
    /// The cells in a row, with the empty ones at the end.
    width: usize,
}

impl<'a> Shape<'a> {
    pub fn of(data: &'a [Record<'a>], kinds: &'a [Kind], separator: u8) -> Self {
        let measured = (0..kinds.len()).filter(|&column| kinds[column].is_measured()).collect();
        Self { data, kinds, separator, measured, width: data.iter().map(|row| row.width).max().unwrap_or(0) }
    }

    /// The headings among the rows `above` the data, or those in the `given` line.
    pub fn headings(&self, above: &[Record], given: Option<usize>) -> Result<Headings, Problem> {
        let place = match given {
            None => self.best_heading(above),
            Some(0) => return Ok(Headings::default()),
            Some(line) => Some(above.iter().position(|row| row.line == line).ok_or_else(|| Problem::Line {
                line,
                cause: "expected headings, but this line is empty or skipped".into(),
            })?),
        };
        let unsure =
            |text: String| Notice::new(text).with(Setting::HeaderLine.hint("to name the line of the headings"));
        let Some(place) = place else {
            let is_unfit = |row: &&Record| self.measured.len() > 1 && row.cells.len() > 1 && !self.is_setting(row);
            let unfit = above.last().filter(is_unfit).filter(|row| !row.cell(0).starts_with('#'));
            let notice =
                unfit.map(|row| unsure(format!("line {} does not fit the columns, so it gave no names", row.line)));
            return Ok(Headings { notices: Vec::from_iter(notice), ..Headings::default() });
        };
        let (names, line) = (self.aligned(&above[place]), above[place].line);
        let mut headings = Headings { names, line: Some(line), ..Headings::default() };
        for row in above[place + 1..].iter().filter(|row| !is_rule(row) && !self.is_setting(row)) {
            let cells = self.aligned(row);
            let is_time_unit =
                |(name, unit): (&String, &String)| names::time_name(name).is_some() && names::is_unit(unit);
            if headings.units.is_empty()
                && (self.is_units(&cells) || headings.names.iter().zip(&cells).any(is_time_unit))
            {
                headings.units = cells;
            } else if row.cell(0).starts_with(|c: char| c.is_ascii_digit() || c == '-') {
                let text = quoted(&row.cells.join(" "));
                headings
                    .notices
                    .push(format!("line {}, {text}, is no row of samples, and was left out", row.line).into());
            }
        }
        if headings.names.len() > self.width.max(headings.units.len()) && !self.names_time(&headings.names) {
            let (names, cells) = (headings.names.len(), self.width);
            headings
                .notices
                .push(format!("line {line} has {names} names for {cells} columns; the first were used").into());
        }
        Ok(headings)
    }

    /// Of the rows that fit, one that names the time over the time, then one of distinct names, and then the lowest.
    fn best_heading(&self, above: &[Record]) -> Option<usize> {
        let (mut fitting, mut is_adjacent) = (Vec::new(), true);
        for (place, row) in above.iter().enumerate().rev().filter(|(_, row)| !is_rule(row)).take(REACH) {
            let cells = self.aligned(row);
            let (is_setting, names_time) = (self.is_setting(row), self.names_time(&cells));
            let is_worded =
                self.share(&cells, is_number) < 0.5 || names_time || numbers_the_columns(row, self.data.first());
            // Between spaces, a name of several words would shift those after it.
            let is_shifted = self.separator == b' ' && cells.len() > self.width;
            let covers = cells.len() > self.measured[self.measured.len() - 1]
                && self.share(&cells, |cell| !cell.is_empty()) >= 0.5;
            if covers && is_worded && !is_setting && !is_shifted && (is_adjacent || names_time) {
                let names: HashSet<_> = self.measured.iter().map(|&column| &cells[column]).collect();
                let is_distinct =
                    names.len() == self.measured.len() && (cells.len() <= self.width || fitting.is_empty());
                let is_sure = names_time && self.names_surely_time(&cells);
                fitting.push(((!self.is_units(&cells), names_time, is_sure, is_distinct, place), place));
            } else {
                // What lies beyond a setting is more of the preamble. Remarks and odd rows may stand anywhere.
                is_adjacent &= row.cell(0).starts_with('#') || (!is_setting && fitting.is_empty() && cells.len() > 1);
            }
        }
        fitting.into_iter().max().map(|(_, place)| place)
    }

    /// The cells of a row, each over its column.
    fn aligned(&self, row: &Record) -> Vec<String> {
        let mut cells = heading_cells(&row.cells, self.separator);
        if cells.len() > self.kinds.len() && !self.names_time(&cells) {
            // A keyword may stand before the names.
            let is_marked = row.cell(0).starts_with([';', '#', '%']) && names::time_name(&cells[0]).is_none();
            if self.names_time(&cells[1..]) || (cells.len() == self.width + 1 && (is_marked || cells[0].ends_with(':')))
            {
                cells.remove(0);
            }
        } else if cells.len() + 1 == self.kinds.len() && cells.len() > 1 && row.width == cells.len() {
            // R gives no heading to the names of its rows, and nobody to the date in `2024-01-31 10:00:00`.
            let is_whole = self.data.iter().all(|row| !row.cell(0).contains(['.', ',']));
            let is_unnamed = if self.names_time(&cells) { self.is_axis(1) } else { self.is_axis(0) && is_whole };
            if is_unnamed && cells.iter().all(|cell| !cell.is_empty()) && self.kinds[cells.len()].is_measured() {
                cells.insert(0, String::new());
            }
        }
        cells
    }

    /// Whether a column could be a clock or an index.
    fn is_axis(&self, column: usize) -> bool {
        let values = || self.data.iter().filter_map(|row| number::parse(row.cell(column), None)).collect::<Vec<_>>();
        match self.kinds.get(column) {
            Some(Kind::Numbers(_)) => axis::mostly_rises(&values()),
            kind => matches!(kind, Some(Kind::Stamps(_))),
        }
    }

    /// Whether a name of the time stands over values that could be it.
    fn names_time(&self, cells: &[String]) -> bool {
        let is_time =
            |cell: &str| !is_number(cell) && !names::is_unit(cell) && names::time_name(cell).is_some() || cell == "t";
        cells.iter().enumerate().take(REACH).any(|(column, cell)| is_time(cell) && self.is_axis(column))
    }

    fn is_units(&self, cells: &[String]) -> bool {
        let units = self.share(cells, names::is_unit);
        units > 0.0 && 2.0 * units >= self.share(cells, |cell| !cell.is_empty()) && !self.names_surely_time(cells)
    }

    fn names_surely_time(&self, cells: &[String]) -> bool {
        cells.iter().take(REACH).any(|cell| !names::is_unit(cell) && names::is_surely_time(cell) || cell == "t")
    }

    /// The share of the measured columns whose cells pass a test.
    fn share(&self, cells: &[String], test: fn(&str) -> bool) -> f64 {
        let passing = self.measured.iter().filter(|&&column| cells.get(column).is_some_and(|cell| test(cell)));
        passing.count() as f64 / self.measured.len() as f64
    }

    fn is_setting(&self, row: &Record) -> bool {
        let key = row.cell(0);
        let number_follows = row.cells.len() == 2 && is_number(row.cell(1)) && !key.is_empty();
        let assigns =
            |cell: &Cow<str>| cell.ends_with([':', '=']) || (cell.contains('=') && !cell.ends_with([')', ']']));
        let is_keyword = key.ends_with(':') && row.cells.len() == self.width + 1 && self.width > 1;
        let is_pair =
            assigns(&Cow::Borrowed(key)) || key.contains(": ") || (number_follows && names::time_name(key).is_none());
        (is_pair && !is_keyword)
            || 2 * row.cells.iter().filter(|cell| assigns(cell)).count() > row.cells.len()
            || preamble_rate(row, self.separator).is_some()
    }
}

fn is_rule(row: &Record) -> bool {
    row.cells.iter().all(|cell| cell.len() > 1 && cell.chars().all(|c| "-=_*".contains(c)))
}

/// The cells of a heading row, without a comment mark. Between spaces, a unit in brackets stays with its name.
fn heading_cells(cells: &[Cow<str>], separator: u8) -> Vec<String> {
    let mut headings: Vec<String> = Vec::new();
    for (index, cell) in cells.iter().enumerate() {
        let bare = cell.trim_start_matches(['#', '%', ';', ' ']);
        match headings.last_mut() {
            None if index == 0 && bare.is_empty() && separator == b' ' => {}
            None if !bare.is_empty() => headings.push(bare.to_owned()),
            Some(name) if separator == b' ' && cell.starts_with(['(', '[']) && !name.ends_with([')', ']']) => {
                *name = format!("{name} {cell}");
            }
            _ => headings.push(cell.split_whitespace().collect::<Vec<_>>().join(" ")),
        }
    }
    headings
}

pub(super) fn preamble_rate(row: &Record, separator: u8) -> Option<f64> {
    let whole_line = stated_rate(&row.cells.join(if separator == b' ' { " " } else { ": " }));
    row.cells.iter().find_map(|cell| stated_rate(cell)).or(whole_line)
}

/// The rate in text such as `Sample rate: 25.6 kHz` or `dt = 0,001`.
pub(super) fn stated_rate(text: &str) -> Option<f64> {
    let (setting, rest) = text.split_at(text.find(|c: char| c.is_ascii_digit())?);
    let in_number = |c: char| c.is_ascii_digit() || ".,eE+-".contains(c);
    let (value, unit) = rest.split_at(rest.find(|c| !in_number(c)).unwrap_or(rest.len()));
    let unit = unit.split([' ', ':', ',', ';']).find(|word| !word.is_empty());
    let (value, point, comma) = (value.trim_end_matches(','), Some(Decimal::Point), Some(Decimal::Comma));
    // `25,600 Hz` may be either of two rates, so it states none.
    if value.contains(',') && number::parse(value, point).is_some() && number::parse(value, comma).is_some() {
        return None;
    }
    names::stated_rate(setting.trim_end_matches([' ', ':', '=', ',', ';']), number::parse(value, None)?, unit)
}
