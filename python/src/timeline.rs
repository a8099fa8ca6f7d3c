//! The debounced states of recordings, with their times.

use std::sync::Arc;

use loadsift::Notice;
use loadsift::live::Settings;
use loadsift::timeline::{Stretch, totals};
use pyo3::prelude::*;

use crate::data::{Dataset, Keywords};
use crate::exchange::to_json;
use crate::job;
use crate::model::Model;
use crate::report::Report;
use crate::settings::{Argument, keyword};

#[pyclass(frozen, module = "loadsift._native")]
pub struct Timeline {
    model: Arc<loadsift::Model>,
    /// Each recording's file, and its stretches.
    recordings: Vec<(String, Vec<Stretch>)>,
    notices: Vec<Notice>,
    simulated: bool,
}

#[pymethods]
impl Timeline {
    #[new]
    fn new(model: &Model, dataset: &Dataset, keywords: Keywords, job: Argument) -> PyResult<Self> {
        let (debounce, deadband) = (keyword(keywords, "debounce")?, keyword(keywords, "deadband")?);
        let (model, dataset, settings) = (&model.0, &dataset.0, Settings { debounce, deadband, ..Settings::default() });
        job::run(job, |link| {
            let mut recordings = Vec::new();
            for (recording, prediction) in dataset.recordings.iter().zip(loadsift::predict(model, dataset, link)?) {
                let stretches = loadsift::timeline(model.about(), &prediction.windows, &settings)?;
                recordings.push((recording.file.clone(), stretches));
            }
            Ok(Self {
                model: model.clone(),
                recordings,
                notices: dataset.notices.clone(),
                simulated: dataset.simulated,
            })
        })
    }

    /// Each recording's stretches, and the totals of all.
    fn results(&self) -> PyResult<String> {
        let stretches: Vec<&Vec<Stretch>> = self.recordings.iter().map(|(_, stretches)| stretches).collect();
        to_json(&(&stretches, totals(self.model.about(), stretches.iter().copied().flatten())))
    }

    fn report(&self) -> Report {
        let timelines: Vec<_> =
            self.recordings.iter().map(|(name, stretches)| loadsift_report::Timeline { name, stretches }).collect();
        let report = loadsift_report::Report::of_timelines(self.model.about(), &timelines, &self.notices);
        Report(report.simulated(self.simulated))
    }
}
