"""Times `loadsift monitor` on simulated rigs, and prints Markdown tables.

Latency is a round trip: from writing a window into the monitor's pipe to reading its verdict. The peer has no pipe to
cross. Throughput is that of whole commands on one CSV file. Channels are counted from the processor time of all the
monitor's threads on raw samples, with no overlap between windows.
"""

import argparse
import json
import resource
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from timing import duration, limit_threads, machine, print_table, ratio, side_by_side

DRUM_RECIPE = "ceemdan-kpca-svm"
RIGS = {DRUM_RECIPE: "drum", "eemd-bp": "rotor", "wpee-kpca-grnn": "screen", "auto": "drum"}
CHEAP_RECIPE = 'window.length = 64\nfeatures = [{ family = "time" }]\nscale.method = "standard"\nmodel.method = "ridge"'
CHANNEL_RATE = 12_000
MOST_SAMPLES = 2_000_000

Array = Any


@dataclass
class Trained:
    """A model, and the recordings that it was trained on, joined end to end."""

    command: list[str]
    path: Path
    samples: Array
    labels: Array
    sample_rate: float

    def line(self, verb: str, *arguments: object) -> list[str]:
        return [*self.command, verb, str(self.path), *map(str, arguments)]

    def run(self, verb: str, *arguments: object, stdin: Path | None = None) -> list[bytes]:
        with (stdin or self.path).open("rb") as source:
            done = subprocess.run(self.line(verb, *arguments), stdin=source, capture_output=True, check=True)
        return done.stdout.splitlines()

    @contextmanager
    def monitor(self) -> Iterator[tuple[int, IO[bytes], IO[bytes]]]:
        """The process id and the pipes of a monitor of raw samples."""
        line = self.line("monitor", "--format=f64", "--timeout=600")
        with subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            assert process.stdin and process.stdout
            yield process.pid, process.stdin, process.stdout

    def windows(self) -> Array:
        """The samples, with a row for each of the model's windows."""
        raw = self.path.with_suffix(".f64")
        self.samples[:20_000].tofile(raw)
        length = json.loads(self.run("monitor", "--format=f64", stdin=raw)[1])["start"]
        return self.samples[: len(self.samples) // length * length].reshape(-1, length)


def train(command: list[str], recipe: str, rig: str, folder: Path) -> Trained:
    import numpy as np
    import pandas as pd

    data, model = folder / rig, folder / "model.loadsift"
    for arguments in (["simulate", rig, "-o", data], ["train", data, "--recipe", recipe, "--no-evaluate", "-o", model]):
        subprocess.run([*command, *map(str, arguments)], check=True, stdout=subprocess.DEVNULL)
    runs = pd.read_csv(data / "manifest.csv")
    signals = [pd.read_csv(data / file, comment="#").iloc[:, 1] for file in runs.file]
    labels = np.repeat(runs.iloc[:, -1].to_numpy(), [len(signal) for signal in signals])
    return Trained(command, model, np.concatenate(signals), labels, float(runs.sample_rate[0]))


def latencies(judge: Callable[[Array], object], windows: Array, seconds: float) -> list[float]:
    """The time that each window takes, after one to warm up."""
    judge(windows[0])
    times: list[float] = []
    while sum(times) < seconds or len(times) < 5:
        start = time.perf_counter()
        judge(windows[len(times) % len(windows)])
        times.append(time.perf_counter() - start)
    return times


def monitor_latencies(trained: Trained, windows: Array, seconds: float) -> list[float]:
    with trained.monitor() as (_, samples, verdicts):

        def judge(window: Array) -> None:
            samples.write(window.tobytes())
            samples.flush()
            assert b'"prediction"' in verdicts.readline()

        return latencies(judge, windows, seconds)


def peer_latencies(trained: Trained, windows: Array, seconds: float) -> list[float]:
    import drum_peer
    import numpy as np

    # Denoising hardly changes what the fitted steps cost to apply, so the fit goes without it.
    rows = drum_peer.paper_features(windows[:, None], trained.sample_rate)
    pipeline = drum_peer.pipeline().fit(rows, np.array(trained.labels[:: windows.shape[1]], dtype=str))
    return latencies(lambda x: pipeline.predict([drum_peer.features(x, trained.sample_rate)]), windows, seconds)


def children_time() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def throughput(trained: Trained, windows: Array, count: int) -> list[str]:
    """The channels that one core sustains, and the windows a second of `monitor` and of `predict`."""
    import numpy as np

    samples = np.resize(windows, count * windows.shape[1])
    raw, text = trained.path.with_suffix(".f64"), trained.path.with_suffix(".csv")
    samples.tofile(raw)
    text.write_text("\n".join(map(str, samples.tolist())))

    def judge_all(verb: str, *arguments: object, stdin: Path | None = None) -> Callable[[], None]:
        def job() -> None:
            assert len(trained.run(verb, *arguments, stdin=stdin)) == count

        return job

    [core] = side_by_side([judge_all("monitor", "--format=f64", stdin=raw)], budget=1, clock=children_time)
    predict = judge_all("predict", text, "--windows", "--json", f"--sample-rate={trained.sample_rate}")
    live, batch = side_by_side([judge_all("monitor", stdin=text), predict], budget=2)
    channels = len(samples) / core / CHANNEL_RATE
    return [f"{channels:,.1f}", f"{count / live:,.0f}", f"{count / batch:,.0f}", f"{batch / live:.0%}"]


def memory(trained: Trained, total: int) -> Iterator[list[str]]:
    """The monitor's resident memory as it works through `total` windows."""
    windows = trained.windows()[:1000]
    with trained.monitor() as (process, samples, verdicts):

        def send() -> None:
            for _ in range(total // len(windows)):
                samples.write(windows.tobytes())
            samples.flush()

        threading.Thread(target=send, daemon=True).start()
        for seen in range(1, total + 1):
            assert verdicts.readline()
            if seen in (total // 100, total // 10, total // 2, total):
                pages = int(Path(f"/proc/{process}/statm").read_text().split()[1])
                yield [f"{seen:,}", f"{pages * resource.getpagesize() / 2**20:.1f} MiB"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", default="target/release/loadsift")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=2, help="time spent on each latency")
    parser.add_argument("--recipes", nargs="*", choices=RIGS, default=list(RIGS))
    options = parser.parse_args()
    limit_threads(options.threads)
    import numpy as np

    command = [options.bin, "--quiet", f"--threads={options.threads}"]
    against_peer = []

    def measure(recipe: str, folder: Path) -> list[object]:
        trained = train(command, recipe, RIGS[recipe], folder)
        windows = trained.windows()
        times = monitor_latencies(trained, windows, options.seconds)
        median, slow = np.quantile(times, [0.5, 0.99])
        if recipe == DRUM_RECIPE:
            theirs = float(np.median(peer_latencies(trained, windows, options.seconds)))
            against_peer.append([recipe, duration(theirs), duration(median), ratio(theirs, median)])
        count = min(max(round(0.6 / median), 8), MOST_SAMPLES // windows.shape[1])
        latency = [len(times), duration(median), duration(slow)]
        return [recipe, windows.shape[1], *latency, *throughput(trained, windows, count)]

    print(f"{machine()}; threads: {options.threads}; simulated signals\n")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        header = ["Recipe", "Window", "Timed", "Median latency", "99th percentile", "12 kHz channels a core"]
        header += ["`monitor`, windows/s", "`predict`, windows/s", "Share"]
        print_table(header, (measure(recipe, folder) for recipe in options.recipes))
        print_table(["Median latency", "modewise and scikit-learn", "loadsift", "Lower by"], against_peer)
        cheap = folder / "cheap.toml"
        cheap.write_text(CHEAP_RECIPE)
        print_table(["Windows judged", "Resident memory"], memory(train(command, str(cheap), "drum", folder), 10**6))


if __name__ == "__main__":
    main()
