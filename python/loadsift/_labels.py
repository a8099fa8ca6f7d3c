"""Labels are text in a model. These turn Python's into text, and back."""

import math
from collections.abc import Callable, Iterable, Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np

Label = str | int | float | bool


def _boolean(text: str) -> Label:
    return {"True": True, "False": False}.get(text, text)


#: By the name that a model file stores.
TYPES: dict[str | None, Callable[[str], Label]] = {"bool": _boolean, "int": int, "float": float}


def one_each(values: Iterable[Any], name: str) -> list[Any]:
    """The values in their order, whatever a Series' index says. None may be missing."""
    if isinstance(values, np.ma.MaskedArray) and np.ma.getmaskarray(values).any():
        values = values.tolist()
    if getattr(values, "dtype", None) == np.float32:
        values = np.asarray(values).astype(str).astype(float)  # 0.1, not 0.10000000149011612
    if isinstance(values, list) and all(isinstance(value, tuple) for value in values):
        values = list(map(str, values))
    array = np.asarray(values, object)
    if array.ndim != 1:
        raise ValueError(f"`{name}` has the shape {array.shape}, but must have one value for each recording")
    for index, value in enumerate(array):
        is_missing = value is None or value is np.ma.masked or type(value).__name__ in ("NAType", "NaTType")
        if is_missing or (isinstance(value, Real) and not math.isfinite(value)):
            raise ValueError(f"`{name}` has {value} for recording {index}")
    return list(array)


def to_texts(labels: Iterable[Any], name: str = "labels") -> tuple[list[str], str | None]:
    """Each label as text, and the name of their type unless that is `str`."""
    values = one_each(labels, name)

    def all_are(kind: type | tuple[type, ...]) -> bool:
        return all(isinstance(value, kind) for value in values)

    if all_are(str):
        return list(map(str, values)), None
    if all_are((bool, np.bool_)):
        return list(map(str, values)), "bool"
    if all_are(Integral):
        return [str(int(value)) for value in values], "int"
    if all_are(Real):
        return [repr(float(value)).removesuffix(".0") for value in values], "float"
    if all_are(bytes):
        return [value.decode() for value in values], None
    if len(kinds := sorted({type(value).__name__ for value in values})) == 1:
        return list(map(str, values)), None
    raise ValueError(f"`{name}` holds {', '.join(kinds)}, but must be all text or all numbers")


def order_as_texts(order: Iterable[Any]) -> list[str]:
    """The classes of `order`, spelled as labels are."""
    if isinstance(order, str | set | frozenset) or not isinstance(order, Iterable):
        raise ValueError(f"`order` must be a list of classes, but got {order!r}")
    return to_texts(order if hasattr(order, "dtype") else list(order), "order")[0]


def order_of_categories(labels: Any) -> list[Any] | None:
    """The classes that occur in an ordered categorical, in its order."""
    if not getattr(getattr(labels, "dtype", None), "ordered", False):
        return None
    present = set(labels)
    return [category for category in labels.dtype.categories if category in present]


def cost_pairs(miss_cost: Mapping[Any, float] | None) -> list[tuple[str, float]]:
    """Each class as text, with the cost of missing it."""
    if miss_cost is None:
        return []
    if not isinstance(miss_cost, Mapping):
        raise ValueError(f"`miss_cost` must be a dict such as {{'high': 10}}, but got {miss_cost!r}")
    return list(zip(to_texts(list(miss_cost), "miss_cost")[0], miss_cost.values(), strict=True))


def are_categories(labels: Iterable[Any]) -> bool:
    """Whether their type says that they are classes, however much they look like numbers."""
    values = one_each(labels, "labels")
    recurring_text = all(isinstance(value, str | bytes) for value in values) and 2 * len(set(values)) <= len(values)
    return recurring_text or str(getattr(labels, "dtype", "")) == "category"


def restored(answer: Any, label_type: str | None) -> Any:
    """A class as it was given. A number, and a class of another type than the model knows, stay as they are."""
    try:
        return TYPES[label_type](answer) if label_type in TYPES and isinstance(answer, str) else answer
    except ValueError:
        return answer


def restored_row(row: dict[str, Any], label_type: str | None) -> dict[str, Any]:
    """A verdict or a state, with its classes as they were given."""
    if label_type is None:
        return row
    row = row | {key: restored(row[key], label_type) for key in ("prediction", "state") if key in row}
    if "probabilities" in row:
        row["probabilities"] = {restored(name, label_type): chance for name, chance in row["probabilities"].items()}
    return row


def label_text(label: Any) -> str | None:
    """One label, spelled as `to_texts` spells it among others."""
    return None if label is None else to_texts([label])[0][0]
