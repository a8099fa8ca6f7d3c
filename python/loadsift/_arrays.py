"""Turns what users pass into what the native code reads, and tells type checkers what comes back."""

import math
from collections.abc import Callable, Sequence
from numbers import Real
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar, cast, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]

#: In a tall table with fewer columns than this, each column is a signal.
SHORTEST_ROW = 16

Settings = ParamSpec("Settings")
Result = TypeVar("Result")


def floats(values: ArrayLike, name: str) -> Floats:
    """Real numbers as an aligned, contiguous float64 array, copied only if need be. A masked value becomes NaN."""
    if isinstance(values, list | tuple) and np.ma.MaskedArray in _kinds(values):
        values = [floats(one, name) for one in values]
    try:
        array = np.asarray(values)
        if array.dtype.kind not in "biufO":
            raise TypeError(f"its type is {array.dtype.name}")
        array = np.asarray(array, np.float64, order="C")
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"`{name}` must be an array of real numbers: {error}") from None
    if isinstance(values, np.ma.MaskedArray):
        return np.where(values.mask, np.nan, array)
    return array if array.flags.aligned else array.copy()


def _kinds(values: Sequence[Any]) -> set[type]:
    """The types in a list, and their bases."""
    return {base for kind in set(map(type, values)) for base in kind.__mro__}


def signals(x: ArrayLike) -> Floats:
    """One signal, or a batch with one signal a row."""
    array = floats(x, "x")
    if array.ndim not in (1, 2):
        raise ValueError(f"`x` has {array.ndim} dimensions, but must be one signal, or one signal a row")
    if array.ndim == 2 and array.shape[0] > array.shape[1] == 1:
        raise ValueError(f"`x` has the shape {array.shape}, but signals lie along rows: pass x.ravel()")
    if array.ndim == 2 and len(array) > SHORTEST_ROW > array.shape[1] > 0:
        raise ValueError(f"`x` has the shape {array.shape}, but signals lie along rows: transpose it")
    return array


def rate(sample_rate: float) -> float:
    """A checked sample rate."""
    if not (isinstance(sample_rate, Real) and 0 < float(sample_rate) < math.inf):
        raise ValueError(f"`sample_rate` is {sample_rate!r}, but must be a number above 0")
    return float(sample_rate)


class OneOrBatch(Protocol[Settings, Result]):
    """A function that gives one result for one signal, and a list of them for a batch."""

    @overload
    def __call__(
        self, x: Sequence[float] | np.ndarray[tuple[int], Any], *args: Settings.args, **kwargs: Settings.kwargs
    ) -> Result: ...

    @overload
    def __call__(
        self,
        x: Sequence[Sequence[float] | NDArray[Any]] | np.ndarray[tuple[int, int], Any],
        *args: Settings.args,
        **kwargs: Settings.kwargs,
    ) -> list[Result]: ...

    @overload
    def __call__(self, x: ArrayLike, *args: Settings.args, **kwargs: Settings.kwargs) -> Any: ...


def one_or_batch(
    function: Callable[Concatenate[ArrayLike, Settings], Result | list[Result]],
) -> OneOrBatch[Settings, Result]:
    """Changes nothing but the function's type."""
    return cast("OneOrBatch[Settings, Result]", function)
