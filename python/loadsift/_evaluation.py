"""Scores on recordings that a model had not seen."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from loadsift._labels import restored
from loadsift._table import Shown, Table

if TYPE_CHECKING:
    import pandas as pd

SCORES = ("recordings", "windows", "baseline", "window_baseline")


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(Shown):
    """How a model did. A score has the keys of the command line's JSON: `accuracy` or `rmse`, `interval`, and more.

    Attributes:
        standing: Against guessing: "clearly better", "perhaps better", "no better" or "unproven".
        recordings: The score of one verdict for each recording.
        windows: The score of one verdict for each window.
        baseline: The score of always answering the commonest class, or the mean.
        window_baseline: The same by window.
        grouping: What was kept on one side of every split.
        folds: The outer folds, or None where a finished model was scored.
        confusion: For classes, the recordings of each true class (rows) by predicted class (columns).
        window_confusion: The same by window.
        unfamiliar: For a finished model, how many recordings were unlike anything in its training.
        datasets: Where several were pooled, the score of each.
        columns: The score at each value of the manifest's other columns.
        robustness: In training, the score on some held-out windows at a slightly different speed or gain.
        groups: Each group's score.
        cases: Each recording's truth and prediction.
        caveats: What limits the meaning of the score.
    """

    standing: str
    recordings: dict[str, Any]
    windows: dict[str, Any]
    baseline: dict[str, Any]
    window_baseline: dict[str, Any]
    grouping: str
    folds: int | None
    confusion: Table | None
    window_confusion: Table | None
    unfamiliar: int | None
    datasets: dict[str, dict[str, Any]]
    columns: dict[str, Table]
    robustness: list[dict[str, Any]]
    groups: Table
    cases: Table
    caveats: list[str]

    @property
    def score(self) -> float:
        """The accuracy by recording, from 0 to 1, or the RMSE."""
        return float(self.recordings["accuracy" if self.confusion else "rmse"])

    def to_pandas(self) -> "pd.DataFrame":
        """The scores, one a row."""
        return self._scores().to_pandas().set_index("of")

    def _scores(self) -> Table:
        pooled = [{"of": f"only {name}"} | score for name, score in self.datasets.items()]
        return Table.of_rows([{"of": name} | getattr(self, name) for name in SCORES] + pooled)

    def _parts(self) -> list[str | Table]:
        split = f"held-out groups ({self.folds} nested folds)" if self.folds else f"{len(self.groups)} groups"
        title = f"Score on {split}, by {self.grouping}, with 95% intervals"
        standing = [f"Against guessing: {self.standing}", *self.caveats]
        return [title, self._scores(), *standing, *([self.confusion] if self.confusion else [])]


def evaluation_of(fields: dict[str, Any], label_type: str | None) -> Evaluation:
    """From the native form."""
    cases = [
        case | {key: restored(case[key], label_type) for key in ("truth", "prediction")} for case in fields["cases"]
    ]
    plain = ("standing", *SCORES, "grouping", "folds", "unfamiliar", "robustness", "caveats")
    return Evaluation(
        **{name: fields[name] for name in plain},
        confusion=_confusion(fields.get("confusion"), label_type),
        window_confusion=_confusion(fields.get("window_confusion"), label_type),
        datasets={one["dataset"]: one["score"] for one in fields["datasets"]},
        columns={one["column"]: Table.of_rows(one["values"]) for one in fields["columns"]},
        groups=Table.of_rows(fields["groups"]),
        cases=Table.of_rows(cases),
    )


def _confusion(matrix: dict[str, Any] | None, label_type: str | None) -> Table | None:
    if not matrix:
        return None
    counts = dict(zip(matrix["classes"], map(list, zip(*matrix["counts"], strict=True)), strict=True))
    return Table({"true \\ predicted": [restored(name, label_type) for name in matrix["classes"]]} | counts)


@dataclass(frozen=True, eq=False, repr=False)
class AlarmEvaluation(Shown):
    """How an alarm did. A rate has a `share`, its 95% `interval` and a `count`. What the data cannot show is None.

    Attributes:
        false_alarms: The rate of healthy windows over the limit.
        debounced_alarms: How often the state turned to "anomaly" in them.
        healthy_seconds: How long they last in all.
        auc: The chance that a faulty recording scores above a healthy one.
        window_auc: The same for windows.
        caught: The rate of faulty recordings over the limit.
        caught_windows: The same for windows.
        delays: For each faulty stretch of a log, the seconds until the state was "anomaly".
        suspects: The windows that training set aside.
        caveats: What limits the meaning of these figures.
        summary: The figures in words.
    """

    false_alarms: dict[str, Any] | None
    debounced_alarms: int
    healthy_seconds: float
    auc: float | None
    window_auc: float | None
    caught: dict[str, Any] | None
    caught_windows: dict[str, Any] | None
    delays: Table
    suspects: Table
    caveats: list[str]
    summary: list[str]

    def _parts(self) -> list[str | Table]:
        return [*self.summary, *self.caveats]


def alarm_evaluation_of(fields: dict[str, Any], lines: list[list[str]]) -> AlarmEvaluation:
    """From the native form."""
    tables = {name: Table.of_rows(fields[name]) for name in ("delays", "suspects")}
    given: dict[str, Any] = fields | tables | {"summary": [": ".join(line) for line in lines]}
    return AlarmEvaluation(**{name: given[name] for name in AlarmEvaluation.__dataclass_fields__})
