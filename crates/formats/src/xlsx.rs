//! Excel workbooks. A sheet is turned into tab-separated text, line for row, and is then read like any other text.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Cursor, Write};
use std::iter::repeat_n;

use calamine::{DataRef, DataType, Reader, SheetType, SheetVisible, Xlsx};
use loadsift_conventions::{Notice, Setting};

use crate::archive::Archive;
use crate::limits::Budget;
use crate::names::{fold, listed, quoted};
use crate::storage::Storage;
use crate::{Decimal, Problem, ReadOptions, Result, number};

pub(crate) struct Sheet {
    pub text: Vec<u8>,
    /// Says which sheet this is, if there was a choice.
    pub notice: Option<Notice>,
    /// The mark of its numbers, if that is not the point.
    pub decimal: Option<Decimal>,
}

/// The sheet that was asked for, or else the first visible one that is not a mere cover or note beside the others.
///
/// In a `table`, a cell that is merged down a column stands in each of its rows.
pub(crate) fn sheet(storage: &Storage, options: &ReadOptions, table: bool) -> Result<Sheet, Problem> {
    // The library unpacks without a limit, so the sizes are tested first.
    let bytes = storage.all()?;
    let (mut archive, mut budget) = (Archive::open(storage)?, Budget::for_file_of(storage.size()));
    for index in 0..archive.names().len() {
        budget.spend(archive.member(index)?.size)?;
        archive.unpack(index, &mut io::sink())?;
    }

    let mut book = Xlsx::new(Cursor::new(&bytes[..])).map_err(Problem::damaged)?;
    let sheets = book.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let names: Vec<_> = sheets.clone().map(|sheet| sheet.name.clone()).collect();
    let chosen = sheets.filter(|sheet| match &options.sheet {
        Some(wanted) => fold(wanted) == fold(&sheet.name),
        None => sheet.visible == SheetVisible::Visible,
    });
    let chosen: Vec<_> = chosen.map(|sheet| sheet.name.clone()).collect();
    let texts =
        chosen.iter().map(|name| as_text(&mut book, name, table, &mut budget)).collect::<Result<Vec<_>, _>>()?;
    let fullest = texts.iter().map(|lines| lines.filled).max().unwrap_or(0).max(1);
    if let Some((name, lines)) = chosen.iter().zip(texts).find(|(_, lines)| 4 * lines.filled >= fullest) {
        let notice = Notice::new(format!("the sheet {} was read, of {}", quoted(name), listed(&names)));
        let notice = notice.with(Setting::Sheet.hint("for another"));
        let decimal = options.decimal.or(lines.has_commas.then_some(Decimal::Comma));
        let notice = (names.len() > 1 && options.sheet.is_none()).then_some(notice);
        return Ok(Sheet { text: lines.into_text(decimal), notice, decimal });
    }
    Err(Problem::Content(match &options.sheet {
        Some(wanted) => format!("no sheet {} holds anything; the sheets are {}", quoted(wanted), listed(&names)),
        None => "the workbook is empty".to_owned(),
    }))
}

fn as_text(book: &mut Xlsx<Cursor<&[u8]>>, sheet: &str, table: bool, budget: &mut Budget) -> Result<Lines, Problem> {
    let merged = if table { book.merge_cells_by_sheet_name(sheet).map_err(Problem::damaged)? } else { Vec::new() };
    let last_rows: HashMap<_, _> =
        merged.iter().filter(|area| area.start.1 == area.end.1).map(|area| (area.start, area.end.0)).collect();
    let mut cells = book.worksheet_cells_reader(sheet).map_err(Problem::damaged)?;
    // The cells that merged ones stand in, each with its value and the last row of its area.
    let (mut lines, mut repeats) =
        (Lines { is_table: table, ..Lines::default() }, BTreeMap::<Place, (DataRef, u32)>::new());
    loop {
        let cell = cells.next_cell().map_err(Problem::damaged)?;
        let place = cell.as_ref().map_or((u32::MAX, u32::MAX), |cell| cell.get_position());
        while let Some(repeat) = repeats.first_entry().filter(|repeat| *repeat.key() <= place) {
            let ((row, column), (value, last_row)) = repeat.remove_entry();
            lines.put((row, column), &value, budget)?;
            repeats.extend((row < last_row).then(|| ((row + 1, column), (value, last_row))));
        }
        let Some(cell) = cell else { return Ok(lines) };
        if *cell.get_value() != DataRef::Empty && (lines.filled == 0 || lines.at != place) {
            lines.put(place, cell.get_value(), budget)?;
            let last_row = last_rows.get(&place).filter(|&&last_row| last_row > place.0);
            repeats.extend(last_row.map(|&last_row| ((place.0 + 1, place.1), (cell.get_value().clone(), last_row))));
        }
    }
}

