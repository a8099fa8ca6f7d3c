"""One recording in memory, in the form that the native code takes. That does all the matching, as it does for files."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any

import numpy as np

from loadsift._arrays import Floats, floats
from loadsift._files import SignalFile

if TYPE_CHECKING:
    from loadsift import _native

#: The heading that dates and durations get, once they are seconds.
TIME = "time (s)"


def contents_of(recording: Any, names: Sequence[str] | None, place: str) -> "_native._Recording":
    """`names` are the channels that are wanted, and `place` names the argument."""
    if isinstance(recording, SignalFile):
        return recording._contents()
    index = _index_of(recording)
    if is_named(recording):
        columns = [_column(str(name), values, place) for name, values in recording.items()]
        return [column for column in columns if column is not None], index
    array = floats(recording, place)
    if array.ndim not in (1, 2):
        raise ValueError(f"`{place}` has the shape {array.shape}, but must be samples, or channels × samples")
    if array.ndim == 2 and names and len(array) != len(names) == array.shape[1]:
        raise ValueError(f"`{place}` has the shape {array.shape}, but channels lie along rows: transpose it")
    if index is not None:
        own = recording.name if isinstance(recording.name, str) else names[0] if names else "ch1"
        return [(own, array)], index
    return np.atleast_2d(array)


def with_rates(contents: "_native._Recording", rates: Mapping[str, float]) -> "_native._Recording":
    """The channels that `rates` names, each at its own rate."""
    columns = {column[0]: column[-1] for column in contents[0]} if isinstance(contents, tuple) else {}
    for name in rates.keys() - columns.keys():
        raise ValueError(f"`sample_rate` names the channel `{name}`, but the recording has {list(columns)}")
    channels: list[tuple[str, str | None, float | None, Floats]]
    channels = [(name, None, float(rate), columns[name]) for name, rate in rates.items()]
    return channels, None


def is_named(recording: Any) -> bool:
    """Whether it is a signal file, a mapping or a DataFrame."""
    return isinstance(recording, SignalFile | Mapping) or hasattr(recording, "columns")


def _index_of(recording: Any) -> tuple[str, Floats] | None:
    """The index of a DataFrame or a Series, if it holds dates or has a name."""
    index = getattr(recording, "index", None)
    if not hasattr(index, "dtype") or index is None or (index.name is None and index.dtype.kind not in "mM"):
        return None
    return _column(str(index.name), index, "the index")


def _column(name: str, values: Any, place: str) -> tuple[str, Floats] | None:
    """None for text, and for one value that describes the whole recording."""
    if (seconds := _seconds(values)) is not None:
        return TIME, seconds
    array = np.asanyarray(values)
    if array.ndim == 0 or array.dtype.kind in "SU" or (array.dtype.kind == "O" and any(map(_is_text, array.flat))):
        return None
    if array.ndim != 1:
        raise ValueError(f"`{place}[{name!r}]` has the shape {array.shape}, but must be one signal")
    return name, floats(values, f"{place}[{name!r}]")


def _is_text(value: Any) -> bool:
    return isinstance(value, str | bytes)


def _seconds(values: Any) -> Floats | None:
    """Durations as seconds, and dates in any time zone as seconds since 1970."""
    kind = getattr(getattr(values, "dtype", None), "kind", "O")
    if kind in "mM" and np.ndim(values) == 1:
        stamps = np.asarray(values, f"{kind}8[ns]")
        return np.where(np.isnat(stamps), np.nan, stamps.astype(np.int64) / 1e9)
    is_listed = kind == "O" and hasattr(values, "__len__") and len(values) > 0
    if is_listed and isinstance(next(iter(values)), datetime):
        return np.array([stamp.timestamp() for stamp in values])
    return None
