"""Trains on a simulated rig with local threads, then on a Dask cluster of as many processes, and prints the overhead.

The cluster listens on 127.0.0.1 only, and its start is timed apart. By default the job is sized, from a small trial, to
take a minute on local threads.
"""

import argparse
import logging
import math
import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import loadsift as ls
from distributed import Client, LocalCluster
from timing import duration, machine, print_table

RECIPE = "ceemdan-kpca-svm"
#: The recipe takes all the 20 windows that so long a run holds.
RUN_SECONDS = 12
CLASSES = 4
TRIAL_RUNS = 8


def timed(job: Callable[[], Any]) -> tuple[Any, float]:
    start = time.perf_counter()
    return job(), time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60, help="how long the local job should take")
    parser.add_argument("--cores", type=int, default=os.cpu_count())
    arguments = parser.parse_args()
    logging.getLogger("loadsift").setLevel(logging.ERROR)
    cores = arguments.cores

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        trial = ls.simulate("drum", folder / "trial", runs=TRIAL_RUNS, seconds=RUN_SECONDS)
        recipe = ls.train(trial, recipe=RECIPE, evaluate=False).about["recipe_source"]
        # Without the cap on windows, the work grows with the runs.
        recipe = recipe.replace("[window]", "[window]\ntotal = 1000000")
        seconds_a_run = timed(lambda: ls.features(trial, recipe=recipe, threads=cores))[1] / TRIAL_RUNS
        runs = math.ceil(arguments.seconds / seconds_a_run)
        data = ls.simulate("drum", folder / "runs", runs=runs, seconds=RUN_SECONDS)

        local, local_seconds = timed(lambda: ls.train(data, recipe=recipe, threads=cores))
        # Even with no dashboard, the scheduler serves HTTP, by default on every interface.
        http = {"dashboard_address": "127.0.0.1:0"}
        loopback = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": http}
        cluster, start_seconds = timed(lambda: LocalCluster(n_workers=cores, threads_per_worker=1, **loopback))
        with cluster, Client(cluster) as client:
            remote, dask_seconds = timed(lambda: ls.train(data, recipe=recipe, threads=cores, executor=client))

        local.save(folder / "local")
        remote.save(folder / "remote")
        same = (folder / "local").read_bytes() == (folder / "remote").read_bytes()

    print(f"{machine()}; {RECIPE} on {CLASSES * runs} simulated runs of {RUN_SECONDS} s\n")
    header = [f"{cores} threads", f"Dask, {cores} processes", "Overhead", "Starting the cluster", "Same model file"]
    overhead = f"{dask_seconds / local_seconds - 1:.1%}"
    row = [duration(local_seconds), duration(dask_seconds), overhead, duration(start_seconds), "yes" if same else "NO"]
    print_table(header, [row])


if __name__ == "__main__":
    main()
