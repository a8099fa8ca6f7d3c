//! Draws that saved models repeat, and so must never change.

use rand::Rng;
use rand_chacha::ChaCha8Rng;

/// Multiples of this, modulo 1, spread evenly however many are taken.
const GOLDEN_STEP: f64 = 0.618_033_988_749_894_9;

/// The `step`-th index of a sequence that covers `0..count` evenly.
pub(super) fn golden(step: usize, count: usize) -> usize {
    let turns = step as f64 * GOLDEN_STEP;
    ((turns - turns as usize as f64) * count as f64) as usize
}

/// Every position of a window of `length`, or `most` of them, spread so that they keep step with no tone.
pub(super) fn positions(length: usize, most: usize) -> impl Iterator<Item = usize> {
    (0..length.min(most)).map(move |step| if length <= most { step } else { golden(step, length) })
}

/// From 0 up to 1. It is made from the generator's raw output, which no release of `rand` may change.
pub(super) fn uniform(random: &mut ChaCha8Rng) -> f64 {
    f64::from(random.next_u32()) / 2f64.powi(32)
}

/// An index below `count`, likewise.
pub(super) fn below(count: usize, random: &mut ChaCha8Rng) -> usize {
    random.next_u32() as usize % count
}
