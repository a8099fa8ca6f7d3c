//! The alarm's detector on a plain table.

use loadsift::alarm;
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::exchange::{Pickled, Rows, from_json, pickle, to_matrix, unpickle};
use crate::job::exception;
use crate::runtime;
use crate::settings::{Argument, Threads};

#[pyclass(frozen, module = "loadsift._native")]
pub struct OutlierDetector(alarm::OutlierDetector);

#[pymethods]
impl OutlierDetector {
    #[new]
    fn unpickle(bytes: &[u8]) -> PyResult<Self> {
        unpickle(bytes).map(Self)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Pickled<'py>> {
        pickle::<Self>(py, &self.0)
    }

    #[staticmethod]
    fn fit(
        settings: &str,
        x: Rows,
        groups: PyReadonlyArray1<usize>,
        share: f64,
        seed: u64,
        threads: Argument,
    ) -> PyResult<Self> {
        let (settings, x, groups) = (from_json(settings)?, to_matrix(&x)?, groups.as_array().to_vec());
        let fit = |_: &_| alarm::OutlierDetector::fit(x, groups, settings, share, seed);
        runtime::run(threads.py(), Threads::read(threads)?, fit)?.map(Self).map_err(exception)
    }

    fn scores<'py>(&self, x: Rows, threads: Argument<'_, 'py>) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let x = to_matrix(&x)?;
        let scores = runtime::run(threads.py(), Threads::read(threads)?, |_| self.0.scores(&x))?.map_err(exception)?;
        Ok(PyArray1::from_vec(threads.py(), scores))
    }

    fn suspects(&self) -> Vec<usize> {
        self.0.suspects.clone()
    }
}
