"""Reading, training, predicting and comparing, on files and on arrays."""

import json
import pickle

import loadsift as ls
import numpy as np
import pandas as pd
import pytest

RANDOM = np.random.default_rng(0)
CLASSES = np.arange(18) % 3
X = RANDOM.normal(size=(18, 1024)) * 2.0 ** CLASSES[:, None]
RATE = {"sample_rate": 500}


@pytest.fixture(scope="module")
def two_channels(quick):
    recordings = [{"torque": x, "current": RANDOM.normal(size=len(x))} for x in X]
    return ls.train(recordings, CLASSES, recipe=quick, evaluate=False, **RATE), recordings


def test_read_gives_channels_by_name(tmp_path):
    (path := tmp_path / "run.csv").write_text("time (s);torque (N m);speed\n0;1,5;7\n0,5;2,5;8\n1;3,5;\n")
    file = ls.read(path)
    assert file.sample_rate == 2
    assert list(file.units.values()) == ["N m", None]
    np.testing.assert_array_equal(file.channels["torque"], [1.5, 2.5, 3.5])
    assert file.to_pandas().loc[0.5, "speed"] == 8
    assert list(ls.read(path, channels="speed").channels) == ["speed"]
    with pytest.raises(FileNotFoundError, match="absent.csv"):
        ls.read(tmp_path / "absent.csv")
    with pytest.raises(TypeError, match="did you mean `skip_lines`"):
        ls.read(path, skiplines=1)


def test_python_and_the_command_make_the_same_model_and_verdicts(drum, model, quick, command, tmp_path):
    (recipe := tmp_path / "quick.toml").write_text(quick)
    trained = command("train", drum, "--recipe", recipe, "-o", tmp_path / "theirs", "--json")
    assert json.loads(trained.stdout)["evaluation"]["recordings"] == model.evaluation.recordings
    model.save(tmp_path / "ours")
    assert (tmp_path / "ours").read_bytes() == (tmp_path / "theirs").read_bytes()

    lines = map(json.loads, command("predict", tmp_path / "ours", drum, "--json", "--windows").stdout.splitlines())
    verdicts = ls.load(tmp_path / "theirs").verdicts(drum, windows=True)
    assert [{name: line[name] for name in verdicts.columns} for line in lines] == list(verdicts)


def test_a_recording_gives_one_answer_in_any_form(drum, model):
    path = sorted(drum.glob("runs/*.csv"))[0]
    file = ls.read(path)
    (samples,), rate = file.channels.values(), file.sample_rate
    answer = model.predict(path)
    assert answer in model.classes
    assert model.predict(file) == answer
    for form in (samples, list(samples), file.channels, file.to_pandas(), pd.Series(samples)):
        assert model.predict(form, sample_rate=rate) == answer
    for batch in (samples[None], [samples], samples[None, None], [file], pd.DataFrame([samples])):
        assert model.predict(batch, sample_rate=rate).tolist() == [answer]
    assert model.predict([path, path]).tolist() == [answer, answer]
    assert model.predict(drum).shape == (20,)


@pytest.mark.parametrize(
    "labels",
    [
        np.array([7, -1, 10])[CLASSES],
        np.array(["1", "2", "03"])[CLASSES],
        np.array([0.5, 1.0, 2.5])[CLASSES],
        CLASSES == 2,
        pd.Series(["leer", "größer", "满载"] * 6, index=range(18, 0, -1), dtype="category"),
    ],
    ids=lambda labels: str(labels.dtype),
)
def test_predictions_come_back_as_the_labels_were_given(labels, quick, tmp_path):
    trained = ls.train(X, labels, task="classify", recipe=quick, **RATE)
    trained.save(tmp_path / "model")
    expected = labels.tolist()
    assert sorted(trained.evaluation.cases["truth"]) == sorted(expected)
    for model in (trained, ls.load(tmp_path / "model"), pickle.loads(pickle.dumps(trained))):
        assert model.predict(X, **RATE).tolist() == expected
        assert type(model.predict(X[0], **RATE)) is type(expected[0])
        assert model.stream().push(X[0])[-1]["state"] == expected[0]
        assert model.evaluate(X, labels, **RATE).score == 1


