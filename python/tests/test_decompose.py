import json
import pickle
from pathlib import Path

import loadsift as ls
import matplotlib
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

ORACLE = json.loads((Path(__file__).parents[2] / "crates/signal/tests/oracles/decompose.json").read_text())
ENSEMBLES = [ls.eemd, ls.ceemdan, ls.iceemdan]
METHODS = [ls.emd, *ENSEMBLES, ls.vmd]

ROWS = np.random.default_rng(0).standard_normal((5, 201))
X = ROWS[0]


def assert_same(found, expected):
    assert_array_equal(found.modes, expected.modes)
    assert_array_equal(found.residue, expected.residue)


@pytest.mark.parametrize("case", ORACLE[-8:], ids=lambda case: case["method"]["method"])
def test_matches_the_oracles(case):
    settings = {name: value for name, value in case["method"].items() if name not in ("method", "trials")}
    if "noise" in case:
        settings["noise"] = case["noise"]
    parts = getattr(ls, case["method"]["method"])(case["signal"], **settings)
    assert_allclose(parts.modes, case["modes"], rtol=0, atol=1e-9)
    if "centres" in case:
        assert_allclose(parts.centres, case["centres"])
    else:
        assert parts.centres is None


@pytest.mark.parametrize("method", METHODS)
def test_a_batch_gives_each_row_its_own_bits_at_any_thread_count(method):
    for threads in (None, 1, 3):
        batch = method(ROWS, threads=threads)
        assert isinstance(batch, list)
        for parts, row in zip(batch, ROWS, strict=True):
            assert_same(parts, method(row))
    assert len(method(ROWS[:1])) == 1
    assert method(ROWS[:0]) == []


@pytest.mark.parametrize("method", ENSEMBLES)
def test_ensemble_settings_take_effect(method):
    usual = {"trials": 4, "max_imfs": 3}
    first = method(X, **usual)
    assert first.modes.shape == (3, len(X))
    for change in [{"seed": 1}, {"trials": 5}, {"noise_std": 0.1}, {"sifts": 3}, {"stop": "sd"}]:
        assert not np.array_equal(method(X, **usual | change).modes, first.modes), change
    assert_same(method(X, **usual), first)


def test_stop_rules_and_their_settings_take_effect():
    rules = [{}, {"stop": "sd"}, {"stop": "sd", "threshold": 1e-3}, {"stop": "s-number"}, {"stop": "rilling"}]
    rules += [{"stop": "s-number", "s_number": 30}, {"stop": "rilling", "sifts": 4}]
    assert len({ls.emd(X, **rule).modes.tobytes() for rule in rules}) == len(rules)


def test_a_trend_has_no_modes():
    parts = ls.emd(range(10))
    assert parts.modes.shape == (0, 10)
    assert_array_equal(parts.modes.sum(axis=0) + parts.residue, range(10))


def test_any_real_array_like_will_do_and_is_left_alone():
    counts = np.round(20 * X + 100)
    misaligned = np.frombuffer(b"\0" + counts.tobytes(), np.float64, offset=1)
    forms = [counts.tolist(), tuple(counts), np.repeat(counts, 2)[::2], counts[::-1].copy()[::-1], misaligned]
    forms += [counts.astype(dtype) for dtype in ("u1", "i2", "i8", "f4", ">f8", "O")] + [np.ma.array(counts)]
    for form in forms:
        assert_same(ls.emd(form), ls.emd(counts))
    assert_array_equal(counts, np.round(20 * X + 100))
    assert_same(ls.emd(np.asfortranarray(ROWS))[3], ls.emd(ROWS[3]))


@pytest.mark.parametrize("method", [*METHODS, ls.packet_energies, ls.packets, ls.hilbert])
@pytest.mark.parametrize(
    ("x", "message"),
    [
        ([], "0 samples"),
        (3.0, "0 dimensions"),
        (np.zeros((2, 2, 50)), "3 dimensions"),
        (X[:, None], "ravel"),
        (X + 1j, "complex"),
        (["1", "2"], "real numbers"),
        ([[1, 2], [3]], "real numbers"),
        ([1, 2, np.nan, 4], "sample 2 is NaN"),
        ([[1, 2, 3], [1, np.inf, 3]], "row 1: sample 1 is inf"),
        (np.ma.array([1, 2, 3], mask=[0, 1, 0]), "sample 1"),
    ],
)
def test_bad_signals_are_refused(method, x, message):
    with pytest.raises(ValueError, match=message):
        method(x)


@pytest.mark.parametrize(
    ("method", "settings"),
    [
        (ls.emd, {"max_imfs": -1}),
        (ls.emd, {"sifts": 2.5}),
        (ls.emd, {"stop": "riling"}),
        (ls.emd, {"threshold": 0.1}),
        (ls.emd, {"threads": 0}),
        (ls.eemd, {"threads": 10**6}),
        (ls.eemd, {"trials": 0}),
        (ls.ceemdan, {"trials": 10**30}),
        (ls.ceemdan, {"seed": -1}),
        (ls.ceemdan, {"noise_std": float("nan")}),
        (ls.ceemdan, {"noise": ROWS[:, :-1]}),
        (ls.ceemdan, {"noise": X}),
        (ls.iceemdan, {"noise": ROWS, "trials": 4}),
        (ls.vmd, {"modes": 10**9}),
        (ls.vmd, {"alpha": "2000"}),
    ],
)
def test_bad_settings_are_named(method, settings):
    with pytest.raises(ValueError, match=f"`{next(iter(settings))}`"):
        method(X, **settings)


def test_results_pickle_and_can_be_edited():
    parts = ls.vmd(X)
    assert_same(pickle.loads(pickle.dumps(parts)), parts)
    parts.modes[0] = 0
    assert not parts.modes[0].any()


def test_a_decomposition_prints_converts_and_plots():
    matplotlib.use("agg")
    x = np.random.default_rng(0).normal(size=200)
    parts = ls.vmd(x, modes=2)
    assert "centre" in repr(parts)
    np.testing.assert_allclose(parts.to_pandas().sum(axis=1), x)
    panels = parts.plot(sample_rate=100).axes
    assert [panel.get_ylabel() for panel in panels] == ["sum", "mode 1", "mode 2", "residue"]
    np.testing.assert_array_equal(panels[2].lines[0].get_xydata().T, [np.arange(200) / 100, parts.modes[1]])
    assert len(ls.emd(np.ones(8)).plot().axes) == 2


@pytest.mark.parametrize("method", [ls.emd, ls.eemd, ls.ceemdan])
def test_times_in_the_place_that_pyemd_has_for_them_get_a_short_answer(method):
    times = np.linspace(0, 1, 900)
    with pytest.raises(ValueError, match="not the times"):
        method(np.sin(40 * times), times)
    with pytest.raises(ValueError, match=r"^`sifts`.{,150}$"):
        method(np.sin(40 * times), sifts=list(times))
