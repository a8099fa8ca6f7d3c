"""Times the feature families beside aeon, NumPy, SciPy and PyWavelets, and prints a Markdown table.

loadsift runs in the `extract` example, which this builds. Its times include a request and an answer through pipes.
"""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from timing import duration, limit_threads, machine, print_table, ratio, side_by_side

ROOT = Path(__file__).resolve().parent.parent
RATE = 1000.0
Rows = Any


def build() -> str:
    command = "cargo build --quiet --release -p loadsift-signal --example extract --message-format json"
    messages = subprocess.run(command.split(), cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout.splitlines()
    return next(path for line in messages if (path := json.loads(line).get("executable")))


@contextmanager
def extractor(program: str, families: list[str], windows: Rows) -> Iterator[Callable[[str], Rows]]:
    """A function that sends the example a request: `extract`, `fit`, or `rows`, which also returns them."""
    import numpy as np

    count, channels, length = windows.shape
    layout = {"channels": [f"ch{i + 1}" for i in range(channels)], "sample_rate": RATE, "length": length}
    with tempfile.TemporaryDirectory() as folder:
        windows.tofile(path := Path(folder, "windows"))
        command = [program, json.dumps(layout), json.dumps([{"family": name} for name in families]), str(path)]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:

            def ask(request: str) -> Rows:
                assert child.stdin and child.stdout
                child.stdin.write(f"{request}\n".encode())
                child.stdin.flush()
                width = int(child.stdout.readline().split()[0])
                if request != "rows":
                    return None
                return np.frombuffer(child.stdout.read(8 * count * width)).reshape(count, width)

            yield ask


def log_spectrum(x: Rows) -> Rows:
    import numpy as np
    from scipy import signal

    return np.log(signal.periodogram(x, window="hann")[1][:, 0, 1:] / x.shape[-1])


def measure(program: str, threads: int, budget: float) -> Iterator[list[str]]:
    import numpy as np
    from aeon.transformations.collection.convolution_based import MiniRocket
    from drum_peer import paper_features

    random = np.random.default_rng(0)
    drum_features = partial(paper_features, sample_rate=RATE)

    def row(job: str, windows: Rows, peer: str, theirs: Callable[[], object], ours: Callable[[], object]) -> list[str]:
        their_time, our_time = side_by_side([theirs, ours], budget)
        size = " × ".join(f"{n:,}" for n in windows.shape)
        return [job, size, peer, duration(their_time), duration(our_time), ratio(their_time, our_time)]

    for job, families, peer, function in [
        ("The drum paper's 29 features", ["time", "frequency", "packet-energies"], "SciPy, PyWavelets", drum_features),
        ("Log spectrum", ["log-spectrum"], "SciPy", log_spectrum),
    ]:
        for shape in [(200, 1, 600), (200, 1, 8192)]:
            x = 3 + random.normal(size=shape)
            with extractor(program, families, x) as ask:
                np.testing.assert_allclose(ask("rows"), function(x), rtol=1e-6, atol=1e-6)
                yield row(job, x, peer, partial(function, x), partial(ask, "extract"))

    for shape in [(100, 1, 600), (50, 3, 1000), (20, 1, 8192)]:
        x = random.normal(size=shape)
        rocket = MiniRocket(random_state=0, n_jobs=threads)
        with extractor(program, ["minirocket"], x) as ask:
            # This also compiles aeon's kernels, outside the timing.
            assert ask("rows").shape == rocket.fit_transform(x).shape
            yield row("MiniRocket, transform", x, "aeon", partial(rocket.transform, x), partial(ask, "extract"))
            yield row("MiniRocket, fit too", x, "aeon", partial(rocket.fit_transform, x), partial(ask, "fit"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--budget", type=float, default=0.5, help="seconds that each side of a row may repeat for")
    options = parser.parse_args()
    limit_threads(options.threads)
    program = build()
    print(f"{machine()}; threads: {options.threads}\n")
    header = ["Job", "Windows × channels × samples", "Peer", "Peer's time", "loadsift", "Faster by"]
    print_table(header, measure(program, options.threads, options.budget))


if __name__ == "__main__":
    main()
