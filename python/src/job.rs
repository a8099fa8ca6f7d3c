//! Long jobs, which show progress, give notices and use an executor through a Python `Job`.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc::{Sender, channel};

use loadsift::train::{self, Executor};
use loadsift::{Advice, Error, Hint, Notice, Observer, Setting};
use pyo3::prelude::*;

use crate::runtime;
use crate::settings::{Argument, Threads, value_error};

enum Request {
    Begin(String, usize),
    Notice(String),
    Scatter(Vec<Vec<u8>>, Sender<Vec<Vec<u8>>>),
}

/// The Rust end of a Python `Job`. A request fails only once that has ended the job, so none is checked.
pub struct Link<'a> {
    requests: Sender<Request>,
    steps_done: &'a AtomicUsize,
    stop: &'a AtomicBool,
    has_executor: bool,
}

/// Runs `body` on the threads of `job`.
pub fn run<T: Send>(job: Argument, body: impl FnOnce(&Link) -> loadsift::Result<T> + Send) -> PyResult<T> {
    let (py, threads) = (job.py(), Threads::read(&job.getattr("threads")?)?);
    let has_executor = !job.getattr("executor")?.is_none();
    let (job, steps_done) = (job.as_unbound(), &AtomicUsize::new(0));
    let attend = |py: Python, request| {
        let job = job.bind(py);
        match request {
            None => job.call_method1("reach", (steps_done.load(Ordering::Relaxed),)).map(drop),
            Some(Request::Begin(stage, steps)) => job.call_method1("begin", (stage, steps)).map(drop),
            Some(Request::Notice(text)) => job.call_method1("notice", (text,)).map(drop),
            Some(Request::Scatter(jobs, replies)) => {
                job.call_method1("scatter", (jobs,))?.extract().map(|done| drop(replies.send(done)))
            }
        }
    };
    let body = |stop: &AtomicBool, requests| body(&Link { requests, steps_done, stop, has_executor });
    runtime::serve(py, threads, body, attend)?.map_err(exception)
}

/// An `OSError` of the fitting kind where the system refused, and otherwise a `ValueError`.
pub fn exception(error: impl Into<Error>) -> PyErr {
    let error = error.into();
    let text = error.explain(keyword);
    error.io().map_or_else(|| value_error(&text), |refusal| std::io::Error::new(refusal.kind(), text.clone()).into())
}

/// A notice, with the keyword arguments that would help.
pub fn explain(notice: &Notice) -> String {
    notice.explain(keyword)
}

fn keyword(hint: &Hint) -> String {
    let name = hint.setting.name('_');
    match (hint.setting, &hint.value) {
        (Setting::NoEvaluate, _) => "evaluate=False".to_owned(),
        (Setting::IgnoreTime, _) => format!("{name}=True"),
        (_, Some(number)) if number.parse::<f64>().is_ok() => format!("{name}={number}"),
        (_, Some(text)) => format!("{name}='{text}'"),
        (_, None) => format!("`{name}`"),
    }
}

/// What an executor's workers run. Each takes one thread, since the executor decides how many run at once.
#[pyfunction]
pub fn work(py: Python, job: &[u8]) -> PyResult<Vec<u8>> {
    runtime::run(py, Threads::Exactly(1), |stop| train::work(job, stop))
}

impl Link<'_> {
    pub fn executor(&self) -> Option<&dyn Executor> {
        self.has_executor.then_some(self)
    }
}

impl Observer for Link<'_> {
    fn begin(&self, stage: &str, steps: usize) {
        self.steps_done.store(0, Ordering::Relaxed);
        let _ = self.requests.send(Request::Begin(stage.to_owned(), steps));
    }

    fn advance(&self) {
        self.steps_done.fetch_add(1, Ordering::Relaxed);
    }

    fn notice(&self, notice: &Notice) {
        let _ = self.requests.send(Request::Notice(explain(notice)));
    }

    fn stop_flag(&self) -> &AtomicBool {
        self.stop
    }
}

impl Executor for Link<'_> {
    fn run(&self, jobs: Vec<Vec<u8>>) -> loadsift::Result<Vec<Vec<u8>>> {
        let (sender, replies) = channel();
        let _ = self.requests.send(Request::Scatter(jobs, sender));
        replies.recv().map_err(|_| Error::Stopped)
    }
}
