"""loadsift's features, reducers, learners and searches as scikit-learn estimators. They need scikit-learn 1.6 or later.

Parameters have scikit-learn's names and units. `n_jobs` counts threads; `None` and -1 mean all cores, and -2 all but
one. Results have the same bits at any count. `random_state` defaults to 0, so a refit gives the same model.
"""

from loadsift.sklearn._features import SignalFeatures
from loadsift.sklearn._kernels import LSSVC, LSSVR, SVC, SVR, KernelRidge, KernelRidgeClassifier, Ridge, RidgeClassifier
from loadsift.sklearn._networks import (
    GRNN,
    GRNNClassifier,
    MLPClassifier,
    MLPRegressor,
    RBFNetwork,
    RBFNetworkClassifier,
)
from loadsift.sklearn._outliers import OutlierDetector
from loadsift.sklearn._reducers import TSNE, KernelPCA, LocallyLinearEmbedding
from loadsift.sklearn._search import GRNNSearch, SearchClassifier, SearchRegressor, SVCSearch
from loadsift.sklearn._trees import (
    ExtraTreesClassifier,
    ExtraTreesRegressor,
    GradientBoostingClassifier,
    GradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)

__all__ = [
    "ExtraTreesClassifier",
    "ExtraTreesRegressor",
    "GRNN",
    "GRNNClassifier",
    "GRNNSearch",
    "GradientBoostingClassifier",
    "GradientBoostingRegressor",
    "KernelPCA",
    "KernelRidge",
    "KernelRidgeClassifier",
    "LSSVC",
    "LSSVR",
    "LocallyLinearEmbedding",
    "MLPClassifier",
    "MLPRegressor",
    "OutlierDetector",
    "RBFNetwork",
    "RBFNetworkClassifier",
    "RandomForestClassifier",
    "RandomForestRegressor",
    "Ridge",
    "RidgeClassifier",
    "SVC",
    "SVCSearch",
    "SVR",
    "SearchClassifier",
    "SearchRegressor",
    "SignalFeatures",
    "TSNE",
]
