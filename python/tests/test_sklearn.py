"""The estimators keep scikit-learn's contract, and its parameters mean what they mean there."""

import pickle

import loadsift as ls
import loadsift.sklearn as ours
import numpy as np
import pandas as pd
import pytest
from sklearn import decomposition, ensemble, kernel_ridge, linear_model, manifold, svm
from sklearn.model_selection import GridSearchCV, KFold, StratifiedGroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

RANDOM = np.random.default_rng(0)
LABELS = np.arange(150) % 3
X = 3 * (RANDOM.normal(size=(150, 4)) + np.eye(4)[LABELS] * 2)
NUMBERS = 40 * np.sin(X[:, 0] / 3) + 5 * X[:, 1] + RANDOM.normal(size=150) + 100
TRAIN, TEST = slice(100), slice(100, None)
# Only to make the checks quick.
SMALL = {"n_estimators": 20, "max_iter": 250, "cv": 2}


def small(name):
    estimator = getattr(ours, name)()
    if name == "SVCSearch":
        estimator.set_params(C=[1, 10], gamma=[0.1, 1])
    return estimator.set_params(**{key: SMALL[key] for key in SMALL.keys() & estimator.get_params().keys()})


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ours.__all__)
def test_every_estimator_passes_check_estimator(name):
    results = check_estimator(small(name), on_fail=None)
    assert [(one["check_name"], one["exception"]) for one in results if one["status"] == "failed"] == []
    assert sum(one["status"] == "passed" for one in results) > 30


@pytest.mark.parametrize(
    ("own", "peer", "tolerance"),
    [
        (ours.Ridge(300), linear_model.Ridge(300), 1e-8),
        (ours.SVR(C=30, epsilon=2), svm.SVR(C=30, epsilon=2), 0.2),
        (ours.SVR(C=5, gamma="auto"), svm.SVR(C=5, gamma="auto"), 0.2),
    ],
    ids=repr,
)
def test_regressors_agree_with_scikit_learn(own, peer, tolerance):
    predicted = [one.fit(X[TRAIN], NUMBERS[TRAIN]).predict(X[TRAIN]) for one in (own, peer)]
    np.testing.assert_allclose(*predicted, atol=tolerance, rtol=0)


def test_a_large_offset_does_not_change_ridge():
    predicted = [ours.Ridge(300).fit(x, NUMBERS).predict(x) for x in (X, X + 1e8)]
    np.testing.assert_allclose(*predicted, rtol=1e-6)


def test_boosting_agrees_where_it_tries_every_threshold():
    settings = {"n_estimators": 5, "max_depth": 2, "learning_rate": 0.3, "min_samples_leaf": 2}
    models = ours.GradientBoostingRegressor(**settings), ensemble.GradientBoostingRegressor(**settings)
    np.testing.assert_allclose(*(one.fit(X[:16], NUMBERS[:16]).predict(X[:16]) for one in models), rtol=1e-5)


def test_kernel_ridge_agrees_about_the_mean():
    centred = NUMBERS[TRAIN] - NUMBERS[TRAIN].mean()
    models = ours.KernelRidge(0.1, gamma=0.02), kernel_ridge.KernelRidge(0.1, kernel="rbf", gamma=0.02)
    np.testing.assert_allclose(*(one.fit(X[TRAIN], centred).predict(X[TEST]) for one in models), atol=1e-8)


@pytest.mark.parametrize(
    ("own", "peer"),
    [(ours.SVC(C=3), svm.SVC(C=3)), (ours.RidgeClassifier(50), linear_model.RidgeClassifier(50))],
    ids=repr,
)
def test_classifiers_agree_with_scikit_learn(own, peer):
    names = np.array(["idle", "low", "high"])[LABELS]
    np.testing.assert_array_equal(*(one.fit(X[TRAIN], names[TRAIN]).predict(X[TEST]) for one in (own, peer)))


