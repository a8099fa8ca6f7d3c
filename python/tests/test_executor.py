"""Executors, and a real Dask cluster of worker processes."""

import os
import pickle
import shutil
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import loadsift as ls
import numpy as np
import psutil
import pytest
from dask.base import tokenize
from distributed import Client, LocalCluster, get_worker

# The denoiser is estimated to be costly, so there are several batches. MiniRocket is fitted inside each fold.
RECIPE = """
window = { length = 512, per_recording = 3 }
scale = { method = "standard" }
model = { method = "ridge" }
search = { members = 2 }

[[candidates]]
denoise = { method = "eemd", trials = 400 }
features = [{ family = "time" }]

[[candidates]]
window.length = 128
features = [{ family = "minirocket", kernels = 84 }]
"""


class Relay(Executor):
    """Passes jobs on, and lets a test see or change each."""

    def __init__(self, executor, change=lambda index, function, job: (function, job)):
        self.executor, self.change, self.jobs = executor, change, []

    def submit(self, function, job):
        self.jobs.append(job)
        return self.executor.submit(*self.change(len(self.jobs) - 1, function, job))


def contents(model):
    return pickle.dumps(model._native), list(model.evaluation.cases)


@pytest.fixture(scope="module")
def local(drum):
    return contents(ls.train(drum, recipe=RECIPE))


@pytest.fixture(scope="module")
def client():
    # Even with no dashboard, the scheduler serves HTTP, by default on every interface.
    loopback = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster, Client(cluster) as client:
        yield client


@pytest.mark.parametrize("kind", ["threads", "fork", "spawn"])
def test_the_standard_executors_give_the_same_model(drum, local, kind):
    if kind == "fork" and not hasattr(os, "fork"):
        pytest.skip("there is no fork here")
    with ThreadPoolExecutor(2) if kind == "threads" else ProcessPoolExecutor(2, get_context(kind)) as executor:
        assert contents(ls.train(drum, recipe=RECIPE, executor=executor, threads=1)) == local


def test_jobs_hold_paths_and_no_samples(drum):
    with ThreadPoolExecutor(2) as threads:
        table = ls.features(drum, recipe=RECIPE, executor=(relay := Relay(threads)))
    assert table.to_pandas().equals(ls.features(drum, recipe=RECIPE).to_pandas())
    samples = next(iter(ls.read(next(drum.glob("runs/*"))).channels.values()))
    assert len(relay.jobs) > 2
    assert all(b".csv" in job and len(job) < samples.nbytes for job in relay.jobs)


def test_stretches_of_files_in_any_order_and_arrays(drum, quick, tmp_path):
    files = sorted(drum.glob("runs/*"))
    rows = [f"{file},{start},600,{file.name[:2]}" for start in (700, 0) for file in files]
    (manifest := tmp_path / "manifest.csv").write_text("\n".join(["file,start,length,load", *rows]))
    arrays = {"data": np.random.default_rng(0).normal(size=(12, 600)), "labels": [0, 1] * 6, "sample_rate": 10}
    with ThreadPoolExecutor(2) as executor:
        for data in ({"data": manifest}, arrays):
            expected = contents(ls.train(**data, recipe=quick))
            assert contents(ls.train(**data, recipe=quick, executor=executor)) == expected


def test_a_comparison_uses_the_executor(drum, quick):
    recipes = [quick, quick.replace("quick", "other").replace("ridge", "grnn")]
    with ThreadPoolExecutor(2) as threads:
        comparison = ls.compare(drum, recipes=recipes, executor=(relay := Relay(threads)))
    assert any(b"Features" in job for job in relay.jobs)
    assert comparison.scores["interval"] == ls.compare(drum, recipes=recipes).scores["interval"]


def test_a_lost_job_ends_the_call_and_cancels_the_rest(drum):
    futures = []

    class Failing(Executor):
        """Checks the files, leaves the next job waiting, and loses the one after."""

        def submit(self, function, job):
            futures.append(future := Future())
            if len(futures) == 1:
                future.set_result(function(job))
            if len(futures) == 3:
                future.set_exception(ConnectionError("lost"))
            return future

    with pytest.raises(ConnectionError, match="lost"):
        ls.train(drum, recipe=RECIPE, executor=Failing())
    assert all(future.cancelled() for future in [futures[1], *futures[3:]])


def test_a_worker_of_another_version_says_so(drum):
    def aged(index, function, job):
        return function, job.replace(ls.__version__.encode(), b"9" * len(ls.__version__), 1)

    with (
        ThreadPoolExecutor(1) as threads,
        pytest.raises(ValueError, match=f"loadsift is {ls.__version__} here, but 99"),
    ):
        ls.train(drum, recipe=RECIPE, executor=Relay(threads, aged))


def test_dask_reads_a_mended_file_again(drum, quick, client, tmp_path):
    shutil.copytree(drum, copy := tmp_path / "drum")
    sound = (last := sorted(copy.glob("runs/*"))[-1]).read_bytes()
    last.write_text("nothing\n")
    # The error keeps the futures alive, as a notebook's last traceback does.
    with pytest.raises(ValueError, match=last.name) as kept:
        ls.features(copy, recipe=quick, executor=client.get_executor())
    last.write_bytes(sound)
    assert ls.features(copy, recipe=quick, executor=client.get_executor()).to_pandas().size > 0
    del kept


def test_no_two_calls_look_alike_to_dask(drum, quick):
    tokens = []

    def note(index, function, job):
        tokens.append(tokenize(function, job))
        return function, job

    with ThreadPoolExecutor(1) as threads:
        for _ in range(2):
            ls.features(drum, recipe=quick, executor=Relay(threads, note))
    assert len(set(tokens)) == len(tokens) > 1


def test_the_cluster_listens_on_loopback_only(client):
    processes = [psutil.Process(pid) for pid in [os.getpid(), *client.run(os.getpid).values()]]
    listening = [one for process in processes for one in process.net_connections() if one.status == "LISTEN"]
    assert len(set(processes)) == 3
    assert {one.laddr.ip for one in listening} == {"127.0.0.1"}


def test_dask_gives_the_same_model(drum, local, client):
    assert contents(ls.train(drum, recipe=RECIPE, executor=client)) == local


@pytest.mark.parametrize("moment", [0, 1], ids=["when checked", "when extracted"])
def test_a_bad_file_on_a_worker_is_named(drum, client, tmp_path, moment):
    copy = shutil.copytree(drum, tmp_path / "drum")
    victim = sorted(copy.glob("runs/*"))[-1]
    lines = victim.read_text().splitlines()

    def spoil(index, function, job):
        if index == moment:
            victim.write_text("\n".join([*lines[:99], "0.1,2,3,4", *lines[100:]]))
        return function, job

    with pytest.raises(ValueError, match=f"{victim.name}: line 100") as remote:
        ls.train(copy, recipe=RECIPE, executor=Relay(client.get_executor(), spoil))
    with pytest.raises(ValueError) as usual:
        ls.read(victim)
    assert str(usual.value) in str(remote.value)


def test_the_model_is_the_same_when_a_worker_is_killed_midway(drum, local, client, tmp_path):
    mark = tmp_path / "killed"

    def die_once(function, job):
        if not mark.exists():
            mark.write_text(get_worker().address)
            psutil.Process().kill()
        return function(job)

    def deadly(index, function, job):
        return (die_once, function, job) if index == 3 else (function, job)

    assert contents(ls.train(drum, recipe=RECIPE, executor=Relay(client.get_executor(), deadly))) == local
    assert mark.read_text() not in client.nthreads()
