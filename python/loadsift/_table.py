"""Results as tables, which print, show in a notebook and convert to pandas."""

import html
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

MOST_SHOWN_ROWS = 30
MOST_SHOWN_COLUMNS = 14
Row = dict[str, Any]


class Table:
    """Named columns of one length. `table["name"]` is a column; `table[3]` and iteration give rows, as dicts."""

    def __init__(self, columns: Mapping[str, Any]):
        self.columns = dict(columns)

    @classmethod
    def of_rows(cls, rows: Sequence[Mapping[str, Any]]) -> "Table":
        """What a row lacks is None."""
        names = dict.fromkeys(name for row in rows for name in row)
        return cls({name: [row.get(name) for row in rows] for name in names})

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def __getitem__(self, key: str | int) -> Any:
        if isinstance(key, str):
            return self.columns[key]
        row = range(len(self))[key]
        return {name: column[row] for name, column in self.columns.items()}

    def __iter__(self) -> Iterator[Row]:
        return (self[row] for row in range(len(self)))

    def to_pandas(self) -> "pd.DataFrame":
        """The same table as a DataFrame."""
        import pandas as pd

        return pd.DataFrame(self.columns)

    def __repr__(self) -> str:
        lines, remark = self._cells()
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        return "\n".join(["  ".join(map(str.ljust, line, widths)).rstrip() for line in lines] + remark)

    def _repr_html_(self) -> str:
        (header, *rows), remark = self._cells()

        def line(tag: str, cells: list[str]) -> str:
            return "<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in cells) + "</tr>"

        body = "".join(line("td", row) for row in rows)
        return f"<table><thead>{line('th', header)}</thead><tbody>{body}</tbody></table>" + "".join(remark)

    def _cells(self) -> tuple[list[list[str]], list[str]]:
        """The header and the first rows as text, and the table's size if some of it is left out."""
        names, count = list(self.columns)[:MOST_SHOWN_COLUMNS], min(len(self), MOST_SHOWN_ROWS)
        rows = [[_text(self.columns[name][row]) for name in names] for row in range(count)]
        is_cut = count < len(self) or len(names) < len(self.columns)
        return [list(map(_text, names)), *rows], [f"… {len(self)} rows × {len(self.columns)} columns"] * is_cut


class Shown:
    """A result that is shown as some sentences and tables."""

    def _parts(self) -> list[str | Table]:
        raise NotImplementedError

    def __repr__(self) -> str:
        return "\n\n".join(_printable(part) if isinstance(part, str) else repr(part) for part in self._parts())

    def _repr_html_(self) -> str:
        parts = self._parts()
        return "".join(f"<p>{html.escape(part)}</p>" if isinstance(part, str) else part._repr_html_() for part in parts)


def _text(value: object) -> str:
    if isinstance(value, list | tuple):
        return " to ".join(map(_text, value))
    if isinstance(value, dict):
        return ", ".join(f"{_text(key)}: {_text(one)}" for key, one in value.items())
    if isinstance(value, float):
        return f"{value:.0f}" if 1e4 <= abs(value) < 1e9 else f"{value:.4g}"
    return "-" if value is None else _printable(str(value))


def _printable(text: str) -> str:
    """Keeps control characters in labels and file names from acting on the terminal."""
    return "".join(letter if letter.isprintable() else "\ufffd" for letter in text)
