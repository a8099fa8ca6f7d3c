"""What every estimator shares: its parameters as a recipe's tables, and scikit-learn's checks of X and y."""

import json
import re
import warnings
from collections.abc import Callable
from numbers import Integral
from typing import Any, ClassVar, TypeVar

import numpy as np
from joblib import cpu_count
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import brentq
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, is_classifier
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from loadsift import _native
from loadsift._arrays import Floats, floats

Settings = dict[str, Any]
Seed = int | np.random.RandomState | None
Result = TypeVar("Result")
AnyLearner = TypeVar("AnyLearner", bound="Learner")


def to_json(settings: object) -> str:
    """NumPy's numbers and arrays count as Python's."""

    def plain(value: Any) -> Any:
        if isinstance(value, np.ndarray | np.generic | range):
            return np.asarray(value).tolist()
        raise ValueError(f"{value!r} is not a number, a name or a list")

    return json.dumps(settings, default=plain, allow_nan=False)


class Estimator(BaseEstimator):
    """One stage of a recipe."""

    _method: ClassVar[str]
    #: Each parameter's key in the stage's table.
    _keys: ClassVar[dict[str, str]] = {}
    n_jobs: int | None

    def _table(self) -> Settings:
        given = ((key, getattr(self, name)) for name, key in self._keys.items())
        return {"method": self._method} | {key: value for key, value in given if value is not None}

    def _threads(self) -> int | None:
        if isinstance(self.n_jobs, Integral) and self.n_jobs < 0:
            return None if self.n_jobs == -1 else max(cpu_count() + 1 + self.n_jobs, 1)
        return self.n_jobs

    def _seed(self) -> int:
        state = getattr(self, "random_state", 0)
        if isinstance(state, Integral) and int(state) >= 0:
            return int(state)
        return int(check_random_state(state).randint(2**31))

    def _explained(self, call: Callable[[], Result]) -> Result:
        """Names the estimator in a refusal, and spells the recipe's keys as its parameters."""
        try:
            return call()
        except ValueError as error:
            names = {key: name for name, key in self._keys.items()} | {"threads": "n_jobs"}
            text = re.sub(r"`(?:model\.)?(\w+)`", lambda key: f"`{names.get(key[1], key[1])}`", str(error))
            raise ValueError(f"{self!r}: {text}") from None

    def _warn(self, notices: list[str]) -> None:
        for notice in notices:
            warnings.warn(f"{type(self).__name__}: {notice}", stacklevel=4)

    def _is_plain(self, X: object, ndim: int = 2) -> bool:
        """Whether scikit-learn's checks, which take longer than a small job, would pass X on unchanged."""
        return (
            type(X) is np.ndarray
            and X.ndim == ndim
            and X.size > 0
            and X.dtype == np.float64
            and X.flags.c_contiguous
            and X.flags.aligned
            and "feature_names_in_" not in self.__dict__
        )

    def _training_rows(self, X: Any, least: int = 1) -> Floats:
        if self._is_plain(X) and len(X) >= least:
            self.n_features_in_ = X.shape[1]
            return floats(X, "X")
        return floats(validate_data(self, X, ensure_min_samples=least), "X")

    def _rows(self, X: Any, allow_nd: bool = False) -> Floats:
        is_plain = self._is_plain(X) or (allow_nd and self._is_plain(X, ndim=3))
        if is_plain and X.shape[1] == self.__dict__.get("n_features_in_") and self.__sklearn_is_fitted__():
            return X  # type: ignore[no-any-return]
        check_is_fitted(self)
        return floats(validate_data(self, X, reset=False, allow_nd=allow_nd), "X")

    def __sklearn_is_fitted__(self) -> bool:
        return "_fitted" in self.__dict__


