"""The table of inputs that the command's tests use, through Python's ways in."""

import json
from pathlib import Path

import loadsift as ls
import numpy as np
import pandas as pd
import pytest

TABLE = json.loads((Path(__file__).parents[2] / "crates/cli/tests/cli/monitor/ways_in.json").read_text())
OWN = ["torque (Nm)", "power (MW)"]
RANDOM = np.random.default_rng(0)
AT = np.arange(512)


def frame_of(row, size=1.0):
    faster = np.maximum(AT - row.get("faster_from", 512), 0)
    steps = AT - faster * (1 - 1 / 1.6) + row.get("jitter", 0) * np.array([0, 1, -1, 0])[AT % 4]
    time = steps / row.get("rate", 1000) + 3600 * (row.get("gap_at", 512) <= AT)
    return pd.DataFrame({"time": time} | {name: size * RANDOM.normal(size=512) for name in row.get("columns", OWN)})


def dated(frame):
    return pd.Timestamp("2024-03-31 01:30", tz="Europe/Berlin") + pd.to_timedelta(frame["time"], "s")


def saved(frame, folder, name="new.csv"):
    frame.to_csv(folder / name, index=False)
    return folder / name


FORMS = {
    "path": saved,
    "read": lambda frame, folder: ls.read(saved(frame, folder)),
    "dict": lambda frame, _: {name: column.to_numpy() for name, column in frame.items()},
    "frame": lambda frame, _: frame,
    "time zone": lambda frame, _: frame.assign(time=dated(frame)),
    "date index": lambda frame, _: frame.drop(columns="time").set_index(pd.DatetimeIndex(dated(frame).array)),
    "named index": lambda frame, _: frame.set_index("time"),
}


@pytest.fixture(scope="module")
def recipe(quick):
    return quick.replace("256", "128")


@pytest.fixture(scope="module")
def rig(recipe):
    return ls.train([frame_of({}, 1 + run % 2) for run in range(6)], ["low", "high"] * 3, recipe=recipe, evaluate=False)


def check(row, starts):
    if "refusal" in row:
        with pytest.raises(ValueError) as refusal:
            starts()
        assert row["refusal"] in str(refusal.value)
    else:
        assert starts() == row["starts"]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("row", TABLE, ids=lambda row: row["case"])
def test_every_form_of_a_recording_has_one_outcome(rig, row, form, tmp_path):
    given = FORMS[form](frame_of(row), tmp_path)
    options = {"channels": row["columns"]} if row.get("chosen") else {}
    check(row, lambda: rig.verdicts(given, windows=True, **options)["start"])
    if form != "path":
        check(row, lambda: [update["start"] for update in rig.stream().push(given)])


@pytest.mark.parametrize("row", TABLE, ids=lambda row: row["case"])
def test_a_stream_of_small_blocks_has_it_too(rig, row):
    frame, stream = frame_of(row), rig.stream()
    frame["time"] = dated(frame)
    check(row, lambda: [one["start"] for at in range(0, 512, 7) for one in stream.push(frame[at : at + 7])])


@pytest.mark.parametrize("row", [row for row in TABLE if not row.keys() & {"gap_at", "faster_from"}], ids=str)
def test_so_has_an_array_with_names_and_a_rate(rig, row):
    frame = frame_of(row).drop(columns="time")
    options = {"channels": list(frame), "sample_rate": row.get("rate", 1000)}
    check(row, lambda: rig.verdicts(frame.to_numpy().T[None], windows=True, **options)["start"])


def test_listed_files_keep_their_units_and_findings(recipe, tmp_path):
    frames = [frame_of({"gap_at": 256 if run == 0 else 512}, 1 + run % 2) for run in range(6)]
    paths = [saved(frame, tmp_path, f"{run}.csv") for run, frame in enumerate(frames)]
    model = ls.train(paths, [0, 1] * 3, recipe=recipe, evaluate=False)
    assert model.about["units"] == ["Nm", "MW"]
    assert any("0.csv" in notice and "a gap at sample 256" in notice for notice in model.notices)
    saved(frame_of({"columns": ["torque (kNm)", OWN[1]]}), tmp_path, "3.csv")
    with pytest.raises(ValueError, match="3.csv: `torque .kNm.` is in `kNm`"):
        ls.train(paths, [0, 1] * 3, recipe=recipe)


def test_what_a_mask_hides_is_never_used(rig, recipe):
    hidden = np.ma.masked_array(RANDOM.normal(size=512), AT == 9)
    with pytest.raises(ValueError, match="sample 9 is missing"):
        rig.predict([RANDOM.normal(size=512), hidden], sample_rate=1000)
    labels = np.ma.masked_array([0, 1] * 3, np.arange(6) == 4)
    for form in (labels, list(labels)):
        with pytest.raises(ValueError, match="`labels` has .* for recording 4"):
            ls.train(RANDOM.normal(size=(6, 512)), form, recipe=recipe, sample_rate=1000)


def test_two_columns_of_one_name_are_two_channels_as_in_a_file(recipe):
    frames = [pd.DataFrame(RANDOM.normal(size=(512, 2)), columns=["x", "x"]) for _ in range(6)]
    assert ls.train(frames, [0, 1] * 3, recipe=recipe, evaluate=False, sample_rate=1000).channels == ["x", "x #2"]
