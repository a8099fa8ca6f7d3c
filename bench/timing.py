"""What the benchmarks share: timing rivals side by side, and printing a Markdown table."""

import os
import platform
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

MEGABYTE = 1e6
THREAD_VARIABLES = [*(f"{name}_NUM_THREADS" for name in ("RAYON", "OMP", "OPENBLAS", "MKL")), "POLARS_MAX_THREADS"]


class Run(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def run(*command: object) -> Run:
    start = time.perf_counter()
    with subprocess.Popen([str(word) for word in command], stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command[0]} failed")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Run(time.perf_counter() - start, peak / MEGABYTE, output)


def limit_threads(count: int) -> None:
    """Gives every library, and every child process, the same threads. Call it before importing them."""
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, str(count)))


def side_by_side(
    jobs: Sequence[Callable[[], object]], budget: float = 0.2, clock: Callable[[], float] = time.perf_counter
) -> list[float]:
    """Each job's best time, in seconds.

    The jobs take turns for three rounds, so that a slow spell of the machine meets them all. Each repeats until it
    has had `budget` seconds, and so a job that takes longer than that runs once.
    """
    rounds = 3
    times: list[list[float]] = [[] for _ in jobs]
    spent = [0.0] * len(jobs)
    for finished in range(1, rounds + 1):
        for index, job in enumerate(jobs):
            while spent[index] < budget * finished / rounds:
                start = clock()
                job()
                times[index].append(clock() - start)
                spent[index] += times[index][-1]
    return [min(each) for each in times]


def duration(seconds: float) -> str:
    """Three significant digits, in the unit that suits."""
    unit, size = ("s", 1.0) if seconds >= 0.9995 else ("ms", 1e-3) if seconds >= 0.9995e-3 else ("µs", 1e-6)
    return f"{seconds / size:.0f} {unit}" if seconds >= 100 else f"{seconds / size:.3g} {unit}"


def ratio(theirs: float, ours: float) -> str:
    """How many times faster ours is."""
    times = theirs / ours
    return f"{times:,.0f}×" if times >= 10 else f"{times:.1f}×"


def machine() -> str:
    """The processor, its cores and the Python version."""
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return f"{next(names, platform.machine())}, {os.cpu_count()} cores, Python {platform.python_version()}"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints each row as soon as it is measured."""

    def print_row(cells: Sequence[object]) -> None:
        print("|", " | ".join(map(str, cells)), "|", flush=True)

    print_row(header)
    print("|" + "---|" * len(header))
    for row in rows:
        print_row(row)
    print()
