"""The screen recipe's nested search in vectorised NumPy: selection, scaling, KPCA and a GRNN.

It shares its work as loadsift does: distances across widths, one eigenproblem across component counts, and distances
across spreads. Weights are kept above the range in which floating point slows down.
"""

from typing import Any

import numpy as np

Array = Any
KEEP = 14
SELECTION_SPREADS = 2.0 ** np.arange(-5, 3)
SIGMAS_SQUARED = np.arange(0.05, 2.9, 0.2)
COMPONENTS = 5
SPREADS = np.arange(0.001, 10, 0.05)


def screen_table(rows: int = 90) -> tuple[Array, Array]:
    """156 noisy views of two hidden settings, and a target that follows from those."""
    random = np.random.default_rng(0)
    settings = random.uniform(size=(rows, 2))
    x = np.tanh(settings @ random.normal(size=(2, 156))) + 0.05 * random.normal(size=(rows, 156))
    return x, np.sin(2 * settings[:, 0]) + 0.5 * settings[:, 1] ** 2


def grnn(distances: Array, y: Array, spreads: Array) -> Array:
    """From … × queries × rows to spreads × … × queries."""
    weights = np.multiply.outer(-1 / spreads**2, distances - distances.min(axis=-1, keepdims=True))
    np.exp2(np.maximum(weights, -500, out=weights), out=weights)
    sums = weights.reshape(-1, len(y)) @ np.column_stack([y, np.ones(len(y))])
    return (sums[:, 0] / sums[:, 1]).reshape(weights.shape[:-1])


def select(x: Array, y: Array) -> Array:
    def least_error(column: Array) -> float:
        distances = np.subtract.outer(column, column) ** 2
        np.fill_diagonal(distances, np.inf)
        return ((grnn(distances, y, SELECTION_SPREADS) - y) ** 2).sum(axis=1).min()

    return np.argsort([least_error(column) for column in (x / x.std(axis=0)).T], kind="stable")[:KEEP]


def predict(x: Array, y: Array, queries: Array, sigmas_squared: Array, spreads: Array) -> Array:
    """Widths × spreads × component counts × queries."""
    kept = select(x, y)
    both = np.vstack([x, queries])[:, kept] / np.ptp(x[:, kept], axis=0)
    kernels = np.exp(np.multiply.outer(-0.5 / sigmas_squared, ((both[:, None] - both[: len(x)]) ** 2).sum(axis=2)))
    kernels -= kernels[:, : len(x)].mean(axis=1, keepdims=True)
    kernels -= kernels.mean(axis=2, keepdims=True)
    values, vectors = np.linalg.eigh(kernels[:, : len(x)])
    top = slice(None, -COMPONENTS - 1, -1)
    placed = (kernels @ (vectors[:, :, top] / np.sqrt(values[:, None, top]))).transpose(0, 2, 1)
    distances = ((placed[:, :, len(x) :, None] - placed[:, :, None, : len(x)]) ** 2).cumsum(axis=1)
    return np.array([grnn(by_count, y, spreads) for by_count in distances])


def nested_search(x: Array, y: Array, outer: Any, inner: Any) -> Array:
    """Each row's prediction by the model that was chosen and fitted without its outer fold."""
    predicted = np.empty(len(y))
    for train, test in outer.split(x):
        own_x, own_y = x[train], y[train]
        errors = sum(
            ((predict(own_x[fit], own_y[fit], own_x[held], SIGMAS_SQUARED, SPREADS) - own_y[held]) ** 2).sum(axis=3)
            for fit, held in inner.split(own_x)
        )
        width, spread, count = np.unravel_index(np.argmin(errors), errors.shape)
        predicted[test] = predict(own_x, own_y, x[test], SIGMAS_SQUARED[[width]], SPREADS[[spread]])[0, 0, count]
    return predicted