def test_reducers_agree_with_scikit_learn_up_to_sign():
    own, peer = ours.KernelPCA(3, gamma=0.01), decomposition.KernelPCA(3, kernel="rbf", gamma=0.01)
    np.testing.assert_allclose(*(abs(one.fit(X[TRAIN]).transform(X[TEST])) for one in (own, peer)), atol=1e-6)
    np.testing.assert_allclose(own.eigenvalues_, peer.eigenvalues_)
    own, peer = ours.LocallyLinearEmbedding(n_neighbors=12), manifold.LocallyLinearEmbedding(n_neighbors=12)
    np.testing.assert_allclose(abs(own.fit_transform(X)), abs(peer.fit_transform(X)), atol=1e-5)


def test_grnn_is_the_weighted_mean():
    weights = 2 ** -(((X[TEST, None] - X[TRAIN]) ** 2).sum(axis=2) / 9)
    expected = weights @ NUMBERS[TRAIN] / weights.sum(axis=1)
    np.testing.assert_allclose(ours.GRNN(3).fit(X[TRAIN], NUMBERS[TRAIN]).predict(X[TEST]), expected)


def test_one_feature_a_node_is_not_all_of_them():
    def fitted(count):
        return ours.RandomForestRegressor(5, max_features=count).fit(X, NUMBERS).predict(X)

    np.testing.assert_array_equal(fitted(1), fitted(0.25))
    np.testing.assert_array_equal(fitted(None), fitted(1.0))
    assert not np.array_equal(fitted(1), fitted(1.0))


def test_the_svm_search_gives_the_scores_of_grid_search():
    grid = {"C": [0.1, 1, 10], "gamma": np.array([0.001, 0.03, 1])}
    own, peer = ours.SVCSearch(**grid).fit(X, LABELS), GridSearchCV(svm.SVC(), grid).fit(X, LABELS)
    scores = [
        pd.DataFrame(one.cv_results_).sort_values(["param_C", "param_gamma"])["mean_test_score"] for one in (own, peer)
    ]
    np.testing.assert_allclose(*scores, atol=1.01 / len(X))
    assert own.best_score_ == pytest.approx(peer.best_score_)
    np.testing.assert_array_equal(own.predict(X), ours.SVC(**own.best_params_).fit(X, LABELS).predict(X))


def test_a_search_keeps_groups_together():
    groups = np.arange(120) // 4
    x = RANDOM.normal(size=(30, 5))[groups] + 0.01 * RANDOM.normal(size=(120, 5))
    y, shuffled = groups % 2, RANDOM.permutation(120)
    x, y, groups = x[shuffled], y[shuffled], groups[shuffled]
    search = ours.SVCSearch([10], [1])
    assert search.fit(x, y).best_score_ > 0.95
    grouped = search.fit(x, y, groups=[f"bearing {group}" for group in groups]).best_score_
    assert grouped < 0.75
    folds = list(StratifiedGroupKFold(5).split(x, y, [f"bearing {group}" for group in groups]))
    assert ours.SVCSearch([10], [1], cv=folds).fit(x, y).best_score_ == grouped


def test_a_search_of_stages_gives_the_scores_of_a_pipeline():
    reduce = {"method": "kpca", "components": [1, 3]}
    own = ours.SearchRegressor({"method": "grnn", "spread": [0.1, 1]}, scale="standard", reduce=reduce, cv=KFold(3))
    pipeline = make_pipeline(StandardScaler(), ours.KernelPCA(), ours.GRNN())
    grid = {"kernelpca__n_components": [1, 3], "grnn__spread": [0.1, 1]}
    peer = GridSearchCV(pipeline, grid, cv=KFold(3), scoring="neg_mean_squared_error").fit(X, NUMBERS)
    assert own.fit(X, NUMBERS).best_score_ == pytest.approx(peer.best_score_)
    assert list(own.best_params_.values()) == list(peer.best_params_.values())[::-1]


