"""Grid searches that share their work: distances across widths, a kernel across C, one eigenproblem across counts."""

import itertools
import json
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.model_selection import GroupKFold, StratifiedGroupKFold, check_cv
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from loadsift import _native
from loadsift._arrays import Floats
from loadsift.sklearn._bridge import Learner, MarginClassifier, Regressor, Seed, Settings, rbf_gamma, to_json
from loadsift.sklearn._kernels import SVC
from loadsift.sklearn._networks import GRNN

Values = float | Sequence[float] | Floats | None


class _Search(Learner):
    cv: Any

    def _learn(self, samples: "_native._Samples") -> _native.Pipeline:
        X, y, classes, groups = samples
        splitter = check_cv(self.cv, y, classifier=classes is not None)
        if groups is not None and (self.cv is None or isinstance(self.cv, Integral)):
            splitter = (StratifiedGroupKFold if classes else GroupKFold)(splitter.get_n_splits())
        rows = np.arange(len(X), dtype=np.uintp)
        folds = [(rows[train], rows[test]) for train, test in splitter.split(X, y, groups)]
        stages = to_json(self._stages(X, y))
        pipeline, text, losses = _native.Pipeline.search(stages, samples, folds, self._seed(), self._threads())
        self._record(json.loads(text), losses, top_score=1.0 if classes else 0.0)
        self.n_splits_ = len(folds)
        return pipeline

    def _best(self) -> Learner:
        raise NotImplementedError

    @property
    def best_estimator_(self) -> Learner:
        """An estimator with the best parameters, fitted on all rows."""
        check_is_fitted(self)
        best, shared = self._best(), ("_fitted", "classes_", "n_features_in_", "feature_names_in_")
        best.__dict__.update({name: value for name, value in vars(self).items() if name in shared})
        return best

    def _record(self, found: Settings, losses: Floats, top_score: float) -> None:
        names = {f"model.{key}": name for name, key in self._keys.items()}
        axes = {axis["name"]: axis["values"] for axis in found["axes"]}
        best = {f"{stage}.{key}": value for stage, keys in found["best"].items() for key, value in (keys or {}).items()}
        self.best_params_ = {names.get(key, key): best[key] for key in [*names, *axes]}
        self._best_stages = found["best"]
        self.best_score_ = top_score - found["loss"]
        self._axes = {names.get(key, key): values for key, values in axes.items()}
        self._scores = top_score - losses

    @property
    def cv_results_(self) -> Settings:
        """Every point and its score. It is made on request, since that takes as long as a search of a large grid."""
        points = [dict(zip(self._axes, point, strict=True)) for point in itertools.product(*self._axes.values())]
        columns = {f"param_{name}": np.array([point[name] for point in points]) for name in self._axes}
        return columns | {"params": points, "mean_test_score": self._scores}


@dataclass(eq=False, repr=False)
class SVCSearch(MarginClassifier, _Search):
    """Searches an `SVC`'s grid, and fits the best on all rows. Of equally good points it takes the most central.

    Args:
        C, gamma: The values to try. By default, 20 of each from 0.01 to 100.
        cv: As in scikit-learn. A number of folds keeps the `groups` given to `fit` together.

    Attributes:
        best_estimator_, best_params_, cv_results_: As in `GridSearchCV`.
        best_score_: The accuracy over the test rows of all folds. It chose the model, so it flatters it.
    """

    C: Values = None
    gamma: Values = None
    _: KW_ONLY
    cv: Any = 5
    n_jobs: int | None = None

    _method = "svm"
    _keys = {"C": "c", "gamma": "gamma"}

    def _converted(self, X: Floats, y: Floats) -> Settings:
        given = np.ravel(np.asarray(self.gamma, object))
        return {"gamma": [rbf_gamma(one, X) for one in given]} if any(isinstance(one, str) for one in given) else {}

    def _best(self) -> Learner:
        return SVC(**self.best_params_, n_jobs=self.n_jobs)


@dataclass(eq=False, repr=False)
class GRNNSearch(Regressor, _Search):
    """`SVCSearch` for a `GRNN`, by default on 32 spreads from 0.01 to 100. Scores are negated mean squared errors."""

    spread: Values = None
    _: KW_ONLY
    cv: Any = 5
    n_jobs: int | None = None

    _method = "grnn"
    _keys = {"spread": "spread"}

    def _best(self) -> Learner:
        return GRNN(**self.best_params_, n_jobs=self.n_jobs)


@dataclass(eq=False, repr=False)
class _StagesSearch(_Search):
    model: Settings | str = "ridge"
    _: KW_ONLY
    select: Settings | str | None = None
    scale: Settings | str | None = None
    reduce: Settings | str | None = None
    cv: Any = 5
    random_state: Seed = 0
    n_jobs: int | None = None

    def _stages(self, X: Floats, y: Floats) -> Settings:
        stages = {"select": self.select, "scale": self.scale, "reduce": self.reduce, "model": self.model}
        return {name: {"method": table} if isinstance(table, str) else table for name, table in stages.items()}

    def _best(self) -> Learner:
        stages = {name: self._best_stages.get(name) for name in ["select", "scale", "reduce", "model"]}
        best: Learner = clone(self).set_params(**stages)
        return best


class SearchClassifier(MarginClassifier, _StagesSearch):
    """`SVCSearch` for any stages, all learnt inside each fold.

    Each stage is a method's name, or a recipe's table, in which a list asks for a search:
    `SearchClassifier("svm", scale="standard", reduce={"method": "kpca", "components": [2, 8]})`.
    """

    def _gives_shares(self) -> bool:
        method = self.model.get("method") if isinstance(self.model, dict) else self.model
        return method in ("forest", "extra-trees", "boosting", "grnn")

    @available_if(_gives_shares)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: ArrayLike) -> Floats:
        """Each class's share, for trees and the GRNN."""
        return self._outputs(X)


class SearchRegressor(Regressor, _StagesSearch):
    """`SearchClassifier` for a number. Scores are negated mean squared errors."""
