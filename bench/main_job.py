"""Times the main job beside modewise and scikit-learn, and prints a Markdown table.

The job is 200 windows of 600 samples of the simulated drum: features, one five-fold search over the recipe's grid, and
the last fit. loadsift's time is that of the whole `train` command; the peer starts with its samples in memory.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

from timing import duration, limit_threads, machine, print_table, ratio, side_by_side


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", default="target/release/loadsift")
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    limit_threads(options.threads)
    import drum_peer
    import numpy as np
    import pandas as pd

    def loadsift(*arguments: object) -> None:
        command = [options.bin, *map(str, arguments), "--quiet", f"--threads={options.threads}"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)

    with tempfile.TemporaryDirectory() as folder:
        loadsift("simulate", "drum", "-o", folder)
        runs = pd.read_csv(Path(folder, "manifest.csv"))
        windows = np.array([pd.read_csv(Path(folder, file), comment="#").iloc[:, 1] for file in runs.file])
        windows = windows.reshape(200, 600)
        loads, groups = (np.repeat(runs[column].factorize()[0], 5) for column in ("load", "group"))

        def peer() -> None:
            drum_peer.search(drum_peer.features(windows, 1000.0), loads, groups, options.threads)

        def ours() -> None:
            loadsift("train", folder, "--recipe=ceemdan-kpca-svm", "--no-evaluate", "-o", Path(folder, "m.loadsift"))

        their_time, our_time = side_by_side([peer, ours], budget=3)

    print(f"{machine()}\n")
    row = [options.threads, duration(their_time), duration(our_time), ratio(their_time, our_time)]
    print_table(["Threads", "modewise and scikit-learn", "loadsift", "Faster by"], [row])


if __name__ == "__main__":
    main()
