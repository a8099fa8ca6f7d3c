//! Excel workbooks. A sheet is turned into tab-separated text, line for row, and is then read like any other text.

use std::io::{self, Cursor, Write};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};

use crate::archive::Archive;
use crate::limits::Budget;
use crate::names::{fold, listed, quoted};
use crate::{Problem, ReadOptions, Result};

pub(crate) struct Sheet {
    pub text: Vec<u8>,
    /// Says which sheet this is, if there was a choice.
    pub notice: Option<String>,
}

/// The sheet that was asked for, or else the first visible one that is not a mere cover or note beside the others.
pub(crate) fn sheet(bytes: &[u8], options: &ReadOptions) -> Result<Sheet, Problem> {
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
    let texts = chosen.iter().map(|name| as_text(&mut book, name, &mut budget)).collect::<Result<Vec<_>, _>>()?;
    let fullest = texts.iter().map(|(_, cells)| *cells).max().unwrap_or(0).max(1);
    if let Some((name, (text, _))) = chosen.iter().zip(texts).find(|(_, (_, cells))| 4 * cells >= fullest) {
        let notice = format!("the sheet {} was read; give --sheet for another of {}", quoted(name), listed(&names));
        return Ok(Sheet { text, notice: (names.len() > 1 && options.sheet.is_none()).then_some(notice) });
    }
    Err(Problem::Content(match &options.sheet {
        Some(wanted) => format!("no sheet {} holds anything; the sheets are {}", quoted(wanted), listed(&names)),
        None => "the workbook is empty".to_owned(),
    }))
}

/// A sheet as text, and the number of its cells that hold anything.
fn as_text(book: &mut Xlsx<Cursor<&[u8]>>, sheet: &str, budget: &mut Budget) -> Result<(Vec<u8>, usize), Problem> {
    let mut cells = book.worksheet_cells_reader(sheet).map_err(Problem::damaged)?;
    let (mut text, mut at, mut filled) = (Vec::new(), (0, 0), 0);
    while let Some(cell) = cells.next_cell().map_err(Problem::damaged)? {
        let (row, column) = cell.get_position();
        if *cell.get_value() == DataRef::Empty {
            continue;
        }
        if (row, column) < at {
            return Err(Problem::damaged("the cells of a sheet are out of order"));
        }
        let (lines, tabs) = (row - at.0, if row == at.0 { column - at.1 } else { column });
        budget.spend(u64::from(lines) + u64::from(tabs))?;
        text.extend(std::iter::repeat_n(b'\n', lines as usize).chain(std::iter::repeat_n(b'\t', tabs as usize)));
        let before = text.len();
        write_cell(&mut text, cell.get_value())?;
        budget.spend((text.len() - before) as u64)?;
        (at, filled) = ((row, column), filled + 1);
    }
    Ok((text, filled))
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
