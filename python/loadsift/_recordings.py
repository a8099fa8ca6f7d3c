"""What users pass as recordings, paths or arrays, as a native data set."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from loadsift import _native
from loadsift._arrays import Floats, floats
from loadsift._files import DataOptions, FilePath, SignalFile, checked, find_channel
from loadsift._job import Job
from loadsift._labels import one_each, to_texts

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
    if labels is not None or groups is not None:
        raise ValueError("`labels` and `groups` go with arrays; for files, name a column with `target` or `group_from`")
    if not labelled:
        dataset = _native.Dataset.unlabelled(paths, given, model, job)
        files = [file for file, _, _ in dataset.recordings()]
        return Recordings(dataset, True, isinstance(data, str | os.PathLike) and files == [os.fspath(data)])
    if len(paths) > 1:
        raise ValueError(f"got {len(paths)} paths, but a data set is one folder or manifest")
    return Recordings(_native.Dataset.labelled(paths[0], given, model, job), True)


def channels_of(recording: Any, names: Sequence[str] | None, job: Job, place: str) -> Floats:
    """One channel a row. Named channels are matched to `names` if they can be, and otherwise by position."""
    named = _named(recording)
    if named is None:
        array = floats(recording, place)
        if array.ndim not in (1, 2):
            raise ValueError(f"`{place}` has the shape {array.shape}, but must be samples, or channels × samples")
        if array.ndim == 2 and names and len(array) != len(names) == array.shape[1]:
            raise ValueError(f"`{place}` has the shape {array.shape}, but channels lie along rows: transpose it")
        return np.atleast_2d(array)
    found = _found(names, named)
    if names is not None and found is None:
        if len(names) != len(named):
            raise ValueError(f"`{place}` has the channels {list(named)}, but {list(names)} are needed")
        job.notice(f"channels were matched by position: {list(named)} for {list(names)}")
    rows = {name: floats(named[name], f"{place}[{name!r}]") for name in found or named}
    if len({row.shape for row in rows.values()}) != 1 or any(row.ndim != 1 for row in rows.values()):
        shapes = {name: row.shape for name, row in rows.items()}
        raise ValueError(f"the channels of `{place}` must be signals of one length, but have the shapes {shapes}")
    return np.array(list(rows.values()))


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
    recordings = [data] if is_single else _each_recording(data)
    if recordings and names is None:
        first = _named(recordings[0])
        names = list(first) if first else None
    arrays = [channels_of(one, names, job, "x" if is_single else f"x[{at}]") for at, one in enumerate(recordings)]
    if names is None and arrays and len(arrays[0]) > arrays[0].shape[1]:
        raise ValueError(f"`x[0]` has the shape {arrays[0].shape}, but must be channels × samples: transpose it")
    options["channels"] = wanted or names or [f"ch{at + 1}" for at in range(len(arrays[0]) if arrays else 1)]
    stated = [rate for one in recordings if isinstance(one, SignalFile) and (rate := one.sample_rate)]
    texts, label_type = (None, None) if labels is None else to_texts(labels)
    if texts and model is None and len(set(texts)) == 1:
        raise ValueError(f"`labels` is {texts[0]} for every recording, and a model needs at least two different values")
    group_names = None if groups is None else list(map(str, one_each(groups, "groups")))
    dataset = _native.Dataset.of_arrays(arrays, stated, texts, group_names, options, job)
    return Recordings(dataset, False, is_single, label_type)


def _paths(data: Any) -> list[FilePath] | None:
    many = data if isinstance(data, list | tuple) else [data]
    return list(many) if many and all(isinstance(one, str | os.PathLike) for one in many) else None


def _named(recording: Any) -> dict[str, Any] | None:
    """The channels of a signal file, a mapping or a DataFrame."""
    channels = recording.channels if isinstance(recording, SignalFile) else recording
    is_named = isinstance(channels, Mapping) or hasattr(channels, "columns")
    return {str(name): samples for name, samples in channels.items()} if is_named else None


def _found(wanted: Sequence[str] | None, names: Collection[str]) -> list[str] | None:
    """A different one of `names` for each that is wanted, if there is one for all."""
    found = list(dict.fromkeys(name for one in wanted or () if (name := find_channel(one, names)) is not None))
    return found if wanted and len(found) == len(wanted) else None


def _is_one_recording(data: Any, names: Sequence[str] | None) -> bool:
    """Two dimensions are channels × samples where several channels are wanted, and otherwise one signal a row."""
    if hasattr(data, "columns"):
        return names is None or data.shape[1] == len(names) or _found(names, list(map(str, data.columns))) is not None
    if _named(data) is not None:
        return True
    if isinstance(data, list | tuple) and data:
        depth = 3 if _named(data[0]) is not None else 1 + np.ndim(data[0])
    else:
        depth = np.ndim(data)
    return depth < 2 or (depth == 2 and names is not None and len(names) > 1)


def _each_recording(data: Any) -> list[Any]:
    if isinstance(data, list | tuple):
        return list(data)
    array = np.asanyarray(data)
    if array.ndim < 2 and array.dtype != object or array.ndim == 0:
        raise ValueError(f"`x` has the shape {array.shape}, but must be recordings × samples, or a list of recordings")
    if array.ndim == 2 and len(array) > array.shape[1] == 1:
        raise ValueError(f"`x` has the shape {array.shape}, but signals lie along rows: pass x.ravel()")
    return list(array)
