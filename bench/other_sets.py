"""Writes seven public time-series sets as a data folder for `accuracy.py`.

    pip install sktime && python bench/other_sets.py DIR
    python $LOADSIFT_SHARED/bench/accuracy.py peers --save --data DIR
    python $LOADSIFT_SHARED/bench/accuracy.py loadsift --data DIR

They are from the UCR and UEA archives, and come with aeon and sktime. They state no groups, so each series is its own.
"""

import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
from aeon.datasets import load_from_ts_file

SETS = {
    "sktime": ["ACSF1", "PLAID", "OSULeaf"],
    "aeon": ["BasicMotions", "GunPoint", "ArrowHead", "PickupGestureWiimoteZ"],
}


def write(package: str, name: str, folder: Path) -> None:
    spec = find_spec(package)
    assert spec and spec.origin, f"{package} is not installed"
    source = Path(spec.origin).parent / "datasets" / "data" / name
    halves = [load_from_ts_file(str(source / f"{name}_{half}.ts")) for half in ("TRAIN", "TEST")]
    series, labels = ([one for half in halves for one in half[part]] for part in (0, 1))
    channels = [f"s{at}" for at in range(len(series[0]))]
    folder.mkdir(parents=True)
    rows = []
    for rank, at in enumerate(np.lexsort((np.random.default_rng(0).random(len(labels)), labels))):
        pd.DataFrame(series[at].T, columns=channels).to_csv(folder / f"{at}.csv", index=False)
        rows.append([f"{at}.csv", ";".join(channels), 100, at, f"c{labels[at]}", rank % 5])
    manifest = pd.DataFrame(rows, columns=["file", "channels", "sample_rate", "group", "y", "fold"])
    manifest.to_csv(folder / "manifest.csv", index=False)


if __name__ == "__main__":
    root = Path(sys.argv[1])
    for package, names in SETS.items():
        for name in names:
            write(package, name, root / name)
    tasks = [[name, name, "y", "classify"] for names in SETS.values() for name in names]
    pd.DataFrame(tasks, columns=["name", "folder", "target", "kind"]).to_csv(root / "tasks.csv", index=False)
