//! The result of a decomposition.

use std::slice::ChunksExact;

/// A signal's modes, fastest first, and the residue that they leave.
#[derive(Clone, Debug, PartialEq)]
pub struct Decomposition {
    /// One mode after another.
    pub(super) modes: Vec<f64>,
    pub(super) residue: Vec<f64>,
    pub(super) centres: Vec<f64>,
}

impl Decomposition {
    pub(super) fn new(modes: Vec<f64>, residue: Vec<f64>) -> Self {
        Self { modes, residue, centres: Vec::new() }
    }

    /// The modes, fastest first. EMD, CEEMDAN and ICEEMDAN give fewer than `max_imfs` where the signal has no more.
    pub fn modes(&self) -> ChunksExact<'_, f64> {
        self.modes.chunks_exact(self.residue.len())
    }

    /// What the modes leave. In the EMD family it holds the trend and the mean.
    pub fn residue(&self) -> &[f64] {
        &self.residue
    }

    /// The modes, then the residue.
    pub fn parts(&self) -> impl Iterator<Item = &[f64]> + Clone {
        self.modes().chain([self.residue()])
    }

    /// Each VMD mode's centre frequency, in cycles per sample. Empty for the EMD family.
    pub fn centres(&self) -> &[f64] {
        &self.centres
    }

    /// The modes as one row-major matrix, and the residue, without a copy.
    pub fn into_modes_and_residue(self) -> (Vec<f64>, Vec<f64>) {
        (self.modes, self.residue)
    }
}
