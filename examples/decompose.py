"""Splits two tones and some noise into modes, and draws them."""

import loadsift as ls
import numpy as np

RATE = 1000
time = np.arange(1024) / RATE
noise = np.random.default_rng(0).normal(size=len(time))
x = np.sin(2 * np.pi * 12 * time) + 0.5 * np.sin(2 * np.pi * 90 * time) + 0.1 * noise

parts = ls.ceemdan(x, trials=100, noise_std=0.2, seed=0)
frequencies = np.median(ls.hilbert(parts.modes, RATE).frequency, axis=1)
for number, (mode, hertz) in enumerate(zip(parts.modes, frequencies, strict=True), 1):
    print(f"mode {number}: {hertz:5.1f} Hz, RMS {mode.std():.3f}")

print("VMD's centres, in Hz:", (RATE * ls.vmd(x, modes=2).centres).round(1))
parts.plot(sample_rate=RATE).savefig("modes.png")
