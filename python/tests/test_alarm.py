"""Alarms from arrays, and the detector as a scikit-learn estimator."""

import pickle

import loadsift as ls
import numpy as np
import pytest
from loadsift.sklearn import OutlierDetector

RANDOM = np.random.default_rng(0)
WHINE = np.sin(2 * np.pi * 0.3 * np.arange(5120))


def hums(count):
    return RANDOM.normal(size=(count, 5120))


def test_an_alarm_trains_on_arrays_without_labels_and_streams():
    model = ls.train(hums(10), task="anomaly", false_alarms=0.02, window=256, sample_rate=1000)
    assert model.alarm.false_alarms["count"] == 200
    assert "False alarms" in repr(model)
    assert "The score through time" in model.report().html
    verdicts = pickle.loads(pickle.dumps(model)).verdicts(hums(2) + [0 * WHINE, 3 * WHINE], sample_rate=1000)
    assert verdicts["prediction"] == ["normal", "anomaly"]
    assert verdicts["score"][0] < 1 < verdicts["score"][1]
    assert verdicts["causes"][1][0]["channel"] == model.channels[0]
    assert model.stream().push(hums(1)[0] + 3 * WHINE)[-1]["state"] == "anomaly"


@pytest.mark.parametrize("labels", [[0, 1], [False, True], ["fine", "worn"]])
def test_labels_pick_the_healthy_recordings(labels):
    runs = lambda: hums(12) + np.tile([0 * WHINE, 3 * WHINE], (6, 1))  # noqa: E731
    model = ls.train(runs(), labels * 6, task="anomaly", healthy=labels[0], window=256, sample_rate=1000)
    scored = model.evaluate(runs(), labels * 6, sample_rate=1000)
    assert (model.about["recordings"], model.alarm.auc, scored.auc, scored.caught["share"]) == (6, 1, 1, 1)


def test_the_estimator_keeps_its_rate_and_sees_a_broken_relation():
    def rows(count):
        speed = RANDOM.normal(size=(count, 1))
        return np.hstack([speed, 2 * speed + 0.1 * RANDOM.normal(size=(count, 1)), RANDOM.normal(size=(count, 3))])

    spoilt = np.vstack([rows(1000), [[0, 0, 40, 0, 0]] * 5])
    detector = OutlierDetector(0.05).fit(spoilt)
    assert 0.025 < np.mean(detector.predict(rows(5000)) == -1) < 0.075
    assert list(detector.suspects_) == [1000, 1001, 1002, 1003, 1004]
    assert list(detector.predict([[1, 2, 0, 0, 0], [1, -2, 0, 0, 0], [0, 0, 40, 0, 0]])) == [1, -1, -1]
