//! What the features of adaptive decompositions share.

use super::Layout;
use crate::Result;
use crate::decompose::{Method, Plan};
use crate::moments::sum_by;

pub(super) const MAX_MODES: usize = 64;

/// About the nanoseconds that one mode takes for each sample, with ten sifts.
const SIFTED_MODE_WORK: f64 = 7.0;
/// The same for VMD, with a few hundred iterations.
const VARIATIONAL_MODE_WORK: f64 = 80.0;

/// The sum of squares of each mode. The residue is left out.
pub(super) fn mode_energies(plan: &Plan, signal: &[f64]) -> Result<Vec<f64>> {
    Ok(plan.decompose(signal)?.modes().map(|mode| sum_by(mode, |sample| sample * sample)).collect())
}

pub(super) fn decomposition_work(method: &Method, layout: &Layout) -> f64 {
    let modes = |most: Option<usize>| most.unwrap_or(usize::MAX).min(layout.length.max(2).ilog2() as usize) as f64;
    let per_sample = match method {
        Method::Emd(emd) => SIFTED_MODE_WORK * modes(emd.max_imfs),
        Method::Eemd(ensemble) | Method::Ceemdan(ensemble) | Method::Iceemdan(ensemble) => {
            SIFTED_MODE_WORK * modes(ensemble.max_imfs) * ensemble.trials as f64
        }
        Method::Vmd(vmd) => VARIATIONAL_MODE_WORK * vmd.modes as f64,
    };
    per_sample * layout.samples()
}
