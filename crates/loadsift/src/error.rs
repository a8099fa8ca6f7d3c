//! Everything that can stop a job, each with its place and cause.

use std::path::PathBuf;

/// Why a job failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The data set could not be opened or read.
    #[error(transparent)]
    Dataset(#[from] crate::dataset::Error),
    /// A file could not be read or written.
    #[error(transparent)]
    File(#[from] loadsift_formats::Error),
    /// A recipe is missing or wrong.
    #[error("{place}: {cause}")]
    Recipe {
        /// The recipe, and the line where one is known.
        place: String,
        /// What is wrong there.
        cause: String,
    },
    /// A model file is damaged or too new.
    #[error("{}: {cause}", path.display())]
    ModelFile {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// One recording does not suit the model or the recipe.
    #[error("{name}: {source}")]
    Recording {
        /// The recording.
        name: String,
        /// What is wrong with it.
        source: Box<Error>,
    },
    /// The data do not suit the job: too short, too few groups, no target.
    #[error("{0}")]
    Unsuitable(String),
    /// A signal could not be turned into features.
    #[error(transparent)]
    Signal(#[from] loadsift_signal::Error),
    /// A model could not be fitted or applied.
    #[error(transparent)]
    Learn(#[from] loadsift_learn::Error),
    /// The caller raised its stop flag.
    #[error("stopped before the end")]
    Stopped,
}

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// Names the recording in which this error arose.
    pub(crate) fn within(self, name: &str) -> Self {
        match self {
            Self::Stopped | Self::Recording { .. } => self,
            _ => Self::Recording { name: name.to_owned(), source: Box::new(self) },
        }
    }
}
