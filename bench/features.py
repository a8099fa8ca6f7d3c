"""Times the feature families through Python, beside their peers where they have one, and prints Markdown tables."""

import argparse
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from timing import duration, limit_threads, machine, print_table, ratio, side_by_side

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--threads", type=int, default=1)
THREADS = parser.parse_args().threads
limit_threads(THREADS)

import loadsift  # noqa: E402
import numpy as np  # noqa: E402
from aeon.transformations.collection.convolution_based import MiniRocket  # noqa: E402
from drum_peer import paper_features  # noqa: E402
from loadsift.sklearn import SignalFeatures  # noqa: E402
from scipy import signal  # noqa: E402

Array = Any
RATE = 1000.0
LENGTHS = [600, 8192]
FAMILIES = [
    "time",
    "frequency",
    "packet-energies",
    "mode-energies",
    "emd-entropy",
    "vmd-entropy",
    "packet-entropy",
    "box-dimension",
    "packet-box-dimension",
    "log-spectrum",
    "spectral-peaks",
    "band-energies",
    "envelope-spectrum",
    "statistics",
    "channel-relations",
    "shape",
    "minirocket",
]
RANDOM = np.random.default_rng(0)


def log_spectrum(x: Array) -> Array:
    return np.log(signal.periodogram(x, window="hann")[1][:, 0, 1:] / x.shape[-1])


def instantaneous(x: Array) -> tuple[Array, Array]:
    analytic = signal.hilbert(x)
    return abs(analytic), np.gradient(np.unwrap(np.angle(analytic)), axis=-1) / (2 * np.pi)


def beside_peers() -> Iterator[list[str]]:
    def row(
        job: str, x: Array, ours: Callable[[Array], Array], peer: str, theirs: Callable[[Array], Array]
    ) -> list[str]:
        own, other = side_by_side([partial(ours, x), partial(theirs, x)], budget=0.5)
        return [
            job,
            " × ".join(f"{n:,}" for n in x.shape),
            duration(own),
            f"{peer} {duration(other)}",
            ratio(other, own),
        ]

    drum = ["time", "frequency", "packet-energies"]
    for job, families, peer, theirs in [
        ("The drum paper's 29", drum, "SciPy and PyWavelets", partial(paper_features, sample_rate=RATE)),
        ("Log spectrum", ["log-spectrum"], "SciPy", log_spectrum),
    ]:
        for length in LENGTHS:
            x = 3 + RANDOM.normal(size=(200, 1, length))
            ours = SignalFeatures(families, sample_rate=RATE).fit(x).transform
            np.testing.assert_allclose(ours(x), theirs(x), rtol=1e-6, atol=1e-6)
            yield row(job, x, ours, peer, theirs)

    for shape in [(100, 1, 600), (50, 3, 1000), (20, 1, 8192)]:
        x, rocket = RANDOM.normal(size=shape), MiniRocket(random_state=0, n_jobs=THREADS)
        ours = SignalFeatures("minirocket").fit_transform
        # This also compiles aeon's kernels, outside the timing.
        assert ours(x).shape == rocket.fit_transform(x).shape
        yield row("MiniRocket, fit and transform", x, ours, "aeon", rocket.fit_transform)

    for length in [2048, 100_000]:
        x = RANDOM.normal(size=(1, length))
        np.testing.assert_allclose(loadsift.hilbert(x), instantaneous(x), atol=1e-9)
        yield row("Hilbert amplitude and frequency", x, loadsift.hilbert, "SciPy", instantaneous)


def each_family() -> Iterator[list[str]]:
    def per_window(family: str, length: int) -> str:
        x = RANDOM.normal(size=(16, 3 if family == "channel-relations" else 1, length))
        (seconds,) = side_by_side([partial(SignalFeatures(family).fit(x).transform, x)])
        return duration(seconds / len(x))

    return ([f"`{family}`", *(per_window(family, length) for length in LENGTHS)] for family in FAMILIES)


if __name__ == "__main__":
    print(f"{machine()}; threads: {THREADS}\n")
    print_table(["Job", "Windows × channels × samples", "loadsift", "Peer", "Faster by"], beside_peers())
    print_table(["Family", *(f"A window of {length:,}" for length in LENGTHS)], each_family())
