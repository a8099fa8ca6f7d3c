"""Fast adaptive decompositions of machine signals, and honest models of machine load.

`train` makes a model from labelled recordings, and `loadsift.sklearn` offers its parts as estimators.

Every transform takes any real array-like. A 2-D input is a batch, one signal a row, and runs in parallel on `threads`
threads (default: all cores). Results have the same bits at any thread count. Bad input raises `ValueError`.
"""

from loadsift._compare import Comparison, compare
from loadsift._decompose import Decomposition, ceemdan, eemd, emd, iceemdan, instruction_set, vmd
from loadsift._evaluation import AlarmEvaluation, Evaluation
from loadsift._files import SignalFile, read, simulate
from loadsift._hilbert import Instantaneous, Spectrum, envelope_spectrum, hilbert
from loadsift._live import Stream
from loadsift._model import Model, load
from loadsift._native import VERSION
from loadsift._report import Report
from loadsift._table import Table
from loadsift._timeline import Timeline
from loadsift._train import features, train
from loadsift._wavelet import Packets, packet_energies, packet_parts, packets

__version__ = VERSION

__all__ = [
    "AlarmEvaluation",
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
    "Report",
    "Comparison",
    "compare",
    "Evaluation",
    "SignalFile",
    "read",
    "simulate",
    "Stream",
    "Model",
    "load",
    "Table",
    "Timeline",
    "features",
    "train",
]
