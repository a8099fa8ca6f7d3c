"""Conditions as Python gives them, in the form that the native code takes."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

#: Names, or names with a value: one for all recordings, one for each, or None where the data holds it.
Conditions = str | Iterable[str] | Mapping[str, Any]


def requests_of(conditions: Conditions) -> tuple[list[str], dict[str, list[str]]]:
    """Each as `name` or `name=value`, and the values of those that have one for each recording."""
    if not isinstance(conditions, Mapping):
        return [conditions] if isinstance(conditions, str) else list(conditions), {}
    each = {name: list(map(str, values)) for name, values in conditions.items() if np.ndim(values) > 0}
    return [name if value is None or name in each else f"{name}={value}" for name, value in conditions.items()], each


def columns_of(values: Mapping[str, list[str]], count: int) -> list[list[tuple[str, str]]]:
    """What a manifest would say of each of `count` recordings."""
    for name, each in values.items():
        if len(each) != count:
            raise ValueError(
                f"the condition `{name}` needs one value, or one for each of {count} recordings, got {len(each)}"
            )
    return [[(name, each[recording]) for name, each in values.items()] for recording in range(count)]
