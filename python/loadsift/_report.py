"""Reports."""

import html

from loadsift import _native
from loadsift._files import FilePath


class Report:
    """One HTML page with no scripts and no links to others, which a notebook shows in place."""

    def __init__(self, report: _native.Report, path: FilePath | None, title: str | None, note: str | None):
        self._native = report.headed(title, note)
        if path is not None:
            self.save(path)

    @property
    def html(self) -> str:
        """The whole page."""
        return self._native.html()

    def save(self, path: FilePath) -> None:
        """Writes the page."""
        self._native.save(path)

    def _repr_html_(self) -> str:
        return f'<iframe sandbox srcdoc="{html.escape(self.html)}" style="width:100%;height:40em;border:0"></iframe>'
