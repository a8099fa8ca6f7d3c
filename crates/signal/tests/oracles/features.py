"""Writes features.json: what PyWavelets and SciPy give for the test signal of tests/features/oracle.rs."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pywt
from scipy import signal, stats

RATE = 833.33
MODES = ["periodization", "symmetric"]


def test_signal(length: int) -> np.ndarray:
    i = np.arange(length)
    return 3 + np.sin(0.21 * i) + 0.5 * np.cos(1.7 * i) + (i * i * 7919 + i * 104729) % 1009 / 1009


def nodes(x: np.ndarray, wavelet: str, level: int, mode: str) -> np.ndarray:
    tree = pywt.WaveletPacket(x, wavelet, mode, maxlevel=level)
    return np.array([node.data for node in tree.get_level(level, "freq")])


def energies(x: np.ndarray, wavelet: str, level: int, mode: str) -> np.ndarray:
    return (nodes(x, wavelet, level, mode) ** 2).sum(axis=1)


def parts(x: np.ndarray, wavelet: str, level: int, mode: str) -> list[np.ndarray]:
    found = []
    for kept in range(2**level):
        tree = pywt.WaveletPacket(x, wavelet, mode, maxlevel=level)
        for place, node in enumerate(tree.get_level(level, "freq")):
            node.data = node.data * (place == kept)
        found.append(tree.reconstruct(update=False))
    return found


def amplitude(x: np.ndarray) -> np.ndarray:
    spectrum = np.abs(np.fft.rfft(x)) / len(x)
    spectrum[1 : (len(x) + 1) // 2] *= 2
    return spectrum


def rms(x: np.ndarray) -> float:
    return np.sqrt(np.mean(x**2))


def drum_features(x: np.ndarray) -> list[float]:
    peak, size = np.abs(x).max(), np.abs(x).mean()
    found = [x.mean(), x.std(), x.var(), peak, peak / rms(x), stats.kurtosis(x), stats.skew(x), rms(x)]
    found += [rms(x) / size, peak / size, rms(x) / np.sqrt(np.abs(x)).mean() ** 2]
    for s in (amplitude(x), signal.welch(x, RATE, nperseg=min(256, len(x)))[1]):
        found += [s.mean(), rms(s), s.std(), s.var(), s.max()]
    return [*found, *energies(x, "db1", 3, "periodization")]


def transforms(x: np.ndarray) -> dict[str, np.ndarray]:
    analytic = signal.hilbert(x - 3.5)
    envelope = np.abs(signal.hilbert(x - x.mean()))
    return {
        "amplitude": amplitude(x),
        "welch": signal.welch(x, RATE, nperseg=15)[1],
        "envelope": np.abs(analytic),
        "frequency": np.gradient(np.unwrap(np.angle(analytic))) * RATE / (2 * np.pi),
        "envelope_spectrum": amplitude(envelope - envelope.mean()),
        "log_spectrum": np.log(signal.periodogram(x, window="hann")[1][1:] / len(x)),
    }


def rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: rounded(item) for key, item in value.items()}
    return [rounded(item) for item in value] if np.ndim(value) else float(f"{value:.13g}")


def main() -> None:
    wavelets = pywt.wavelist(kind="discrete")
    short, long = test_signal(21), test_signal(1024)
    results = {
        "energies": {m: {w: energies(test_signal(101), w, 2, m) for w in wavelets} for m in MODES},
        "deep_energies": {m: energies(test_signal(3001), "db3", 6, m) for m in MODES},
        "nodes": {m: nodes(short, "bior2.2", 3, m) for m in MODES},
        "parts": {m: parts(test_signal(24), "db3", 2, m) for m in MODES},
        "transforms": {str(n): transforms(test_signal(n)) for n in (40, 41)},
        "drum": {str(n): drum_features(test_signal(n)) for n in (59, 600)},
        "packet_entropy": [
            stats.entropy(energies(long, w, level, "symmetric"), base=10)
            for w in ("db3", "rbio1.5", "dmey")
            for level in range(1, 7)
        ],
        "coherence": signal.coherence(long, long**3, nperseg=256)[1][1:].reshape(8, -1).mean(axis=1),
    }
    Path(__file__).with_suffix(".json").write_text(json.dumps(rounded(results), separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
