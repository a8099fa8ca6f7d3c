"""Time and memory for reading a large CSV file, beside pandas, and memory for training on a growing data set.

    python bench/reading.py [--megabytes 500] [--threads N] [--bin target/release/loadsift]

loadsift's time is that of the whole `inspect` command, with its statistics and checks. A peer's is that of its read
alone, without starting Python. Memory is the peak of the whole process. The signals are random noise.
"""

import argparse
import importlib.util
import json
import os
import random
import sys
import tempfile
import wave
from collections.abc import Iterator
from pathlib import Path

from timing import MEGABYTE, Run, duration, limit_threads, machine, print_table, ratio, run

CHANNELS = 4
BLOCK_ROWS = 10_000
ROUNDS = 2
PEERS = {"pandas": "c", "pandas on pyarrow": "pyarrow"}
PEER_JOB = """
import sys, time, pandas
start = time.perf_counter()
table = pandas.read_csv(sys.argv[1], engine=sys.argv[2])
print(time.perf_counter() - start, len(table), table["x0"].mean())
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
    ours = min(run(binary, "inspect", path, "--json") for _ in range(ROUNDS))
    channel = json.loads(ours.output)["channels"][0]

    def row(name: str, result: Run) -> list[str]:
        memory = [f"{result.megabytes:.0f} MB", f"{result.megabytes / samples:.2f}"]
        return [name, duration(result.seconds), ratio(result.seconds, ours.seconds), *memory]

    yield row("loadsift", ours)
    for name, engine in PEERS.items():
        if engine == "c" or importlib.util.find_spec(engine):
            runs = (run(sys.executable, "-c", PEER_JOB, path, engine) for _ in range(ROUNDS))
            theirs = min(result._replace(seconds=float(result.output.split()[0])) for result in runs)
            _, length, mean = map(float, theirs.output.split())
            assert length == channel["length"] == rows and abs(mean - channel["mean"]) < 1e-9
            yield row(name, theirs)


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
