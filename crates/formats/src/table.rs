//! Manifests and trial tables, which people make in spreadsheets.

use std::collections::HashSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use loadsift_conventions::{Notice, Setting};

use crate::names::{self, listed, quoted};
use crate::number::{self, is_number};
use crate::read::Source;
use crate::text::records::{Record, Scanner};
use crate::text::{HEAD_ROWS, Top, commonest};
use crate::{Decimal, Error, Moment, Problem, ReadOptions, Result, TimeUnit, limits, parse_time};

/// A table of text cells under named columns.
#[derive(Debug, Clone)]
pub struct Table {
    path: PathBuf,
    /// The headings, without the spaces around them. A column without one has an empty name.
    pub columns: Vec<String>,
    /// The rows that hold anything.
    pub rows: Vec<Row>,
    decimals: Vec<Option<Decimal>>,
    /// Semicolons come with decimal commas, beside which a point may mark thousands.
    has_semicolons: bool,
}

/// One row of a [`Table`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Row {
    /// Its line in the file, or its row in the sheet, counted from 1.
    pub line: usize,
    /// One cell for each column, without the spaces around it.
    pub cells: Vec<String>,
}

/// Reads a table from delimited text or a workbook. A title above it and a row of units are passed over.
pub fn read_table(path: impl AsRef<Path>) -> Result<Table> {
    read_table_with(path, &ReadOptions::default())
}

