"""Training, and a recipe's features."""

import json
import os
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from typing import TYPE_CHECKING, Any, Literal

from loadsift import _native
from loadsift._files import DataOptions, FilePath
from loadsift._job import Job
from loadsift._labels import cost_pairs, label_text, restored
from loadsift._model import Model
from loadsift._recordings import Data, gather
from loadsift._table import Table

if TYPE_CHECKING:
    from typing_extensions import Unpack

Task = Literal["classify", "regress", "anomaly"]


def train(
    data: Data,
    labels: Iterable[Any] | FilePath | None = None,
    groups: Iterable[Any] | None = None,
    *,
    target: str | None = None,
    task: Task | None = None,
    recipe: FilePath | None = None,
    healthy: Any = None,
    false_alarms: float | str | None = None,
    miss_cost: Mapping[Any, float] | None = None,
    evaluate: bool = True,
    window: int | str | None = None,
    seed: int = 0,
    executor: Executor | None = None,
    threads: int | None = None,
    progress: bool | None = None,
    **options: "Unpack[DataOptions]",
) -> Model:
    """Scores a recipe on groups that it has not seen, and fits it on all the recordings.

    Args:
        data: Class folders, a manifest or a log, or a list of such data sets, which are pooled. Or recordings ×
            samples, recordings × channels × samples, or a list of recordings of any lengths, each as in
            `Model.predict`; these need `labels` and `sample_rate`.
        labels: Each recording's class or number, in the type in which predictions then come back. Or the path of a
            table that holds the target by time.
        groups: Each recording's bearing, day or workpiece. No split parts a group. By default each is alone.
        target: The manifest's column to predict. It may be left out where there is only one.
        task: Whether the target holds classes or numbers. By default this is inferred, with a notice.
            "anomaly" trains an alarm on healthy recordings, which need no labels.
        recipe: A built-in recipe's name, a TOML file, or the text of one. By default "auto", or "anomaly" for an alarm.
        healthy: For an alarm on labelled recordings, the label to learn from. The rest are used only to score.
        false_alarms: For an alarm, a share of windows (0.01, the default) or alarms in a time ("1/day").
        miss_cost: What it costs to miss some classes, where others cost 1. Verdicts, score and debounce follow it.
        evaluate: Whether to work out the score, which takes most of the time.
        window: The longest window: samples, or a time such as "0.5s".
        seed: Decides every random choice.
        executor: Reads the recordings and extracts their features, by batches. The model is the same without it.
        threads: How many this process uses. By default, all cores.
        progress: Whether to show it. By default, in a terminal or a notebook.
        options: How to read `data`, named as the command line's flags are.
    """
    is_alarm = task == "anomaly"
    labelled = not is_alarm or any(given is not None for given in (labels, target, healthy))
    if recipe is None:
        recipe = "anomaly" if is_alarm else "auto"
    with Job(threads, progress, executor) as job:
        recordings = gather(data, job, {**options, "target": target, "task": task}, labels, groups, labelled=labelled)
        settings: dict[str, Any] = {
            "seed": seed,
            "evaluate": evaluate,
            "window": window,
            "label_type": recordings.label_type,
        }
        settings["miss_cost"] = cost_pairs(miss_cost)
        rate = None if false_alarms is None else str(false_alarms)
        settings |= {"is_alarm": is_alarm, "healthy": label_text(healthy), "false_alarms": rate}
        training = _native.Training(recordings.dataset, os.fspath(recipe), settings, job)
    return Model(training.model(), training, job.notices)


def features(
    data: Data,
    labels: Iterable[Any] | FilePath | None = None,
    groups: Iterable[Any] | None = None,
    *,
    target: str | None = None,
    recipe: FilePath = "ceemdan-kpca-svm",
    window: int | str | None = None,
    seed: int = 0,
    executor: Executor | None = None,
    threads: int | None = None,
    progress: bool | None = None,
    **options: "Unpack[DataOptions]",
) -> Table:
    """A recipe's features, one row for each window that it would train on.

    The arguments are those of `train`. The first columns are `file` or `recording`, `start` and `group`, and `target`
    if that or `labels` is given.
    """
    with Job(threads, progress, executor) as job:
        labelled = target is not None or labels is not None
        recordings = gather(data, job, {**options, "target": target}, labels, groups, labelled=labelled)
        text, values = _native.features(recordings.dataset, os.fspath(recipe), {"seed": seed, "window": window}, job)
    (names, windows, truths), places = json.loads(text), recordings.places()
    rows = []
    for row, (recording, offset) in enumerate(windows):
        name, start, group = places[recording]
        truth = {"target": restored(truths[row], recordings.label_type)} if truths else {}
        rows.append(name | {"start": start + offset, "group": group} | truth)
    return Table(Table.of_rows(rows).columns | dict(zip(names, values.T, strict=True)))