class Learner(Estimator):
    """A model of classes or of numbers."""

    def fit(self: AnyLearner, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> AnyLearner:
        """Learns from the rows of X. Whatever is held out on the way is held out by whole `groups`."""
        if self._is_plain(X) and type(y) is np.ndarray and y.ndim == 1 and y.dtype.kind == "i":
            rows, target = self._training_rows(X), y
        else:
            rows, target = validate_data(self, X, y, y_numeric=not is_classifier(self))
        classes = None
        if is_classifier(self):
            check_classification_targets(target)
            self.classes_, target = np.unique(target, return_inverse=True)
            if (classes := len(self.classes_)) == 1:
                raise ValueError(f"y has 1 class, {self.classes_[0]}, but a classifier needs at least two")
        check_consistent_length(rows, target, groups)
        units = None if groups is None else np.unique(groups, return_inverse=True)[1].astype(np.uintp)
        samples = (floats(rows, "X"), floats(target, "y"), classes, units)
        self._fitted = self._explained(lambda: self._learn(samples))
        self._warn(self._fitted.notices())
        return self

    def _learn(self, samples: "_native._Samples") -> _native.Pipeline:
        stages = self._stages(samples[0], samples[1])
        for name, key in self._keys.items():
            if np.ndim(stages["model"].get(key)) > 0:
                raise ValueError(f"`{name}` must be one value; several need a search")
        return _native.Pipeline.fit(to_json(stages), samples, self._seed(), self._threads())

    def _stages(self, X: Floats, y: Floats) -> Settings:
        return {"model": self._table() | self._converted(X, y)}

    def _converted(self, X: Floats, y: Floats) -> Settings:
        """The keys whose units differ from those of scikit-learn's parameters."""
        return {}

    def _outputs(self, X: ArrayLike) -> Floats:
        rows = self._rows(X)
        return self._fitted.predict(rows, self._threads())


class Classifier(ClassifierMixin, Learner):
    """A learner of classes."""

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The class of each row."""
        best = self._outputs(X).argmax(axis=1)
        return np.asarray(self.classes_[best])


class MarginClassifier(Classifier):
    """A classifier whose outputs are scores."""

    def decision_function(self, X: ArrayLike) -> Floats:
        """A score for each class, of which the largest is the prediction. With two: the second's less the first's."""
        scores = self._outputs(X)
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores


class SoftmaxClassifier(MarginClassifier):
    """A classifier whose scores become probabilities by one fitted factor, so that the two always agree."""

    def _calibrate(self, scores: Floats, labels: Floats) -> None:
        """Minimises the log loss, against Platt's softened targets, which keep the factor finite."""
        classes = scores.shape[1]
        counts = np.bincount(labels.astype(int))[labels.astype(int), None]
        targets = (counts * (np.arange(classes) == labels[:, None]) + 1) / (counts + classes)

        def slope(log_factor: float) -> float:
            return float(np.vdot(softmax(np.exp(log_factor) * scores, axis=1) - targets, scores))

        least, most = -5.0, 10.0
        self._factor = np.exp(
            least if slope(least) >= 0 else most if slope(most) <= 0 else brentq(slope, least, most, xtol=1e-3)
        )

    def _probabilities(self, X: ArrayLike) -> Floats:
        scores = self._outputs(X)
        return np.asarray(softmax(self._factor * scores, axis=1))


class ShareClassifier(Classifier):
    """A classifier whose outputs sum to 1."""

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Each class's share, of which the largest is the prediction."""
        return self._outputs(X)


class Regressor(RegressorMixin, Learner):
    """A learner of one number."""

    def predict(self, X: ArrayLike) -> Floats:
        """The number for each row."""
        return self._outputs(X)[:, 0]


def rbf_gamma(gamma: Any, X: Floats) -> Any:
    """The width of the kernel exp(−gamma·d²), under scikit-learn's names for the usual ones."""
    if isinstance(gamma, str) and gamma == "scale":
        variance = float(X.var())  # NaN where X has one, which the learner then names.
        return 1 / (X.shape[1] * (variance if variance > 0 else 1.0))
    return 1 / X.shape[1] if gamma is None or (isinstance(gamma, str) and gamma == "auto") else gamma


def only(name: str, value: object, allowed: object) -> None:
    """Refuses all but the one choice that loadsift has for a parameter of scikit-learn's."""
    if value != allowed:
        raise ValueError(f"`{name}` is {value!r}, but must be {allowed!r}")


def scaled(value: Any, factor: float) -> Any:
    """A parameter in other units. What is out of range stays as it was given, to be refused by name."""
    return value * factor if isinstance(value, int | float | np.number) and value > 0 and factor > 0 else value
