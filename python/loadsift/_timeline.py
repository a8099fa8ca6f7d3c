"""What a machine did and when."""

import json
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from loadsift import _native
from loadsift._files import FilePath
from loadsift._labels import restored_row
from loadsift._report import Report
from loadsift._table import Row, Shown, Table

if TYPE_CHECKING:
    import pandas as pd


class Timeline(Shown):
    """The result of `Model.timeline`. Its length, indexing and iteration are those of `stretches`.

    Attributes:
        stretches: A row for each stretch in one state: `file` or `recording`, `from` and `to` in seconds on its
            clock, `state`, `seconds`, and `confidence` for a class or a 90% `interval` for a number.
        totals: A row for each class, or each range of a number: `state`, `seconds`, `share`, `stretches`, `longest`.
    """

    def __init__(self, timeline: _native.Timeline, names: Sequence[Row], label_type: str | None):
        self._native: _native.Timeline | None = timeline
        recordings, totals = json.loads(timeline.results())
        named = zip(names, recordings, strict=True)
        self.stretches = Table.of_rows([name | restored_row(row, label_type) for name, rows in named for row in rows])
        self.totals = Table.of_rows([restored_row(row, label_type) for row in totals])

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_native": None}

    def __len__(self) -> int:
        return len(self.stretches)

    def __getitem__(self, key: str | int) -> Any:
        return self.stretches[key]

    def __iter__(self) -> Iterator[Row]:
        return iter(self.stretches)

    def report(self, path: FilePath | None = None, *, title: str | None = None, note: str | None = None) -> Report:
        """The report, which is also written to `path` if that is given."""
        if self._native is None:
            raise ValueError("a pickle does not keep a timeline's report; save that first")
        return Report(self._native.report(), path, title, note)

    def to_pandas(self) -> "pd.DataFrame":
        """The stretches."""
        return self.stretches.to_pandas()

    def _parts(self) -> list[str | Table]:
        return [self.stretches, "Time in each state", self.totals]