def test_the_papers_pipeline_searches_and_pickles():
    windows = RANDOM.normal(size=(45, 2, 128)) * (1 + LABELS[:45, None, None])
    families = ["time", {"family": "packet-energies", "level": 2}]
    features = ours.SignalFeatures(families, denoise="emd", channels=["torque", "current"])
    pipeline = make_pipeline(features, StandardScaler(), ours.KernelPCA(4), ours.SVC())
    search = GridSearchCV(pipeline, {"svc__C": [1, 10]}, cv=3).fit(windows, LABELS[:45])
    assert search.best_score_ > 0.8
    copy = pickle.loads(pickle.dumps(search))
    np.testing.assert_array_equal(copy.decision_function(windows), search.decision_function(windows))


def test_features_are_named_and_are_those_of_a_recipe():
    windows = RANDOM.normal(size=(3, 64))
    table = ours.SignalFeatures("time", sample_rate=50).set_output(transform="pandas").fit_transform(windows)
    recipe = '[window]\nlength = 64\n[[features]]\nfamily = "time"\n[model]\nmethod = "ridge"'
    pd.testing.assert_frame_equal(table, ls.features(windows, sample_rate=50, recipe=recipe).to_pandas().iloc[:, 3:])
    np.testing.assert_allclose(table.iloc[:, 0], windows.mean(axis=1))


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (ours.SVC(C=-1), r"SVC\(C=-1\): `C` is -1, but must be above 0"),
        (ours.SVC(C=[1, 2]), "`C` must be one value"),
        (ours.SVC(kernel="linear"), "`kernel` is 'linear', but must be 'rbf'"),
        (ours.RandomForestClassifier(0), "`n_estimators` is 0"),
        (ours.MLPClassifier((4, 4)), "`hidden_layer_sizes` has 2 layers"),
        (ours.KernelPCA(500), "`n_components` is 500, but must be at most 149"),
        (ours.GRNN(n_jobs=0), "`n_jobs` is 0"),
        (ours.SignalFeatures("tmie"), "`tmie`, expected one of `time`"),
        (ours.SearchClassifier({"method": "svm", "cost": 1}), "unknown field `cost`"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_bad_parameter_is_named(estimator, message):
    with pytest.raises(ValueError, match=message):
        estimator.fit(X, LABELS)


def test_tsne_does_not_collapse_without_clear_clusters():
    random = np.random.default_rng(0)
    x = (random.normal(size=(4, 29))[np.arange(2500) % 4] * 2.4 / 29**0.5 + random.normal(size=(2500, 29)))[:2000]
    assert manifold.trustworthiness(x, ours.TSNE().fit_transform(x)) > 0.85


def test_a_column_of_a_huge_scale_does_not_blunt_ridge():
    x = np.random.default_rng(0).normal(size=(200, 3))
    y, wide = x[:, 0] + x[:, 1], x * [1, 1, 1e9]
    np.testing.assert_allclose(ours.Ridge().fit(wide, y).predict(wide), ours.Ridge().fit(x, y).predict(x), atol=1e-3)


def test_a_grid_takes_the_names_of_gamma():
    x, y = np.random.default_rng(0).normal(size=(40, 4)), np.arange(40) % 2
    assert set(ours.SVCSearch(C=[1], gamma=["auto", 2]).fit(x, y).cv_results_["param_gamma"]) == {0.25, 2}


def test_a_nan_is_named_by_its_place():
    with pytest.raises(ValueError, match="row 3, column 0 is NaN"):
        ours.SVC().fit(np.where(np.arange(len(X))[:, None] == 3, np.nan, X), LABELS)


@pytest.mark.parametrize(
    ("name", "settings", "target"),
    [
        ("Ridge", {"alpha": 30}, NUMBERS),
        ("Ridge", {"alpha": 0}, NUMBERS),
        ("RidgeClassifier", {"alpha": 30}, LABELS),
        ("RidgeClassifier", {"alpha": 0}, LABELS > 0),
    ],
)
def test_ridge_has_the_coefficients_of_scikit_learn(name, settings, target):
    own, peer = (getattr(module, name)(**settings).fit(X, target) for module in (ours, linear_model))
    np.testing.assert_allclose(own.coef_, peer.coef_, atol=1e-8, strict=True)
    np.testing.assert_allclose(own.intercept_, peer.intercept_, atol=1e-8)
    if name == "RidgeClassifier":
        np.testing.assert_allclose(own.decision_function(X), peer.decision_function(X), atol=1e-8)


def test_no_penalty_works_with_repeated_columns_and_with_kernels():
    twice = np.hstack([X, X])
    expected = linear_model.LinearRegression().fit(X, NUMBERS).predict(X)
    np.testing.assert_allclose(ours.Ridge(0).fit(twice, NUMBERS).predict(twice), expected, atol=1e-6)
    np.testing.assert_allclose(ours.KernelRidge(0).fit(X, NUMBERS).predict(X), NUMBERS, atol=1e-5)


@pytest.mark.parametrize("kind", ["RandomForest", "ExtraTrees", "GradientBoosting"])
@pytest.mark.parametrize(
    ("task", "target"), [("Classifier", LABELS), ("Regressor", NUMBERS)], ids=["classes", "numbers"]
)
def test_trees_weigh_the_columns_as_scikit_learn_does(kind, task, target):
    settings = {"n_estimators": 20 if kind == "GradientBoosting" else 150, "min_samples_leaf": 0.02, "random_state": 0}
    own, peer = (getattr(module, kind + task)(**settings).fit(X, target) for module in (ours, ensemble))
    np.testing.assert_allclose(
        pickle.loads(pickle.dumps(own)).feature_importances_, peer.feature_importances_, atol=0.04
    )


def test_none_shares_and_negative_jobs_mean_what_they_do_in_scikit_learn():
    def predicted(estimator):
        return estimator.fit(X, NUMBERS).predict(X)

    unlimited = ours.GradientBoostingRegressor(1, learning_rate=1.0, max_depth=None, n_jobs=-2)
    np.testing.assert_allclose(predicted(unlimited), NUMBERS)
    assert len(set(predicted(ours.RandomForestRegressor(1, max_depth=2)))) == 4
    np.testing.assert_array_equal(*(predicted(ours.ExtraTreesRegressor(5, min_samples_leaf=n)) for n in (0.05, 8)))
    own, peer = ours.KernelPCA(None).fit(X[:40]), decomposition.KernelPCA(None, kernel="rbf").fit(X[:40])
    np.testing.assert_allclose(own.eigenvalues_, peer.eigenvalues_[:39], atol=1e-8)


@pytest.mark.parametrize(
    "estimator",
    [ours.SVC(probability=True), ours.MLPClassifier(2, max_iter=50), ours.SearchClassifier("forest")],
    ids=lambda estimator: type(estimator).__name__,
)
def test_probabilities_agree_with_the_prediction_and_are_about_as_good_as_the_best(estimator):
    shares = estimator.fit(X[TRAIN], LABELS[TRAIN]).predict_proba(X[TEST])
    np.testing.assert_allclose(shares.sum(axis=1), 1)
    np.testing.assert_array_equal(shares.argmax(axis=1), estimator.predict(X[TEST]))
    # The classes are Gaussian and alike in spread, which suits a logistic model.
    best = linear_model.LogisticRegression().fit(X[TRAIN], LABELS[TRAIN]).predict_proba(X[TEST])
    errors = [np.mean((one - np.eye(3)[LABELS[TEST]]) ** 2) for one in (shares, best)]
    assert errors[0] < errors[1] + 0.03
    assert not hasattr(ours.SVC(), "predict_proba")


@pytest.mark.parametrize(
    "search",
    [ours.SVCSearch(C=[1, 10], gamma=[0.01, 1]), ours.GRNNSearch(), ours.SearchRegressor("ridge", scale="standard")],
    ids=lambda search: type(search).__name__,
)
def test_the_best_estimator_predicts_as_its_search_does_also_when_fitted_again(search):
    best = search.fit(X, LABELS).best_estimator_
    np.testing.assert_array_equal(best.predict(X), search.predict(X))
    np.testing.assert_allclose(best.fit(X, LABELS).predict(X), search.predict(X))
