"""Builds the drum paper's method from scikit-learn parts, and scores it on simulated runs that it has not seen."""

import loadsift as ls
import numpy as np
import pandas as pd
from loadsift.sklearn import KernelPCA, SignalFeatures, SVCSearch
from sklearn.model_selection import GroupShuffleSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

WINDOWS, LENGTH = 4, 600

folder = ls.simulate("drum", "drum-runs", runs=8, seconds=2.4)
runs = pd.read_csv(folder / "manifest.csv")
X = np.vstack([ls.read(folder / file).channels["torque"].reshape(WINDOWS, LENGTH) for file in runs["file"]])
y, groups = (runs[column].to_numpy().repeat(WINDOWS) for column in ("load", "group"))

families = ["time", "frequency", {"family": "packet-energies", "wavelet": "db1", "level": 3}]
features = SignalFeatures(families, denoise="ceemdan", sample_rate=1000, channels=["torque"])
pipeline = make_pipeline(features, StandardScaler(), KernelPCA(8), SVCSearch())

# Windows of one run are alike, so both the search and the score keep each run on one side.
train, test = next(GroupShuffleSplit(test_size=0.25, random_state=0).split(X, y, groups))
pipeline.fit(X[train], y[train], svcsearch__groups=groups[train])
print("features:", *features.get_feature_names_out()[:3], "…")
print("chosen:", pipeline[-1].best_params_)
print(f"accuracy on held-out runs: {pipeline.score(X[test], y[test]):.2f}")
