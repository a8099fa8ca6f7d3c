"""Times `loadsift.read` on each file format beside that format's quickest reader, and prints a Markdown table.

    python bench/formats.py [--processor-time]

Each file holds random noise, and is in the page cache. Every side may use all cores, unless RAYON_NUM_THREADS and
POLARS_MAX_THREADS say otherwise. The last column is for a file of 16 channels, of which loadsift reads one and the peer
all.
"""

import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import h5py
import loadsift
import nptdms
import numpy as np
import pandas as pd
import polars as pl
import soundfile
from scipy import io
from timing import duration, machine, print_table, ratio, side_by_side

SAMPLES = 6_000_000
Writer = Callable[[pd.DataFrame, Path], Any]


def columns(table: pd.DataFrame) -> dict[str, Any]:
    return {name: table[name].to_numpy() for name in table}


def write_hdf5(table: pd.DataFrame, path: Path, **options: Any) -> None:
    with h5py.File(path, "w") as file:
        for name, column in columns(table).items():
            file.create_dataset(name, data=column, **options)


def read_hdf5(path: Path) -> Any:
    with h5py.File(path) as file:
        return [column[:] for column in file.values()]


def write_tdms(table: pd.DataFrame, path: Path) -> None:
    with nptdms.TdmsWriter(path) as file:
        for start in range(0, len(table), 10_000):
            parts = columns(table[start : start + 10_000]).items()
            file.write_segment([nptdms.ChannelObject("rig", name, part) for name, part in parts])


def read_tdms(path: Path) -> Any:
    return [channel[:] for channel in nptdms.TdmsFile.read(path)["rig"].channels()]


def write_csv(table: pd.DataFrame, path: Path) -> None:
    pl.from_pandas(table).write_csv(path)


def dated(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(time=pd.date_range("2024-01-01", periods=len(table), freq="ms"))


#: The file, its suffix, how to write a table to it, and the peer's name and call.
CASES: list[tuple[str, str, Writer, str, Callable[[Path], Any]]] = [
    ("CSV, 2,000 rows", "csv", lambda table, path: write_csv(table[:2000], path), "Polars", pl.read_csv),
    ("CSV, 4 decimals", "csv", write_csv, "Polars", pl.read_csv),
    ("CSV, 17 digits", "csv", lambda table, path: write_csv(table / np.pi, path), "Polars", pl.read_csv),
    (
        "CSV with dates",
        "csv",
        lambda table, path: write_csv(dated(table), path),
        "Polars",
        partial(pl.read_csv, try_parse_dates=True),
    ),
    (
        "Spaces, 100,000 rows",
        "txt",
        lambda table, path: np.savetxt(path, table[:100_000], "%12.4f"),
        "NumPy",
        np.loadtxt,
    ),
    (
        "JSON Lines, 100,000 rows",
        "jsonl",
        lambda table, path: pl.from_pandas(table[:100_000]).write_ndjson(path),
        "Polars",
        pl.read_ndjson,
    ),
    (
        "xlsx, 10,000 rows",
        "xlsx",
        lambda table, path: table[:10_000].to_excel(path, index=False),
        "pandas on calamine",
        partial(pd.read_excel, engine="calamine"),
    ),
    ("MAT", "mat", lambda table, path: io.savemat(path, columns(table)), "SciPy", io.loadmat),
    (
        "MAT, compressed",
        "mat",
        lambda table, path: io.savemat(path, columns(table), do_compression=True),
        "SciPy",
        io.loadmat,
    ),
    ("WAV, 16 bits", "wav", lambda table, path: soundfile.write(path, table / 8, 1000), "soundfile", soundfile.read),
    ("npy, a row a channel", "npy", lambda table, path: np.save(path, table.to_numpy().T.copy()), "NumPy", np.load),
    ("npy, a column a channel", "npy", lambda table, path: np.save(path, table.to_numpy().copy()), "NumPy", np.load),
    ("HDF5", "h5", write_hdf5, "h5py", read_hdf5),
    ("HDF5 in chunks", "h5", partial(write_hdf5, chunks=True), "h5py", read_hdf5),
    ("HDF5, compressed", "h5", partial(write_hdf5, compression=1), "h5py", read_hdf5),
    ("TDMS", "tdms", write_tdms, "npTDMS", read_tdms),
    ("Parquet", "parquet", lambda table, path: table.to_parquet(path), "Polars", pl.read_parquet),
]


def noise(channels: int) -> pd.DataFrame:
    values = np.random.default_rng(0).normal(size=(SAMPLES // channels, channels))
    return pd.DataFrame(values.round(4)).add_prefix("c")


def measure(folder: Path, clock: Callable[[], float]) -> Iterator[list[str]]:
    narrow, wide = noise(3), noise(16)
    for name, suffix, write, peer, read in CASES:
        write(narrow, path := folder / f"signals.{suffix}")
        assert len(loadsift.read(path).channels) == 3
        ours, theirs = side_by_side([partial(loadsift.read, path), partial(read, path)], 0.5, clock)
        write(wide, path)
        channel = list(loadsift.read(path).channels)[5]
        one, whole = side_by_side([partial(loadsift.read, path, channels=channel), partial(read, path)], 0.3, clock)
        yield [name, duration(ours), f"{peer} {duration(theirs)}", ratio(theirs, ours), ratio(whole, one)]


if __name__ == "__main__":
    print(f"{machine()}; {SAMPLES:,} samples unless stated\n")
    clock = time.process_time if "--processor-time" in sys.argv else time.perf_counter
    with tempfile.TemporaryDirectory() as scratch:
        print_table(["File", "loadsift", "Peer", "Faster by", "One channel of 16"], measure(Path(scratch), clock))
