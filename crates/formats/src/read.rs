//! Tells formats apart by their first bytes, whatever the file is called.

use std::fs::File;
use std::io::{Chain, Cursor, Read};
use std::path::Path;

use crate::{Problem, ReadOptions, Result, SignalFile, limits, mat5, text};

/// Reads the signals of a file in any known format.
pub fn read(path: impl AsRef<Path>, options: &ReadOptions) -> Result<SignalFile> {
    let path = path.as_ref();
    Source::open(path).and_then(|source| source.signals(options)?.finish(options)).map_err(|problem| problem.at(path))
}

/// Reads a small text file, such as a recipe: UTF-8, or UTF-16 with a byte-order mark.
pub fn read_text(path: impl AsRef<Path>) -> Result<String> {
    let whole = || {
        let mut text = String::new();
        text::decoded(File::open(&path)?, None)?.take(limits::TABLE_BYTES as u64 + 1).read_to_string(&mut text)?;
        limits::check_table(text.len()).map(|()| text)
    };
    whole().map_err(|problem| problem.at(path.as_ref()))
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    Text,
    Mat5,
}

/// An open file of known format. It need not be seekable.
pub(crate) struct Source {
    pub format: Format,
    stream: Chain<Cursor<Vec<u8>>, File>,
}

impl Source {
    pub fn open(path: &Path) -> Result<Self, Problem> {
        if path.is_dir() {
            return Err(Problem::Content("expected a file, but this is a folder".to_owned()));
        }
        let (file, mut head) = (File::open(path)?, Vec::new());
        (&file).take(4096).read_to_end(&mut head)?;
        Ok(Self { format: format_of(&head)?, stream: Cursor::new(head).chain(file) })
    }

    fn bytes(mut self) -> Result<Vec<u8>, Problem> {
        let mut bytes = Vec::new();
        self.stream.read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// The file as UTF-8 text with rows and columns.
    pub fn text(self, options: &ReadOptions) -> Result<Box<dyn Read>, Problem> {
        match self.format {
            Format::Text => Ok(Box::new(text::decoded(self.stream, options.encoding.as_deref())?)),
            _ => Err(Problem::Content("expected a table, as delimited text or a workbook".to_owned())),
        }
    }

    fn signals(self, options: &ReadOptions) -> Result<SignalFile, Problem> {
        match self.format {
            Format::Text => text::read("delimited text", self.text(options)?, options),
            Format::Mat5 => mat5::read(&self.bytes()?, options),
        }
    }
}

fn format_of(head: &[u8]) -> Result<Format, Problem> {
    Ok(match mat5::version(head) {
        _ if head.is_empty() => return Err(Problem::Content("the file is empty".to_owned())),
        Some(_) => Format::Mat5,
        None => Format::Text,
    })
}
