"""From windows of samples to named features."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from loadsift import _native
from loadsift._arrays import Floats, floats
from loadsift.sklearn._bridge import Estimator, Seed, Settings, to_json

#: How many training windows are shown to a family that is fitted, as in `loadsift.train`.
EXAMPLES = 32


@dataclass(eq=False, repr=False)
class SignalFeatures(TransformerMixin, Estimator):
    """Turns X, of windows × samples or windows × channels × samples, into one row of features for each window.

    Args:
        features: Families, each a name or a recipe's table, such as `{"family": "packet-energies", "level": 3}`.
        denoise: A method's name, or a recipe's `[denoise]` table.
        sample_rate: In Hz, for the features of frequency.
        channels: The channels' names, for those of the features. By default `ch1`, `ch2` and so on.
        random_state: Seeds the denoiser's noise and MiniRocket's kernels.
    """

    features: str | Settings | Sequence[str | Settings] = ("time", "frequency")
    _: KW_ONLY
    denoise: str | Settings | None = None
    sample_rate: float = 1.0
    channels: Sequence[str] | None = None
    random_state: Seed = 0
    n_jobs: int | None = None

    def fit(self, X: ArrayLike, y: object = None) -> "SignalFeatures":
        """Checks the settings against the windows' shape. Only MiniRocket learns from their values."""
        windows = _with_channels(floats(validate_data(self, X, allow_nd=True), "X"))
        count, channels, length = windows.shape
        names = [f"ch{index + 1}" for index in range(channels)] if self.channels is None else self.channels
        if len(names) != channels:
            raise ValueError(f"`channels` is {names!r}, but X has {channels}")
        families = [self.features] if isinstance(self.features, str | dict) else self.features
        settings = [
            {"channels": names, "sample_rate": self.sample_rate, "length": length},
            {"method": self.denoise} if isinstance(self.denoise, str) else self.denoise,
            [{"family": family} if isinstance(family, str) else family for family in families],
        ]
        examples = windows[np.linspace(0, count - 1, min(count, EXAMPLES)).astype(int)]
        self._fitted = self._explained(
            lambda: _native.Extractor.fit(to_json(settings), examples, self._seed(), self._threads())
        )
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """The features of each window."""
        windows = _with_channels(self._rows(X, allow_nd=True))
        return self._fitted.extract(windows, self._threads())

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> NDArray[Any]:
        """The name of each column of features."""
        check_is_fitted(self)
        OneToOneFeatureMixin.get_feature_names_out(self, input_features)  # It refuses names that are not X's.
        return np.array(self._fitted.columns(), object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        return tags


def _with_channels(windows: Floats) -> Floats:
    if windows.ndim > 3:
        raise ValueError(f"X has the shape {windows.shape}, but must be windows × channels × samples")
    return windows if windows.ndim == 3 else windows[:, None]
