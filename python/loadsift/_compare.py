"""Several recipes, scored on the same folds."""

import json
import os
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from typing import TYPE_CHECKING, Any

from loadsift import _native
from loadsift._evaluation import evaluation_of
from loadsift._files import DataOptions, FilePath
from loadsift._job import Job
from loadsift._recordings import Data, gather
from loadsift._report import Report
from loadsift._table import Shown, Table
from loadsift._train import Task

if TYPE_CHECKING:
    import pandas as pd
    from typing_extensions import Unpack


class Comparison(Shown):
    """The result of `compare`.

    Attributes:
        scores: A row for each recipe: its score by recording, its score on its own training rows, and its times.
        evaluations: Each recipe's whole `Evaluation`, by name.
        tables: A study's further results, by name.
        cheapest: With `vary`, the `row`, `channels`, `sample_rate` and `window_seconds` of the cheapest choice that the
            data cannot tell from the best.
        notices: What was assumed, capped or passed over.
    """

    def __init__(self, comparison: _native.Comparison, label_type: str | None, notices: list[str]):
        self._native: _native.Comparison | None = comparison
        results, self._times = json.loads(comparison.results())
        rows = results["rows"]
        self.evaluations = {row["recipe"]: evaluation_of(row["evaluation"], label_type) for row in rows}
        self.scores = Table.of_rows([_score_row(**row) for row in rows])
        self.tables = {table["id"]: _table_of(table) for table in results["tables"]}
        self.cheapest: dict[str, Any] | None = results.get("cheapest")
        self.notices = notices
        self._captions = {table["id"]: f"{table['title']}. {table['note']}" for table in results["tables"]}

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_native": None}

    def report(self, path: FilePath | None = None, *, title: str | None = None, note: str | None = None) -> Report:
        """The report, which is also written to `path` if that is given."""
        if self._native is None:
            raise ValueError("a pickle does not keep a comparison's report; save that first")
        return Report(self._native.report(), path, title, note)

    def to_pandas(self) -> "pd.DataFrame":
        """The scores, indexed by recipe."""
        return self.scores.to_pandas().set_index("recipe")

    def _parts(self) -> list[str | Table]:
        caveats = dict.fromkeys(caveat for one in self.evaluations.values() for caveat in one.caveats)
        further = [part for name, caption in self._captions.items() for part in (caption, self.tables[name])]
        return ["Scores on held-out groups, with 95% intervals", self.scores, self._times, *caveats, *further]


def compare(
    data: Data,
    labels: Iterable[Any] | None = None,
    groups: Iterable[Any] | None = None,
    *,
    recipes: Sequence[FilePath] = (),
    study: FilePath | None = None,
    vary: Sequence[str] = (),
    paper_protocol: bool = False,
    target: str | None = None,
    task: Task | None = None,
    window: int | str | None = None,
    seed: int = 0,
    executor: Executor | None = None,
    threads: int | None = None,
    progress: bool | None = None,
    **options: "Unpack[DataOptions]",
) -> Comparison:
    """Scores several recipes on the same held-out groups. The other arguments are those of `train`.

    Args:
        recipes: Each a built-in recipe's name, a TOML file, or the text of one.
        study: In place of `recipes`, a paper's comparison and tables: drum, rotor or screen.
        vary: Finds the least that one recipe, by default `auto`, needs: any of "channels", "rate=12k,3k" and
            "window=0.1s,0.5s".
        paper_protocol: Also run the screen paper's protocol, which tunes on its test rows, and label it so.
    """
    listed = [recipes] if isinstance(recipes, str | os.PathLike) else recipes
    varied = [vary] if isinstance(vary, str) else list(vary)
    if varied and (len(listed) > 1 or study is not None or paper_protocol):
        raise ValueError("`vary` takes one recipe at most, and neither `study` nor `paper_protocol`")
    if varied and not listed:
        listed = ["auto"]
    if bool(listed) == (study is not None):
        raise ValueError("give either `recipes` or `study`, or `vary`")
    settings: dict[str, Any] = {
        "study": study and os.fspath(study),
        "paper_protocol": paper_protocol,
        "seed": seed,
        "window": window,
    }
    settings["vary"] = varied
    with Job(threads, progress, executor) as job:
        recordings = gather(data, job, {**options, "target": target, "task": task}, labels, groups)
        comparison = _native.Comparison(recordings.dataset, [os.fspath(one) for one in listed], settings, job)
    return Comparison(comparison, recordings.label_type, job.notices)


def _score_row(recipe: str, evaluation: dict[str, Any], **rest: Any) -> dict[str, Any]:
    score = evaluation["recordings"]
    measure = "accuracy" if "accuracy" in score else "rmse"
    baseline = evaluation["baseline"][measure]
    return {"recipe": recipe, measure: score[measure], "interval": score["interval"], "baseline": baseline} | rest


def _table_of(fields: dict[str, Any]) -> Table:
    names = [fields["corner"], *(column["name"] for column in fields["columns"])]
    lines = fields["rows"] + fields["footer"]
    return Table.of_rows([dict(zip(names, [line["name"], *line["values"]], strict=True)) for line in lines])
