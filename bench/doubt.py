"""Measures on real recordings whether a model knows its limits, and prints a Markdown table.

For each task and each of its folds, a model is trained without that fold and then shown the fold's recordings:
as they are, and broken in three ways. `train`'s own score on the whole set stands beside the score from outside.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from timing import print_table

SHARED = Path(os.environ["LOADSIFT_SHARED"]).resolve()
sys.path.insert(0, str(SHARED / "bench"))
sys.dont_write_bytecode = True
import tasks  # noqa: E402
from accuracy import LOCATORS  # noqa: E402

BREAKS = ["dead sensor", "tenfold gain", "another machine"]


def broken(samples: Any, fault: str, stranger: Any) -> Any:
    """The first channel alone is dead or amplified. The other machine is brought to this one's mean and spread."""
    if fault == "another machine":
        stranger = np.resize(stranger - stranger.mean(), samples.shape) / stranger.std()
        return stranger * samples.std(1, keepdims=True) + samples.mean(1, keepdims=True)
    return np.vstack([samples[:1] * (10 if fault == "tenfold gain" else 0), samples[1:]])


def measure(task: Any, strangers: list[Any], options: argparse.Namespace, folder: Path) -> list[str]:
    def loadsift(*arguments: object) -> list[Any]:
        command = [options.bin, *map(str, arguments), "--json", "--quiet"]
        return [json.loads(line) for line in subprocess.check_output(command, text=True).splitlines()]

    def train(rows: pd.DataFrame, *flags: str) -> Any:
        rows[[*locators, "group", task.target]].to_csv(folder / "train.csv", index=False)
        return loadsift(
            "train", folder / "train.csv", "--task", task.kind, "--recipe", options.recipe, "-o", model, *flags
        )

    manifest, model = task.manifest, folder / "m.loadsift"
    locators = [column for column in LOCATORS if column in manifest]
    channels = manifest.channels[0].split(";")
    verdicts, flagged = {}, defaultdict(list)
    for _, test in manifest.groupby("fold"):
        train(manifest.drop(test.index), "--no-evaluate")
        test[locators].to_csv(folder / "test.csv", index=False)
        verdicts |= dict(zip(test.index, loadsift("predict", model, folder / "test.csv"), strict=True))
        flagged["ordinary"] += loadsift("predict", model, folder / "test.csv", "--windows")
        some = replace(task, manifest=test.iloc[:: 1 + len(test) // 20])
        for fault in BREAKS:
            files = []
            for index, samples in enumerate(some.recordings()):
                files.append(folder / f"{index}.csv")
                changed = broken(samples, fault, strangers[index % len(strangers)])
                pd.DataFrame(changed.T, columns=channels).to_csv(files[-1], index=False)
            flagged[fault] += loadsift("predict", model, *files, "--windows", "--sample-rate", test.sample_rate.iloc[0])

    said, truth = pd.DataFrame.from_dict(verdicts, orient="index").sort_index(), manifest[task.target]
    own = train(manifest)[0]["evaluation"]["recordings"]
    low, high = own["interval"]
    if task.kind == "classify":
        scores = [f"{(said.prediction == truth).mean():.1%}", f"{own['accuracy']:.1%} ({low:.1%} to {high:.1%})"]
        doubt = f"mean confidence {said.confidence.mean():.0%}"
    else:
        rmse = np.sqrt(np.mean((said.prediction - truth) ** 2))
        scores = [f"RMSE {rmse:.3g}", f"{own['rmse']:.3g} ({low:.3g} to {high:.3g})"]
        held = sum(a <= value <= b for (a, b), value in zip(said.interval, truth, strict=True))
        doubt = f"intervals hold {held / len(truth):.0%} ({held} of {len(truth)})"
    shares = [f"{np.mean([line['unfamiliar'] for line in lines]):.0%}" for lines in flagged.values()]
    return [task.name, *scores, doubt, *shares]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*")
    parser.add_argument("--bin", default="target/release/loadsift")
    parser.add_argument("--recipe", default="auto")
    options = parser.parse_args()
    known = list(tasks.load(SHARED / "data", []))
    samples = {task.manifest.file[0]: next(task.recordings())[0] for task in known}
    with tempfile.TemporaryDirectory() as folder:
        rows = (
            measure(task, [x for file, x in samples.items() if file != task.manifest.file[0]], options, Path(folder))
            for task in known
            if not options.tasks or task.name in options.tasks
        )
        print_table(["Task", "Score from outside", "`train`'s score", "Doubt", "Unfamiliar: ordinary", *BREAKS], rows)


if __name__ == "__main__":
    main()
