"""Support vector machines, ridge regression and their kin."""

from dataclasses import KW_ONLY, dataclass
from typing import Literal

import numpy as np

from loadsift._arrays import Floats
from loadsift.sklearn._bridge import Learner, MarginClassifier, Regressor, Settings, only, rbf_gamma, scaled

Gamma = float | Literal["scale", "auto"]


def _total_variance(X: Floats) -> float:
    """The sum of the columns' variances. The short formula needs no copy, and serves unless the means swamp it."""
    means, squares = X.mean(axis=0), float(np.vdot(X, X)) / len(X)
    total = squares - float(means @ means)
    return total if total > 1e-4 * squares else float(X.var(axis=0).sum())


@dataclass(eq=False, repr=False, kw_only=True)
class SVC(MarginClassifier):
    """A support vector classifier with a Gaussian kernel, one class against one. Parameters are scikit-learn's."""

    C: float = 1.0
    kernel: Literal["rbf"] = "rbf"
    gamma: Gamma = "scale"
    n_jobs: int | None = None

    _method = "svm"
    _keys = {"C": "c"}

    def _converted(self, X: Floats, y: Floats) -> Settings:
        only("kernel", self.kernel, "rbf")
        return {"gamma": rbf_gamma(self.gamma, X)}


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
        return {"alpha": scaled(self.alpha, 1 / (_total_variance(X) or 1.0))}


class Ridge(Regressor, _Ridge):
    """Ridge regression with an intercept. `alpha` is scikit-learn's."""


class RidgeClassifier(MarginClassifier, _Ridge):
    """`Ridge` on one-hot classes."""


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
        return {"gamma": scaled(rbf_gamma(self.gamma, X), mean_squared_distance)}


class KernelRidge(Regressor, _KernelRidge):
    """Kernel ridge regression with a Gaussian kernel. Unlike scikit-learn's, it takes the target's mean out first."""


class KernelRidgeClassifier(MarginClassifier, _KernelRidge):
    """`KernelRidge` on one-hot classes."""
