//! What can be wrong with a table, a setting or a fitted model.

/// Why something could not be learnt or predicted.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is out of range.
    #[error("`{name}` is {received}, but must be {expected}")]
    Setting {
        /// The setting, as users spell it.
        name: String,
        /// The value received.
        received: String,
        /// The values allowed.
        expected: String,
    },
    /// A cell of the table is NaN, infinite or too large to square safely.
    #[error("row {row}, column {column} is {value:e}; every value must be a finite number between -1e100 and 1e100")]
    Value {
        /// Its row, from 0.
        row: usize,
        /// Its column, from 0.
        column: usize,
        /// What was found.
        value: f64,
    },
    /// The table, its target or its folds do not suit the job.
    #[error("{0}")]
    Data(String),
    /// A job is past a stated limit of size.
    #[error("{0}")]
    TooLarge(String),
    /// The parts of a decoded model disagree.
    #[error("the fitted model is damaged: {0} do not fit together")]
    Damaged(&'static str),
    /// A part of a decoded model holds NaN or an infinity.
    #[error("the fitted model is damaged: a value in {0} is not a finite number")]
    NotFinite(&'static str),
    /// The caller raised its stop flag.
    #[error("stopped before the end")]
    Stopped,
}

/// A result with this crate's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn setting(name: impl ToString, received: impl ToString, expected: impl ToString) -> Self {
        Self::Setting { name: name.to_string(), received: received.to_string(), expected: expected.to_string() }
    }
}

/// Refuses a decoded model whose `parts` do not `agree`.
pub(crate) fn intact(agree: bool, parts: &'static str) -> Result<()> {
    if agree { Ok(()) } else { Err(Error::Damaged(parts)) }
}

/// Refuses a decoded model if any of the `values` of its `part` is not finite.
pub(crate) fn finite<'a>(values: impl IntoIterator<Item = &'a f64>, part: &'static str) -> Result<()> {
    if values.into_iter().all(|value| value.is_finite()) { Ok(()) } else { Err(Error::NotFinite(part)) }
}