def test_numbers_on_uneven_recordings(quick):
    loads = RANDOM.uniform(1, 2, 30)
    recordings = [load + 0.1 * RANDOM.normal(size=RANDOM.integers(200, 300)) for load in loads]
    model = ls.train(recordings, loads, recipe=quick.replace("256", '"recording"'), **RATE)
    assert model.classes is None
    assert model.evaluation.cases["truth"] and set(model.evaluation.cases["truth"]) == set(loads)
    assert model.evaluation.score < model.evaluation.baseline["rmse"] / 5
    verdict = model.verdicts(recordings[0], **RATE)[0]
    assert verdict["interval"][0] < verdict["prediction"] < verdict["interval"][1]
    assert model.stream().push(recordings[0], whole=True)[0]["prediction"] == verdict["prediction"]


def test_groups_keep_a_score_honest(quick):
    groups = np.arange(96) // 4
    # The recordings of a group are nearly the same, and their label has nothing to do with them.
    x = RANDOM.normal(size=(24, 256))[groups] + 0.01 * RANDOM.normal(size=(96, 256))
    recipe, labels = quick.replace('"ridge"', '"forest"'), groups % 2
    assert ls.train(x, labels, np.arange(96), recipe=recipe, **RATE).evaluation.score > 0.9
    inferred = ls.train(x, labels, recipe=recipe, **RATE)
    assert len(inferred.evaluation.groups) == 24
    assert inferred.about["standing"] == inferred.evaluation.standing != "clearly better"
    assert "<h1>Rig 3</h1>" in inferred.report(title="Rig 3").html
    grouped = ls.train(x, labels, groups, recipe=recipe, **RATE).evaluation
    assert grouped.score < 0.75
    assert len(grouped.groups) == 24


def test_channels_are_matched_by_name(two_channels, caplog):
    model, recordings = two_channels
    torque, current = recordings[2].values()
    expected = list(model.verdicts(np.array([torque, current]), **RATE))
    assert list(model.verdicts(pd.DataFrame({"current": current, "x": 0, "Torque (Nm)": torque}), **RATE)) == expected
    assert "position" not in caplog.text
    assert list(model.verdicts({"a": torque, "b": current}, **RATE)) == expected
    assert "matched by position" in caplog.text
    with pytest.raises(ValueError, match="transpose"):
        model.predict(np.column_stack([torque, current]), **RATE)
    with pytest.raises(ValueError, match="it has 1 channel, `torque`, but the model has 2"):
        model.predict({"torque": torque}, **RATE)
    with pytest.raises(ValueError, match="expected 2 channels, got 1"):
        model.predict(torque, **RATE)


def test_a_stream_gives_the_verdicts_of_a_recording(two_channels):
    model, recordings = two_channels
    samples, stream = np.array(list(recordings[1].values())), model.stream()
    assert stream.state == "no signal"
    updates = [update for block in np.array_split(samples, 7, axis=1) for update in stream.push(block)]
    verdicts = model.verdicts(samples, windows=True, **RATE)
    for name in ("start", "prediction", "confidence"):
        assert [update[name] for update in updates] == verdicts[name]
    assert stream.push(np.full((2, 300), np.nan)) == []
    stream.gap(6)
    assert (stream.state, stream.position, stream.missing) == (1, 1330, 300)
    stream.silence()
    assert stream.state == "no signal"
    assert [update["start"] for update in model.stream(hop="0.2s").push(samples[:, :500])] == [0, 100, 200]


def test_compare_gives_the_scores_of_train(drum, model, quick):
    other = quick.replace("quick", "other").replace("ridge", "grnn")
    comparison = pickle.loads(pickle.dumps(ls.compare(drum, recipes=[quick, other])))
    assert comparison.to_pandas().loc["quick", "accuracy"] == model.evaluation.score
    assert list(comparison.evaluations["quick"].cases) == list(model.evaluation.cases)
    assert "other" in repr(comparison)
    with pytest.raises(ValueError, match="either `recipes` or `study`"):
        ls.compare(drum)


