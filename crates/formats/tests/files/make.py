"""Write the small binary files that the tests read, into the folder of this script.

Each holds the same two signals, 64 samples at 500 Hz, which `tests/formats/main.rs` computes again. They are written by
each format's usual Python library where it has one: h5py, hdf5storage, npTDMS, NumPy, openpyxl, pyarrow, pyuff, SciPy
and soundfile. What those cannot write is packed here by hand, and read back with them.
"""

import datetime
import os
import struct
from pathlib import Path

import h5py
import hdf5storage
import nptdms
import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pyuff
import soundfile
from scipy import io

RATE = 500
STEPS = np.arange(64)
A = (STEPS * 37 % 101 - 50) / 64
B = (STEPS**2 % 29 - 14) / 16
BOTH = np.column_stack([A, B])
TIME = STEPS / RATE
STAMPS = np.datetime64("2024-03-01T23:59:59.950") + STEPS * np.timedelta64(2, "ms")


def cells(*items: object) -> np.ndarray:
    array = np.empty(len(items), dtype=object)
    array[:] = items
    return array


def matlab() -> None:
    rig = {"rig": {"a": A, "deep": {"b": B.astype("f4")}, "Fs": float(RATE), "note": "dry"}}
    io.savemat("struct.mat", rig, do_compression=True)
    io.savemat("cells.mat", {"runs": cells(A, "skipped", B), "t": TIME})
    io.savemat("matrix.mat", {"m": np.column_stack([TIME, BOTH]), "z": A + 1j})
    io.savemat("two-signals.mat", {"X098_DE_time": A, "X099_DE_time": B, "X099RPM": 1750}, do_compression=True)
    hdf5storage.savemat("v73.mat", {"runs": cells(A, "skipped", B), "fs": float(RATE)}, store_python_metadata=False)

    def element(kind: int, data: bytes) -> bytes:
        return struct.pack(">II", kind, len(data)) + data + bytes(-len(data) % 8)

    def variable(name: bytes, matlab_class: int, shape: tuple[int, ...], body: bytes) -> bytes:
        extents = element(5, struct.pack(">2I", *shape)) if shape else b""
        return element(14, element(6, struct.pack(">II", matlab_class, 0)) + extents + element(1, name) + body)

    empty = variable(b"", 6, (0, 0), element(9, b""))
    variables = [
        variable(b"handle", 16, (1, 1), empty),
        variable(b"a", 6, A.shape + (1,), element(9, A.astype(">f8").tobytes())),
        variable(b"date", 17, (), element(1, b"MCOS") + element(1, b"datetime") + empty),
        variable(b"b", 7, B.shape + (1,), element(7, B.astype(">f4").tobytes())),
        variable(b"sr", 6, (1, 1), element(4, struct.pack(">H", RATE))),
    ]
    Path("big-endian-objects.mat").write_bytes(b"MATLAB 5.0 MAT-file".ljust(124) + b"\x01\x00MI" + b"".join(variables))
    assert (io.loadmat("big-endian-objects.mat")["b"].ravel() == B).all()


def hdf5() -> None:
    with h5py.File("groups.h5", "w") as file:
        file.create_dataset("rig/a", data=A, compression="gzip", shuffle=True).attrs["unit"] = "Nm"
        file.create_dataset("rig/b", data=(B * 16).astype(">i2")).attrs["scale_factor"] = 1 / 16
        file["rig"].attrs["sample_rate"] = RATE
        file["note"] = "dry"
    with h5py.File("records.h5", "w") as file:
        file["log"] = np.rec.fromarrays([TIME, A, B.astype(">f4")], names="time,a,b")
    with h5py.File("tiles.h5", "w") as file:
        file.create_dataset("m", data=np.column_stack([TIME, BOTH]), chunks=(24, 2))
    with h5py.File("tiles-in-rows.h5", "w") as file:
        file.create_dataset("m", data=BOTH.T, chunks=(1, 10), maxshape=(2, None))
    with h5py.File("latest.h5", "w", libver="latest") as file:
        file.create_dataset("a", data=A, chunks=(24,), maxshape=(None,), compression="gzip")
        file.create_dataset("b", data=B, chunks=(64,), compression="gzip")
        file.create_dataset("both ways", data=BOTH, maxshape=(None, None), compression="gzip")
    with h5py.File("loop.h5", "w") as file:
        file["rig/again"] = file.create_group("rig")
    with h5py.File("huge.h5", "w") as file:
        file.create_dataset("a", shape=(10**11,), dtype="f8", chunks=(1024,))


def numpy() -> None:
    np.save("columns.npy", np.column_stack([TIME, BOTH]))
    np.save("rows-fortran.npy", np.asfortranarray(np.vstack([A, B]).astype(">f2")))
    np.save("records.npy", np.rec.fromarrays([TIME, ["dry"] * 64, A, B.astype("f4")], names="time,note,a,b"))
    np.save("dates.npy", np.rec.fromarrays([STAMPS.astype("M8[ns]"), A, B], names="when,a,b"))
    np.savez("plain.npz", a=A, b=B, t=STEPS * np.timedelta64(2, "ms"))
    np.savez_compressed("arrays.npz", a=A, b=B, fs=RATE, notes=cells({}, []))


