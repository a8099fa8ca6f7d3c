//! Writers for results.

use std::io::{self, Write};
use std::path::Path;

use loadsift_conventions::saving;

use crate::number::is_number;
use crate::{Problem, Result};

/// [`saving::replace`], with an error that names the file.
pub fn write_atomically(path: impl AsRef<Path>, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let path = path.as_ref();
    saving::replace(path, write).map_err(|error| Problem::Io(error).at(path))
}

/// One cell of a CSV file.
#[derive(Debug, Clone, Copy)]
pub enum Cell<'a> {
    /// Text, which a spreadsheet will not run as a formula.
    Text(&'a str),
    /// A number, in the fewest digits that read back to the same bits.
    Number(f64),
}

impl<'a> From<&'a str> for Cell<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text)
    }
}

impl<'a> From<&'a String> for Cell<'a> {
    fn from(text: &'a String) -> Self {
        Self::Text(text)
    }
}

impl From<f64> for Cell<'_> {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<usize> for Cell<'_> {
    fn from(count: usize) -> Self {
        Self::Number(count as f64)
    }
}

/// Writes comma-separated rows. It keeps no buffer of its own.
pub struct CsvWriter<W> {
    out: W,
}

impl<W: Write> CsvWriter<W> {
    /// A writer onto `out`.
    pub fn new(out: W) -> Self {
        Self { out }
    }

    /// Writes one row. Text that starts like a formula gets an apostrophe in front.
    pub fn row<'a>(&mut self, cells: impl IntoIterator<Item = impl Into<Cell<'a>>>) -> io::Result<()> {
        for (index, cell) in cells.into_iter().enumerate() {
            self.out.write_all(if index == 0 { b"" } else { b"," })?;
            match cell.into() {
                Cell::Number(number) => {
                    let mut digits = zmij::Buffer::new();
                    let digits = digits.format(number);
                    self.out.write_all(digits.strip_suffix(".0").unwrap_or(digits).as_bytes())?;
                }
                Cell::Text(text) => self.text(text)?,
            }
        }
        self.out.write_all(b"\n")
    }

    fn text(&mut self, text: &str) -> io::Result<()> {
        let formula = text.trim_start().starts_with(['=', '+', '-', '@']) && !is_number(text);
        let guard = if formula || text.starts_with(['\t', '\r']) { "'" } else { "" };
        if text.contains([',', ';', '"', '\t', '\n', '\r']) {
            write!(self.out, "\"{guard}{}\"", text.replace('"', "\"\""))
        } else {
            write!(self.out, "{guard}{text}")
        }
    }
}

/// Writes a NumPy array of `f64` with this `shape`. The `values` go row by row.
pub fn write_npy(out: &mut dyn Write, shape: &[usize], values: impl IntoIterator<Item = f64>) -> io::Result<()> {
    const PREFIX: &[u8] = b"\x93NUMPY\x01\x00";
    let extents =
        shape.iter().map(usize::to_string).collect::<Vec<_>>().join(", ") + if shape.len() == 1 { "," } else { "" };
    let header = format!("{{'descr': '<f8', 'fortran_order': False, 'shape': ({extents}), }}");
    let padded = (PREFIX.len() + 2 + header.len() + 1).next_multiple_of(64) - PREFIX.len() - 2;
    out.write_all(PREFIX)?;
    out.write_all(&(padded as u16).to_le_bytes())?;
    writeln!(out, "{header:<0$}", padded - 1)?;
    let mut count = 0;
    for value in values {
        out.write_all(&value.to_le_bytes())?;
        count += 1;
    }
    if count != shape.iter().product::<usize>() {
        return Err(io::Error::new(
            io::ErrorKind::InvalidInput,
            format!("{count} values do not fill the shape {shape:?}"),
        ));
    }
    Ok(())
}
