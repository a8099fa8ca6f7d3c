//! Empirical mode decomposition: sift out the fastest mode, subtract it, and repeat.

use std::sync::atomic::AtomicBool;

use super::sift::Sifter;
use super::{Decomposition, Emd};
use crate::Result;
use crate::moments::extremes;
use crate::simd::combine;

pub(super) fn decompose(mut residue: Vec<f64>, settings: &Emd, stop: &AtomicBool) -> Result<Decomposition> {
    let mut sifter = Sifter::new(residue.len(), settings, stop);
    let limit = settings.mode_limit(residue.len());
    let mut modes = Vec::with_capacity(limit * residue.len());
    for _ in 0..limit {
        let Some(mode) = take_mode(&mut residue, &mut sifter)? else { break };
        modes.extend_from_slice(mode);
    }
    modes.shrink_to_fit();
    Ok(Decomposition::new(modes, residue))
}

/// Takes the fastest mode out of `residue`, if it has one.
pub(super) fn take_mode<'a>(residue: &mut [f64], sifter: &'a mut Sifter) -> Result<Option<&'a [f64]>> {
    if is_rounding_error(residue) {
        return Ok(None);
    }
    sifter.samples_mut().copy_from_slice(residue);
    let mode = sifter.sift()?;
    if let Some(mode) = mode {
        combine(residue, mode, |residue, mode| residue - mode);
    }
    Ok(mode)
}

/// Whether the residue of a signal of size near 1 is constant but for rounding, whose extrema would never run out.
pub(super) fn is_rounding_error(residue: &[f64]) -> bool {
    const NOISE_FLOOR: f64 = 64.0 * f64::EPSILON;
    let is_flat = |samples| {
        let (least, greatest) = extremes(samples);
        greatest - least <= NOISE_FLOOR
    };
    // The first two samples nearly always settle it.
    residue.first_chunk().is_none_or(|[a, b]| (a - b).abs() <= NOISE_FLOOR) && is_flat(residue)
}
