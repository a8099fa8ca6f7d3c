//! Vector kernels on slices.

use std::f64::consts::{LN_2, LOG2_E};

use fearless_simd::{Level, dispatch, f64x8, prelude::*};

use crate::Matrix;

pub(crate) const LANES: usize = 8;

/// Smaller powers of two become zero, so that their products never turn subnormal and slow.
const LEAST_EXPONENT: f64 = -330.0;

/// The Taylor series of 2ʳ, exact to rounding for |r| ≤ ½.
pub(crate) const EXP2_SERIES: [f64; 13] = {
    let mut terms = [1.0; 13];
    let mut power = 1;
    while power < terms.len() {
        terms[power] = terms[power - 1] * LN_2 / power as f64;
        power += 1;
    }
    terms
};

#[inline(always)]
pub(crate) fn load<S: Simd>(simd: S, values: &[f64; LANES]) -> f64x8<S> {
    f64x8::load_array_ref(simd, values)
}

/// 2ˣ for x up to 1000.
#[inline(always)]
pub(crate) fn exp2<S: Simd>(simd: S, x: f64x8<S>) -> f64x8<S> {
    // Adding this leaves the nearest integer in the low bits.
    const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;
    let rounded = x + ROUNDER;
    let fraction = x - (rounded - ROUNDER);
    // The even and odd terms are two chains, each half as long as one.
    let square = fraction * fraction;
    let (mut even, mut odd) = (square.mul_add(EXP2_SERIES[12], EXP2_SERIES[10]), f64x8::splat(simd, EXP2_SERIES[11]));
    for &[even_term, odd_term] in EXP2_SERIES[..10].as_chunks().0.iter().rev() {
        (even, odd) = (even.mul_add(square, even_term), odd.mul_add(square, odd_term));
    }
    let power = odd.mul_add(fraction, even);
    let scaled = f64x8::from_bits(power.to_bits() + (rounded.to_bits() << 52));
    x.simd_gt(LEAST_EXPONENT).select(scaled, f64x8::splat(simd, 0.0))
}

/// Maps values eight at a time, the last few included, so that a value's place never changes its result.
#[inline(always)]
fn map_in_place<S: Simd>(simd: S, values: &mut [f64], map: impl Fn(f64x8<S>) -> f64x8<S>) {
    let (blocks, rest) = values.as_chunks_mut();
    for block in blocks {
        map(load(simd, block)).store_array(block);
    }
    if !rest.is_empty() {
        let mut last = [0.0; LANES];
        last[..rest.len()].copy_from_slice(rest);
        rest.copy_from_slice(&map(load(simd, &last)).to_array()[..rest.len()]);
    }
}

/// Turns squared distances d into the kernel values exp(−gamma·d).
pub(crate) fn gaussian(values: &mut [f64], gamma: f64) {
    let rate = -gamma * LOG2_E;
    dispatch!(Level::new(), simd => map_in_place(simd, values, #[inline(always)] |d| exp2(simd, d * rate)));
}

/// Turns each x into 1 / (1 + exp(−x)).
pub(crate) fn logistic(values: &mut [f64]) {
    dispatch!(Level::new(), simd => {
        map_in_place(simd, values, #[inline(always)] |x| (exp2(simd, (x * -LOG2_E).min(300.0)) + 1.0).recip());
    });
}

/// The inner product, inside a kernel.
#[inline(always)]
pub(crate) fn dot_with<S: Simd>(simd: S, a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let ((a_fours, a_ones), (b_fours, b_ones)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    let mut sums = [f64x8::splat(simd, 0.0); 4];
    for (a, b) in a_fours.iter().zip(b_fours) {
        for part in 0..4 {
            sums[part] = load(simd, &a[part]).mul_add(load(simd, &b[part]), sums[part]);
        }
    }
    let mut sum = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    for (a, b) in a_ones.iter().zip(b_ones) {
        sum = load(simd, a).mul_add(load(simd, b), sum);
    }
    a_rest.iter().zip(b_rest).fold(sum.reduce_sum(), |sum, (a, b)| sum + a * b)
}

/// The inner product.
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    dispatch!(Level::new(), simd => dot_with(simd, a, b))
}

/// Adds `factor × values` to `sums`. It takes on the vector width of the kernel that calls it.
#[inline(always)]
pub(crate) fn add_scaled(sums: &mut [f64], factor: f64, values: &[f64]) {
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum += factor * value;
    }
}

pub(crate) fn multiply(values: &mut [f64], factor: f64) {
    values.iter_mut().for_each(|value| *value *= factor);
}

/// Folds each lane on its own, and then the lanes, so that the steps overlap.
#[inline(always)]
fn fold_lanes(values: &[f64], start: f64, fold: impl Fn(f64, f64) -> f64) -> f64 {
    let (blocks, rest) = values.as_chunks::<LANES>();
    let mut lanes = [start; LANES];
    for block in blocks {
        lanes = std::array::from_fn(|lane| fold(lanes[lane], block[lane]));
    }
    lanes.iter().chain(rest).copied().fold(start, fold)
}

pub(crate) fn sum(values: &[f64]) -> f64 {
    fold_lanes(values, 0.0, |sum, value| sum + value)
}

/// The least value and the greatest.
pub(crate) fn extremes(values: &[f64]) -> (f64, f64) {
    (
        fold_lanes(values, f64::INFINITY, |least, value| if value < least { value } else { least }),
        fold_lanes(values, f64::NEG_INFINITY, |greatest, value| if value > greatest { value } else { greatest }),
    )
}

/// Of each column.
pub(crate) fn minima_and_ranges(rows: &[&[f64]]) -> (Vec<f64>, Vec<f64>) {
    let (mut least, mut greatest) = (rows[0].to_vec(), rows[0].to_vec());
    for &row in rows {
        for ((least, greatest), &value) in least.iter_mut().zip(&mut greatest).zip(row) {
            (*least, *greatest) = (least.min(value), greatest.max(value));
        }
    }
    let ranges = greatest.iter().zip(&least).map(|(greatest, least)| greatest - least).collect();
    (least, ranges)
}

pub(crate) fn mean(values: &[f64]) -> f64 {
    sum(values) / values.len() as f64
}

/// Subtracts the mean, and returns it.
pub(crate) fn centre(values: &mut [f64]) -> f64 {
    let mean = mean(values);
    values.iter_mut().for_each(|value| *value -= mean);
    mean
}

/// Subtracts each row's mean.
pub(crate) fn centred(mut vectors: Matrix) -> Matrix {
    vectors.iter_rows_mut().for_each(|vector| _ = centre(vector));
    vectors
}

#[cfg(test)]
mod tests {
    #[test]
    fn gaussian_matches_the_standard_library() {
        let distances: Vec<f64> = (0..2003).map(|index| f64::from(index) * 0.1).collect();
        let mut values = distances.clone();
        super::gaussian(&mut values, 1.0);
        for (distance, value) in distances.iter().zip(values) {
            assert!((value / (-distance).exp() - 1.0).abs() < 4e-16 * (1.0 + distance), "at {distance}");
        }
        let mut far = [1e3, 1e300, f64::INFINITY];
        super::gaussian(&mut far, 1.0);
        assert_eq!(far, [0.0; 3]);
    }
}
