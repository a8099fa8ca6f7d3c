//! Feature families, applied to an array of windows × channels × samples.

use std::sync::atomic::Ordering;

use loadsift::learn::Matrix;
use loadsift_signal::Error;
use loadsift_signal::features::{self, Denoise, Family, Layout};
use numpy::{PyReadonlyArray3, PyUntypedArrayMethods};
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::exchange::{Pickled, Table, from_json, pickle, to_table, unpickle};
use crate::runtime;
use crate::settings::{Argument, Threads, value_error};

#[pyclass(frozen, module = "loadsift._native")]
pub struct Extractor(features::Extractor);

#[pymethods]
impl Extractor {
    #[new]
    fn unpickle(bytes: &[u8]) -> PyResult<Self> {
        unpickle(bytes).map(Self)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Pickled<'py>> {
        pickle::<Self>(py, &self.0)
    }

    /// `settings` lists the layout, the denoiser and the families.
    #[staticmethod]
    fn fit(settings: &str, examples: PyReadonlyArray3<f64>, seed: u64, threads: Argument) -> PyResult<Self> {
        let (layout, denoise, families): (Layout, Option<Denoise>, Vec<Family>) = from_json(settings)?;
        let examples = windows_of(&examples)?;
        let fit = |_: &_| features::Extractor::new(&layout, denoise.as_ref(), &families, seed, &examples);
        runtime::run(threads.py(), Threads::read(threads)?, fit)?.map(Self).map_err(value_error)
    }

    fn extract<'py>(&self, windows: PyReadonlyArray3<'py, f64>, threads: Argument) -> PyResult<Table<'py>> {
        let (py, windows) = (windows.py(), windows_of(&windows)?);
        let mut table = Matrix::zeros(windows.len(), self.0.width());
        let failure = runtime::run(py, Threads::read(threads)?, |stop| {
            let rows = table.as_mut_slice().par_chunks_mut(self.0.width().max(1));
            rows.zip(&windows).enumerate().find_map_first(|(index, (row, window))| {
                let features = if stop.load(Ordering::Relaxed) { Err(Error::Stopped) } else { self.0.extract(window) };
                features.map(|features| row.copy_from_slice(&features)).err().map(|error| (index, error))
            })
        })?;
        failure.map_or_else(|| to_table(py, table), |(row, error)| Err(value_error(format!("row {row}: {error}"))))
    }

    fn columns(&self) -> Vec<String> {
        self.0.columns().into_iter().map(|column| column.name).collect()
    }
}

fn windows_of<'a>(array: &'a PyReadonlyArray3<f64>) -> PyResult<Vec<Vec<&'a [f64]>>> {
    let (channels, length) = (array.shape()[1].max(1), array.shape()[2].max(1));
    Ok(array.as_slice()?.chunks(channels * length).map(|window| window.chunks(length).collect()).collect())
}
