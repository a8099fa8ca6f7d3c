//! One signal, or one signal a row, and the same work on each.

use std::sync::atomic::{AtomicBool, Ordering};

use loadsift_signal::{Error, Result};
use numpy::{PyArray1, PyReadonlyArrayDyn, PyUntypedArrayMethods};
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::runtime;
use crate::settings::{Argument, Threads, value_error};

/// A single signal that takes less than this runs on the calling thread: Ctrl-C can wait that long.
const QUICK_SIGNAL_NANOSECONDS: usize = 50_000_000;
/// So does a batch that takes less than this: waking threads would cost more than they save.
const QUICK_BATCH_NANOSECONDS: usize = 100_000;

/// A contiguous array of one or two dimensions, as `_arrays.signals` makes it.
pub type Signals<'py> = PyReadonlyArrayDyn<'py, f64>;
/// A result that the Python side gives its shape.
pub type Flat<'py> = Bound<'py, PyArray1<f64>>;

/// What the work on one signal is like.
#[derive(Clone, Copy)]
pub enum Work {
    /// It never uses rayon, and takes very roughly this long.
    Serial {
        /// For each sample.
        nanoseconds: usize,
    },
    /// It uses rayon.
    Parallel,
}

/// The samples in each signal.
pub fn length(signals: &Signals) -> usize {
    signals.shape().last().copied().unwrap_or(1)
}

/// The result of `job` for each signal. If any fail, the error is that of the first.
pub fn map<T: Send>(
    signals: &Signals,
    threads: Argument,
    work: Work,
    job: impl Fn(&[f64], &AtomicBool) -> Result<T> + Sync,
) -> PyResult<Vec<T>> {
    let (py, threads) = (signals.py(), Threads::read(threads)?);
    let (samples, length, is_batch) = (signals.as_slice()?, length(signals), signals.ndim() > 1);
    if length == 0 {
        return Err(value_error(Error::TooShort { length, needed: 1 }));
    }
    let refusal = |row, error| if is_batch { value_error(format!("row {row}: {error}")) } else { value_error(error) };
    let quick = if samples.len() == length { QUICK_SIGNAL_NANOSECONDS } else { QUICK_BATCH_NANOSECONDS };
    let results: Vec<Result<T>> = match work {
        Work::Serial { nanoseconds } if nanoseconds.saturating_mul(samples.len()) < quick => {
            py.detach(|| samples.chunks(length).map(|signal| job(signal, &AtomicBool::new(false))).collect())
        }
        _ => {
            // A bad row is refused before the long work on the others.
            for (row, signal) in samples.chunks(length).enumerate() {
                Error::check_signal(signal, 1).map_err(|error| refusal(row, error))?;
            }
            runtime::run(py, threads, |stop| {
                let job = |signal| if stop.load(Ordering::Relaxed) { Err(Error::Stopped) } else { job(signal, stop) };
                samples.par_chunks(length).map(job).collect()
            })?
        }
    };
    results.into_iter().enumerate().map(|(row, result)| result.map_err(|error| refusal(row, error))).collect()
}

/// [`map`] for a job that gives an array, with the arrays end to end.
pub fn map_flat<'py>(
    signals: &Signals<'py>,
    threads: Argument,
    work: Work,
    job: impl Fn(&[f64]) -> Result<Vec<f64>> + Sync,
) -> PyResult<Flat<'py>> {
    Ok(joined(signals.py(), map(signals, threads, work, |signal, _| job(signal))?))
}

pub fn joined(py: Python, mut arrays: Vec<Vec<f64>>) -> Flat {
    PyArray1::from_vec(py, if arrays.len() == 1 { arrays.remove(0) } else { arrays.concat() })
}
