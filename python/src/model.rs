//! The methods of a trained model.

use std::path::PathBuf;

use pyo3::prelude::*;

use crate::data::{Dataset, Keywords};
use crate::exchange::{Pickled, to_json};
use crate::job::{self, exception};
use crate::report::Report;
use crate::settings::{Argument, miss_costs, value_error};
pub use crate::trained::Model;

#[pymethods]
impl Model {
    /// Reads the contents of a model file, which is also what a pickle holds.
    #[new]
    fn from_bytes(bytes: &[u8]) -> PyResult<Self> {
        Ok(Self(loadsift::Model::from_bytes(bytes).map_err(value_error)?.into()))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Pickled<'py>> {
        Ok((py.get_type::<Self>().into_any(), (self.0.to_bytes().map_err(value_error)?,)))
    }

    #[staticmethod]
    fn load(py: Python, path: PathBuf) -> PyResult<Self> {
        Ok(Self(py.detach(|| loadsift::Model::load(path)).map_err(exception)?.into()))
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.0.save(path)).map_err(exception)
    }

    fn with_miss_cost(&self, keywords: Keywords) -> PyResult<Self> {
        let mut model = loadsift::Model::clone(&self.0);
        loadsift::overrule_miss_costs(&mut model, &miss_costs(keywords)?).map_err(exception)?;
        Ok(Self(model.into()))
    }

    fn about(&self) -> PyResult<String> {
        to_json(self.0.about())
    }

    fn report(&self) -> Report {
        Report(loadsift_report::Report::of_model(self.0.about()))
    }

    fn channels(&self) -> Vec<String> {
        self.0.about().channels.clone()
    }

    /// For each recording, a list of verdicts: its own, or those on its windows.
    fn predict(&self, dataset: &Dataset, by_window: bool, job: Argument) -> PyResult<String> {
        let predictions = job::run(job, |link| loadsift::predict(&self.0, &dataset.0, link))?;
        if by_window {
            to_json(&predictions.iter().map(|one| &one.windows).collect::<Vec<_>>())
        } else {
            to_json(&predictions.iter().map(|one| [&one.verdict]).collect::<Vec<_>>())
        }
    }

    /// The evaluation, and its figures in words.
    fn evaluate_alarm(&self, dataset: &Dataset, healthy: Option<&str>, job: Argument) -> PyResult<String> {
        let evaluation = job::run(job, |link| loadsift::alarm::evaluate(&self.0, &dataset.0, healthy, link))?;
        to_json(&(&evaluation, evaluation.lines()))
    }

    fn evaluate(&self, dataset: &Dataset, job: Argument) -> PyResult<String> {
        to_json(&job::run(job, |link| loadsift::evaluate(&self.0, &dataset.0, link))?)
    }
}
