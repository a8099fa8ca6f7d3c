/// The result of opening or reading a data set.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a data set cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file cannot be read.
    #[error(transparent)]
    File(#[from] loadsift_formats::Error),
    /// A file can be read, but is not what the data set or the model needs.
    #[error("{place}: {cause}")]
    Unfit {
        /// The file, recording or option.
        place: String,
        /// What was found, and what was expected.
        cause: String,
    },
    /// Something is wrong with the recording that a line of a manifest lists.
    #[error("{error} (listed in {line})")]
    Listed {
        /// The manifest and its line.
        line: String,
        /// What is wrong.
        error: Box<Error>,
    },
}

impl Error {
    pub(super) fn unfit(place: impl ToString, cause: impl Into<String>) -> Self {
        Self::Unfit { place: place.to_string(), cause: cause.into() }
    }

    /// The operating system's error, if that is the cause.
    pub fn io(&self) -> Option<&std::io::Error> {
        match self {
            Self::File(loadsift_formats::Error { problem: loadsift_formats::Problem::Io(error), .. }) => Some(error),
            Self::Listed { error, .. } => error.io(),
            _ => None,
        }
    }
}
