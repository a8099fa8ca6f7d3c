//! The streaming engine.

use loadsift::live::{self, Settings};
use pyo3::prelude::*;

use crate::data::Keywords;
use crate::exchange::{Rows, to_json};
use crate::job::exception;
use crate::model::Model;
use crate::runtime;
use crate::settings::{Threads, keyword, parsed, read};

#[pyclass(module = "loadsift._native")]
pub struct Stream {
    stream: live::Stream,
    threads: Threads,
}

#[pymethods]
impl Stream {
    #[new]
    fn new(model: &Model, keywords: Keywords) -> PyResult<Self> {
        let settings = Settings {
            hop: parsed(keywords, "hop")?,
            debounce: keyword(keywords, "debounce")?,
            deadband: keyword(keywords, "deadband")?,
        };
        let threads = Threads::read(&keywords.as_any().get_item("threads")?)?;
        Ok(Self { stream: live::Stream::new(model.0.clone(), &settings).map_err(exception)?, threads })
    }

    /// The updates that a block with one channel a row gives. If it is `whole`, it is one window.
    fn push(&mut self, block: Rows, whole: bool) -> PyResult<String> {
        let channels: Vec<Vec<f64>> = block.as_array().outer_iter().map(|channel| channel.to_vec()).collect();
        let channels: Vec<&[f64]> = channels.iter().map(Vec::as_slice).collect();
        let updates = runtime::run(block.py(), self.threads, |_| match whole {
            true => self.stream.push_recording(&channels).map(|update| vec![update]),
            false => self.stream.push(&channels),
        });
        to_json(&updates?.map_err(exception)?)
    }

    fn gap(&mut self, samples: &Bound<PyAny>) -> PyResult<()> {
        read("samples", samples).map(|samples| self.stream.gap(samples))
    }

    fn silence(&mut self) {
        self.stream.silence();
    }

    /// The state, the position and the count of missing samples.
    fn status(&self) -> PyResult<(String, u64, u64)> {
        Ok((to_json(self.stream.state())?, self.stream.position(), self.stream.missing()))
    }
}
