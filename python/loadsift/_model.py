"""A trained model."""

import json
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor
from typing import TYPE_CHECKING, Any

import numpy as np

from loadsift import _native
from loadsift._conditions import requests_of
from loadsift._evaluation import AlarmEvaluation, Evaluation, alarm_evaluation_of, evaluation_of
from loadsift._files import DataOptions, FilePath
from loadsift._job import Job
from loadsift._labels import Label, cost_pairs, label_text, restored, restored_row
from loadsift._live import Stream
from loadsift._recordings import Data, Recordings, gather
from loadsift._report import Report
from loadsift._table import Shown, Table
from loadsift._timeline import Timeline

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Model(Shown):
    """The whole path from samples to a verdict. `train` and `load` make one. It pickles, and threads can share it.

    Attributes:
        about: What it takes, what it answers and where it came from, as `loadsift inspect --json` gives it.
        evaluation: After `train`, its score on held-out groups. A model file keeps only `about["score"]`.
        alarm: After `train`, the same for an alarm, whose `evaluation` is None.
        trials: After `train`, every pipeline that the last search tried. Their losses chose it, and are not scores.
        notices: After `train`, what was assumed, capped or passed over.
    """

    def __init__(self, model: _native.Model, training: _native.Training | None = None, notices: Sequence[str] = ()):
        self._native, self._training = model, training
        self.about: dict[str, Any] = json.loads(model.about())
        self._label_type: str | None = self.about.get("label_type")
        self.notices = list(notices)
        results = json.loads(training.results()) if training else {}
        scored = results.get("evaluation")
        self.evaluation = evaluation_of(scored, self._label_type) if scored else None
        self.alarm = alarm_evaluation_of(*results["alarm"]) if results.get("alarm") else None
        self.trials = Table.of_rows([trial["choice"] | {"loss": trial["loss"]} for trial in results.get("trials", [])])

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_training": None}

    @property
    def channels(self) -> list[str]:
        """The channels that it takes, in order."""
        return self._native.channels()

    @property
    def sample_rate(self) -> float:
        """The rate that it takes, in Hz."""
        return float(self.about["sample_rate"])

    @property
    def classes(self) -> list[Label] | None:
        """The classes that it names, or None if it predicts a number."""
        answers = self.about["answers"]
        return [restored(name, self._label_type) for name in answers["classes"]] if isinstance(answers, dict) else None

    def predict(
        self, x: Data, *, threads: int | None = None, progress: bool | None = None, **options: "Unpack[DataOptions]"
    ) -> Any:
        """The label or number of one recording, or an array of them for several. `verdicts` adds the doubt.

        Args:
            x: Signal files, folders or manifests; or one recording; or a list or array of recordings. A recording is
                its samples, channels × samples, or channels by name: a dict, a DataFrame or what `read` gives. For a
                model of one channel, each row of a 2-D array is a recording.
            options: How to read `x`. Arrays need `sample_rate`, and any rate but the model's is refused.
        """
        recordings, verdicts = self._judge(x, False, Job(threads, progress), options)
        return verdicts["prediction"][0] if recordings.is_single else np.array(verdicts["prediction"])

    def verdicts(
        self,
        x: Data,
        *,
        windows: bool = False,
        threads: int | None = None,
        progress: bool | None = None,
        **options: "Unpack[DataOptions]",
    ) -> Table:
        """A row for each recording in `x`, as in `predict`, or for each of their `windows`.

        The columns are `file` or `recording`, `start`, a window's `time`, `prediction`, `confidence` and a dict of
        `probabilities` for a class or a 90% `interval` for a number, and whether the signal is `unfamiliar`, so that
        none of those is to be trusted.
        A number at an end of the trained range has an `edge`. An alarm gives a `score`, and an anomaly its `causes`.
        """
        return self._judge(x, windows, Job(threads, progress), options)[1]

    def timeline(
        self,
        x: Data,
        *,
        debounce: int | None = None,
        deadband: float | None = None,
        threads: int | None = None,
        progress: bool | None = None,
        **options: "Unpack[DataOptions]",
    ) -> Timeline:
        """The debounced states of each recording in `x`, as in `predict`, with their times and the time in each.

        The states are those of a `stream` with the same `debounce` and `deadband`, but each change is dated back to
        the first window that showed it. A gap ends a stretch.
        """
        with Job(threads, progress) as job:
            recordings = gather(x, job, options, model=self._native, labelled=False)
            settings = {"debounce": debounce, "deadband": deadband}
            timeline = _native.Timeline(self._native, recordings.dataset, settings, job)
        return Timeline(timeline, [name for name, _, _ in recordings.places()], self._label_type)

    def evaluate(
        self,
        data: Data,
        labels: Iterable[Any] | FilePath | None = None,
        groups: Iterable[Any] | None = None,
        *,
        target: str | None = None,
        healthy: Any = None,
        threads: int | None = None,
        progress: bool | None = None,
        **options: "Unpack[DataOptions]",
    ) -> Evaluation | AlarmEvaluation:
        """Scores the model on new recordings, given as to `train`. `healthy` is for an alarm."""
        given = {**options, "target": target}
        with Job(threads, progress) as job:
            recordings = gather(data, job, given, labels, groups, model=self._native)
            if "alarm" in self.about or healthy is not None:
                scored = self._native.evaluate_alarm(recordings.dataset, label_text(healthy), job)
                return alarm_evaluation_of(*json.loads(scored))
            return evaluation_of(json.loads(self._native.evaluate(recordings.dataset, job)), self._label_type)

    def stream(
        self,
        *,
        hop: int | str | None = None,
        debounce: int | None = None,
        deadband: float | None = None,
        ignore_time: bool = False,
        sample_rate: float | None = None,
        conditions: Mapping[str, Any] | None = None,
        threads: int | None = None,
    ) -> Stream:
        """A stream that runs the model on samples as they arrive.

        Args:
            hop: From one window's start to the next: samples, or a time such as "0.1s". By default, a window.
            debounce: How many windows the state is drawn from.
            deadband: For a number, how far it must move to change the state.
            ignore_time: Take the samples as they lie, whatever a time column says.
            sample_rate: The stream's rate, for a model that was trained with `resample`. By default, the model's.
            conditions: The value of each condition that the blocks do not hold.
        """
        settings = {"hop": hop, "debounce": debounce, "deadband": deadband, "ignore_time": ignore_time}
        given = {"sample_rate": sample_rate, "conditions": requests_of(conditions or [])[0], "threads": threads}
        return Stream(self._native, self._label_type, settings | given)

    def with_miss_cost(self, miss_cost: Mapping[Any, float] | None) -> "Model":
        """The same model deciding by these costs, in place of all those given to `train`. It has no score yet."""
        return Model(self._native.with_miss_cost({"miss_cost": cost_pairs(miss_cost)}))

    def report(
        self,
        path: FilePath | None = None,
        *,
        title: str | None = None,
        note: str | None = None,
        executor: Executor | None = None,
        threads: int | None = None,
        progress: bool | None = None,
    ) -> Report:
        """The report, which is also written to `path` if that is given.

        After `train` it is the whole report, for which the recordings are read again. A model that was loaded or
        unpickled reports only what its file stores.
        """
        with Job(threads, progress, executor) as job:
            return Report(self._training.report(job) if self._training else self._native.report(), path, title, note)

    def save(self, path: FilePath) -> None:
        """Writes the model file, which the command line and the Rust library also read."""
        self._native.save(path)

    def _judge(self, x: Data, windows: bool, job: Job, options: "DataOptions") -> tuple[Recordings, Table]:
        with job:
            recordings = gather(x, job, options, model=self._native, labelled=False)
            judged = json.loads(self._native.predict(recordings.dataset, windows, job))
        rows = [
            name | {"start": start + verdict.pop("start", 0)} | restored_row(verdict, self._label_type)
            for (name, start, _), verdicts in zip(recordings.places(), judged, strict=True)
            for verdict in verdicts
        ]
        return recordings, Table.of_rows(rows)

    def _parts(self) -> list[str | Table]:
        about = self.about
        answers = ", ".join(map(str, self.classes or ["a number"]))
        length = about["window"].get("length")
        window = f"windows of {length} samples" if length else "whole recordings"
        recordings = f"{about['recordings']} {'simulated ' * about['simulated']}recordings"
        summary = (
            f"Predicts {about['target']} ({answers}) from {window} of {', '.join(self.channels)} at "
            f"{self.sample_rate:g} Hz. Trained on {recordings} with the recipe {about['recipe']}."
        )
        stored = ["Score on held-out groups", Table.of_rows([about["score"]])] if about["score"] else []
        stored += [f"Against guessing: {about['standing']}", *about["caveats"]] if about["standing"] else []
        scored = self.evaluation or self.alarm
        score: list[Any] = scored._parts() if scored else stored
        return [summary, *score, Table.of_rows(about["account"]["members"])]


def load(path: FilePath) -> Model:
    """Reads a model file. It is data, never code, and is checked as it is read."""
    return Model(_native.Model.load(path))
