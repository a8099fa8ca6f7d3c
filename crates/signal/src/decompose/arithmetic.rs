//! Whole-signal arithmetic on the widest vectors. Sums run in a fixed order, whatever the width.

use fearless_simd::dispatch;

use super::simd::level;

/// Sets each of `target` to `update` of itself and its partner in `other`.
#[inline(always)]
pub(super) fn combine(target: &mut [f64], other: &[f64], update: impl Fn(f64, f64) -> f64) {
    dispatch!(level(), _simd => {
        for (target, &other) in target.iter_mut().zip(other) {
            *target = update(*target, other);
        }
    });
}

/// Folds `term` of each value with `merge`, in independent lanes so that the loop is vectorised.
#[inline(always)]
fn reduce(values: &[f64], start: f64, term: impl Fn(f64) -> f64, merge: impl Fn(f64, f64) -> f64) -> f64 {
    const LANES: usize = 32;
    dispatch!(level(), _simd => {
        let (chunks, tail) = values.as_chunks::<LANES>();
        let mut lanes = [start; LANES];
        for chunk in chunks {
            for (lane, &value) in lanes.iter_mut().zip(chunk) {
                *lane = merge(*lane, term(value));
            }
        }
        lanes.into_iter().chain(tail.iter().map(|&value| term(value))).fold(start, &merge)
    })
}

/// The sum of squares.
pub(super) fn energy(values: &[f64]) -> f64 {
    reduce(values, 0.0, |value| value * value, |a, b| a + b)
}

/// The standard deviation, dividing by n.
pub(super) fn deviation(values: &[f64]) -> f64 {
    let count = values.len() as f64;
    let mean = reduce(values, 0.0, |value| value, |a, b| a + b) / count;
    (reduce(values, 0.0, |value| (value - mean) * (value - mean), |a, b| a + b) / count).sqrt()
}

/// The least and the greatest value.
pub(super) fn bounds(values: &[f64]) -> (f64, f64) {
    let least = reduce(values, f64::INFINITY, |value| value, |a, b| if b < a { b } else { a });
    let greatest = reduce(values, f64::NEG_INFINITY, |value| value, |a, b| if b > a { b } else { a });
    (least, greatest)
}
