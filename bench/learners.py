"""Times the learners through Python beside their peers, on equal threads, and prints Markdown tables.

The tables are random: overlapping classes, and a smooth function with noise. Beside each time stands how well that side
did, so that no speed is bought with a worse answer. A peer that is not installed is left out.
"""

import argparse
import importlib
import logging
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from time import perf_counter, process_time
from typing import Any, NamedTuple

from timing import duration, limit_threads, machine, print_table, ratio, side_by_side

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("only", nargs="*", help="run the jobs whose names hold any of these words")
parser.add_argument("--threads", type=int, default=1)
parser.add_argument("--cpu-time", action="store_true", help="steadier on a busy machine, with one thread")
parser.add_argument("--slow-peers", action="store_true", help="add the peers that take several seconds a run")
ARGUMENTS = parser.parse_args()
THREADS = ARGUMENTS.threads
limit_threads(THREADS)

import loadsift.sklearn as ours  # noqa: E402
import numpy as np  # noqa: E402
from screen_peer import nested_search, screen_table  # noqa: E402
from sklearn import decomposition, ensemble, linear_model, manifold, model_selection, neural_network, svm  # noqa: E402
from sklearn.metrics.pairwise import euclidean_distances  # noqa: E402

Array = Any
COLUMNS = 29
TEST_ROWS = 500


class Job(NamedTuple):
    """Each side's work, ours first, and what to say of its result."""

    name: str
    sides: dict[str, Callable[[], Any] | None]
    quality: Callable[[Any], str]


def optional(module: str, name: str) -> Any:
    try:
        return getattr(importlib.import_module(module), name)
    except ImportError:
        return None


def classes(rows: int, columns: int = COLUMNS) -> tuple[Array, Array, Array, Array]:
    """Four classes, as training rows and labels, then test rows and labels."""
    random = np.random.default_rng(0)
    y = np.arange(rows + TEST_ROWS) % 4
    x = random.normal(size=(4, columns))[y] * 2.4 / columns**0.5 + random.normal(size=(len(y), columns))
    return x[:rows], y[:rows], x[rows:], y[rows:]


def numbers(rows: int, columns: int) -> tuple[Array, Array, Array, Array]:
    random = np.random.default_rng(0)
    x = random.normal(size=(rows + TEST_ROWS, columns))
    y = np.sin(x[:, 0]) + 0.5 * x[:, 1] * x[:, 2] + 0.1 * random.normal(size=len(x))
    return x[:rows], y[:rows], x[rows:], y[rows:]


def fitting(name: str, data: tuple[Array, ...], models: dict[str, Any]) -> Job:
    x, y, test_x, test_y = data
    measure = "accuracy" if y.dtype.kind == "i" else "R²"
    sides = {side: None if model is None else partial(model.fit, x, y) for side, model in models.items()}
    return Job(name, sides, lambda model: f"{measure} {model.score(test_x, test_y):.2f}")


def made(module: str, name: str, **settings: Any) -> Any:
    """An optional peer's estimator."""
    kind = optional(module, name)
    return kind and kind(**settings)


def searches() -> Iterator[Job]:
    x, y, _, _ = classes(160)
    grid = np.logspace(-2, 2, 20)
    peer = model_selection.GridSearchCV(svm.SVC(), {"C": grid, "gamma": grid}, cv=5, n_jobs=THREADS)
    sides = {"loadsift": partial(ours.SVCSearch(grid, grid).fit, x, y), "GridSearchCV": partial(peer.fit, x, y)}
    yield Job("SVM, 20 × 20 grid, 5 folds, 160 rows", sides, lambda search: f"best {search.best_score_:.3f}")

    x, y = screen_table()
    outer = inner = model_selection.KFold(5)
    search = ours.SearchRegressor(
        {"method": "grnn", "spread": {"from": 0.001, "to": 10, "step": 0.05}},
        select={"method": "grnn", "keep": 14},
        scale="range",
        reduce={"method": "kpca", "components": range(1, 6), "sigma_squared": {"from": 0.05, "to": 2.85, "step": 0.2}},
        cv=inner,
    )

    def nested() -> Array:
        return np.concatenate([search.fit(x[train], y[train]).predict(x[test]) for train, test in outer.split(x)])

    sides = {"loadsift": nested, "NumPy": partial(nested_search, x, y, outer, inner)}
    name = f"Screen recipe, nested search, {len(x)} rows"
    yield Job(name, sides, lambda predicted: f"RMSE {np.mean((predicted - y) ** 2) ** 0.5:.4f}")


