"""Quantities of the analytic signal, which is built as in SciPy's `hilbert`."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from loadsift import _native
from loadsift._arrays import Floats, rate, signals


class Instantaneous(NamedTuple):
    """The amplitude and the frequency, in Hz, at each sample."""

    amplitude: Floats
    frequency: Floats


class Spectrum(NamedTuple):
    """Frequencies in Hz, and the one-sided amplitude at each."""

    frequencies: Floats
    amplitudes: Floats


def hilbert(x: ArrayLike, sample_rate: float = 1.0, *, threads: int | None = None) -> Instantaneous:
    """The instantaneous amplitude and frequency of one signal, or of each row, such as a decomposition's modes."""
    array, hertz = signals(x), rate(sample_rate)
    amplitude, cycles_per_sample = _native.instantaneous(array, threads)
    return Instantaneous(amplitude.reshape(array.shape), hertz * cycles_per_sample.reshape(array.shape))


def envelope_spectrum(x: ArrayLike, sample_rate: float = 1.0, *, threads: int | None = None) -> Spectrum:
    """The amplitude spectrum of the envelope of one signal, or of each row. Both lose their mean first."""
    array, hertz = signals(x), rate(sample_rate)
    amplitudes = _native.envelope_spectra(array, threads)
    frequencies = np.asarray(np.fft.rfftfreq(array.shape[-1], 1 / hertz), np.float64)
    return Spectrum(frequencies, amplitudes.reshape(*array.shape[:-1], len(frequencies)))
