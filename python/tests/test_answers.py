"""Probabilities, the order of the classes, miss costs and timelines."""

import json
import pickle

import loadsift as ls
import numpy as np
import pandas as pd
import pytest

RATE, WINDOW = 1000, 256
PITCHES = {1: 50, 2: 150, 3: 300}
LABELS = [1, 2, 3] * 6
RECIPE = """
window = { length = 256 }
scale = { method = "standard" }
model = { method = "ridge" }
features = [{ family = "band-energies", bands = 16 }]
"""


def tones(loads, seed=0):
    """A window for each load."""
    random = np.random.default_rng(seed)
    phases = [2 * np.pi * PITCHES[load] * np.arange(WINDOW) / RATE + random.uniform(0, 7) for load in loads]
    return np.sin(np.concatenate(phases)) + random.normal(0, 0.1, WINDOW * len(loads))


@pytest.fixture(scope="module")
def train():
    runs = [tones([load] * 4, seed) for seed, load in enumerate(LABELS, 1)]
    return lambda labels=LABELS, **options: ls.train(runs, labels, sample_rate=RATE, recipe=RECIPE, **options)


def spans(timeline):
    return [(row["from"], row["to"], row["state"]) for row in timeline]


def test_probabilities_are_keyed_by_the_labels_in_their_order(train):
    model = train(order=[3, 1, 2])
    assert model.classes == [3, 1, 2]
    signal = tones([2, 2])
    whole, windows = (model.verdicts(signal, windows=by_window, sample_rate=RATE) for by_window in (False, True))
    for verdict in [*whole, *windows, *model.stream().push(signal)]:
        assert list(verdict["probabilities"]) == [3, 1, 2]
        assert sum(verdict["probabilities"].values()) == pytest.approx(1)
        assert verdict["probabilities"][2] == verdict["confidence"] > 0.5


def test_an_ordered_categorical_brings_its_order(train):
    names = [["low", "mid", "high"][load - 1] for load in LABELS]
    labels = pd.Series(pd.Categorical(names, ["idle", "low", "mid", "high"], ordered=True))
    assert train(labels).classes == ["low", "mid", "high"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"order": [1, 2]}, "leaves out `3`"),
        ({"order": "1,2,3"}, "must be a list"),
        ({"miss_cost": {4: 10}}, "no class `4`"),
        ({"miss_cost": {3: "much"}}, "a number for each class"),
        ({"miss_cost": "3=10"}, "must be a dict"),
        ({"miss_cost": {3: 10}, "task": "regress"}, "is a quantity"),
    ],
)
def test_a_slip_is_refused(train, options, cause):
    with pytest.raises(ValueError, match=cause):
        train(**options)


def test_a_miss_cost_keeps_a_short_overload(train):
    wary, day = pickle.loads(pickle.dumps(train(miss_cost={3: 3}))), tones([1, 1, 1, 3, 1, 1, 1, 1])
    assert wary.about["miss_costs"] == {"3": 3}
    assert spans(wary.timeline(day, sample_rate=RATE)) == [(0, 0.768, 1), (0.768, 1.024, 3), (1.024, 2.048, 1)]
    assert spans(wary.with_miss_cost(None).timeline(day, sample_rate=RATE)) == [(0, 2.048, 1)]


def test_a_timeline_follows_the_clock_as_the_command_does(train, command, tmp_path):
    model, signal = train(), tones([1, 1, 1, 2, 2, 2, 2, 2])
    times = 118 + np.arange(len(signal)) / RATE + 60 * (np.arange(len(signal)) >= 6 * WINDOW)
    frame = pd.DataFrame({"time": times, model.channels[0]: signal})
    timeline = model.timeline(frame)
    assert spans(timeline) == [(118, 118.768, 1), (118.768, 119.536, 2), (179.536, 180.048, 2)]
    assert [(row["state"], row["seconds"]) for row in timeline.totals] == [(1, 0.768), (2, 1.28), (3, 0)]
    assert list(timeline.to_pandas())[:4] == ["recording", "from", "to", "state"]
    assert "1 gap" in timeline.report().html and "Time in each state" in repr(pickle.loads(pickle.dumps(timeline)))

    frame.to_csv(tmp_path / "day.csv", index=False)
    model.save(tmp_path / "m.loadsift")
    printed = command("predict", tmp_path / "m.loadsift", tmp_path / "day.csv", "--timeline", "--json").stdout
    rows = [row | {"state": str(row["state"])} for row in model.timeline(tmp_path / "day.csv")]
    assert [json.loads(line) for line in printed.splitlines()] == rows
