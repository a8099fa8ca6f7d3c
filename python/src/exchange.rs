//! How values cross: settings and results as JSON, fitted objects as bytes for pickle, tables as arrays.

use loadsift::learn::Matrix;
use numpy::{PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::{PyClass, PyTypeInfo};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::settings::value_error;

/// A table that Python passes, contiguous by rows.
pub type Rows<'py> = PyReadonlyArray2<'py, f64>;
/// A table that Python gets.
pub type Table<'py> = Bound<'py, PyArray2<f64>>;
/// What `__reduce__` gives: a class, and the argument of its constructor.
pub type Pickled<'py> = (Bound<'py, PyAny>, (Vec<u8>,));

pub fn from_json<T: DeserializeOwned>(text: &str) -> PyResult<T> {
    // Going through a value keeps a position in text that the user never saw out of the message.
    serde_json::from_str(text).and_then(serde_json::from_value).map_err(value_error)
}

pub fn to_json(value: &impl Serialize) -> PyResult<String> {
    serde_json::to_string(value).map_err(value_error)
}

pub fn pickle<'py, Class: PyClass + PyTypeInfo>(py: Python<'py>, value: &impl Serialize) -> PyResult<Pickled<'py>> {
    Ok((py.get_type::<Class>().into_any(), (rmp_serde::to_vec_named(value).map_err(value_error)?,)))
}

pub fn unpickle<T: DeserializeOwned>(bytes: &[u8]) -> PyResult<T> {
    rmp_serde::from_slice(bytes).map_err(|error| value_error(format!("the pickle is damaged: {error}")))
}

pub fn to_matrix(rows: &Rows) -> PyResult<Matrix> {
    Ok(Matrix::new(rows.shape()[0], rows.shape()[1], rows.as_slice()?.to_vec()))
}

pub fn to_table(py: Python, matrix: Matrix) -> PyResult<Table> {
    let shape = [matrix.rows(), matrix.cols()];
    PyArray1::from_vec(py, matrix.into_vec()).reshape(shape)
}