def reducers() -> Iterator[Job]:
    for rows in (200, 2000, 5000):
        x = classes(rows)[0]
        peer = partial(decomposition.KernelPCA, 8, kernel="rbf", random_state=0)
        models = {"loadsift": ours.KernelPCA(8), "scikit-learn": peer()}
        models["scikit-learn, randomized"] = peer(eigen_solver="randomized")
        sides = {side: partial(model.fit_transform, x) for side, model in models.items()}
        yield Job(f"KPCA, {rows} rows", sides, lambda placed: f"variance {placed.var(axis=0).sum():.4f}")

    def embedding(name: str, x: Array, models: dict[str, Any]) -> Job:
        sides = {side: model and partial(model.fit_transform, x) for side, model in models.items()}
        return Job(name, sides, lambda placed: f"trust {manifold.trustworthiness(x, placed):.2f}")

    for rows in (200, 2000):
        x = classes(rows)[0]
        models = {"loadsift": ours.LocallyLinearEmbedding(n_neighbors=10)}
        models["scikit-learn"] = manifold.LocallyLinearEmbedding(n_neighbors=10, random_state=0, n_jobs=THREADS)
        yield embedding(f"LLE, {rows} rows", x, models)
        models = {"loadsift": ours.TSNE(), "intelex": made("sklearnex.manifold", "TSNE", n_jobs=THREADS)}
        models["scikit-learn"] = manifold.TSNE(n_jobs=THREADS) if rows == 200 or ARGUMENTS.slow_peers else None
        yield embedding(f"t-SNE, {rows} rows", x, models)


def numpy_grnn(x: Array, y: Array, queries: Array, spread: float) -> Array:
    distances = euclidean_distances(queries, x, squared=True)
    weights = np.exp2((distances.min(axis=1, keepdims=True) - distances) / spread**2)
    return weights @ y / weights.sum(axis=1)


def networks() -> Iterator[Job]:
    x, y, test_x, test_y = numbers(2000, 5)
    peer = made("pyGRNN", "GRNN", sigma=0.5 / np.log(4) ** 0.5, calibration="None")
    sides = {
        "loadsift": lambda: ours.GRNN(0.5).fit(x, y).predict(test_x),
        "NumPy": partial(numpy_grnn, x, y, test_x, 0.5),
        "pyGRNN": peer and (lambda: peer.fit(x, y).predict(test_x)),
    }
    name = f"GRNN, 2000 rows, {TEST_ROWS} queries"
    yield Job(name, sides, lambda predicted: f"R² {1 - np.mean((predicted - test_y) ** 2) / test_y.var():.2f}")

    for rows in (160, 2000):
        peer = neural_network.MLPRegressor(hidden_layer_sizes=(12,), activation="logistic", solver="lbfgs")
        peer.set_params(max_iter=300, tol=0, random_state=0)
        models = {"loadsift": ours.MLPRegressor((12,), max_iter=300, goal=0), "scikit-learn": peer}
        yield fitting(f"BP network, 300 epochs, {rows} rows", numbers(rows, 5), models)

    x, y, test_x, test_y = numbers(500, 5)

    def pursuit() -> Array:
        def units(rows: Array) -> Array:
            return np.exp2(-euclidean_distances(rows, x, squared=True) / 9)

        return linear_model.OrthogonalMatchingPursuit(n_nonzero_coefs=32).fit(units(x), y).predict(units(test_x))

    sides = {"loadsift": lambda: ours.RBFNetwork(3).fit(x, y).predict(test_x), "scikit-learn's pursuit": pursuit}
    name = "RBF network, 32 units, 500 rows"
    yield Job(name, sides, lambda predicted: f"R² {1 - np.mean((predicted - test_y) ** 2) / test_y.var():.2f}")