def wav() -> None:
    for subtype in ["PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE", "ULAW"]:
        soundfile.write(f"{subtype.lower().replace('_', '-')}.wav", BOTH, RATE, subtype)
    soundfile.write("extensible.wav", BOTH, RATE, "PCM_24", format="WAVEX")
    soundfile.write("rf64.wav", BOTH, RATE, "PCM_16", format="RF64")
    soundfile.write("big-endian.wav", BOTH, RATE, "PCM_24", endian="BIG")


def tdms() -> None:
    waveform = {"wf_increment": 1 / RATE, "unit_string": "Nm"}
    scale = {
        "NI_Scale[0]_Scale_Type": "Linear",
        "NI_Scale[0]_Linear_Slope": 1 / 16,
        "NI_Scale[0]_Linear_Y_Intercept": -1.0,
    }
    with nptdms.TdmsWriter("segments.tdms") as file:
        for half in np.split(STEPS, 2):
            a = nptdms.ChannelObject("rig", "a", A[half], waveform)
            file.write_segment(
                [a, nptdms.ChannelObject("rig", "b", (B[half] * 16 + 16).astype("i2"), waveform | scale)]
            )
    with nptdms.TdmsWriter("stamps.tdms") as file:
        columns = {"when": STAMPS, "a": A, "note": np.array(["dry"] * 64), "b": B}
        file.write_segment([nptdms.ChannelObject("rig", name, values) for name, values in columns.items()])

    def by_hand(name: str, order: str, flags: int, indices: list[bytes]) -> None:
        paths = [struct.pack(f"{order}I", 10) + f"/'rig'/'{channel}'".encode() for channel in "ab"]
        metadata = struct.pack(f"{order}I", 2) + b"".join(p + i + bytes(4) for p, i in zip(paths, indices, strict=True))
        segments = b""
        for contents, head, half in zip([6 | flags, flags], [metadata, b""], np.split(BOTH, 2), strict=True):
            body = head + half.astype(f"{order}f4").tobytes()
            segments += (
                b"TDSm" + struct.pack("<I", contents) + struct.pack(f"{order}IQQ", 4713, len(body), len(head)) + body
            )
        Path(name).write_bytes(segments)
        channel = nptdms.TdmsFile.read(name)["rig"]["b"]
        assert (channel.raw_data == B).all()

    by_hand("interleaved-big-endian.tdms", ">", 8 | 32 | 64, [struct.pack(">IIIQ", 20, 9, 1, 16)] * 2)
    daqmx = [struct.pack("<IIIQ8I", 0x1269, 2**32 - 1, 1, 16, 1, 8, 0, offset, 0, 0, 1, 8) for offset in (0, 4)]
    by_hand("daqmx.tdms", "<", 8 | 128, daqmx)


def uff() -> None:
    for name, binary, even in [("text.uff", 0, 1), ("uneven.uff", 0, 0), ("binary.uff", 1, 1)]:
        Path(name).unlink(missing_ok=True)
        for title, values, function in [("a", A, 1), ("spectrum", A + 1j, 4), ("b", B, 1)]:
            places = {"rsp_node": 1, "rsp_dir": 1, "ref_node": 1, "ref_dir": 1}
            kinds = {"abscissa_spec_data_type": 17, "ordinate_spec_data_type": 12, "orddenom_spec_data_type": 0}
            data = {"id1": title, "data": values, "x": TIME, "ordinate_axis_units_lab": "Nm"}
            form = {"type": 58, "binary": binary, "func_type": function, "abscissa_spacing": even}
            pyuff.UFF(name).write_sets(form | places | kinds | data, "add")


def tables() -> None:
    state = ["idle"] * 32 + ["full"] * 32
    table = pa.table({"when": STAMPS.astype("M8[ns]"), "a": A, "state": state, "b": B.astype("f4"), "list": [[1]] * 64})
    for codec in ["snappy", "zstd", "gzip", "lz4"]:
        pq.write_table(table, f"{codec}.parquet", compression=codec, row_group_size=40, store_schema=False)
    pq.write_table(pa.table({"a": [1, None, 3]}), "null.parquet")

    book = openpyxl.Workbook()
    book.active.append(["Exported by rig 3"])
    signal = book.create_sheet("Signal")
    for row in [["Rig 3"], [], [None, "when", "a", "b"], [None, None, "Nm", "g"]]:
        signal.append(row)
    for stamp, a, b in zip(STAMPS.astype(datetime.datetime), A, B, strict=True):
        signal.append([None, stamp, a, b])
    trials = book.create_sheet("Trials")
    for row in [["Trials"], ["File ", "Load"], ["runs\\a.csv", 2], ["runs\\b.csv", 2.5]]:
        trials.append(row)
    book.save("book.xlsx")

    book = openpyxl.Workbook()
    for row in [["File name", "Load", "Day"], ["a.csv", "low", 1], ["b.csv"], ["c.csv", "high"], ["d.csv", None, 2]]:
        book.active.append(row)
    for area in ["B2:B3", "B4:B5", "C2:C4"]:
        book.active.merge_cells(area)
    book.save("merged.xlsx")


if __name__ == "__main__":
    os.chdir(Path(__file__).parent)
    for write in [matlab, hdf5, numpy, wav, tdms, uff, tables]:
        write()
