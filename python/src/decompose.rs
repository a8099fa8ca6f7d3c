//! The EMD family and VMD.

use loadsift_signal::decompose::{Decomposition, Emd, Ensemble, Method, Plan, StopRule, Vmd};
use numpy::{PyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;

use crate::batch::{self, Flat, Signals, Work};
use crate::settings::{Argument, read, value_error};

/// A signal's modes end to end, its residue, and its modes' centres.
type Parts<'py> = (Flat<'py>, Flat<'py>, Vec<f64>);
/// `max_imfs`, `sifts`, `stop`, `threshold` and `s_number`.
type Sifting<'py> = [Bound<'py, PyAny>; 5];

#[pyfunction]
pub fn emd<'py>(signals: Signals<'py>, sifting: Sifting, threads: Argument) -> PyResult<Vec<Parts<'py>>> {
    let settings = read_sifting(sifting)?;
    let sifts = settings.sifts.unwrap_or(if settings.stop == StopRule::Fixed { 10 } else { 100 });
    let plan = Plan::new(Method::Emd(settings), 0).map_err(value_error)?;
    decompose(&signals, &plan, threads, Work::Serial { nanoseconds: 6 * sifts })
}

#[pyfunction]
pub fn ensemble<'py>(
    signals: Signals<'py>,
    method: &str,
    ensemble: [Bound<PyAny>; 3],
    noise: Option<PyReadonlyArray2<f64>>,
    sifting: Sifting,
    threads: Argument,
) -> PyResult<Vec<Parts<'py>>> {
    let [trials, noise_std, seed] = ensemble;
    let noise: Option<Vec<Vec<f64>>> =
        noise.map(|noise| noise.as_array().outer_iter().map(|row| row.to_vec()).collect());
    let usual_trials = noise.as_ref().map_or(Ensemble::default().trials, Vec::len);
    let Emd { max_imfs, sifts, stop } = read_sifting(sifting)?;
    let trials = read::<Option<usize>>("trials", &trials)?.unwrap_or(usual_trials);
    let settings = Ensemble { trials, noise_std: read("noise_std", &noise_std)?, max_imfs, sifts, stop };
    let method = match method {
        "eemd" => Method::Eemd(settings),
        "ceemdan" => Method::Ceemdan(settings),
        "iceemdan" => Method::Iceemdan(settings),
        _ => return Err(value_error(format!("no ensemble method is called {method}"))),
    };
    let plan = match noise {
        Some(rows) => Plan::with_noise(method, rows),
        None => Plan::new(method, read("seed", &seed)?),
    };
    let (plan, length) = (plan.map_err(value_error)?, batch::length(&signals));
    let plan = if signals.len() > length { plan.for_length(length) } else { plan };
    decompose(&signals, &plan, threads, Work::Parallel)
}

#[pyfunction]
pub fn vmd<'py>(signals: Signals<'py>, settings: [Bound<PyAny>; 5], threads: Argument) -> PyResult<Vec<Parts<'py>>> {
    let [modes, alpha, tau, tol, max_iter] = settings;
    let settings = Vmd {
        modes: read("modes", &modes)?,
        alpha: read("alpha", &alpha)?,
        tau: read("tau", &tau)?,
        tol: read("tol", &tol)?,
        max_iter: read("max_iter", &max_iter)?,
    };
    let plan = Plan::new(Method::Vmd(settings), 0).map_err(value_error)?;
    let nanoseconds = settings.modes.saturating_mul(20 + settings.max_iter / 4);
    decompose(&signals, &plan, threads, Work::Serial { nanoseconds })
}

#[pyfunction]
pub fn instruction_set() -> PyResult<&'static str> {
    loadsift_signal::decompose::instruction_set().map_err(value_error)
}

fn read_sifting([max_imfs, sifts, stop, threshold, s_number]: Sifting) -> PyResult<Emd> {
    let (threshold, s_number) = (read("threshold", &threshold)?, read("s_number", &s_number)?);
    let stop = read::<String>("stop", &stop)?.parse().and_then(|rule: StopRule| rule.tuned(threshold, s_number));
    Ok(Emd { max_imfs: read("max_imfs", &max_imfs)?, sifts: read("sifts", &sifts)?, stop: stop.map_err(value_error)? })
}

fn decompose<'py>(signals: &Signals<'py>, plan: &Plan, threads: Argument, work: Work) -> PyResult<Vec<Parts<'py>>> {
    let to_python = |parts: Decomposition| {
        let centres = parts.centres().to_vec();
        let (modes, residue) = parts.into_modes_and_residue();
        (PyArray1::from_vec(signals.py(), modes), PyArray1::from_vec(signals.py(), residue), centres)
    };
    let results = batch::map(signals, threads, work, |signal, stop| plan.decompose_until(signal, stop))?;
    Ok(results.into_iter().map(to_python).collect())
}
