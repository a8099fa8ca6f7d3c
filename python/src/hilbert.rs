//! Quantities of the analytic signal.

use loadsift_signal::hilbert;
use pyo3::prelude::*;

use crate::batch::{self, Flat, Signals, Work};
use crate::settings::Argument;

const TRANSFORM: Work = Work::Serial { nanoseconds: 20 };

/// The amplitudes, and the frequencies in cycles per sample.
#[pyfunction]
pub fn instantaneous<'py>(signals: Signals<'py>, threads: Argument) -> PyResult<(Flat<'py>, Flat<'py>)> {
    Ok((
        batch::map_flat(&signals, threads, TRANSFORM, hilbert::amplitude)?,
        batch::map_flat(&signals, threads, TRANSFORM, |signal| hilbert::frequency(signal, 1.0))?,
    ))
}

#[pyfunction]
pub fn envelope_spectra<'py>(signals: Signals<'py>, threads: Argument) -> PyResult<Flat<'py>> {
    batch::map_flat(&signals, threads, TRANSFORM, hilbert::envelope_spectrum)
}
