//! The largest eigenpairs of a symmetric tridiagonal matrix, by bisection and twisted factorisation (Dhillon and
//! Parlett). For a few pairs of a small matrix this is several times as fast as finding them all.

use fearless_simd::{Level, dispatch, f64x8, prelude::*};

use super::dense::Eigen;
use super::vector::{LANES, dot, multiply};
use crate::Matrix;

/// Vectors found one by one are orthogonal only to rounding over the gap between their values.
const LEAST_GAP: f64 = 1e-5;
/// Stands in for a pivot of zero.
const TINY: f64 = 1e-100;

/// `beside[i]` joins rows i and i + 1. Returns `None` where two of the eigenvalues are too close.
pub(super) fn separate_top_eigen(mut diagonal: Vec<f64>, mut beside: Vec<f64>, count: usize) -> Option<Eigen> {
    // With this scale, every eigenvalue lies between −1 and 1.
    let scale = 3.0 * diagonal.iter().chain(&beside).fold(0.0_f64, |largest, value| largest.max(value.abs()));
    if !scale.is_normal() {
        return None;
    }
    multiply(&mut diagonal, 1.0 / scale);
    multiply(&mut beside, 1.0 / scale);
    let bisect = |first| dispatch!(Level::new(), simd => bisect(simd, &diagonal, &beside, first));
    let mut values: Vec<f64> = (0..count).step_by(LANES).flat_map(bisect).take(count).collect();
    if values.windows(2).any(|pair| pair[0] - pair[1] < LEAST_GAP) {
        return None;
    }
    let vectors = Matrix::from_rows(diagonal.len(), values.iter().map(|&value| vector(&diagonal, &beside, value)));
    multiply(&mut values, scale);
    Some(Eigen { values, vectors })
}

/// Eight eigenvalues, from the one that has `first` above it. Each positive pivot is an eigenvalue above the shift.
#[inline(always)]
fn bisect<S: Simd>(simd: S, diagonal: &[f64], beside: &[f64], first: usize) -> [f64; LANES] {
    let (zero, ranks) = (f64x8::splat(simd, 0.0), f64x8::from_fn(simd, |lane| (first + lane) as f64));
    let (mut low, mut step) = (zero - 1.0, 0.5);
    // Three shifts at once hide the wait for each division, and gain two bits.
    for _ in 0..28 {
        let shifts = [low + step, low + 2.0 * step, low + 3.0 * step];
        let (mut pivots, mut above) = ([zero + 1.0; 3], [zero; 3]);
        for (&entry, &link) in diagonal.iter().zip([0.0].iter().chain(beside)) {
            for index in 0..3 {
                pivots[index] = zero + entry - shifts[index] - (zero + (link * link + TINY)) / pivots[index];
                above[index] = pivots[index].simd_ge(0.0).select(above[index] + 1.0, above[index]);
            }
        }
        for index in 0..3 {
            low = above[index].simd_gt(ranks).select(shifts[index], low);
        }
        step /= 4.0;
    }
    low.to_array()
}

/// Factors from both ends, and solves outwards from the row where the vector is largest.
fn vector(diagonal: &[f64], beside: &[f64], value: f64) -> Vec<f64> {
    let size = diagonal.len();
    let shifted: Vec<f64> = diagonal.iter().map(|entry| entry - value).collect();
    let (mut down, mut up) = (shifted.clone(), shifted.clone());
    let ratio = |link: f64, pivot: f64| link / if pivot.abs() < TINY { TINY } else { pivot };
    for (from_top, from_bottom) in (0..size - 1).zip((0..size - 1).rev()) {
        down[from_top + 1] -= beside[from_top] * ratio(beside[from_top], down[from_top]);
        up[from_bottom] -= beside[from_bottom] * ratio(beside[from_bottom], up[from_bottom + 1]);
    }
    let residual = |row: usize| (down[row] + up[row] - shifted[row]).abs();
    let twist = (0..size).min_by(|&a, &b| residual(a).total_cmp(&residual(b))).unwrap_or(0);
    let mut vector = vec![1.0; size];
    (0..twist).rev().for_each(|row| vector[row] = -ratio(beside[row], down[row]) * vector[row + 1]);
    (twist + 1..size).for_each(|row| vector[row] = -ratio(beside[row - 1], up[row]) * vector[row - 1]);
    let length = dot(&vector, &vector).sqrt();
    multiply(&mut vector, 1.0 / length);
    vector
}