/// A row and a column.
type Place = (u32, u32);

#[derive(Default)]
struct Lines {
    text: Vec<u8>,
    at: Place,
    /// The cells that hold anything.
    filled: usize,
    is_table: bool,
    /// Whether a cell of text is a number with a decimal comma.
    has_commas: bool,
}

impl Lines {
    /// Only cells that hold numbers stand without quotes. They are given the mark of those that were typed as text.
    fn into_text(mut self, decimal: Option<Decimal>) -> Vec<u8> {
        if decimal == Some(Decimal::Comma) {
            let numbers = self.text.split_mut(|&byte| byte == b'"').step_by(2).flatten();
            numbers.filter(|byte| **byte == b'.').for_each(|byte| *byte = b',');
        }
        self.text.push(b'\n');
        self.text
    }

    fn put(&mut self, (row, column): Place, value: &DataRef, budget: &mut Budget) -> Result<(), Problem> {
        if (row, column) < self.at {
            return Err(Problem::damaged("the cells of a sheet are out of order"));
        }
        let (lines, tabs) = (row - self.at.0, if row == self.at.0 { column - self.at.1 } else { column });
        budget.spend(u64::from(lines) + u64::from(tabs))?;
        self.text.extend(repeat_n(b'\n', lines as usize).chain(repeat_n(b'\t', tabs as usize)));
        let before = self.text.len();
        write_cell(&mut self.text, value, self.is_table)?;
        self.has_commas |= value
            .get_string()
            .is_some_and(|text| number::proven_mark([text.trim()].into_iter()) == Some(Decimal::Comma));
        (self.at, self.filled) = ((row, column), self.filled + 1);
        budget.spend((self.text.len() - before) as u64)
    }
}

fn write_cell(out: &mut Vec<u8>, value: &DataRef, is_table: bool) -> io::Result<()> {
    let mut text = |text: &str| write!(out, "\"{}\"", text.replace('"', "\"\"").replace(['\n', '\r'], " "));
    match value {
        DataRef::SharedString(value) => text(value),
        DataRef::String(value) | DataRef::DateTimeIso(value) | DataRef::DurationIso(value) => text(value),
        DataRef::Int(value) => write!(out, "{value}"),
        DataRef::Float(value) => write!(out, "{value}"),
        DataRef::Bool(value) => text(if *value { "TRUE" } else { "FALSE" }),
        DataRef::Error(error) => write!(out, "{error}"),
        DataRef::DateTime(duration) if duration.is_duration() && (is_table || duration.as_f64() < 0.0) => {
            write!(out, "{}", duration.as_f64() * 86_400.0)
        }
        DataRef::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 => {
            let micros = (time.as_f64() * 86_400e6).round() as u64;
            let (days, seconds) = (if time.is_duration() { "0 days " } else { "" }, micros / 1_000_000);
            let (hour, minute, second) = (seconds / 3600, seconds / 60 % 60, seconds % 60);
            text(&format!("{days}{hour:02}:{minute:02}:{second:02}.{:06}", micros % 1_000_000))
        }
        DataRef::DateTime(stamp) => {
            let (year, month, day, hour, minute, second, milli) = stamp.to_ymd_hms_milli();
            text(&format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}.{milli:03}"))
        }
        DataRef::Empty => Ok(()),
    }
}
