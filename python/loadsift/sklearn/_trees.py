"""Forests and boosting."""

import math
from dataclasses import KW_ONLY, dataclass
from numbers import Integral
from typing import Literal

import numpy as np

from loadsift import _native
from loadsift._arrays import Floats
from loadsift.sklearn._bridge import Learner, Regressor, Seed, Settings, ShareClassifier

MaxFeatures = int | float | Literal["sqrt", "log2"] | None
#: The most that a recipe allows.
DEEPEST = 1000


@dataclass(eq=False, repr=False)
class _Trees(Learner):
    n_estimators: int = 100
    _: KW_ONLY
    max_depth: int | None = None
    min_samples_leaf: int | float = 1
    max_features: MaxFeatures = None
    random_state: Seed = 0
    n_jobs: int | None = None

    _keys = {"n_estimators": "trees", "max_depth": "depth", "min_samples_leaf": "min_leaf"}

    def _converted(self, X: Floats, y: Floats) -> Settings:
        columns = X.shape[1]
        named: dict[object, int] = {None: columns, "sqrt": math.isqrt(columns), "log2": max(int(math.log2(columns)), 1)}
        count = named.get(self.max_features, self.max_features)
        is_share = isinstance(self.min_samples_leaf, float) and 0 < self.min_samples_leaf < 1
        return {
            # A recipe reads 1 as a share: all the columns.
            "max_features": 1 / columns if isinstance(count, Integral) and count == 1 else count,
            "min_leaf": math.ceil(self.min_samples_leaf * len(X)) if is_share else self.min_samples_leaf,
            "depth": DEEPEST if self.max_depth is None else self.max_depth,
        }

    def _learn(self, samples: "_native._Samples") -> _native.Pipeline:
        fitted = super()._learn(samples)
        #: Each column's share of the fall in impurity.
        self.feature_importances_ = np.array(fitted.importances())
        return fitted


@dataclass(eq=False, repr=False, kw_only=True)
class _TreesOfClasses(_Trees):
    max_features: MaxFeatures = "sqrt"


class RandomForestClassifier(ShareClassifier, _TreesOfClasses):
    """A random forest (Breiman 2001), with scikit-learn's parameters and defaults."""

    _method = "forest"


class RandomForestRegressor(Regressor, _Trees):
    """A random forest (Breiman 2001), with scikit-learn's parameters and defaults."""

    _method = "forest"


class ExtraTreesClassifier(ShareClassifier, _TreesOfClasses):
    """Extremely randomised trees (Geurts 2006), with scikit-learn's parameters and defaults."""

    _method = "extra-trees"


class ExtraTreesRegressor(Regressor, _Trees):
    """Extremely randomised trees (Geurts 2006), with scikit-learn's parameters and defaults."""

    _method = "extra-trees"


@dataclass(eq=False, repr=False, kw_only=True)
class _Boosting(_Trees):
    learning_rate: float = 0.1
    max_depth: int | None = 3

    _method = "boosting"
    _keys = _Trees._keys | {"learning_rate": "learning_rate"}


class GradientBoostingClassifier(ShareClassifier, _Boosting):
    """Gradient boosting (Friedman 2001) of the log loss, with scikit-learn's parameters and defaults."""


class GradientBoostingRegressor(Regressor, _Boosting):
    """Gradient boosting (Friedman 2001) of the squared error, with scikit-learn's parameters and defaults."""
