//! Excel workbooks. A sheet is turned into tab-separated text, line for row, and is then read like any other text.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Cursor, Write};
use std::iter::repeat_n;

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};
use loadsift_conventions::{Notice, Setting};

use crate::archive::Archive;
use crate::limits::Budget;
use crate::names::{fold, listed, quoted};
use crate::{Problem, ReadOptions, Result};

pub(crate) struct Sheet {
    pub text: Vec<u8>,
    /// Says which sheet this is, if there was a choice.
    pub notice: Option<Notice>,
}

/// The sheet that was asked for, or else the first visible one that is not a mere cover or note beside the others.
///
/// In a `table`, a cell that is merged down a column stands in each of its rows.
pub(crate) fn sheet(bytes: &[u8], options: &ReadOptions, table: bool) -> Result<Sheet, Problem> {
    // The library unpacks without a limit, so the sizes are tested first.
    let (mut archive, mut budget) = (Archive::open(bytes)?, Budget::for_file_of(bytes.len()));
    (0..archive.names().len()).try_for_each(|index| archive.unpack(index, &mut io::sink(), &mut budget))?;

    let mut book = Xlsx::new(Cursor::new(bytes)).map_err(Problem::damaged)?;
    let sheets = book.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let names: Vec<_> = sheets.clone().map(|sheet| sheet.name.clone()).collect();
    let chosen = sheets.filter(|sheet| match &options.sheet {
        Some(wanted) => fold(wanted) == fold(&sheet.name),
        None => sheet.visible == SheetVisible::Visible,
    });
    let chosen: Vec<_> = chosen.map(|sheet| sheet.name.clone()).collect();
    let texts =
        chosen.iter().map(|name| as_text(&mut book, name, table, &mut budget)).collect::<Result<Vec<_>, _>>()?;
    let fullest = texts.iter().map(|(_, cells)| *cells).max().unwrap_or(0).max(1);
    if let Some((name, (text, _))) = chosen.iter().zip(texts).find(|(_, (_, cells))| 4 * cells >= fullest) {
        let notice = Notice::new(format!("the sheet {} was read, of {}", quoted(name), listed(&names)));
        let notice = notice.with(Setting::Sheet.hint("for another"));
        return Ok(Sheet { text, notice: (names.len() > 1 && options.sheet.is_none()).then_some(notice) });
    }
    Err(Problem::Content(match &options.sheet {
        Some(wanted) => format!("no sheet {} holds anything; the sheets are {}", quoted(wanted), listed(&names)),
        None => "the workbook is empty".to_owned(),
    }))
}

/// A sheet as text, and the number of its cells that hold anything.
fn as_text(
    book: &mut Xlsx<Cursor<&[u8]>>,
    sheet: &str,
    table: bool,
    budget: &mut Budget,
) -> Result<(Vec<u8>, usize), Problem> {
    let merged = if table { book.merge_cells_by_sheet_name(sheet).map_err(Problem::damaged)? } else { Vec::new() };
    let last_rows: HashMap<_, _> =
        merged.iter().filter(|area| area.start.1 == area.end.1).map(|area| (area.start, area.end.0)).collect();
    let mut cells = book.worksheet_cells_reader(sheet).map_err(Problem::damaged)?;
    // The cells that merged ones stand in, each with its value and the last row of its area.
    let (mut lines, mut repeats) = (Lines::default(), BTreeMap::<Place, (DataRef, u32)>::new());
    loop {
        let cell = cells.next_cell().map_err(Problem::damaged)?;
        let place = cell.as_ref().map_or((u32::MAX, u32::MAX), |cell| cell.get_position());
        while let Some(repeat) = repeats.first_entry().filter(|repeat| *repeat.key() <= place) {
            let ((row, column), (value, last_row)) = repeat.remove_entry();
            lines.put((row, column), &value, budget)?;
            repeats.extend((row < last_row).then(|| ((row + 1, column), (value, last_row))));
        }
        let Some(cell) = cell else { return Ok((lines.text, lines.filled)) };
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
    filled: usize,
}

impl Lines {
    fn put(&mut self, (row, column): Place, value: &DataRef, budget: &mut Budget) -> Result<(), Problem> {
        if (row, column) < self.at {
            return Err(Problem::damaged("the cells of a sheet are out of order"));
        }
        let (lines, tabs) = (row - self.at.0, if row == self.at.0 { column - self.at.1 } else { column });
        budget.spend(u64::from(lines) + u64::from(tabs))?;
        self.text.extend(repeat_n(b'\n', lines as usize).chain(repeat_n(b'\t', tabs as usize)));
        let before = self.text.len();
        write_cell(&mut self.text, value)?;
        (self.at, self.filled) = ((row, column), self.filled + 1);
        budget.spend((self.text.len() - before) as u64)
    }
}

fn write_cell(out: &mut Vec<u8>, value: &DataRef) -> io::Result<()> {
    let mut text = |text: &str| write!(out, "\"{}\"", text.replace('"', "\"\"").replace(['\n', '\r'], " "));
    match value {
        DataRef::SharedString(value) => text(value),
        DataRef::String(value) | DataRef::DateTimeIso(value) | DataRef::DurationIso(value) => text(value),
        DataRef::Int(value) => write!(out, "{value}"),
        DataRef::Float(value) => write!(out, "{value}"),
        DataRef::Bool(value) => text(if *value { "TRUE" } else { "FALSE" }),
        DataRef::Error(error) => write!(out, "{error}"),
        DataRef::DateTime(duration) if duration.is_duration() => write!(out, "{}", duration.as_f64() * 86_400.0),
        DataRef::DateTime(stamp) => {
            let (year, month, day, hour, minute, second, milli) = stamp.to_ymd_hms_milli();
            write!(out, "{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}.{milli:03}")
        }
        DataRef::Empty => Ok(()),
    }
}
