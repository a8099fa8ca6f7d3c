//! Quantities of the analytic signal.

use loadsift_signal::hilbert;
use pyo3::prelude::*;

use crate::batch::{self, Flat, Signals, Work};
use crate::settings::Argument;

const TRANSFORM: Work = Work::Serial { nanoseconds: 20 };

/// The amplitudes, and the frequencies in cycles per sample.
#[pyfunction]
pub fn instantaneous<'py>(signals: Signals<'py>, threads: Argument) -> PyResult<(Flat<'py>, Flat<'py>)> {
    let both = batch::map(&signals, threads, TRANSFORM, |signal, _| hilbert::instantaneous(signal, 1.0))?;
    let (amplitudes, frequencies) = both.into_iter().unzip();
    Ok((batch::joined(signals.py(), amplitudes), batch::joined(signals.py(), frequencies)))
}

#[pyfunction]
pub fn envelope_spectra<'py>(signals: Signals<'py>, threads: Argument) -> PyResult<Flat<'py>> {
    batch::map_flat(&signals, threads, TRANSFORM, hilbert::envelope_spectrum)
}