/// [`read_table`] with a given decimal mark, encoding, sheet or number of lines to skip.
pub fn read_table_with(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Table> {
    let path = path.as_ref();
    Table::read(path, options).map_err(|problem| problem.at(path))
}

/// Whether a file is a table with a `file` column of names. Only its top is read.
pub fn is_manifest(path: impl AsRef<Path>, options: &ReadOptions) -> bool {
    let lists_files = || {
        let mut stream = Source::open(path.as_ref()).ok()?.text(options).ok()?;
        let top = Top::read(&mut stream, options.skip_lines).ok()?;
        // Most files that get here are signals, which need not be split into cells.
        let start = top.lines()[..top.lines().len().min(1 << 16)].to_ascii_lowercase();
        memchr::memmem::find(&start, b"file").or_else(|| memchr::memmem::find(&start, b"path"))?;
        let rows = Scanner::new(top.lines(), separator(top.lines()).ok()?).records(HEAD_ROWS).ok()?;
        let (heading, column) = file_heading(&rows)?;
        let names = rows[heading + 1..].iter().filter(|row| is_file_name(row.cell(column))).count();
        Some(2 * names >= rows.len() - heading - 1)
    };
    path.as_ref().is_file() && lists_files().unwrap_or(false)
}

fn is_file_name(cell: &str) -> bool {
    cell.contains(char::is_alphabetic)
        && !is_number(cell)
        && !cell.starts_with(|c: char| c.is_ascii_digit() && cell.contains(':'))
}

/// The row and column of the `file` heading. Of several, the last: export details may also name a file.
fn file_heading(rows: &[Record]) -> Option<(usize, usize)> {
    let exact = heading_where(rows, |cell| cell.eq_ignore_ascii_case("file"));
    exact.or_else(|| heading_where(rows, names::lists_files))
}

fn heading_where(rows: &[Record], test: fn(&str) -> bool) -> Option<(usize, usize)> {
    let column = |row: &Record| row.cells.iter().position(|cell| test(cell));
    let mut found = rows.iter().enumerate().filter_map(|(index, row)| Some((index, column(row)?)));
    let first = found.next()?;
    let is_detail = |&(index, _): &(usize, usize)| rows[index].cells.len() == 2 && rows[index].cell(1).contains('.');
    if is_detail(&first) { found.next() } else { Some(first) }
}

/// The separator that splits the most rows. A heading tips the balance against `ch1;ch2` and `0,5` in the rows.
fn separator(text: &[u8]) -> Result<u8, Problem> {
    let mut best = (0, 0, b'\t');
    for separator in [b',', b';', b'\t'] {
        let rows = Scanner::new(text, separator).records(HEAD_ROWS)?;
        let widths = rows.iter().map(|row| row.cells.len()).filter(|&width| width > 1);
        let (split, width) = (widths.clone().count(), commonest(widths).unwrap_or(0));
        let names_file = file_heading(&rows).is_some();
        if names_file && rows.iter().any(|row| row.cells.len() > 1 || split == 0 && text.contains(&separator)) {
            return Ok(separator);
        }
        if 2 * split > rows.len() && (split, width) >= (best.0, best.1) {
            best = (split, width, separator);
        }
    }
    Ok(best.2)
}

fn heading_row(rows: &[Record]) -> Option<usize> {
    let filled = |row: &Record| row.cells.iter().filter(|cell| !cell.is_empty()).count();
    let usual = commonest(rows.iter().skip(rows.len() / 2).map(filled))?;
    let heads = |row: &Record| {
        let words = row.cells.iter().filter(|cell| !cell.is_empty() && !is_number(cell) && !cell.ends_with(':'));
        // pandas leaves the heading of its index empty.
        words.collect::<HashSet<_>>().len() + usize::from(row.cell(0).is_empty()) >= usual
    };
    file_heading(rows).map(|(row, _)| row).or_else(|| rows.iter().position(heads)).or(Some(0))
}

impl Table {
    fn read(path: &Path, options: &ReadOptions) -> Result<Self, Problem> {
        let mut stream = Source::open(path)?.text(options)?;
        let mut text = Top::read(&mut stream, options.skip_lines)?.text;
        stream.take(limits::TABLE_BYTES as u64).read_to_end(&mut text)?;
        limits::check_table(text.len())?;
        let separator = separator(&text)?;
        let mut scanner = Scanner::new(&text, separator);
        let records = scanner.records(usize::MAX)?;
        scanner.check_quotes()?;
        let heading = heading_row(&records[..records.len().min(HEAD_ROWS)]);
        let records = &records[heading.ok_or_else(|| Problem::Content("the table is empty".to_owned()))?..];

        let width = records[0].cells.len();
        limits::Budget::for_file_of(text.len() as u64).spend((records.len() * width * size_of::<String>()) as u64)?;
        let mut rows = records.iter().map(|record| row(record, width)).collect::<Result<Vec<_>, _>>()?;
        let Row { line, cells: columns } = rows.remove(0);
        let mut seen = HashSet::new();
        if let Some(twice) = columns.iter().find(|name| !name.is_empty() && !seen.insert(names::fold(name))) {
            return Err(Problem::Line { line, cause: format!("two columns are named {}", quoted(twice)).into() });
        }
        if matches!(&rows[..], [first, second, ..] if is_units_row(first, second)) {
            rows.remove(0);
        }
        let proven = |column: usize| number::proven_mark(rows.iter().map(|row| row.cells[column].as_str()));
        let proven: Vec<_> = (0..width).map(proven).collect();
        let of_table = proven.iter().flatten().next().copied();
        let decimals = proven.into_iter().map(|mark| options.decimal.or(mark).or(of_table)).collect();
        Ok(Self { path: path.to_owned(), columns, rows, decimals, has_semicolons: separator == b';' })
    }

    /// The column of this name, whatever its letter case, spaces or unit in brackets.
    pub fn column(&self, name: &str) -> Option<usize> {
        let exact = self.columns.iter().position(|column| names::fold(column) == names::fold(name));
        exact.or_else(|| self.columns.iter().position(|column| names::same_column(name, column)))
    }

    /// [`column`](Self::column), or an error that lists the columns.
    pub fn require(&self, name: &str) -> Result<usize> {
        let missing = || format!("there is no column {}; the table has {}", quoted(name), listed(&self.columns));
        self.column(name).ok_or_else(|| Problem::Content(missing()).at(&self.path))
    }

    /// The finite number in a cell, or an error that names its line and column.
    pub fn number(&self, row: &Row, column: usize) -> Result<f64> {
        let (cell, name, mark) = (&row.cells[column], quoted(&self.columns[column]), self.decimals[column]);
        let readings = [Decimal::Point, Decimal::Comma].map(|mark| number::parse(cell, Some(mark)));
        let is_open = cell.contains(',') || (self.has_semicolons && cell.contains('.'));
        if let ([Some(one), Some(other)], None, true) = (readings, mark, is_open) {
            let (fraction, thousands) = if cell.contains(',') { (other, one) } else { (one, other) };
            let cause = Notice::new(format!("`{cell}` in column {name} may be {fraction} or {thousands}"));
            return Err(self.error_at(row, cause.with(Setting::Decimal.hint("to say which mark is meant"))));
        }
        let found = if cell.is_empty() { "an empty cell".to_owned() } else { quoted(cell) };
        let value = number::parse(cell, mark).filter(|value| value.is_finite());
        value.ok_or_else(|| self.error_at(row, format!("expected a number in column {name}, but found {found}")))
    }

    /// Every [`number`](Self::number) of a column.
    pub fn numbers(&self, column: usize) -> Result<Vec<f64>> {
        self.rows.iter().map(|row| self.number(row, column)).collect()
    }

    /// The time in a cell, as [`parse_time`] reads it, or an error that names its line and column.
    ///
    /// `unit` is that of a plain number, unless the heading states one.
    pub fn time(&self, row: &Row, column: usize, unit: Option<TimeUnit>) -> Result<Moment> {
        let (cell, heading) = (&row.cells[column], &self.columns[column]);
        let unit = names::time_name(heading).and_then(|(_, unit)| unit).or(unit);
        let wrong = || format!("expected a time in column {}, but found {}", quoted(heading), quoted(cell));
        parse_time(cell, self.decimals[column], unit).ok_or_else(|| self.error_at(row, wrong()))
    }

    /// An error that names this file and the line of `row`.
    pub fn error_at(&self, row: &Row, cause: impl Into<Notice>) -> Error {
        Problem::Line { line: row.line, cause: cause.into() }.at(&self.path)
    }
}

fn row(record: &Record, width: usize) -> Result<Row, Problem> {
    let cause = if record.cells.len() > width {
        format!("expected {width} cells, as in the heading, but found {}", record.cells.len()).into()
    } else if let Some(cell) = record.cells.iter().find(|cell| cell.contains(char::REPLACEMENT_CHARACTER)) {
        let hint = Setting::Encoding.hint_of("windows-1252", "if Windows wrote it in western Europe");
        Notice::new(format!("{} is not UTF-8; save the table as CSV UTF-8", quoted(cell))).with(hint)
    } else {
        return Ok(Row { line: record.line, cells: (0..width).map(|column| record.cell(column).to_owned()).collect() });
    };
    Err(Problem::Line { line: record.line, cause })
}

/// Whether a row has no numbers where the next has, and nothing but units over the text columns.
fn is_units_row(row: &Row, next: &Row) -> bool {
    let pairs = row.cells.iter().map(String::as_str).zip(&next.cells);
    let (over_numbers, over_text): (Vec<_>, Vec<_>) = pairs.partition(|(_, below)| is_number(below));
    let has_no_name = over_text.iter().all(|&(cell, _)| cell.is_empty() || names::is_unit(cell));
    has_no_name && !over_numbers.is_empty() && !over_numbers.iter().any(|(cell, _)| is_number(cell))
}
