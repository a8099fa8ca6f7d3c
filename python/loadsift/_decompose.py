"""The EMD family and VMD."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import ArrayLike

from loadsift import _native
from loadsift._arrays import Floats, floats, one_or_batch, rate, signals
from loadsift._table import Shown, Table

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

StopRule = Literal["fixed", "sd", "s-number", "rilling"]


@dataclass(frozen=True, eq=False, repr=False)
class Decomposition(Shown):
    """A signal's parts.

    Attributes:
        modes: k × n, fastest first.
        residue: What the modes leave. In the EMD family it holds the trend and the mean.
        centres: From VMD, each mode's centre frequency in cycles per sample.
    """

    modes: Floats
    residue: Floats
    centres: Floats | None = None

    def to_pandas(self) -> "pd.DataFrame":
        """One column for each mode, and one for the residue."""
        return Table(self._named()).to_pandas()

    def plot(self, sample_rate: float | None = None) -> "Figure":
        """Draws the parts under their sum with matplotlib: against seconds if there is a rate, or else samples."""
        from matplotlib import pyplot

        rows = {"sum": self.modes.sum(axis=0) + self.residue} | self._named()
        time = np.arange(len(self.residue)) / (1.0 if sample_rate is None else rate(sample_rate))
        figure = pyplot.figure(figsize=(9, 0.6 + 0.9 * len(rows)), layout="constrained")
        panels = figure.subplots(len(rows), sharex=True)
        for panel, (name, samples) in zip(panels, rows.items(), strict=True):
            panel.plot(time, samples, linewidth=0.8, color="C1" if name == "sum" else "C0")
            panel.set_ylabel(name)
            panel.margins(x=0)
        panels[-1].set_xlabel("sample" if sample_rate is None else "time (s)")
        figure.align_ylabels()
        return figure

    def _named(self) -> dict[str, Floats]:
        return {f"mode {number}": mode for number, mode in enumerate(self.modes, 1)} | {"residue": self.residue}

    def _parts(self) -> list[str | Table]:
        parts = self._named()
        columns = {"part": list(parts), "standard deviation": [part.std() for part in parts.values()]}
        centres = {} if self.centres is None else {"centre": [*self.centres, None]}
        return [f"A decomposition of {len(self.residue)} samples", Table(columns | centres)]


@one_or_batch
def emd(
    x: ArrayLike,
    max_imfs: int | None = None,
    sifts: int | None = None,
    *,
    stop: StopRule = "fixed",
    threshold: float | None = None,
    s_number: int | None = None,
    threads: int | None = None,
) -> Decomposition | list[Decomposition]:
    """Empirical mode decomposition, with cubic spline envelopes and Rilling's mirrored ends.

    Args:
        x: One signal, or one signal a row, for which a list comes back.
        max_imfs: The most modes to take. By default, modes are taken until the residue has at most two extrema.
        sifts: Sifts a mode under the fixed rule (default 10), and their cap under the other rules (default 1,000).
        stop: When a mode has been sifted enough.
        threshold: That of the sd rule (default 0.2) or the rilling rule (default 0.05).
        s_number: That of the s-number rule (default 4).
        threads: How many to use for a batch.
    """
    array = signals(x)
    _refuse_times("max_imfs", max_imfs)
    return _results(array, _native.emd(array, (max_imfs, sifts, stop, threshold, s_number), threads))


@one_or_batch
def eemd(
    x: ArrayLike,
    trials: int | None = None,
    noise_std: float = 0.2,
    seed: int = 0,
    *,
    noise: ArrayLike | None = None,
    max_imfs: int | None = None,
    sifts: int | None = None,
    stop: StopRule = "fixed",
    threshold: float | None = None,
    s_number: int | None = None,
    threads: int | None = None,
) -> Decomposition | list[Decomposition]:
    """Ensemble EMD (Wu and Huang 2009). The parts sum to x within about noise_std · std(x) / √trials.

    Args:
        x: One signal, or one signal a row, for which a list comes back. Every row gets the same noise.
        trials: How many noisy copies are averaged: by default 100, or the rows of `noise`.
        noise_std: The added noise's standard deviation, as a share of the signal's.
        seed: Decides the noise.
        noise: Unit white noise, trials × n, to use in place of drawn noise.
        max_imfs: Exactly how many modes come back (default ⌊log₂n⌋ − 1). A trial adds zeros for those it lacks.
        sifts, stop, threshold, s_number: As in `emd`.
        threads: How many to use for the trials and the batch.
    """
    return _ensemble("eemd", x, (trials, noise_std, seed), noise, (max_imfs, sifts, stop, threshold, s_number), threads)


@one_or_batch
def ceemdan(
    x: ArrayLike,
    trials: int | None = None,
    noise_std: float = 0.2,
    seed: int = 0,
    *,
    noise: ArrayLike | None = None,
    max_imfs: int | None = None,
    sifts: int | None = None,
    stop: StopRule = "fixed",
    threshold: float | None = None,
    s_number: int | None = None,
    threads: int | None = None,
) -> Decomposition | list[Decomposition]:
    """Complete ensemble EMD with adaptive noise (Torres 2011). The parts sum to x.

    The arguments are those of `eemd`, but `max_imfs` is a limit, as in `emd`. A batch decomposes its noise only once.
    """
    sifting = (max_imfs, sifts, stop, threshold, s_number)
    return _ensemble("ceemdan", x, (trials, noise_std, seed), noise, sifting, threads)


@one_or_batch
def iceemdan(
    x: ArrayLike,
    trials: int | None = None,
    noise_std: float = 0.2,
    seed: int = 0,
    *,
    noise: ArrayLike | None = None,
    max_imfs: int | None = None,
    sifts: int | None = None,
    stop: StopRule = "fixed",
    threshold: float | None = None,
    s_number: int | None = None,
    threads: int | None = None,
) -> Decomposition | list[Decomposition]:
    """Improved CEEMDAN (Colominas 2014), which leaves less noise in the modes. The arguments are those of `ceemdan`."""
    sifting = (max_imfs, sifts, stop, threshold, s_number)
    return _ensemble("iceemdan", x, (trials, noise_std, seed), noise, sifting, threads)


@one_or_batch
def vmd(
    x: ArrayLike,
    modes: int = 4,
    alpha: float = 2000,
    tau: float = 0,
    tol: float = 1e-7,
    max_iter: int = 500,
    *,
    threads: int | None = None,
) -> Decomposition | list[Decomposition]:
    """Variational mode decomposition (Dragomiretskiy and Zosso 2014).

    Args:
        x: One signal, or one signal a row, for which a list comes back.
        modes: How many modes to find.
        alpha: The bandwidth penalty of the filter 1 / (1 + alpha · (f − centre)²), with f in cycles per sample.
        tau: The step of the dual ascent. At 0, noise is left in the residue.
        tol: Iteration ends when the modes' relative squared changes sum to less. At 0, it runs to `max_iter`.
        max_iter: The most iterations.
        threads: How many to use for a batch.
    """
    array = signals(x)
    return _results(array, _native.vmd(array, (modes, alpha, tau, tol, max_iter), threads))


def instruction_set() -> str:
    """The vector instructions in use, such as "avx512". The environment variable LOADSIFT_SIMD caps them."""
    return _native.instruction_set()


def _refuse_times(name: str, second_argument: ArrayLike | None) -> None:
    """PyEMD takes the samples' times there."""
    if second_argument is not None and np.ndim(second_argument) > 0:
        raise ValueError(
            f"the second argument is `{name}`, not the times; samples are evenly spaced, so leave those out"
        )


def _ensemble(
    method: str,
    x: ArrayLike,
    ensemble: tuple[int | None, float, int],
    noise: ArrayLike | None,
    sifting: "_native._Sifting",
    threads: int | None,
) -> Decomposition | list[Decomposition]:
    array = signals(x)
    _refuse_times("trials", ensemble[0])
    rows = None if noise is None else floats(noise, "noise")
    if rows is not None and rows.ndim != 2:
        raise ValueError(f"`noise` has the shape {rows.shape}, but must be trials × {array.shape[-1]}")
    return _results(array, _native.ensemble(array, method, ensemble, rows, sifting, threads))


def _results(array: Floats, parts: "list[_native._Parts]") -> Decomposition | list[Decomposition]:
    results = [
        Decomposition(modes.reshape(-1, len(residue)), residue, np.array(centres) if centres else None)
        for modes, residue, centres in parts
    ]
    return results if array.ndim == 2 else results[0]
