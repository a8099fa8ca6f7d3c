"""Times the decompositions beside their peers, through Python, on equal work and equal threads.

    pip install '.[bench]' && python bench/decompositions.py [--threads N] [--only JOB] [--cpu-time]

Every call draws and decomposes its own noise, and the signals are simulated.
"""

import argparse
import functools
import multiprocessing
import os
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from typing import Any

from timing import duration, limit_threads, machine, print_table, ratio, side_by_side

Call = Callable[[], Any]
Clock = Callable[[], float]

KINDS = ["noisy", "smooth", "quantised"]
WAVELETS = [
    *(f"{family}{order}" for family in ("db", "coif") for order in range(1, 6)),
    *("haar", "sym2", "sym3", "sym4", "sym5", "dmey"),
    *(f"{family}{order}" for family in ("bior", "rbio") for order in ("1.3", "1.5", "2.2")),
]
HEADER = [
    "Job",
    "Signal",
    "Samples",
    "Work",
    "loadsift",
    "on AVX2",
    "Peer",
    "Faster",
    "on AVX2",
    "Most used",
    "pyemd-rs",
]
LEGEND = """\
The peer is modewise, whose one CEEMDAN is the improved form; for packets it is one batched `pywt.dwt` call a level.
The most used are PyEMD, vmdpy and `pywt.WaveletPacket`. pyemd-rs has only its own stop rule, so its work differs.
Those two columns are timed on short, noisy signals only."""


@dataclass(frozen=True)
class Case:
    job: str
    kind: str
    samples: int
    trials: int = 1
    rows: int = 1


@dataclass(frozen=True)
class Rivals:
    work: str
    ours: Call
    peer: Call
    most_used: Call | None = None
    pyemd_rs: Call | None = None


def cases() -> Iterator[Case]:
    sizes = {600: 100, 2048: 100, 100_000: 2}
    yield from (Case("EMD", kind, n) for n in [*sizes, 1_000_000] for kind in KINDS)
    for job in ("EEMD", "CEEMDAN", "ICEEMDAN"):
        yield from (Case(job, kind, n, trials) for n, trials in sizes.items() for kind in KINDS)
    for job in ("CEEMDAN", "ICEEMDAN"):
        yield from (Case(job, "all three", n, trials, 16) for n, trials in {600: 40, 2048: 10, 100_000: 1}.items())
    yield from (Case("VMD", kind, n) for n in sizes for kind in KINDS)
    yield from (Case("Packet energies", "noisy", n) for n in (600, 1024, 100_000))


def signal(kind: str, samples: int, seed: int = 0) -> Any:
    import numpy as np

    t, random = np.arange(samples), np.random.default_rng(seed)
    speeds = 0.5 / 2.7 ** np.arange(np.log(samples) - 2)
    tones = sum(np.sin(speed * t + random.uniform(0, 6)) for speed in speeds)
    noisy = tones + random.standard_normal(samples)
    return {"smooth": tones, "noisy": noisy, "quantised": np.round(noisy)}[kind]


def emd_rivals(case: Case) -> Rivals:
    import loadsift
    import modewise
    import pyemd_rs
    from PyEMD import EMD

    x = signal(case.kind, case.samples)
    modes = len(loadsift.emd(x).modes)
    return Rivals(
        f"{modes} modes × 10 sifts",
        lambda: loadsift.emd(x, modes),
        lambda: modewise.emd(x[None], 1.0, stop="fixed", max_imfs=modes),
        lambda: EMD(FIXE=10).emd(x, max_imf=modes),
        lambda: pyemd_rs.emd(x, max_imf=modes),
    )


def ensemble_rivals(case: Case) -> Rivals:
    import loadsift
    import modewise
    import numpy as np
    import PyEMD
    import pyemd_rs

    # All modes are taken: under a limit, modewise would still decompose its noise to the end, and so do more work.
    trials = case.trials
    kinds = [case.kind] if case.rows == 1 else [KINDS[row % 3] for row in range(case.rows)]
    rows = np.array([signal(kind, case.samples, seed) for seed, kind in enumerate(kinds)])
    x = rows[0] if case.rows == 1 else rows
    method = case.job.lower()
    peer, most_used = (modewise.eemd, PyEMD.EEMD) if method == "eemd" else (modewise.ceemdan, PyEMD.CEEMDAN)
    parallel = os.environ["RAYON_NUM_THREADS"] != "1"
    has_others = method != "iceemdan"
    return Rivals(
        f"{case.rows} signals, " * (case.rows > 1) + f"{trials} trial" + "s" * (trials > 1),
        lambda: getattr(loadsift, method)(x, trials),
        lambda: peer(rows, 1.0, trials=trials, stop="fixed"),
        (lambda: most_used(trials, parallel=False, FIXE=10)(x)) if has_others else None,
        (lambda: pyemd_rs.ceemdan(x, trials, None, 0, 0.2, parallel=parallel)) if method == "ceemdan" else None,
    )


