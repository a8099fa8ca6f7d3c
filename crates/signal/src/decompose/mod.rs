//! Adaptive decompositions: the EMD family and VMD.
