//! Brings a signal to a size near 1 and back, without rounding, so that no square overflows or vanishes.

use super::Decomposition;
use crate::moments::extremes;
use crate::{Error, Result};

/// Modes can overshoot the signal, and need room to.
const LARGEST_SAMPLE: f64 = 1e304;

/// `sample = offset + scale · standard sample`, where the scale is a power of two.
pub(super) struct Units {
    offset: f64,
    scale: f64,
}

impl Units {
    /// With `remove_offset`, a level that dwarfs the swing is set aside for the residue. Left in, its rounding errors
    /// would put false extrema on the slow modes.
    pub(super) fn of(signal: &[f64], remove_offset: bool) -> Result<Self> {
        let (least, greatest) = extremes(signal);
        let peak = greatest.max(-least);
        if peak > LARGEST_SAMPLE {
            return Err(Error::setting("the largest sample", format!("{peak:e}"), format!("under {LARGEST_SAMPLE:e}")));
        }
        // Floats within a factor of two subtract exactly.
        let is_exact = 2.0 * (greatest - least) <= peak;
        let offset = if remove_offset && is_exact { 0.5 * least + 0.5 * greatest } else { 0.0 };
        let swing = (greatest - offset).max(offset - least).max(f64::MIN_POSITIVE);
        let exponent_bits = f64::INFINITY.to_bits();
        Ok(Self { offset, scale: f64::from_bits(swing.to_bits() & exponent_bits) })
    }

    pub(super) fn standardise(&self, signal: &[f64]) -> Vec<f64> {
        let inverse = self.scale.recip();
        signal.iter().map(|sample| (sample - self.offset) * inverse).collect()
    }

    pub(super) fn restore(&self, parts: &mut Decomposition) {
        parts.modes.iter_mut().for_each(|sample| *sample *= self.scale);
        parts.residue.iter_mut().for_each(|sample| *sample = *sample * self.scale + self.offset);
    }
}
