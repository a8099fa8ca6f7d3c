//! Why a report or a plot could not be made.

use std::path::PathBuf;

/// Why a report or a plot could not be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file could not be written.
    #[error(transparent)]
    File(#[from] loadsift::formats::Error),
    /// The file's name gives no format that a plot can have.
    #[error("{}: expected a name that ends in .svg or .png", .0.display())]
    Format(PathBuf),
    /// Another kind of file is already there.
    #[error("{}: exists and is not an HTML page, so it will not be overwritten; give another name", .0.display())]
    Occupied(PathBuf),
    /// The plot could not be turned into pixels.
    #[error("the plot could not be made into a PNG: {0}")]
    Png(String),
}

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;
