//! Writers for results.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use crate::text::number::is_number;
use crate::{Problem, Result};

/// Writes a file so that `path` holds either what it held before or all of the new contents, even after a crash.
///
/// A file that is replaced keeps its permissions, and a link to it stays a link. A device or pipe, such as
/// `/dev/stdout`, is written to directly.
pub fn write_atomically(path: impl AsRef<Path>, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let path = path.as_ref();
    replace(path, write).map_err(|error| Problem::Io(error).at(path))
}

/// Whether `path` holds a file with contents, whose name ends in none of `extensions`.
pub fn would_replace_another_kind(path: &Path, extensions: &[&str]) -> bool {
    let is_alike = path.extension().is_some_and(|own| extensions.iter().any(|one| own.eq_ignore_ascii_case(one)));
    !is_alike && path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0)
}

fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let fill = |file: &File| {
        let mut buffered = BufWriter::with_capacity(1 << 16, file);
        write(&mut buffered).and_then(|()| buffered.flush())
    };
    let existing = fs::metadata(path).ok();
    // Standard output may be redirected to an ordinary file, which is not ours to replace.
    let is_stream =
        ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"].iter().any(|name| path.starts_with(name));
    if is_stream || existing.as_ref().is_some_and(|file| !file.is_file()) {
        return fill(&File::options().append(true).open(path)?);
    }
    let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = target.parent().unwrap_or(&target);
    if !folder.is_dir() {
        return Err(io::Error::new(io::ErrorKind::NotFound, "its folder does not exist"));
    }
    // Opened here, so that the file has ordinary permissions and an error does not name it.
    let draft = tempfile::Builder::new().prefix(".loadsift-").make_in(folder, |path| File::create_new(path))?;
    if let Some(existing) = existing {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    fill(draft.as_file())?;
    draft.as_file().sync_all()?;
    draft.persist(&target)?;
    // Not every system can sync a folder, and the contents are safe either way.
    _ = File::open(folder).and_then(|folder| folder.sync_all());
    Ok(())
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
