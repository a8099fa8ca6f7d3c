"""Fast adaptive decompositions of machine signals.

Every function takes any real array-like. A 2-D input is a batch, one signal a row, and runs in parallel on `threads`
threads (default: all cores). Results have the same bits at any thread count. Bad input raises `ValueError`.
"""

from loadsift._decompose import Decomposition, ceemdan, eemd, emd, iceemdan, instruction_set, vmd
from loadsift._hilbert import Instantaneous, Spectrum, envelope_spectrum, hilbert
from loadsift._native import VERSION
from loadsift._wavelet import Packets, packet_energies, packet_parts, packets

__version__ = VERSION

__all__ = [
    "Decomposition",
    "Instantaneous",
    "Packets",
    "Spectrum",
    "ceemdan",
    "eemd",
    "emd",
    "envelope_spectrum",
    "hilbert",
    "iceemdan",
    "instruction_set",
    "packet_energies",
    "packet_parts",
    "packets",
    "vmd",
]