def test_compare_varies_the_rate(drum, model, quick):
    comparison = ls.compare(drum, recipes=[quick], vary="rate=500")
    assert list(comparison.evaluations) == ["as recorded", "rate 500 Hz"]
    assert comparison.evaluations["as recorded"].score == model.evaluation.score
    assert comparison.cheapest["row"] in comparison.evaluations and "rate" in comparison.tables
    assert "Trade-off by sample rate" in comparison.report().html
    with pytest.raises(ValueError, match="cannot vary `speed`"):
        ls.compare(drum, vary=["speed"])


def test_reports(drum, model, quick, tmp_path):
    whole = model.report(tmp_path / "drum.html")
    assert (tmp_path / "drum.html").read_text(encoding="utf-8") == whole.html
    assert "<svg" in whole.html and "<svg" not in whole._repr_html_()
    stored = pickle.loads(pickle.dumps(model)).report().html
    assert "A model of load" in stored and len(stored) < len(whole.html)
    assert "Models of load compared" in ls.compare(drum, recipes=[quick, quick.replace("quick", "twin")]).report().html
    with pytest.raises(FileNotFoundError):
        whole.save(tmp_path / "absent" / "drum.html")


def test_results_show_labels_as_text(quick):
    model = ls.train(X, np.array(["<b>", "a&b", "\x1b[2J"])[CLASSES], recipe=quick, **RATE)
    for result in (model, model.evaluation, model.verdicts(X, **RATE)):
        assert "<b>" in repr(result) and "\x1b" not in repr(result)
        assert "&lt;b&gt;" in result._repr_html_() and "<b>" not in result._repr_html_()
    assert model.evaluation.to_pandas().loc["baseline", "accuracy"] == pytest.approx(1 / 3)
    assert repr(model.verdicts(X, windows=True, **RATE)).endswith("72 rows × 7 columns")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"sample_rate": None}, "give `sample_rate`"),
        ({"sample_rate": "fast"}, "`sample_rate` is 'fast', but must be a number"),
        ({"labels": None}, "arrays need `labels`"),
        ({"labels": CLASSES[1:]}, "one value for each of 18 recordings, got 17"),
        ({"labels": np.where(CLASSES, CLASSES, np.nan)}, "`labels` has nan for recording 0"),
        ({"labels": ["a", 1] * 9}, "holds int, str"),
        ({"labels": ["a"] * 18}, "is `a` for every recording"),
        ({"groups": [None] * 18}, "`groups` has None for recording 0"),
        ({"labels": CLASSES[:3], "data": X[:3, :256]}, "evaluate=False"),
        ({"data": np.where(np.arange(1024) == 9, np.inf, X)}, "recording 0: channel `ch1`, sample 9 is infinite"),
        ({"data": X[0]}, "must be recordings × samples"),
        ({"data": X[..., None]}, "transpose"),
        ({"data": [], "labels": []}, "holds no recordings"),
        ({"data": "runs"}, "go with arrays"),
        ({"recipe": "ceemdan-kpca-svn"}, "ceemdan-kpca-svm"),
        ({"window": "long"}, "`window`: `long` is not a window length"),
        ({"sheet": "runs"}, "applies to files"),
        ({"executor": 4}, "concurrent.futures"),
    ],
    ids=lambda value: "+".join(value) if isinstance(value, dict) else "",
)
def test_bad_input_is_named(changes, message, quick):
    with pytest.raises(ValueError, match=message):
        ls.train(**{"data": X, "labels": CLASSES, "recipe": quick, **RATE, **changes})


def test_messages_name_keywords_in_place_of_flags(drum, model, tmp_path):
    with pytest.raises(ValueError, match="sampled at 500 Hz, but the model was trained at .*give resample=1000"):
        model.predict(X[0], **RATE)
    np.savetxt(path := tmp_path / "bare--target.csv", X[0])
    with pytest.raises(ValueError, match="bare--target.csv: it states no sample rate; give `sample_rate`"):
        model.predict(path)
    with pytest.raises(ValueError, match="not a loadsift model"):
        ls.load(path)


