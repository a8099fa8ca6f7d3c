//! Reads keyword arguments, so that any wrong value is a `ValueError` that names its argument.

use std::path::PathBuf;
use std::str::FromStr;

use loadsift::MissCost;
use loadsift_signal::Error;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

const MOST_THREADS: usize = 1024;

/// An argument whose type has not been checked yet.
pub type Argument<'a, 'py> = &'a Bound<'py, PyAny>;

/// A type that an argument may have.
pub trait Setting: for<'a, 'py> FromPyObject<'a, 'py> {
    /// What the user should have passed.
    const EXPECTED: &str;
}

impl Setting for usize {
    const EXPECTED: &str = "a whole number above 0";
}

impl Setting for u64 {
    const EXPECTED: &str = "a whole number from 0 to 2**64 - 1";
}

impl Setting for f64 {
    const EXPECTED: &str = "a number";
}

impl Setting for bool {
    const EXPECTED: &str = "True or False";
}

impl Setting for String {
    const EXPECTED: &str = "a name";
}

impl Setting for Vec<String> {
    const EXPECTED: &str = "a list of names";
}

impl Setting for Vec<(String, f64)> {
    const EXPECTED: &str = "a number for each class";
}

impl Setting for PathBuf {
    const EXPECTED: &str = "a path";
}

impl Setting for Vec<PathBuf> {
    const EXPECTED: &str = "a list of paths";
}

impl<T: Setting> Setting for Option<T> {
    const EXPECTED: &str = T::EXPECTED;
}

/// The argument called `name`, as a `T`.
pub fn read<T: Setting>(name: &'static str, value: Argument) -> PyResult<T> {
    value.extract().map_err(|_| value_error(Error::setting(name, shown(value), T::EXPECTED)))
}

/// A value as Python shows it, cut short.
fn shown(value: Argument) -> String {
    const LONGEST: usize = 60;
    let text = format!("{value:?}");
    text.char_indices().nth(LONGEST).map_or(text.clone(), |(end, _)| format!("{}…", &text[..end]))
}

/// The keyword `name` of `keywords`, unless it is absent or `None`.
pub fn keyword<T: Setting>(keywords: &Bound<PyDict>, name: &'static str) -> PyResult<Option<T>> {
    keywords.get_item(name)?.map_or(Ok(None), |value| read(name, &value))
}

/// [`keyword`] for a value that is written as on the command line.
pub fn parsed<T: FromStr<Err = String>>(keywords: &Bound<PyDict>, name: &'static str) -> PyResult<Option<T>> {
    let parse = |value: Bound<PyAny>| value.to_string().parse().map_err(|e| value_error(format!("`{name}`: {e}")));
    keywords.get_item(name)?.filter(|value| !value.is_none()).map(parse).transpose()
}

/// The keyword `miss_cost`, which holds pairs of a class and its cost.
pub fn miss_costs(keywords: &Bound<PyDict>) -> PyResult<Vec<MissCost>> {
    let pairs: Vec<(String, f64)> = keyword(keywords, "miss_cost")?.unwrap_or_default();
    Ok(pairs.into_iter().map(|(class, cost)| MissCost { class, cost }).collect())
}

/// Bad input, as Python spells it.
pub fn value_error(error: impl ToString) -> PyErr {
    PyValueError::new_err(error.to_string())
}

/// The `threads` argument.
#[derive(Clone, Copy, PartialEq)]
pub enum Threads {
    /// One for each core, or as many as `RAYON_NUM_THREADS` says.
    All,
    /// As many as the caller asked for.
    Exactly(usize),
}

impl Threads {
    /// `None` means all cores.
    pub fn read(value: Argument) -> PyResult<Self> {
        match read("threads", value)? {
            None => Ok(Self::All),
            Some(count @ 1..=MOST_THREADS) => Ok(Self::Exactly(count)),
            Some(count) => Err(value_error(Error::setting("threads", count, format!("from 1 to {MOST_THREADS}")))),
        }
    }
}
