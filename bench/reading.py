"""Time and memory for reading a large CSV file, beside its peers, and memory for training on a growing data set.

    python bench/reading.py [--megabytes 500] [--threads N] [--bin target/release/loadsift]

A reader's time is that of its call alone, without starting Python; that of `inspect` is the whole command's, with its
statistics and checks. Memory is the peak of the whole process. The signals are random noise.
"""

import argparse
import os
import random
import sys
import tempfile
import wave
from collections.abc import Iterator
from pathlib import Path

from timing import MEGABYTE, duration, limit_threads, machine, print_table, ratio, run

CHANNELS = 4
BLOCK_ROWS = 10_000
ROUNDS = 3
#: What each reader imports, and its call on `path`.
READERS = {
    "loadsift": ("loadsift", "loadsift.read(path).channels"),
    "pandas": ("pandas", "pandas.read_csv(path)"),
    "pandas on pyarrow": ("pandas, pyarrow.csv", "pandas.read_csv(path, engine='pyarrow')"),
    "Polars": ("polars", "polars.read_csv(path)"),
}
JOB = """
import sys, time, {}
path, start = sys.argv[1], time.perf_counter()
table = {}
print(time.perf_counter() - start, len(table["x0"]), table["x0"].mean())
"""
RECIPE = '[window]\nlength = 1024\n[[features]]\nfamily = "band-energies"\nbands = 8\n[model]\nmethod = "ridge"\n'


def write_csv(path: Path, megabytes: float) -> int:
    """Writes a log of times and channels, and gives its rows. One block of values repeats, to save time."""

    random.seed(0)
    values = ["".join(f",{random.gauss():.6f}" for _ in range(CHANNELS)) for _ in range(BLOCK_ROWS)]
    block = "".join(f"S.{row:04}{cells}\n" for row, cells in enumerate(values))
    with path.open("w") as file:
        file.write("time" + "".join(f",x{channel}" for channel in range(CHANNELS)) + "\n")
        seconds = 0
        while file.tell() < megabytes * MEGABYTE:
            file.write(block.replace("S", str(seconds)))
            seconds += 1
    return seconds * BLOCK_ROWS


def reading(binary: Path, path: Path, rows: int) -> Iterator[list[str]]:
    samples = 8 * rows * CHANNELS / MEGABYTE
    results = {}
    for name, (modules, call) in READERS.items():
        runs = (run(sys.executable, "-c", JOB.format(modules, call), path) for _ in range(ROUNDS))
        results[name] = min(result._replace(seconds=float(result.output.split()[0])) for result in runs)
    answers = [[float(word) for word in result.output.split()[1:]] for result in results.values()]
    assert all(length == rows and abs(mean - answers[0][1]) < 1e-9 for length, mean in answers)
    results["`loadsift inspect`"] = min(run(binary, "inspect", path) for _ in range(ROUNDS))
    for name, (seconds, megabytes, _) in results.items():
        faster = "" if "loadsift" in name else ratio(seconds, results["loadsift"].seconds)
        yield [name, duration(seconds), faster, f"{megabytes:.0f} MB", f"{megabytes / samples:.2f}"]


def training(binary: Path, folder: Path, megabytes: float) -> Iterator[list[str]]:
    """Class folders of 16-bit WAV files, each of which is 2 MB in memory."""

    (folder / "recipe.toml").write_text(RECIPE)
    for count in [round(megabytes / 2), round(megabytes / 2) * 10]:
        for index in range(count):
            path = folder / "set" / f"class{index % 2}" / f"{index}.wav"
            path.parent.mkdir(parents=True, exist_ok=True)
            with wave.open(str(path), "wb") as file:
                file.setparams((1, 2, 10_000, 0, "NONE", ""))
                file.writeframes(random.randbytes(2 * 250_000))
        options = ["--recipe", folder / "recipe.toml", "--no-evaluate", "--quiet", "-o", folder / "m.loadsift"]
        result = run(binary, "train", folder / "set", *options)
        yield [str(count), f"{2 * count} MB", f"{result.megabytes:.0f} MB", duration(result.seconds)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--megabytes", type=float, default=500)
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--bin", type=Path, default=Path(__file__).parent.parent / "target/release/loadsift")
    args = parser.parse_args()
    limit_threads(args.threads)
    print(f"{machine()}; {args.threads} threads\n")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "log.csv"
        rows = write_csv(path, args.megabytes)
        print(f"{path.stat().st_size / MEGABYTE:.0f} MB of CSV: {rows:,} rows of a time and {CHANNELS} channels\n")
        header = ["Reader", "Time", "loadsift is faster by", "Peak memory", "Memory / samples"]
        print_table(header, reading(args.bin, path, rows))
        path.unlink()
        header = ["Recordings", "Their samples", "Peak memory of `train`", "Time"]
        print_table(header, training(args.bin, Path(folder), args.megabytes / 5))


if __name__ == "__main__":
    main()
