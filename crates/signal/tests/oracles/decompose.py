"""Writes decompose.json: what PyEMD and vmdpy give on small generated signals.

The ensemble methods are built here from PyEMD's EMD and stored noise, since PyEMD's own depart from their papers.
"""

import json
from pathlib import Path

import numpy as np
from PyEMD import EMD
from vmdpy import VMD

NOISE_STD = 0.2


def emd(x: np.ndarray, count: int = -1) -> np.ndarray:
    """At most `count` modes, without PyEMD's stop rules that depend on units."""
    sifter = EMD(FIXE=10, range_thr=0, total_power_thr=0)
    sifter.emd(x, max_imf=count)
    return sifter.get_imfs_and_residue()[0]


def mode(x: np.ndarray, k: int) -> np.ndarray:
    """Mode k from 1, or zeros."""
    modes = emd(x, k)
    return modes[k - 1] if len(modes) == k else np.zeros_like(x)


def unit(x: np.ndarray) -> np.ndarray:
    return x / x.std() if x.any() else x


def oscillates(x: np.ndarray) -> bool:
    return np.count_nonzero(np.diff(np.sign(np.diff(x)))) > 2


def eemd(x: np.ndarray, noise: np.ndarray) -> list[np.ndarray]:
    noisy = x + NOISE_STD * x.std() * noise
    return [np.mean([mode(y, k) for y in noisy], axis=0) for k in range(1, int(np.log2(len(x))))]


def ceemdan(x: np.ndarray, noise: np.ndarray) -> list[np.ndarray]:
    modes: list[np.ndarray] = []
    while oscillates(r := x - sum(modes)):
        added = [unit(mode(w, len(modes))) if modes else w for w in noise]
        modes.append(np.mean([mode(r + NOISE_STD * r.std() * w, 1) for w in added], axis=0))
    return modes


def iceemdan(x: np.ndarray, noise: np.ndarray) -> list[np.ndarray]:
    modes: list[np.ndarray] = []
    while oscillates(r := x - sum(modes)):
        added = [mode(w, len(modes) + 1) if modes else unit(mode(w, 1)) for w in noise]
        noisy = r + NOISE_STD * r.std() * np.array(added)
        modes.append(r - np.mean([y - mode(y, 1) for y in noisy], axis=0))
    return modes


def case(method: dict, x: np.ndarray, modes: list[np.ndarray] | np.ndarray, **more: np.ndarray) -> dict:
    stored = {name: values.tolist() for name, values in more.items()}
    return {"method": method, "signal": x.tolist(), "modes": np.round(modes, 11).tolist(), **stored}


def main() -> None:
    random = np.random.default_rng(3)

    def tones(n: int, noise: float) -> np.ndarray:
        t = np.arange(n)
        return np.round(np.sin(0.9 * t) + 2 * np.sin(0.21 * t + 1) + t / n + noise * random.standard_normal(n), 7)

    # Short signals reach every rule for the ends, and envelopes of three and four knots.
    signals = [np.round(random.standard_normal(n), 7) for n in [*range(5, 30), 64, 65, 300]]
    signals += [tones(257, 0), np.round(3 * tones(130, 0.3)), np.round(random.standard_normal(200).cumsum(), 7)]
    cases = [case({"method": "emd"}, x, emd(x)) for x in signals]

    x, noise = tones(96, 0.3), np.round(random.standard_normal((5, 96)), 7)
    for method in (eemd, ceemdan, iceemdan):
        cases.append(case({"method": method.__name__, "trials": len(noise)}, x, method(x, noise), noise=noise))

    for n, count, alpha, tau in [(200, 3, 2000, 0), (126, 2, 500, 0.1)]:
        x = tones(n, 0.1)
        # vmdpy gives the state after 498 iterations, slowest mode first.
        modes, _, centres = VMD(x, alpha, tau, count, 0, 1, -1)
        order = np.argsort(-centres[-1])
        method = {"method": "vmd", "modes": count, "alpha": alpha, "tau": tau, "tol": 0, "max_iter": 498}
        cases.append(case(method, x, modes[order], centres=centres[-1][order]))

    lines = ",\n".join(json.dumps(each, separators=(",", ":")) for each in cases)
    Path(__file__).with_suffix(".json").write_text(f"[\n{lines}\n]\n")


if __name__ == "__main__":
    main()