def linear() -> Iterator[Job]:
    for rows, columns in ((300, 9996), (5000, 300)):
        models = {"loadsift": ours.RidgeClassifier(1000), "scikit-learn": linear_model.RidgeClassifier(1000)}
        yield fitting(f"Ridge, {rows} × {columns}", classes(rows, columns), models)

    windows = np.random.default_rng(0).normal(size=(100, 1, 1024))
    peer = made("aeon.transformations.collection.convolution_based", "MiniRocket", n_jobs=THREADS, random_state=0)
    sides = {"loadsift": partial(ours.SignalFeatures("minirocket").fit_transform, windows), "aeon": None}
    if peer and is_wanted("MiniRocket"):
        peer.fit_transform(windows[:2])  # Numba compiles it.
        sides["aeon"] = partial(peer.fit_transform, windows)
    yield Job("MiniRocket, 100 × 1024 samples", sides, lambda table: f"{table.shape[1]} features")


def trees() -> Iterator[Job]:
    lightgbm = partial(made, "lightgbm", "LGBMClassifier", n_jobs=THREADS, verbose=-1)
    for rows in (160, 5000):
        for name, kind in (("Forest", "RandomForestClassifier"), ("Extra trees", "ExtraTreesClassifier")):
            models = {
                "loadsift": getattr(ours, kind)(),
                "intelex": made("sklearnex.ensemble", kind, n_jobs=THREADS, random_state=0),
                "scikit-learn": getattr(ensemble, kind)(n_jobs=THREADS, random_state=0),
            }
            yield fitting(f"{name}, 100 trees, {rows} rows", classes(rows), models)
        models = {
            "loadsift": ours.GradientBoostingClassifier(40),
            "LightGBM": lightgbm(n_estimators=40, max_depth=3, num_leaves=8, min_child_samples=1),
            "scikit-learn, histograms": ensemble.HistGradientBoostingClassifier(
                max_iter=40, max_depth=3, min_samples_leaf=1, early_stopping=False
            ),
            "scikit-learn": ensemble.GradientBoostingClassifier(n_estimators=40),
        }
        if rows > 160 and not ARGUMENTS.slow_peers:
            del models["scikit-learn"]
        yield fitting(f"Boosting, 160 trees, {rows} rows", classes(rows), models)


def one_row() -> Iterator[Job]:
    x, y, test_x, _ = classes(160)
    rivals = {
        "SVM": {"loadsift": ours.SVC(), "scikit-learn": svm.SVC(), "intelex": made("sklearnex.svm", "SVC")},
        "forest": {
            "loadsift": ours.RandomForestClassifier(),
            "scikit-learn": ensemble.RandomForestClassifier(random_state=0),
            "intelex": made("sklearnex.ensemble", "RandomForestClassifier", random_state=0),
        },
        "boosting": {
            "loadsift": ours.GradientBoostingClassifier(40),
            "scikit-learn": ensemble.GradientBoostingClassifier(n_estimators=40),
            "LightGBM": made("lightgbm", "LGBMClassifier", n_estimators=40, max_depth=3, n_jobs=1, verbose=-1),
        },
    }
    for kind, models in rivals.items():
        if is_wanted(name := f"One row's prediction, {kind}"):
            sides = {
                side: partial(one.fit(x, y).predict, test_x[:1]) for side, one in models.items() if one is not None
            }
            yield Job(name, sides, lambda predicted: f"class {predicted[0]}")


def is_wanted(name: str) -> bool:
    return not ARGUMENTS.only or any(word.lower() in name.lower() for word in ARGUMENTS.only)


def measure(job: Job) -> list[str]:
    sides = {side: work for side, work in job.sides.items() if work is not None}
    results = {}

    def run(side: str) -> None:
        results[side] = sides[side]()

    clock = process_time if ARGUMENTS.cpu_time else perf_counter
    times = dict(zip(sides, side_by_side([partial(run, side) for side in sides], clock=clock), strict=True))
    cells = {side: f"{duration(time)} ({job.quality(results[side])})" for side, time in times.items()}
    own, peers = times.pop("loadsift"), sorted(times, key=times.__getitem__)
    listed = "; ".join(f"{side} {cells[side]}" for side in peers)
    return [job.name, cells["loadsift"], listed or "-", ratio(times[peers[0]], own) if peers else "-"]


def main() -> None:
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    print(f"{machine()}; {THREADS} thread{'s' * (THREADS > 1)} a side\n")
    jobs = (job for family in (searches, reducers, networks, linear, trees, one_row) for job in family())
    header = ["Job", "loadsift", "Peers, fastest first", "Against the fastest"]
    print_table(header, (measure(job) for job in jobs if is_wanted(job.name)))


if __name__ == "__main__":
    main()
