//! The streaming engine.

use loadsift::conventions::clock::Clock;
use loadsift::dataset::{BoundBlock, Options, bind_block};
use loadsift::formats::Channel;
use loadsift::live::{self, Block, Fault, Settings, Stamps};
use loadsift::runtime::gate::Order;
use pyo3::prelude::*;

use crate::data::{Keywords, options};
use crate::exchange::to_json;
use crate::job::{exception, explain};
use crate::model::Model;
use crate::recording::{Recording, copy_columns, copy_rows, signal_file};
use crate::runtime;
use crate::settings::{Threads, keyword, parsed, read, value_error};

#[pyclass(module = "loadsift._native")]
pub struct Stream {
    stream: live::Stream,
    options: Options,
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
            sample_rate: keyword(keywords, "sample_rate")?,
            conditions: keyword(keywords, "conditions")?.unwrap_or_default(),
            ..Settings::default()
        };
        let threads = Threads::read(&keywords.as_any().get_item("threads")?)?;
        Ok(Self {
            stream: live::Stream::new(model.0.clone(), &settings).map_err(exception)?,
            options: options(keywords)?,
            threads,
        })
    }

    /// The updates that a block gives, what was assumed of it, and its gaps in time. If it is `whole`, it is one window.
    fn push(&mut self, py: Python, block: Recording, whole: bool) -> PyResult<(String, Option<String>, Vec<String>)> {
        let (columns, clock, bound) = self.bind(block)?;
        let channels: Vec<&[f64]> = bound.places.iter().map(|&place| &columns[place].samples[..]).collect();
        let stamps = bound.time.map(|(place, seconds)| Stamps::new(&columns[place].samples, seconds));
        let block = Block { stamps, is_whole: whole, ..Block::next(&channels) };
        let updates = runtime::run(py, self.threads, |_| match &clock {
            Some(clock) => self.stream.push_timed(&channels, clock, whole),
            None => self.stream.push_block(block),
        });
        let updates = updates?.map_err(exception)?;
        let gaps = self.stream.faults().iter().filter(|fault| matches!(fault, Fault::TimeJump { .. }));
        Ok((to_json(&updates)?, bound.notice.as_ref().map(explain), gaps.map(Fault::to_string).collect()))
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

impl Stream {
    fn bind(&self, block: Recording) -> PyResult<(Vec<Channel>, Option<Clock>, BoundBlock)> {
        let (columns, clock) = match block {
            Recording::Array(rows) => {
                let rows: Vec<_> = copy_rows(&rows).into_iter().map(|samples| Channel::new("", samples)).collect();
                let in_order = BoundBlock { places: (0..rows.len()).collect(), time: None, notice: None };
                return Ok((rows, None, in_order));
            }
            Recording::Columns(columns, index) => (copy_columns(columns, index), None),
            Recording::Signals(channels, timing) => {
                let file = signal_file(channels, timing)?;
                (file.channels, file.timing.filter(|_| !self.options.ignore_time).map(|timing| timing.clock))
            }
            Recording::File(path) => {
                return Err(value_error(format!("`block` is the path {path:?}, but must be samples")));
            }
        };
        let bound = bind_block(self.stream.gate(), &columns, Order::Columns, &self.options);
        let bound = bound.map_err(|cause| value_error(explain(&loadsift::Notice::of(&cause).about("the block"))))?;
        Ok((columns, clock, bound))
    }
}
