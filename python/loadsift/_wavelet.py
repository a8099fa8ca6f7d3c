"""Wavelet packets, with PyWavelets' names and filters. Nodes come in frequency order, lowest first."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from loadsift import _native
from loadsift._arrays import Floats, floats, one_or_batch, rate, signals

Extension = Literal["periodization", "symmetric"]


@dataclass(frozen=True, eq=False)
class Packets:
    """The deepest level of a signal's packet tree.

    Attributes:
        nodes: One row of coefficients for each of the 2**level nodes. Edit them in place to filter the signal.
        length: The signal's.
    """

    nodes: Floats
    length: int
    wavelet: str
    level: int
    mode: Extension

    def bands(self, sample_rate: float) -> Floats:
        """Each node's nominal lowest and highest frequency, in Hz."""
        edges = np.linspace(0, rate(sample_rate) / 2, len(self.nodes) + 1)
        return np.column_stack([edges[:-1], edges[1:]])

    def reconstruct(self, keep: Iterable[int] | None = None) -> Floats:
        """The signal that the nodes make: all of them, or those in `keep`, which holds indices or is a mask."""
        nodes = floats(self.nodes, "nodes")
        if keep is not None:
            kept = list(keep)
            if np.asarray(kept).dtype == bool:
                if len(kept) != len(nodes):
                    raise ValueError(f"`keep` is a mask of {len(kept)}, but there are {len(nodes)} nodes")
                kept = np.flatnonzero(kept).tolist()
            if not set(kept) <= set(range(len(nodes))):
                raise ValueError(f"`keep` is {kept}, but must hold indices from 0 to {len(nodes) - 1}")
            nodes = nodes * np.isin(np.arange(len(nodes)), kept)[:, None]
        return _native.packet_reconstruct(nodes, (self.wavelet, self.level, self.mode), self.length)


def packet_energies(
    x: ArrayLike, wavelet: str = "db3", level: int = 6, mode: Extension = "periodization", *, threads: int | None = None
) -> Floats:
    """The sum of squared coefficients in each of the 2**level nodes, with one row for each signal of a batch.

    Args:
        x: One signal, or one signal a row.
        wavelet: haar, dmey, or a member of db, sym, coif, bior, rbio or fk.
        level: The depth of the tree.
        mode: How nodes continue past their ends. With an orthogonal wavelet, periodization conserves energy when
            2**level divides the length. MATLAB's default is symmetric, which inflates it.
        threads: How many to use for a batch.
    """
    array = signals(x)
    energies = _native.packet_energies(array, (wavelet, level, mode), threads)
    return energies if array.ndim == 1 else energies.reshape(-1, 2 ** int(level))


@one_or_batch
def packets(
    x: ArrayLike, wavelet: str = "db3", level: int = 6, mode: Extension = "periodization", *, threads: int | None = None
) -> Packets | list[Packets]:
    """The nodes' coefficients, as a list for a batch. The arguments are those of `packet_energies`."""
    array = signals(x)
    coefficients = _native.packet_nodes(array, (wavelet, level, mode), threads)
    if array.size == 0:
        return []
    trees = coefficients.reshape(array.size // array.shape[-1], 2 ** int(level), -1)
    results = [Packets(nodes, array.shape[-1], wavelet, level, mode) for nodes in trees]
    return results if array.ndim == 2 else results[0]


def packet_parts(
    x: ArrayLike, wavelet: str = "db3", level: int = 6, mode: Extension = "periodization", *, threads: int | None = None
) -> Floats:
    """Each node reconstructed alone: 2**level rows that sum to x. The arguments are those of `packet_energies`."""
    array = signals(x)
    parts = _native.packet_parts(array, (wavelet, level, mode), threads)
    return parts.reshape(*array.shape[:-1], 2 ** int(level), array.shape[-1])
