"""KPCA, LLE and t-SNE."""

from dataclasses import KW_ONLY, dataclass
from typing import Literal, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from loadsift import _native
from loadsift._arrays import Floats
from loadsift.sklearn._bridge import Estimator, Seed, only, to_json

AnyEmbedding = TypeVar("AnyEmbedding", bound="_Embedding")
MOST_COMPONENTS = 1000


class _Embedding(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Estimator):
    def fit(self: AnyEmbedding, X: ArrayLike, y: object = None) -> AnyEmbedding:
        """Learns from the rows of X."""
        self.fit_transform(X)
        return self

    def fit_transform(self, X: ArrayLike, y: object = None) -> Floats:
        """Learns from the rows of X, and places them."""
        rows = self._training_rows(X, least=2)
        placed = self._explained(lambda: self._embed(rows))
        self._n_features_out = placed.shape[1]
        return placed

    def _embed(self, X: Floats) -> Floats:
        raise NotImplementedError


class _Reducer(_Embedding):
    def _embed(self, X: Floats) -> Floats:
        self._fitted, placed = _native.Reducer.fit(to_json(self._table()), X, self._threads())
        self._warn(self._fitted.notices())
        return placed

    def transform(self, X: ArrayLike) -> Floats:
        """Places new rows."""
        rows = self._rows(X)
        return self._fitted.transform(rows, self._threads())


@dataclass(eq=False, repr=False)
class KernelPCA(_Reducer):
    """Kernel principal components with a Gaussian kernel and fixed signs. `gamma` defaults to 1 / columns.

    Components along which the rows do not vary are dropped, with a warning. `n_components=None` keeps all the others,
    up to 1,000.

    Attributes:
        eigenvalues_: Those of the centred kernel matrix, largest first.
        explained_variance_ratio_: Each component's share of the variance in the kernel's space: its contribution rate.
    """

    n_components: int | None = 2
    _: KW_ONLY
    kernel: Literal["rbf"] = "rbf"
    gamma: float | None = None
    n_jobs: int | None = None

    _method = "kpca"
    _keys = {"n_components": "components", "gamma": "gamma"}

    def _embed(self, X: Floats) -> Floats:
        only("kernel", self.kernel, "rbf")
        if self.n_components is None:
            table = self._table() | {"components": min(len(X) - 1, MOST_COMPONENTS)}
            self._fitted, placed = _native.Reducer.fit(to_json(table), X, self._threads())
            self._warn(
                [f"only {MOST_COMPONENTS} components were kept"] * (placed.shape[1] == MOST_COMPONENTS < len(X) - 1)
            )
        else:
            placed = super()._embed(X)
        self.eigenvalues_, self.explained_variance_ratio_ = map(np.array, self._fitted.spectrum())
        return placed


@dataclass(eq=False, repr=False, kw_only=True)
class LocallyLinearEmbedding(_Reducer):
    """Locally linear embedding (Roweis and Saul 2000). As in scikit-learn, components have norm 1."""

    n_neighbors: int = 5
    n_components: int = 2
    n_jobs: int | None = None

    _method = "lle"
    _keys = {"n_components": "components", "n_neighbors": "neighbours"}

    def _embed(self, X: Floats) -> Floats:
        self._unit: float = len(X) ** -0.5
        placed = super()._embed(X)
        placed *= self._unit
        return placed

    def transform(self, X: ArrayLike) -> Floats:
        """Places new rows."""
        placed = super().transform(X)
        placed *= self._unit
        return placed


@dataclass(eq=False, repr=False, kw_only=True)
class TSNE(_Embedding):
    """t-SNE in two dimensions, for pictures. It cannot place new rows.

    Attributes:
        embedding_: Where the rows were placed.
    """

    perplexity: float = 30.0
    max_iter: int = 1000
    random_state: Seed = 0
    n_jobs: int | None = None

    _method = "t-sne"
    _keys = {"perplexity": "perplexity", "max_iter": "iterations"}

    def _embed(self, X: Floats) -> Floats:
        self.embedding_ = self._fitted = _native.embed(to_json(self._table()), X, self._seed(), self._threads())
        return self.embedding_
