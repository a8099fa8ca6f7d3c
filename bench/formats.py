"""Times `loadsift.read` on each file format beside that format's quickest reader, and prints a Markdown table.

Each file holds three channels of random noise, and is in the page cache. Every side may use all cores.
"""

import tempfile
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

ROWS = 2_000_000
TABLE = pd.DataFrame(np.random.default_rng(0).normal(size=(ROWS, 3)), columns=list("abc"))
ROUNDED = TABLE.round(4)
COLUMNS = {name: ROUNDED[name].to_numpy() for name in ROUNDED}
DATED = ROUNDED.set_index(pd.date_range("2024-01-01", periods=ROWS, freq="ms", name="time"))


def write_hdf5(path: Path) -> None:
    with h5py.File(path, "w") as file:
        file.update(COLUMNS)


def read_hdf5(path: Path) -> Any:
    with h5py.File(path) as file:
        return [column[:] for column in file.values()]


def write_tdms(path: Path) -> None:
    with nptdms.TdmsWriter(path) as file:
        for start in range(0, ROWS, 10_000):
            parts = ((name, column[start : start + 10_000]) for name, column in COLUMNS.items())
            file.write_segment([nptdms.ChannelObject("rig", name, part) for name, part in parts])


def read_tdms(path: Path) -> Any:
    return [channel[:] for channel in nptdms.TdmsFile.read(path)["rig"].channels()]


Step = Callable[[Path], Any]
#: The file, its suffix, how to write it, and the peer's name and call.
CASES: list[tuple[str, str, Step, str, Step]] = [
    ("CSV, 2,000 rows", "csv", partial(ROUNDED[:2000].to_csv, index=False), "Polars", pl.read_csv),
    ("CSV, 4 decimals", "csv", partial(ROUNDED.to_csv, index=False), "Polars", pl.read_csv),
    ("CSV, 17 digits", "csv", partial(TABLE.to_csv, index=False), "Polars", pl.read_csv),
    ("CSV with dates", "csv", DATED.to_csv, "Polars", partial(pl.read_csv, try_parse_dates=True)),
    ("Columns between spaces", "txt", partial(np.savetxt, X=ROUNDED, fmt="%12.4f"), "NumPy", np.loadtxt),
    (
        "xlsx, 100,000 rows",
        "xlsx",
        partial(ROUNDED[:100_000].to_excel, index=False),
        "pandas on calamine",
        partial(pd.read_excel, engine="calamine"),
    ),
    ("MAT", "mat", partial(io.savemat, mdict=COLUMNS), "SciPy", io.loadmat),
    ("MAT, compressed", "mat", partial(io.savemat, mdict=COLUMNS, do_compression=True), "SciPy", io.loadmat),
    ("WAV, 16 bits", "wav", partial(soundfile.write, data=ROUNDED / 8, samplerate=1000), "soundfile", soundfile.read),
    ("npy", "npy", partial(np.save, arr=ROUNDED.to_numpy().T.copy()), "NumPy", np.load),
    ("HDF5", "h5", write_hdf5, "h5py", read_hdf5),
    ("TDMS", "tdms", write_tdms, "npTDMS", read_tdms),
    ("Parquet", "parquet", ROUNDED.to_parquet, "Polars", pl.read_parquet),
]


def measure(folder: Path) -> Iterator[list[str]]:
    for name, suffix, write, peer, read in CASES:
        write(path := folder / f"signals.{suffix}")
        assert len(loadsift.read(path).channels) == 3
        ours, theirs = side_by_side([partial(loadsift.read, path), partial(read, path)], budget=1)
        yield [name, duration(ours), f"{peer} {duration(theirs)}", ratio(theirs, ours)]


if __name__ == "__main__":
    print(f"{machine()}; {ROWS:,} rows unless stated\n")
    with tempfile.TemporaryDirectory() as scratch:
        print_table(["File", "loadsift", "Peer", "Faster by"], measure(Path(scratch)))