def vmd_rivals(case: Case) -> Rivals:
    import loadsift
    import modewise
    import vmdpy

    x = signal(case.kind, case.samples)
    iterations = 499  # vmdpy offers no other count.
    settings = {"init": "uniform", "tolerance": 1e-300, "tau": 0.0, "max_iterations": iterations}
    return Rivals(
        f"4 modes, {iterations} iterations",
        lambda: loadsift.vmd(x, 4, 2000, tol=0, max_iter=iterations),
        lambda: modewise.vmd(x[None], 1.0, 4, 2000, **settings),
        lambda: vmdpy.VMD(x, 2000, 0, 4, 0, 1, -1),
    )


def packet_rivals(case: Case) -> Rivals:
    import loadsift
    import numpy as np
    import pywt

    x, level = signal(case.kind, case.samples), 6
    filters = [pywt.Wavelet(name) for name in WAVELETS]

    def by_level(wavelet: Any) -> Any:
        nodes = x[None]
        for _ in range(level):
            nodes = np.concatenate(pywt.dwt(nodes, wavelet, "periodization"))
        return np.einsum("ij,ij->i", nodes, nodes)

    def by_tree(wavelet: Any) -> Any:
        tree = pywt.WaveletPacket(x, wavelet, "periodization", level)
        return [node.data @ node.data for node in tree.get_level(level, "freq")]

    return Rivals(
        f"{len(WAVELETS)} wavelets, level {level}",
        lambda: [loadsift.packet_energies(x, name, level) for name in WAVELETS],
        lambda: [by_level(wavelet) for wavelet in filters],
        lambda: [by_tree(wavelet) for wavelet in filters],
    )


def rivals(case: Case) -> Rivals:
    makers = {"EMD": emd_rivals, "VMD": vmd_rivals, "Packet energies": packet_rivals}
    return makers.get(case.job, ensemble_rivals)(case)


def time_ours_on_avx2(case: Case, clock: Clock) -> float | None:
    import loadsift

    return side_by_side([rivals(case).ours], clock=clock)[0] if loadsift.instruction_set() == "avx2" else None


def measure(case: Case, clock: Clock, avx2_process: ProcessPoolExecutor | None) -> list[str]:
    calls = rivals(case)
    ours, peer = side_by_side([calls.ours, calls.peer], clock=clock)
    avx2 = avx2_process.submit(time_ours_on_avx2, case, clock).result() if avx2_process else None
    has_others = case.kind == "noisy" and case.samples <= 2048
    others = [call if has_others else None for call in (calls.most_used, calls.pyemd_rs)]
    return [
        *(case.job, case.kind, f"{case.samples:,}", calls.work),
        *(duration(ours), duration(avx2) if avx2 else "", duration(peer)),
        *(f"**{ratio(peer, ours)}**", ratio(peer, avx2) if avx2 else ""),
        *(duration(side_by_side([call], 0.05, clock)[0]) if call else "" for call in others),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--threads", type=int, default=1, help="for every library (default 1)")
    parser.add_argument("--only", choices=sorted({case.job for case in cases()}), help="time one job")
    parser.add_argument("--cpu-time", action="store_true", help="on a busy machine, wall time favours the quicker job")
    arguments = parser.parse_args()
    limit_threads(arguments.threads)
    import loadsift

    clock, clock_name = (time.process_time, "CPU") if arguments.cpu_time else (time.perf_counter, "wall")
    widest = loadsift.instruction_set()
    print(f"{machine()}, {widest}, threads: {arguments.threads}, {clock_name} time\n")
    # A process chooses its instruction set once, so AVX2 is timed in another.
    os.environ["LOADSIFT_SIMD"] = "avx2"
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        row = functools.partial(measure, clock=clock, avx2_process=process if widest == "avx512" else None)
        print_table(HEADER, (row(case) for case in cases() if arguments.only in (None, case.job)))
    print(LEGEND)


if __name__ == "__main__":
    main()
