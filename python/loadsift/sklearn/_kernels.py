"""Support vector machines, ridge regression and their kin."""

from dataclasses import KW_ONLY, dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from loadsift import _native
from loadsift._arrays import Floats
from loadsift.sklearn._bridge import (
    Learner,
    MarginClassifier,
    Regressor,
    Settings,
    SoftmaxClassifier,
    only,
    rbf_gamma,
    scaled,
)

Gamma = float | Literal["scale", "auto"]


def _total_variance(X: Floats) -> float:
    """The sum of the columns' variances. The short formula needs no copy, and serves unless the means swamp it."""
    means, squares = X.mean(axis=0), float(np.vdot(X, X)) / len(X)
    total = squares - float(means @ means)
    return total if total > 1e-4 * squares else float(X.var(axis=0).sum())


def _penalty(alpha: float, unit: float, X: Floats) -> float:
    """`alpha` in a recipe's units. For 0, it is just enough to outweigh rounding where columns repeat."""
    return 1e-14 * len(X) if np.ndim(alpha) == 0 and alpha == 0 else scaled(alpha, unit)


@dataclass(eq=False, repr=False, kw_only=True)
class SVC(SoftmaxClassifier):
    """A support vector classifier with a Gaussian kernel, one class against one. Parameters are scikit-learn's."""

    C: float = 1.0
    kernel: Literal["rbf"] = "rbf"
    gamma: Gamma = "scale"
    probability: bool = False
    n_jobs: int | None = None

    _method = "svm"
    _keys = {"C": "c"}

    def _converted(self, X: Floats, y: Floats) -> Settings:
        only("kernel", self.kernel, "rbf")
        return {"gamma": rbf_gamma(self.gamma, X)}

    def _learn(self, samples: "_native._Samples") -> _native.Pipeline:
        if self.probability:
            X, y, classes, groups = samples
            folds = min(5, np.bincount(y.astype(int)).min(), len(X) if groups is None else groups.max() + 1)
            if folds < 2:
                raise ValueError("`probability` needs two rows of each class, and two groups")
            scores = np.empty((len(X), classes or 1))
            for train, test in (StratifiedKFold if groups is None else StratifiedGroupKFold)(folds).split(X, y, groups):
                scores[test] = super()._learn((X[train], y[train], classes, None)).predict(X[test], self._threads())
            self._calibrate(scores, y)
        return super()._learn(samples)

    @available_if(lambda self: self.probability)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: ArrayLike) -> Floats:
        """A softmax of the scores, calibrated on five folds. The most probable class is always the prediction."""
        return self._probabilities(X)


@dataclass(eq=False, repr=False, kw_only=True)
class SVR(Regressor):
    """Support vector regression with a Gaussian kernel. Parameters are scikit-learn's, in the target's units."""

    C: float = 1.0
    kernel: Literal["rbf"] = "rbf"
    gamma: Gamma = "scale"
    epsilon: float = 0.1
    n_jobs: int | None = None

    _method = "svm"
    _keys = {"C": "c", "epsilon": "epsilon"}

    def _converted(self, X: Floats, y: Floats) -> Settings:
        only("kernel", self.kernel, "rbf")
        per_unit = 1 / (float(y.std()) or 1.0)
        gamma = rbf_gamma(self.gamma, X)
        return {"gamma": gamma, "c": scaled(self.C, per_unit), "epsilon": scaled(self.epsilon, per_unit)}


@dataclass(eq=False, repr=False, kw_only=True)
class _LSSVM(Learner):
    C: float = 1.0
    gamma: Gamma = "scale"
    weighted: bool = True
    n_jobs: int | None = None

    _method = "ls-svm"
    _keys = {"C": "c", "weighted": "weighted"}

    def _converted(self, X: Floats, y: Floats) -> Settings:
        return {"gamma": rbf_gamma(self.gamma, X)}


class LSSVR(Regressor, _LSSVM):
    """The least-squares SVM (Suykens 2002). If `weighted`, it fits again with less weight on the rows it missed."""


class LSSVC(MarginClassifier, _LSSVM):
    """`LSSVR` on one-hot classes."""


@dataclass(eq=False, repr=False)
class _Ridge(Learner):
    alpha: float = 1.0
    _: KW_ONLY
    n_jobs: int | None = None

    _method = "ridge"
    _keys = {"alpha": "alpha"}

    def _converted(self, X: Floats, y: Floats) -> Settings:
        return {"alpha": _penalty(self.alpha, 1 / (_total_variance(X) or 1.0), X)}

    def _coefficients(self) -> tuple[Floats, Floats]:
        check_is_fitted(self)
        weights, offsets = self._fitted.coefficients() or ((), ())
        return np.asarray(weights), np.array(offsets)


class Ridge(Regressor, _Ridge):
    """Ridge regression with an intercept. `alpha` is scikit-learn's."""

    @property
    def coef_(self) -> Floats:
        """The weight of each column."""
        return np.ravel(self._coefficients()[0])

    @property
    def intercept_(self) -> float:
        """The prediction for a row of zeros."""
        return float(self._coefficients()[1][0])


class RidgeClassifier(MarginClassifier, _Ridge):
    """`Ridge` on classes, each as 1 against −1."""

    def decision_function(self, X: ArrayLike) -> Floats:
        """A score for each class, of which the largest is the prediction. With two, only the second's."""
        scores = 2 * self._outputs(X) - 1
        return scores[:, 1] if scores.shape[1] == 2 else scores

    @property
    def coef_(self) -> Floats:
        """The weights of `decision_function`."""
        weights = 2 * self._coefficients()[0]
        return weights[1] if len(weights) == 2 else weights

    @property
    def intercept_(self) -> Floats:
        """Its scores for a row of zeros."""
        offsets = 2 * self._coefficients()[1] - 1
        return offsets[1:] if len(offsets) == 2 else offsets


@dataclass(eq=False, repr=False)
class _KernelRidge(Learner):
    alpha: float = 1.0
    _: KW_ONLY
    kernel: Literal["rbf"] = "rbf"
    gamma: Gamma | None = None
    n_jobs: int | None = None

    _method = "kernel-ridge"
    _keys = {"alpha": "alpha"}

    def _converted(self, X: Floats, y: Floats) -> Settings:
        only("kernel", self.kernel, "rbf")
        mean_squared_distance = 2 * _total_variance(X)
        return {"gamma": scaled(rbf_gamma(self.gamma, X), mean_squared_distance), "alpha": _penalty(self.alpha, 1, X)}


class KernelRidge(Regressor, _KernelRidge):
    """Kernel ridge regression with a Gaussian kernel. Unlike scikit-learn's, it takes the target's mean out first."""


class KernelRidgeClassifier(MarginClassifier, _KernelRidge):
    """`KernelRidge` on one-hot classes."""
