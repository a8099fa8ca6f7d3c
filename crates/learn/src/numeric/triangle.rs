//! A Gaussian kernel matrix, kept as its lower triangle: half the work to build, and half the memory to read.

use fearless_simd::{Level, dispatch, f64x8, prelude::*};

use super::points::Points;
use super::vector::{LANES, add_scaled, gaussian, load, multiply};
use crate::{Matrix, parallel};

const STRIP: usize = 32;
/// Vectors, and rows, that are multiplied in one pass.
const TILE: usize = 4;
/// Strips that one thread sums.
const STRIPS_PER_TASK: usize = 16;

/// The matrix is L + Lᵀ. L is cut into strips of rows, each as long as it needs to be, and padded to whole strips.
pub(crate) struct Triangle {
    strips: Vec<Matrix>,
    size: usize,
}

impl Triangle {
    /// `points` must hold the rows of `x`.
    pub fn new(points: &Points, x: &Matrix, gamma: f64) -> Self {
        let rows: Vec<&[f64]> = x.as_slice().chunks(STRIP * x.cols()).collect();
        let strip = |index: usize| {
            let length = (index + 1) * STRIP;
            let mut strip = Matrix::zeros(STRIP, length);
            points.measure(rows[index], length.min(x.rows()), strip.as_mut_slice(), length);
            gaussian(strip.as_mut_slice(), gamma);
            strip.iter_rows_mut().for_each(|row| multiply(&mut row[length - STRIP..], 0.5));
            strip
        };
        let strips = if rows.len() > STRIPS_PER_TASK {
            parallel::map(rows.len(), strip)
        } else {
            (0..rows.len()).map(strip).collect()
        };
        Self { strips, size: x.rows() }
    }

    /// Multiplies each row of `vectors` by the matrix.
    pub fn apply(&self, vectors: &Matrix) -> Matrix {
        let mut products = Matrix::zeros(vectors.rows(), self.size);
        let blocks = vectors.as_slice().chunks(TILE * self.size);
        for (vectors, products) in blocks.zip(products.as_mut_slice().chunks_mut(TILE * self.size)) {
            // Zeros in the padding cancel whatever the strips hold there.
            let mut woven = vec![Woven::default(); self.strips.len() * STRIP / LANES];
            for (vector, values) in vectors.chunks(self.size).enumerate() {
                let slots = woven.iter_mut().flat_map(|block| &mut block.0[vector]);
                slots.zip(values).for_each(|(slot, value)| *slot = *value);
            }
            let sum_strips = |task: usize| {
                let mut sums = vec![Woven::default(); woven.len()];
                dispatch!(Level::new(), simd => for strip in self.strips[task * STRIPS_PER_TASK..].iter().take(STRIPS_PER_TASK) {
                    add_strip(simd, strip, &woven, &mut sums);
                });
                sums
            };
            for sums in parallel::map(self.strips.len().div_ceil(STRIPS_PER_TASK), sum_strips) {
                for (vector, products) in products.chunks_mut(self.size).enumerate() {
                    products.chunks_mut(LANES).zip(&sums).for_each(|(out, sums)| add_scaled(out, 1.0, &sums.0[vector]));
                }
            }
        }
        products
    }
}

/// Eight entries of each vector in turn.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Woven([[f64; LANES]; TILE]);

#[inline(always)]
fn add_strip<S: Simd>(simd: S, strip: &Matrix, vectors: &[Woven], sums: &mut [Woven]) {
    let blocks = strip.cols() / LANES;
    let (vectors, sums) = (&vectors[..blocks], &mut sums[..blocks]);
    for first in (0..STRIP).step_by(TILE) {
        let row = strip.cols() - STRIP + first;
        let (own_block, own_lane) = (row / LANES, row % LANES);
        let own: [[f64; TILE]; TILE] =
            vectors[own_block].0.map(|entries| std::array::from_fn(|row| entries[own_lane + row]));
        let rows: [&[[f64; LANES]]; TILE] = std::array::from_fn(|row| &strip.row(first + row).as_chunks().0[..blocks]);
        let mut across = [[f64x8::splat(simd, 0.0); TILE]; TILE];
        for (block, (Woven(entries), Woven(sums))) in vectors.iter().zip(sums.iter_mut()).enumerate() {
            let mut cells = [f64x8::splat(simd, 0.0); TILE];
            for (cells, row) in cells.iter_mut().zip(rows) {
                *cells = load(simd, &row[block]);
            }
            for vector in 0..TILE {
                let (entries, mut down) = (load(simd, &entries[vector]), load(simd, &sums[vector]));
                for row in 0..TILE {
                    across[vector][row] = cells[row].mul_add(entries, across[vector][row]);
                    down = cells[row].mul_add(own[vector][row], down);
                }
                down.store_array(&mut sums[vector]);
            }
        }
        for (sums, across) in sums[own_block].0.iter_mut().zip(across) {
            for (sum, across) in sums[own_lane..].iter_mut().zip(across) {
                *sum += across.reduce_sum();
            }
        }
    }
}
