use std::io;
use std::path::{Path, PathBuf};

use loadsift_conventions::{Advice, Hint, Notice};

use crate::names::listed;

/// The result of reading or writing a file.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A file, and what is wrong with it.
#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
pub struct Error {
    /// The file, as the caller gave it.
    pub path: PathBuf,
    /// The cause.
    pub problem: Problem,
}

/// Why a file could not be read or written.
#[derive(Debug, thiserror::Error)]
pub enum Problem {
    /// The operating system refused.
    #[error("{0}")]
    Io(io::Error),
    /// One line of a text file, or one row of a sheet, is wrong.
    #[error("line {line}: {cause}")]
    Line {
        /// Counted from 1.
        line: usize,
        /// What was found, and what was expected.
        cause: Notice,
    },
    /// The file leaves something open that an option would settle.
    #[error("{0}")]
    Unsettled(Notice),
    /// The file is sound, but does not hold what was asked for.
    #[error("{0}")]
    Content(String),
    /// A channel that was asked for is not in the file.
    #[error("there is no channel `{wanted}`{}; the file has {}", bracketed(because), listed(available))]
    NoSuchChannel {
        /// The name that was asked for.
        wanted: String,
        /// The names in the file.
        available: Vec<String>,
        /// Why a column of that name is not a channel, if there is one.
        because: Option<String>,
    },
    /// The file contradicts itself or its format.
    #[error("the file is damaged or cut short: {0}")]
    Damaged(String),
    /// A format, or a variant of one, that is not read.
    #[error("cannot read {0}")]
    Unsupported(String),
    /// The file is past one of the [`limits`](crate::limits).
    #[error("past a limit: {0}")]
    TooLarge(String),
}

fn bracketed(remark: &Option<String>) -> String {
    remark.as_ref().map(|remark| format!(" ({remark})")).unwrap_or_default()
}

impl Problem {
    /// The error of the file at `path`.
    pub fn at(self, path: &Path) -> Error {
        Error { path: path.to_owned(), problem: self }
    }

    pub(crate) fn damaged(cause: impl ToString) -> Self {
        Self::Damaged(cause.to_string())
    }
}

impl Advice for Problem {
    fn hints(&self) -> Vec<Hint> {
        match self {
            Self::Line { cause, .. } | Self::Unsettled(cause) => cause.hints(),
            _ => Vec::new(),
        }
    }
}

impl Advice for Error {
    fn hints(&self) -> Vec<Hint> {
        self.problem.hints()
    }
}

impl From<io::Error> for Problem {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}
