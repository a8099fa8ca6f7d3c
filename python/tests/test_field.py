"""Logs, conditions and several rates. The signals are generated."""

import loadsift
import numpy as np
import pytest

QUICK = {"recipe": "auto", "window": 128, "evaluate": False}


def shake(amplitude, seed=0):
    noise = np.random.default_rng(seed).normal(0, 0.05, len(amplitude))
    return amplitude * np.sin(np.arange(len(amplitude)) * np.pi / 8) + noise


def test_a_log_is_labelled_by_a_slower_table(tmp_path):
    time = 118 + np.arange(8000) / 500
    flow = 2 + np.sin(time)
    np.savetxt(tmp_path / "log.csv", np.c_[time, shake(flow)], "%.4f", ",", header="time,x", comments="")
    np.savetxt(tmp_path / "scale.csv", np.c_[time + 3, flow][::100], "%.4f", ",", header="time,flow", comments="")
    model = loadsift.train(tmp_path / "log.csv", tmp_path / "scale.csv", label_offset=-3, **QUICK)
    assert model.predict(shake(np.full(128, 2.5), 1), sample_rate=500) == pytest.approx(2.5, abs=0.1)


def test_conditions_go_to_train_predict_and_a_stream():
    loads, crops = np.tile([1.0, 1.5, 2.0, 2.5], 8), np.repeat(["rye", "oats"], 16)
    x = [
        shake(np.full(512, load + (crop == "rye")), seed)
        for seed, (load, crop) in enumerate(zip(loads, crops, strict=True))
    ]
    model = loadsift.train(x, loads, sample_rate=500, conditions={"crop": crops}, **QUICK)
    signal = shake(np.full(128, 2.5), 99)
    verdicts = model.verdicts([signal] * 3, sample_rate=500, conditions={"crop": ["Rye", "oats", "maize"]})
    assert list(verdicts["prediction"][:2]) == pytest.approx([1.5, 2.5], abs=0.2)
    assert verdicts["unfamiliar"][2]
    (update,) = model.stream(conditions={"crop": "rye"}).push(signal)
    assert update["prediction"] == verdicts["prediction"][0]
    with pytest.raises(ValueError, match="no value for the condition `crop`"):
        model.predict(signal, sample_rate=500)


def test_each_channel_of_a_dict_may_have_its_own_rate():
    def recording(seed):
        return {"x": shake(np.ones(1000), seed), "heat": shake(np.zeros(10), seed) + seed % 2}

    rates = {"x": 1000, "heat": 10}
    model = loadsift.train([recording(seed) for seed in range(12)], ["cold", "warm"] * 6, sample_rate=rates, **QUICK)
    assert model.about["slower_rates"] == [None, 10]
    assert model.predict(recording(21), sample_rate=rates) == "warm"
    assert model.stream().push(recording(21))[-1]["state"] == "warm"
