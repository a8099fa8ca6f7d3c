"""What users pass as recordings, paths or arrays, as a native data set."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from loadsift import _native
from loadsift._channels import contents_of, is_named, with_rates
from loadsift._conditions import columns_of, requests_of
from loadsift._files import DataOptions, FilePath, SignalFile, checked
from loadsift._job import Job
from loadsift._labels import are_categories, one_each, order_as_texts, order_of_categories, to_texts

Recording = ArrayLike | Mapping[str, ArrayLike] | SignalFile
Data = FilePath | Sequence[FilePath] | Recording | Sequence[Recording]

OPTIONS = [*DataOptions.__annotations__, "target", "task"]
ARRAY_OPTIONS = {
    "channels",
    "sample_rate",
    "resample",
    "time_unit",
    "ignore_time",
    "conditions",
    "target",
    "task",
    "order",
}
#: A narrower frame cannot hold a recording in each row.
FEWEST_SAMPLES = 8


@dataclass
class Recordings:
    """A data set, and how it was given."""

    dataset: _native.Dataset
    in_files: bool
    #: Whether it was one recording, as opposed to a list that happens to hold one.
    is_single: bool = False
    label_type: str | None = None

    def places(self) -> list[tuple[dict[str, Any], int, str]]:
        """For each recording, the column that names it, its first sample within its file, and its group."""
        return [
            ({"file": file} if self.in_files else {"recording": index}, start, group)
            for index, (file, start, group) in enumerate(self.dataset.recordings())
        ]


def gather(
    data: Data,
    job: Job,
    options: Mapping[str, Any],
    labels: Iterable[Any] | FilePath | None = None,
    groups: Iterable[Any] | None = None,
    *,
    model: _native.Model | None = None,
    labelled: bool = True,
) -> Recordings:
    """The recordings, with the channels of `model` if there is one, and with their target if `labelled`."""
    given = checked(options, OPTIONS)
    order = given.get("order", None if model or given.get("task") == "regress" else order_of_categories(labels))
    if order is not None:
        given["order"] = order_as_texts(order)
    paths = _paths(data)
    values: dict[str, list[str]] = {}
    if "conditions" in given:
        given["conditions"], values = requests_of(given["conditions"])
    if isinstance(labels, str | os.PathLike):
        if paths is None:
            raise ValueError("a table of labels goes with logs in files; arrays need one label for each recording")
        given["label_file"], labels = labels, None
    if paths is None:
        if labelled and labels is None:
            raise ValueError("arrays need `labels`, one for each recording")
        return _of_arrays(data, job, given, labels, groups, values, model)
    if (labels is not None and len(paths) > 1) or values:
        dataset, label_type = _dataset_of(paths, job, given, labels, groups, values, model)
        return Recordings(dataset, True, False, label_type)
    if labels is not None or groups is not None:
        raise ValueError("`labels` and `groups` go with arrays or several files; for a data set, give `target`")
    if not labelled:
        dataset = _native.Dataset.unlabelled(paths, given, model, job)
        files = [file for file, _, _ in dataset.recordings()]
        return Recordings(dataset, True, isinstance(data, str | os.PathLike) and files == [os.fspath(data)])
    return Recordings(_native.Dataset.labelled(paths, given, model, job), True)


def _of_arrays(
    data: Any,
    job: Job,
    options: dict[str, Any],
    labels: Iterable[Any] | None,
    groups: Iterable[Any] | None,
    conditions: Mapping[str, list[str]],
    model: _native.Model | None,
) -> Recordings:
    for name in options.keys() - ARRAY_OPTIONS:
        raise ValueError(f"`{name}` applies to files, not to arrays")
    names = options.get("channels", model.channels() if model else None)
    is_single = labels is None and _is_one_recording(data, names)
    recordings = [data] if is_single else _each_recording(data, job)
    found = [contents_of(one, names, "x" if is_single else f"x[{at}]") for at, one in enumerate(recordings)]
    if isinstance(options.get("sample_rate"), Mapping):
        rates = options.pop("sample_rate")
        found = [with_rates(one, rates) for one in found]
    if names is None and found and isinstance(found[0], np.ndarray) and len(found[0]) > found[0].shape[1]:
        raise ValueError(f"`x[0]` has the shape {found[0].shape}, but must be channels × samples: transpose it")
    dataset, label_type = _dataset_of(found, job, options, labels, groups, conditions, model)
    return Recordings(dataset, False, is_single, label_type)


def _dataset_of(
    recordings: "Sequence[_native._Recording]",
    job: Job,
    options: dict[str, Any],
    labels: Iterable[Any] | None,
    groups: Iterable[Any] | None,
    conditions: Mapping[str, list[str]],
    model: _native.Model | None,
) -> tuple[_native.Dataset, str | None]:
    """The data set, and the type of its labels."""
    if labels is not None and "task" not in options and are_categories(labels):
        options["task"] = "classify"
    texts, label_type = (None, None) if labels is None else to_texts(labels)
    group_names = None if groups is None else list(map(str, one_each(groups, "groups")))
    for name, values in (("labels", texts), ("groups", group_names)):
        if values is not None and len(values) != len(recordings):
            raise ValueError(f"`{name}` needs one value for each of {len(recordings)} recordings, got {len(values)}")
    columns = columns_of(conditions, len(recordings))
    return _native.Dataset.of_recordings(list(recordings), texts, group_names, columns, options, model, job), label_type


def _paths(data: Any) -> list[FilePath] | None:
    many = data if isinstance(data, list | tuple) or getattr(data, "ndim", 0) == 1 else [data]
    return list(many) if len(many) and all(isinstance(one, str | os.PathLike) for one in many) else None


def _is_one_recording(data: Any, names: Sequence[str] | None) -> bool:
    """Two dimensions are channels × samples where several channels are wanted, and otherwise one signal a row."""
    if hasattr(data, "columns") and names is not None and len(names) == 1 and data.shape[1] >= FEWEST_SAMPLES:
        return any(_native.same_column(names[0], str(column)) for column in data.columns)
    if is_named(data):
        return True
    if isinstance(data, list | tuple) and data:
        depth = 3 if is_named(data[0]) else 1 + np.ndim(data[0])
    else:
        depth = np.ndim(data)
    return depth < 2 or (depth == 2 and names is not None and len(names) > 1)


def _each_recording(data: Any, job: Job) -> list[Any]:
    if isinstance(data, list | tuple | Iterator):
        return list(data)
    if isinstance(data, Mapping):
        raise ValueError("`x` is a dict, which is one recording; give a list with a dict for each")
    if hasattr(data, "columns"):
        # Samples are numbered. Any other column describes its row, and may be the label.
        numbered = [column for column in data.columns if str(column)[-1:].isdigit()]
        if len(data.columns) / 2 < len(numbered) < len(data.columns):
            job.notice(f"left out as not being samples: {[name for name in data.columns if name not in numbered]}")
            data = data[numbered]
    array = np.asanyarray(data)
    if array.ndim < 2 and array.dtype != object or array.ndim == 0:
        raise ValueError(f"`x` has the shape {array.shape}, but must be recordings × samples, or a list of recordings")
    if array.ndim == 2 and len(array) > array.shape[1] == 1:
        raise ValueError(f"`x` has the shape {array.shape}, but signals lie along rows: pass x.ravel()")
    return list(array)
