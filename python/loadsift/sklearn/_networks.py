"""The papers' networks: GRNN, BP and RBF."""

from dataclasses import KW_ONLY, dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from loadsift import _native
from loadsift._arrays import Floats
from loadsift.sklearn._bridge import (
    Learner,
    MarginClassifier,
    Regressor,
    Seed,
    Settings,
    ShareClassifier,
    SoftmaxClassifier,
)


@dataclass(eq=False, repr=False)
class _GRNN(Learner):
    spread: float = 1.0
    _: KW_ONLY
    n_jobs: int | None = None

    _method = "grnn"
    _keys = {"spread": "spread"}


class GRNN(Regressor, _GRNN):
    """The general regression neural network: the mean of the targets, weighted by 2^−(d/spread)², as in MATLAB."""


class GRNNClassifier(ShareClassifier, _GRNN):
    """`GRNN` on one-hot classes, which is MATLAB's probabilistic neural network."""


@dataclass(eq=False, repr=False)
class _MLP(Learner):
    hidden_layer_sizes: int | tuple[int] = (10,)
    _: KW_ONLY
    solver: Literal["scaled-conjugate-gradient", "gradient-descent"] = "scaled-conjugate-gradient"
    max_iter: int = 5000
    goal: float = 1e-3
    early_stopping: bool = False
    n_iter_no_change: int = 6
    learning_rate_init: float = 0.01
    momentum: float = 0.2
    random_state: Seed = 0
    n_jobs: int | None = None

    _method = "bp"
    _keys = {
        "hidden_layer_sizes": "hidden",
        "solver": "training",
        "max_iter": "epochs",
        "goal": "goal",
        "n_iter_no_change": "patience",
        "learning_rate_init": "learning_rate",
        "momentum": "momentum",
    }

    def _converted(self, X: Floats, y: Floats) -> Settings:
        layers = np.ravel(self.hidden_layer_sizes)
        if len(layers) != 1:
            raise ValueError(f"`hidden` has {len(layers)} layers, but must have one")
        return {"hidden": layers[0], "patience": self.n_iter_no_change if self.early_stopping else 0}

    @property
    def n_iter_(self) -> int | None:
        """The epochs that training took."""
        return self._fitted.epochs()


class MLPRegressor(Regressor, _MLP):
    """The BP network: one logistic hidden layer and linear outputs, trained on all rows at once.

    Training ends at `max_iter` epochs, or when the mean squared error on the scaled target reaches `goal`. With
    `early_stopping` it also holds out a fifth of the groups. The rate and the momentum serve gradient descent only.
    """


class MLPClassifier(SoftmaxClassifier, _MLP):
    """`MLPRegressor` on one-hot classes."""

    def _learn(self, samples: "_native._Samples") -> _native.Pipeline:
        fitted = super()._learn(samples)
        self._calibrate(fitted.predict(samples[0], self._threads()), samples[1])
        return fitted

    def predict_proba(self, X: ArrayLike) -> Floats:
        """A softmax of the outputs. Like scikit-learn's, it is as sure as the training rows allow."""
        return self._probabilities(X)


@dataclass(eq=False, repr=False)
class _RBFNetwork(Learner):
    spread: float = 4.0
    _: KW_ONLY
    n_components: int = 32
    n_jobs: int | None = None

    _method = "rbf-network"
    _keys = {"spread": "spread", "n_components": "units"}


class RBFNetwork(Regressor, _RBFNetwork):
    """Up to `n_components` units 2^−(d/spread)², each on the row that lowers the error most, and a linear output."""


class RBFNetworkClassifier(MarginClassifier, _RBFNetwork):
    """`RBFNetwork` on one-hot classes."""
