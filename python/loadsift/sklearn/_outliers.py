"""The detector behind loadsift's alarms, for any table of features."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import OutlierMixin
from sklearn.utils.validation import check_consistent_length

from loadsift import _native
from loadsift._arrays import Floats
from loadsift.sklearn._bridge import Estimator, Seed, to_json


class OutlierDetector(OutlierMixin, Estimator):
    """The Mahalanobis distance to the nearest of several healthy states, with a limit set on held-out groups.

    Args:
        false_alarms: The share of new healthy rows that may be called outliers, up to 0.25.
        states: The most centres.
        axes: The most axes along which the columns move together.
        shrinkage: The share of each column's variance that is taken to be its own noise.

    Attributes:
        offset_: -1, since `score_samples` is minus the alarm's score, whose limit is 1.
        suspects_: The training rows that were set aside as likely outliers.
    """

    def __init__(
        self,
        false_alarms: float = 0.05,
        *,
        states: int = 8,
        axes: int = 32,
        shrinkage: float = 0.01,
        random_state: Seed = 0,
        n_jobs: int | None = None,
    ):
        self.false_alarms, self.states, self.axes, self.shrinkage = false_alarms, states, axes, shrinkage
        self.random_state, self.n_jobs = random_state, n_jobs

    def fit(self, X: ArrayLike, y: object = None, groups: ArrayLike | None = None) -> "OutlierDetector":
        """Learns from rows that are mostly healthy. By default each row is a group of its own."""
        rows = self._training_rows(X, least=2)
        check_consistent_length(rows, groups)
        indices = np.arange(len(rows)) if groups is None else np.unique(np.asarray(groups), return_inverse=True)[1]
        settings = to_json({"states": self.states, "axes": self.axes, "shrinkage": self.shrinkage})
        given = (settings, rows, indices.astype(np.uintp), self.false_alarms, self._seed(), self._threads())
        self._fitted = self._explained(lambda: _native.OutlierDetector.fit(*given))
        self.offset_, self.suspects_ = -1.0, np.array(self._fitted.suspects(), dtype=int)
        return self

    def score_samples(self, X: ArrayLike) -> Floats:
        """Minus each row's score: the lower, the odder."""
        rows = self._rows(X)
        return -self._explained(lambda: self._fitted.scores(rows, self._threads()))

    def decision_function(self, X: ArrayLike) -> Floats:
        """Negative for an outlier."""
        return self.score_samples(X) - self.offset_

    def predict(self, X: ArrayLike) -> NDArray[np.int_]:
        """-1 for an outlier, and 1 for any other row."""
        return np.where(self.decision_function(X) < 0, -1, 1)
