"""Runs each paper's study on its simulated rig or on a real data set, and prints the results as Markdown tables.

    python bench/papers.py                                    # the three rigs
    LOADSIFT_SHARED=DIR python bench/papers.py itsc cwru mfpt    # real recordings; these take minutes

A study holds its paper's own recipe as one row, which scores as it does under `loadsift train`.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

from timing import duration, machine, print_table

RIGS = ["drum", "rotor", "screen"]
REAL = {
    "itsc": ("drum", ["--target", "state"]),
    "cwru": ("rotor", ["--target", "load"]),
    "mfpt": ("screen", ["--target", "load_lb", "--task", "regress"]),
}
FORMATS = {"plain": "{:.4g}", "share": "{:.2%}", "count": "{:.0f}", "seconds": "{:.4f}"}


def compare(binary: str, name: str) -> list[dict[str, Any]]:
    with tempfile.TemporaryDirectory() as scratch:
        if name in REAL:
            (study, options), data = REAL[name], Path(os.environ["LOADSIFT_SHARED"], "data", name)
        else:
            study, options, data = name, [], Path(scratch)
            subprocess.run([binary, "simulate", name, "-o", data], check=True, capture_output=True)
        protocol = ["--paper-protocol"] if study == "screen" else []
        command = [binary, "compare", str(data), "--study", study, "--json", *options, *protocol]
        return [json.loads(line) for line in subprocess.check_output(command, text=True).splitlines()]


def print_scores(rows: list[dict[str, Any]]) -> None:
    baseline = rows[0]["evaluation"]["baseline"]
    measure, heading, shown = ("rmse", "RMSE", "{:.4g}") if "rmse" in baseline else ("accuracy", "Accuracy", "{:.1%}")

    def with_interval(score: dict[str, Any]) -> list[str]:
        return [shown.format(score[measure]), " to ".join(map(shown.format, score["interval"] or []))]

    def cells(row: dict[str, Any]) -> list[str]:
        times = [duration(row[key]) for key in ["train_seconds", "predict_seconds"]]
        return [
            row["recipe"],
            *with_interval(row["evaluation"]["recordings"]),
            shown.format(row["training_score"]),
            *times,
        ]

    header = ["Recipe", heading, "95% interval", "On training data", "Train", "Predict"]
    print_table(header, [*map(cells, rows), ["baseline", *with_interval(baseline), "", "", ""]])


def print_further(table: dict[str, Any]) -> None:
    def cells(line: dict[str, Any]) -> list[str]:
        values = zip(table["columns"], line["values"], strict=True)
        return [line["name"], *("-" if x is None else FORMATS[column["unit"]].format(x) for column, x in values)]

    print(f"### {table['title']}\n\n{table['note']}\n")
    header = [table["corner"], *(column["name"] for column in table["columns"])]
    print_table(header, map(cells, table["rows"] + table["footer"]))


def children_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("runs", nargs="*", default=RIGS, metavar="RUN", help=", ".join([*RIGS, *REAL]))
    parser.add_argument("--bin", default="target/release/loadsift", help="the loadsift command")
    parser.add_argument("--tables", action="store_true", help="also print each study's further tables")
    arguments = parser.parse_args()
    if unknown := set(arguments.runs) - {*RIGS, *REAL}:
        parser.error(f"no such run: {', '.join(sorted(unknown))}")
    if set(arguments.runs) & set(REAL) and not os.environ.get("LOADSIFT_SHARED"):
        parser.error("real data sets are found in $LOADSIFT_SHARED/data, and that is not set")

    print(f"{machine()}\n")
    for name in arguments.runs:
        wall, processor = time.perf_counter(), children_seconds()
        rows = compare(arguments.bin, name)
        took = (
            f"{duration(time.perf_counter() - wall)}, and {duration(children_seconds() - processor)} of processor time"
        )
        title = f"The {REAL[name][0]} study on {name}" if name in REAL else f"The {name} study on its simulated rig"
        print(f"## {title}\n\nIt took {took}.\n")
        print_scores(rows)
        for table in rows[-1].get("tables", []) if arguments.tables else []:
            print_further(table)


if __name__ == "__main__":
    main()
