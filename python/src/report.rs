//! Reports.

use std::path::PathBuf;

use pyo3::prelude::*;

use crate::job::exception;
use crate::settings::value_error;

#[pyclass(frozen, module = "loadsift._native")]
pub struct Report(pub loadsift_report::Report);

#[pymethods]
impl Report {
    fn headed(&self, title: Option<&str>, note: Option<&str>) -> Self {
        Self(self.0.clone().headed(title, note))
    }

    fn html(&self) -> String {
        self.0.html()
    }

    fn save(&self, path: PathBuf) -> PyResult<()> {
        self.0.save(path).map_err(|error| match error {
            loadsift_report::Error::File(error) => exception(error),
            other => value_error(other),
        })
    }
}