def test_a_missing_model_file_is_an_os_error(tmp_path):
    with pytest.raises(FileNotFoundError, match="gone.loadsift"):
        ls.load(tmp_path / "gone.loadsift")


def test_evaluate_matches_spellings_and_refuses_other_labels(quick):
    codes = np.unique(CLASSES, return_inverse=True)[1]
    model = ls.train(X, codes, recipe=quick, task="classify", evaluate=False, **RATE)
    score = model.evaluate(X, codes, **RATE).score
    assert model.evaluate(X, [f"{code}.0" for code in codes], **RATE).score == score > 0.5
    with pytest.raises(ValueError, match="the labels are `False`.*but the model's classes are `0`"):
        model.evaluate(X, codes > 0, **RATE)


def test_time_and_label_columns_of_frames_are_never_inputs(quick):
    def frame(at, time):
        others = {"label": CLASSES[at], "load": CLASSES[at] / 2, "note": "ok"}
        return pd.DataFrame({"time": time, "torque": X[at], **others})

    seconds = np.arange(1024) / 500
    bare = ls.train([{"torque": x} for x in X], CLASSES, recipe=quick, **RATE)
    for time in (seconds, pd.Timestamp("2024-03-01") + pd.to_timedelta(seconds, "s")):
        frames = [frame(at, time) for at in range(len(X))]
        model = ls.train(frames, CLASSES, recipe=quick)
        assert (model.channels, model.sample_rate) == (["torque"], 500)
        assert list(model.verdicts(frames)) == list(bare.verdicts(X, **RATE))
    with pytest.raises(ValueError, match="sampled at 5000 Hz"):
        bare.predict(frame(0, seconds / 10))

    wide = ls.train(pd.DataFrame(X).assign(label=CLASSES), CLASSES, recipe=quick, window=1024, **RATE)
    assert "left out as not being samples: ['label']" in wide.notices


def test_channels_says_which_row_of_an_array_is_which(two_channels):
    model, recordings = two_channels
    swapped = np.array([[one["current"], one["torque"]] for one in recordings])
    verdicts = model.verdicts(swapped, channels=["current", "torque"], **RATE)
    assert list(verdicts) == list(model.verdicts(recordings, **RATE))


def test_the_type_of_labels_can_make_them_classes(quick):
    x, codes = np.vstack([X, X[:, ::-1]]), np.arange(36) % 12
    forms = [pd.Categorical(codes / 2), [f"{code:02}" for code in codes], pd.cut(codes, 12), codes.astype("S2")]
    for labels in forms:
        groups = [("rig", at) for at in range(36)]
        assert len(ls.train(x, labels, groups, recipe=quick, evaluate=False, **RATE).classes) == 12
    single = ls.train(X, np.float32([0.1, 0.2, 0.3])[CLASSES], task="classify", recipe=quick, evaluate=False, **RATE)
    assert single.classes == [0.1, 0.2, 0.3]


def test_files_can_be_listed_beside_their_labels(drum, model, quick):
    manifest = pd.read_csv(drum / "manifest.csv")
    paths = f"{drum}/" + manifest.file
    listed = ls.train(paths, manifest.load, manifest.group, recipe=quick)
    assert listed.evaluation.score == model.evaluation.score
    assert listed.predict(paths).tolist() == model.predict(drum).tolist()


def test_a_file_is_read_by_the_line_column_and_layout_that_are_named(tmp_path):
    rows = "".join(f"{step / 8},{step % 3}.5\n" for step in range(20))
    (path := tmp_path / "run.csv").write_text(f"aika,torque\nfirst,second\n{rows}")
    file = ls.read(path, header_line=1, time="aika")
    assert (list(file.channels), file.sample_rate) == (["torque"], 8)
    np.savetxt(path, table := np.random.default_rng(0).normal(size=(2, 40)))
    with pytest.raises(ValueError, match="layout="):
        ls.read(path)
    np.testing.assert_array_equal(ls.read(path, layout="rows").channels["row2"], table[1])
