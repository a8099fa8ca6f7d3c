"""What users pass as recordings, paths or arrays, as a native data set."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from loadsift import _native
from loadsift._arrays import Floats
from loadsift._channels import Signals, matching, named_columns, signals_of
from loadsift._files import DataOptions, FileOptions, FilePath, SignalFile, checked, read
from loadsift._job import Job
from loadsift._labels import are_categories, one_each, to_texts

Recording = ArrayLike | Mapping[str, ArrayLike] | SignalFile
Data = FilePath | Sequence[FilePath] | Recording | Sequence[Recording]

OPTIONS = [*DataOptions.__annotations__, "target", "task"]
ARRAY_OPTIONS = {"channels", "sample_rate", "target", "task"}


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
    labels: Iterable[Any] | None = None,
    groups: Iterable[Any] | None = None,
    *,
    model: _native.Model | None = None,
    labelled: bool = True,
) -> Recordings:
    """The recordings, with the channels of `model` if there is one, and with their target if `labelled`."""
    given = checked(options, OPTIONS)
    paths = _paths(data)
    if paths is None:
        if labelled and labels is None:
            raise ValueError("arrays need `labels`, one for each recording")
        return _of_arrays(data, job, given, labels, groups, model)
    if labels is not None and len(paths) > 1:
        reading = {name: given.pop(name) for name in FileOptions.__annotations__ if name in given}
        return _of_arrays([read(path, **reading) for path in paths], job, given, labels, groups, model)
    if labels is not None or groups is not None:
        raise ValueError("`labels` and `groups` go with arrays or several files; for a data set, give `target`")
    if not labelled:
        dataset = _native.Dataset.unlabelled(paths, given, model, job)
        files = [file for file, _, _ in dataset.recordings()]
        return Recordings(dataset, True, isinstance(data, str | os.PathLike) and files == [os.fspath(data)])
    if len(paths) > 1:
        raise ValueError(f"got {len(paths)} paths, but a data set is one folder or manifest")
    return Recordings(_native.Dataset.labelled(paths[0], given, model, job), True)


def _of_arrays(
    data: Any,
    job: Job,
    options: dict[str, Any],
    labels: Iterable[Any] | None,
    groups: Iterable[Any] | None,
    model: _native.Model | None,
) -> Recordings:
    for name in options.keys() - ARRAY_OPTIONS:
        raise ValueError(f"`{name}` applies to files, not to arrays")
    wanted = model.channels() if model else None
    names = options.get("channels", wanted)
    is_single = labels is None and _is_one_recording(data, names)
    recordings = [data] if is_single else _each_recording(data, job)
    found: list[Signals] = []
    for at, one in enumerate(recordings):
        found.append(signals_of(one, names, job, "x" if is_single else f"x[{at}]", options.get("target")))
        names = names or found[0].names
    arrays, stated = [one.rows for one in found], [one.sample_rate for one in found if one.sample_rate]
    if names is None and arrays and len(arrays[0]) > arrays[0].shape[1]:
        raise ValueError(f"`x[0]` has the shape {arrays[0].shape}, but must be channels × samples: transpose it")
    if wanted and names and (order := matching(wanted, names)) and order != list(names):
        # `channels` names the rows of an array, and so says which is which.
        rows = [list(names).index(name) for name in order]
        arrays = [one.rows[rows] if len(one.rows) == len(names) else one.rows for one in found]
    elif names and not wanted and "channels" not in options:
        names, arrays = _without_constant_channels(names, arrays, job)
    options["channels"] = wanted or names or [f"ch{at + 1}" for at in range(len(arrays[0]) if arrays else 1)]
    if labels is not None and "task" not in options and are_categories(labels):
        options["task"] = "classify"
    texts, label_type = (None, None) if labels is None else to_texts(labels)
    if texts and model is None and len(set(texts)) == 1:
        raise ValueError(f"`labels` is {texts[0]} for every recording, and a model needs at least two different values")
    group_names = None if groups is None else list(map(str, one_each(groups, "groups")))
    dataset = _native.Dataset.of_arrays(arrays, stated, texts, group_names, options, job)
    return Recordings(dataset, False, is_single, label_type)


def _without_constant_channels(names: list[str], arrays: list[Floats], job: Job) -> tuple[list[str], list[Floats]]:
    """A column that never changes within a recording is a dead sensor, or a label in disguise."""
    if any(len(array) != len(names) for array in arrays):
        return names, arrays
    varies = np.any([(array != array[:, :1]).any(axis=1) for array in arrays], axis=0)
    if varies.all() or not varies.any():
        return names, arrays
    constant = list(compress(names, ~varies))
    job.notice(f"left out as dead or a label, being constant within every recording: {constant}")
    return list(compress(names, varies)), [array[varies] for array in arrays]


def _paths(data: Any) -> list[FilePath] | None:
    many = data if isinstance(data, list | tuple) or getattr(data, "ndim", 0) == 1 else [data]
    return list(many) if len(many) and all(isinstance(one, str | os.PathLike) for one in many) else None


def _is_one_recording(data: Any, names: Sequence[str] | None) -> bool:
    """Two dimensions are channels × samples where several channels are wanted, and otherwise one signal a row."""
    if hasattr(data, "columns"):
        return names is None or data.shape[1] == len(names) or matching(names, list(map(str, data.columns))) is not None
    if named_columns(data) is not None:
        return True
    if isinstance(data, list | tuple) and data:
        depth = 3 if named_columns(data[0]) is not None else 1 + np.ndim(data[0])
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
