"""Measures how whole commands grow with their input and with threads, on generated signals. Prints Markdown tables."""

import argparse
import tempfile
import wave
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from timing import duration, machine, print_table, ratio, run

RATE, WINDOW, FILES = 12_000, 256, 100
RIGS = {"ceemdan-kpca-svm": "drum", "eemd-bp": "rotor", "wpee-kpca-grnn": "screen", "auto": "drum"}


def write_tone(path: Path, hz: float, samples: int, random: np.random.Generator) -> None:
    """A tone in noise, written a block at a time so that this process stays small beside the one measured."""
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, samples, "NONE", ""))
        for start in range(0, samples, 100_000):
            time = np.arange(start, min(start + 100_000, samples)) / RATE
            signal = np.sin(2 * np.pi * hz * time) + random.normal(size=len(time))
            file.writeframes((3000 * signal).astype("<i2").tobytes())


def growth(binary: str, folder: Path) -> Iterator[list[str]]:
    random = np.random.default_rng(0)

    def row(job: str, size: str, *arguments: object) -> list[str]:
        seconds, megabytes, _ = run(binary, *arguments, "--quiet")
        return [job, size, duration(seconds), f"{megabytes:,.0f} MB"]

    for file in range(FILES):
        write_tone(folder / f"{file}.wav", 500 + 400 * (file % 4), 1000 * WINDOW, random)
    for recipe in ["auto", "wpee-kpca-grnn"]:
        for windows in [10_000, 100_000]:
            # Each window is a recording of its own, so that no cap leaves any out.
            stretches = ((at % FILES, at // FILES * WINDOW) for at in range(windows))
            lines = (f"{file}.wav,{start},{WINDOW},load {file % 4}\n" for file, start in stretches)
            (folder / "set.csv").write_text("file,start,length,load\n" + "".join(lines))
            arguments = ["train", folder / "set.csv", "--recipe", recipe, "--no-evaluate", "-o", folder / recipe]
            yield row(f"`train --no-evaluate`, `{recipe}`", f"{windows:,} windows of {WINDOW}", *arguments)
    for samples in [10_000_000, 100_000_000]:
        write_tone(folder / "long.wav", 900, samples, random)
        yield row("`predict`, `auto`", f"{samples:,} samples", "predict", folder / "auto", folder / "long.wav")


def scaling(binary: str, folder: Path, threads: int) -> Iterator[list[str]]:
    for recipe, rig in RIGS.items():
        run(binary, "simulate", rig, "--runs", 3 if rig == "rotor" else 20, "-o", folder / rig)
        train = [binary, "train", folder / rig, "--recipe", recipe, "--quiet", "-o", folder / "m.loadsift"]
        one, many = (min(run(*train, "--threads", count).seconds for _ in range(2)) for count in (1, threads))
        yield [f"`{recipe}`", rig, duration(one), duration(many), ratio(one, many)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", default="target/release/loadsift")
    parser.add_argument("--threads", type=int, default=2, help="to compare with one")
    parser.add_argument("--only", choices=["growth", "threads"])
    options = parser.parse_args()
    print(f"{machine()}\n")
    with tempfile.TemporaryDirectory() as folder:
        if options.only != "growth":
            header = ["`train` with", "Simulated rig", "One thread", f"{options.threads} threads", "Faster by"]
            print_table(header, scaling(options.bin, Path(folder), options.threads))
        if options.only != "threads":
            print_table(["Job", "Size", "Time", "Peak memory"], growth(options.bin, Path(folder)))


if __name__ == "__main__":
    main()
