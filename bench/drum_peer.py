"""The drum paper's steps on modewise, SciPy, PyWavelets and scikit-learn: the rival in the benchmarks."""

from typing import Any

import modewise
import numpy as np
import pywt
from joblib import Parallel, delayed
from scipy import fft, signal, stats
from sklearn.decomposition import KernelPCA
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

Rows = Any
GRID = np.logspace(-2, 2, 20)


def denoise(windows: Rows, sample_rate: float) -> Rows:
    """CEEMDAN of each row into four modes and a residue, rebuilt by the correlation and variance rule."""
    parts = modewise.ceemdan(windows, sample_rate, trials=100, epsilon=0.2, stop="fixed", siftings=10, max_imfs=4).modes
    assert parts.shape == (5, *windows.shape), parts.shape
    parts = parts - parts.mean(-1, keepdims=True)
    mean = windows.mean(-1, keepdims=True)
    correlation = (parts * (windows - mean)).mean(-1) / (parts.std(-1) * windows.std(-1))
    kept = (correlation > 0.4) & (parts.var(-1) > 0.1 * windows.var(-1))
    kept |= ~kept.any(0) & (correlation == correlation.max(0))
    return (parts * kept[..., None]).sum(0) + mean


def paper_features(x: Rows, sample_rate: float) -> Rows:
    """The 29 features, vectorised over windows × channels × samples."""

    def rms(values: Rows) -> Rows:
        return np.sqrt(np.mean(values**2, -1))

    size = np.abs(x)
    peak, level, variance, mean_size = size.max(-1), rms(x), x.var(-1), size.mean(-1)
    columns = [x.mean(-1), np.sqrt(variance), variance, peak, peak / level, stats.kurtosis(x, -1), stats.skew(x, -1)]
    columns += [level, level / mean_size, peak / mean_size, level / np.sqrt(size).mean(-1) ** 2]
    amplitude = np.abs(fft.rfft(x)) / x.shape[-1]
    amplitude[..., 1 : (x.shape[-1] + 1) // 2] *= 2
    for spectrum in (amplitude, signal.welch(x, sample_rate)[1]):
        variance = spectrum.var(-1)
        columns += [spectrum.mean(-1), rms(spectrum), np.sqrt(variance), variance, spectrum.max(-1)]
    nodes = pywt.WaveletPacket(x, "db1", "periodization", maxlevel=3).get_level(3, "freq")
    return np.hstack(columns + [(node.data**2).sum(-1) for node in nodes])


def features(window: Rows, sample_rate: float) -> Rows:
    """The features of one window, or a row for each of several."""
    rows = paper_features(denoise(np.atleast_2d(window), sample_rate)[:, None], sample_rate)
    return rows[0] if np.ndim(window) == 1 else rows


def pipeline(components: int = 16, gamma_per_feature: float = 0.1, c: float = 61.5848, gamma: float = 0.4833) -> Any:
    reducer = KernelPCA(components, kernel="rbf", gamma=gamma_per_feature / 29)
    return make_pipeline(StandardScaler(), reducer, SVC(C=c, gamma=gamma))


def search(x: Rows, y: Rows, groups: Rows, threads: int) -> tuple[Any, float]:
    """The best pipeline of the recipe's grid, fitted, and its five-fold accuracy.

    Each KPCA is fitted once a fold, which is several times faster than `GridSearchCV` over the whole pipeline.
    """

    def accuracies(reducer: tuple[int, float], train: Rows, test: Rows) -> list[float]:
        front = pipeline(*reducer)[:-1].fit(x[train])
        known, new = front.transform(x[train]), front.transform(x[test])
        fits = (SVC(C=c, gamma=gamma).fit(known, y[train]) for c in GRID for gamma in GRID)
        return [np.mean(fit.predict(new) == y[test]) for fit in fits]

    reducers = [(components, gamma) for components in (2, 8, 16) for gamma in (0.1, 1.0)]
    folds = list(StratifiedGroupKFold(5).split(x, y, groups))
    scores = Parallel(threads)(delayed(accuracies)(reducer, *fold) for reducer in reducers for fold in folds)
    surface = np.reshape(scores, (len(reducers), len(folds), len(GRID), len(GRID))).mean(1)
    reducer, c, gamma = np.unravel_index(surface.argmax(), surface.shape)
    return pipeline(*reducers[reducer], GRID[c], GRID[gamma]).fit(x, y), float(surface.max())
