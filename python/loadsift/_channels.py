"""The channels of one recording in memory: an array, or columns by name, which are sorted out as a file's are."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from loadsift import _native
from loadsift._arrays import Floats, floats
from loadsift._files import SignalFile, find_channel
from loadsift._job import Job


class Signals(NamedTuple):
    """One channel a row, with the names and the rate that the recording itself gives."""

    rows: Floats
    names: list[str] | None = None
    sample_rate: float | None = None


def signals_of(recording: Any, names: Sequence[str] | None, job: Job, place: str, target: str | None = None) -> Signals:
    """Named channels are matched to `names` if they can be, and otherwise by position."""
    columns = named_columns(recording)
    if columns is None:
        array = floats(recording, place)
        if array.ndim not in (1, 2):
            raise ValueError(f"`{place}` has the shape {array.shape}, but must be samples, or channels × samples")
        if array.ndim == 2 and names and len(array) != len(names) == array.shape[1]:
            raise ValueError(f"`{place}` has the shape {array.shape}, but channels lie along rows: transpose it")
        return Signals(np.atleast_2d(array))
    found = matching(names, columns)
    rate = recording.sample_rate if isinstance(recording, SignalFile) else None
    if not isinstance(recording, SignalFile) and len(columns) > len(found or [None]):
        signals, rate = _native.signal_columns(_numeric(columns), target)
        if found is None and (others := [name for name in columns if name not in signals]):
            job.notice(f"left out as time, index or label columns: {others}")
            columns = {name: columns[name] for name in signals}
    if names is not None and found is None:
        if len(names) != len(columns):
            raise ValueError(f"`{place}` has the channels {list(columns)}, but {list(names)} are needed")
        job.notice(f"channels were matched by position: {list(columns)} for {list(names)}")
    rows = {name: floats(columns[name], f"{place}[{name!r}]") for name in found or columns}
    if len({row.shape for row in rows.values()}) != 1 or any(row.ndim != 1 for row in rows.values()):
        shapes = {name: row.shape for name, row in rows.items()}
        raise ValueError(f"the channels of `{place}` must be signals of one length, but have the shapes {shapes}")
    return Signals(np.array(list(rows.values())), list(rows), rate)


def named_columns(recording: Any) -> dict[str, Any] | None:
    """The columns of a signal file, a mapping or a DataFrame."""
    channels = recording.channels if isinstance(recording, SignalFile) else recording
    is_named = isinstance(channels, Mapping) or hasattr(channels, "columns")
    return {str(name): samples for name, samples in channels.items()} if is_named else None


def matching(wanted: Sequence[str] | None, names: Collection[str]) -> list[str] | None:
    """A different one of `names` for each that is wanted, if there is one for all."""
    found = list(dict.fromkeys(name for one in wanted or () if (name := find_channel(one, names)) is not None))
    return found if wanted and len(found) == len(wanted) else None


def _numeric(columns: dict[str, Any]) -> list[tuple[str, Floats]]:
    """The columns of numbers, and those of dates as a time in seconds."""
    numeric = []
    for name, values in columns.items():
        array = np.asarray(values)
        if array.ndim == 1 and array.dtype.kind in "mM":
            numeric.append(("time (s)", (array - array[:1]) / np.timedelta64(1, "s")))
        elif array.ndim == 1 and array.dtype.kind in "biuf":
            numeric.append((name, floats(array, name)))
    return numeric
