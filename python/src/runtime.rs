//! Runs Rust work with the GIL released, on threads that are kept between calls, while listening for Ctrl-C.
//!
//! Rayon's global pool would hang in a forked child, so any work that may use rayon must go through [`run`].

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::settings::Threads;

const SIGNAL_CHECK_INTERVAL: Duration = Duration::from_millis(40);
const MOST_KEPT_POOLS: usize = 16;

/// Locked only under the GIL, which a fork also holds, so a child never finds it locked.
static POOLS: Mutex<Vec<KeptPool>> = Mutex::new(Vec::new());

struct KeptPool {
    process: u32,
    threads: Threads,
    pool: Arc<ThreadPool>,
}

/// Runs `job` in a pool. On Ctrl-C it raises the job's stop flag, waits for the job to end, and fails.
pub fn run<T: Send>(py: Python, threads: Threads, job: impl FnOnce(&AtomicBool) -> T + Send) -> PyResult<T> {
    serve(py, threads, |stop, _: Sender<()>| job(stop), |_, _| Ok(()))
}

/// [`run`] for a job that needs Python. The calling thread passes each of its requests to `attend`, and `None` at
/// intervals, so the pool's threads never run Python code, which might fork. An error there ends the job as Ctrl-C does.
pub fn serve<T: Send, Request: Send>(
    py: Python,
    threads: Threads,
    job: impl FnOnce(&AtomicBool, Sender<Request>) -> T + Send,
    attend: impl Fn(Python, Option<Request>) -> PyResult<()> + Sync,
) -> PyResult<T> {
    let pool = pool(py, threads)?;
    let (stop, mut result) = (&AtomicBool::new(false), None);
    py.detach(|| {
        pool.in_place_scope(|scope| {
            let ((sender, requests), result) = (channel(), &mut result);
            scope.spawn(move |_| *result = Some(job(stop, sender)));
            loop {
                let request = match requests.recv_timeout(SIGNAL_CHECK_INTERVAL) {
                    Err(RecvTimeoutError::Disconnected) => return PyResult::Ok(()),
                    request => request.ok(),
                };
                Python::try_attach(|py| py.check_signals().and_then(|()| attend(py, request)))
                    .unwrap_or(Ok(()))
                    .inspect_err(|_| stop.store(true, Ordering::Relaxed))?;
            }
        })
    })?;
    Ok(result.expect("the scope resumes the panic of a job that gave no result"))
}

/// Calls that ask for all cores share a pool. Any other gets one to itself, so that Python threads do not queue.
fn pool(_: Python, threads: Threads) -> PyResult<Arc<ThreadPool>> {
    let process = std::process::id();
    let mut pools = POOLS.lock().unwrap_or_else(PoisonError::into_inner);
    // A parent's pools have no threads here, and dropping them would wait on locks that those threads held.
    pools.extract_if(.., |kept| kept.process != process).for_each(std::mem::forget);

    let is_free = |kept: &KeptPool| threads == Threads::All || Arc::strong_count(&kept.pool) == 1;
    if let Some(kept) = pools.iter().find(|kept| kept.threads == threads && is_free(kept)) {
        return Ok(Arc::clone(&kept.pool));
    }
    let builder = match threads {
        Threads::All => ThreadPoolBuilder::new(),
        Threads::Exactly(count) => ThreadPoolBuilder::new().num_threads(count),
    };
    let pool = builder.build().map_err(|error| PyRuntimeError::new_err(format!("could not start threads: {error}")))?;
    let pool = Arc::new(pool);
    if pools.len() == MOST_KEPT_POOLS {
        pools.remove(0);
    }
    pools.push(KeptPool { process, threads, pool: Arc::clone(&pool) });
    Ok(pool)
}
