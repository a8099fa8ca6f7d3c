"""Writes results.json: what scikit-learn and pyGRNN give on the tables that tests/learn/tables.rs also builds."""

import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from pyGRNN import GRNN
from sklearn import ensemble
from sklearn.decomposition import KernelPCA
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge
from sklearn.manifold import TSNE, LocallyLinearEmbedding, trustworthiness
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC, SVR

Array = NDArray[np.float64]


def table(rows: int, columns: int, seed: int) -> tuple[Array, Array, NDArray[np.int64]]:
    """Uniform features, Friedman's first test function with noise, and four classes cut from it."""
    state, values = seed, []
    for _ in range(rows * (columns + 1)):
        state = (state * 6364136223846793005 + 1442695040888963407) % 2**64
        values.append((state >> 11) / 2**53)
    cells = np.reshape(values, (rows, columns + 1))
    x, noise = cells[:, :-1], cells[:, -1]
    y = 10 * np.sin(np.pi * x[:, 0] * x[:, 1]) + 20 * (x[:, 2] - 0.5) ** 2 + 10 * x[:, 3] + 5 * x[:, 4] + 2 * noise
    return x, y, np.digitize(y, [12, 15.5, 19])


def vote_accuracy(machine: Pipeline, x: Array, labels: NDArray[np.int64]) -> float:
    """Counts the pairs' votes as loadsift does: a tie goes to the best worst decision, not to the first class."""
    margins = np.zeros((len(x), 4, 4))
    first, second = np.triu_indices(4, 1)
    margins[:, first, second] = machine.decision_function(x)
    margins -= margins.transpose(0, 2, 1)
    return float(np.mean(np.argmax((margins > 0).sum(axis=2) + 1e-3 * margins.min(axis=2), axis=1) == labels))


def exact() -> dict[str, object]:
    x, y, labels = table(160, 6, 1)
    new = table(40, 6, 2)[0]
    standard = (y - y.mean()) / y.std()
    kpca = KernelPCA(5, kernel="rbf", gamma=0.7, eigen_solver="dense").fit(x)
    lle = LocallyLinearEmbedding(n_neighbors=10, n_components=3, eigen_solver="dense").fit(x)
    svr = SVR(C=10, gamma=0.8, epsilon=0.1, tol=1e-8).fit(x, standard)
    grid = {"svc__gamma": [0.01, 0.1, 1], "svc__C": [0.1, 1, 10, 100]}
    machine = make_pipeline(StandardScaler(), SVC(tol=1e-8, decision_function_shape="ovo"))
    search = GridSearchCV(machine, grid, scoring=vote_accuracy, cv=PredefinedSplit(np.arange(160) % 5))
    wide, wide_y, _ = table(30, 300, 3)
    # loadsift states ridge's alpha and kernel ridge's gamma relative to the table's variance.
    variance = x.var(axis=0).sum()
    kernel_ridge = KernelRidge(kernel="rbf", gamma=0.5 / (2 * variance), alpha=0.01).fit(x, y - y.mean())
    return {
        "standard": StandardScaler().fit(x).transform(new[:3]),
        "range": MinMaxScaler((-1, 1)).fit(x).transform(new[:3]),
        "kpca": kpca.transform(new[:10]),
        "kpca_eigenvalues": kpca.eigenvalues_,
        "lle": lle.transform(new[:10]),
        "lle_training": lle.embedding_[:10],
        "svc_labels": SVC(C=10, gamma=0.8, tol=1e-8).fit(x, labels).predict(new),
        "svc_decisions": SVC(C=10, gamma=0.8, tol=1e-8).fit(x, labels > 1).decision_function(new),
        "svc_search_errors": 1 - search.fit(x, labels).cv_results_["mean_test_score"].reshape(4, 3).T,
        "svr": svr.predict(new) * y.std() + y.mean(),
        "grnn": GRNN(sigma=0.3 / np.sqrt(2 * np.log(2)), calibration="None").fit(x, y).predict(new),
        "ridge": Ridge(0.5 * variance).fit(x, y).predict(new),
        "ridge_wide": Ridge(0.5 * wide.var(axis=0).sum()).fit(wide, wide_y).predict(table(10, 300, 4)[0]),
        "kernel_ridge": kernel_ridge.predict(new) + y.mean(),
    }


def by_quality() -> dict[str, object]:
    """Error rates and root mean squared errors on new rows, averaged over three seeds."""
    x, y, labels = table(600, 10, 5)
    new, new_y, new_labels = table(2000, 10, 6)
    forest = {"max_features": 0.5}
    learners = {
        "forest": (ensemble.RandomForestClassifier(**forest), ensemble.RandomForestRegressor(**forest)),
        "extra_trees": (ensemble.ExtraTreesClassifier(**forest), ensemble.ExtraTreesRegressor(**forest)),
        "boosting": (ensemble.GradientBoostingClassifier(), ensemble.GradientBoostingRegressor()),
    }
    results: dict[str, object] = {}
    for name, (classifier, regressor) in learners.items():
        errors = []
        for seed in range(3):
            wrong = classifier.set_params(random_state=seed).fit(x, labels).predict(new) != new_labels
            misses = regressor.set_params(random_state=seed).fit(x, y).predict(new) - new_y
            errors.append([wrong.mean(), np.sqrt(np.mean(misses**2))])
        results[name] = np.mean(errors, axis=0)
    results["tsne_trustworthiness"] = trustworthiness(x[:300], TSNE(random_state=0).fit_transform(x[:300]))
    return results


def main() -> None:
    results = exact() | by_quality()
    lines = [f'"{name}": {json.dumps(np.ravel(values).tolist())}' for name, values in results.items()]
    Path(__file__).with_name("results.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
