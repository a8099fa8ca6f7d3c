//! Solves for z, a sixth of each envelope's second derivative at its knots.
//!
//! With gaps h₀ and h₁ and slopes s₀ and s₁ on either side of a knot, its row is
//! h₀z₋ + 2(h₀ + h₁)z + h₁z₊ = s₁ − s₀, which couples slots two apart. Elimination is serial, so two steps of parallel
//! cyclic reduction first widen the coupling to four slots, then eight. That leaves one independent tridiagonal system
//! in each lane of a block, and the Thomas algorithm solves all eight at once. Nothing is approximated.

use fearless_simd::{dispatch, f64x8, prelude::*};

use super::ends::Extent;
use super::{FIRST_SLOT, Knots};
use crate::decompose::simd::{Aligned, BLOCK, blocks, blocks_mut, level};

/// Rows z − below·z₋ − above·z₊ = right, as three arrays by slot. Slots with no unknown hold zeros.
type Rows<'a> = [&'a mut [f64]; 3];

/// Blocks between rescalings of the running determinant, which would otherwise underflow on long signals.
const RESCALE_EVERY: usize = 64;

/// Fills `curvatures` for not-a-knot splines, or a natural spline where an envelope has only three knots.
pub(super) fn solve(knots: &Knots, extent: &Extent, scratch: &mut [Aligned; 5], curvatures: &mut [f64]) {
    let [a, b, c, d, e] = scratch;
    let (mut rows, mut reduced): (Rows, Rows) = ([a, b, curvatures], [c, d, e]);
    let count = extent.blocks;
    dispatch!(level(), simd => {
        write_rows(simd, knots, count, &mut rows);
        close_rows(knots, extent, &mut rows);
        reduce(simd, &rows, count, &mut reduced);
        let [_, above, right] = &mut rows;
        eliminate(simd, &reduced, count, above, right);
        substitute(simd, above, count, right);
    });
    for &(first, last) in extent.envelopes.iter().filter(|(first, last)| last - first > 4) {
        for [end, near, far] in [[first, first + 2, first + 4], [last, last - 2, last - 4]] {
            let ratio = (knots.positions[end] - knots.positions[near]) / (knots.positions[near] - knots.positions[far]);
            curvatures[end] = curvatures[near] + ratio * (curvatures[near] - curvatures[far]);
        }
    }
}

/// The blocks of `values` that lie `stride` slots before, at, and `stride` slots after each block of knots.
#[inline(always)]
fn neighbours(values: &[f64], stride: usize, count: usize) -> [&[[f64; BLOCK]]; 3] {
    [
        blocks(values, FIRST_SLOT - stride, count),
        blocks(values, FIRST_SLOT, count),
        blocks(values, FIRST_SLOT + stride, count),
    ]
}

#[inline(always)]
fn load_three<S: Simd>(simd: S, [before, at, after]: [&[[f64; BLOCK]]; 3], block: usize) -> [f64x8<S>; 3] {
    [f64x8::load_array(simd, before[block]), f64x8::load_array(simd, at[block]), f64x8::load_array(simd, after[block])]
}

#[inline(always)]
fn row_blocks<'a>([below, above, right]: &'a mut Rows, count: usize) -> [&'a mut [[f64; BLOCK]]; 3] {
    [blocks_mut(below, FIRST_SLOT, count), blocks_mut(above, FIRST_SLOT, count), blocks_mut(right, FIRST_SLOT, count)]
}

#[inline(always)]
fn write_rows<S: Simd>(simd: S, knots: &Knots, count: usize, rows: &mut Rows) {
    let (positions, values) = (neighbours(&knots.positions, 2, count), neighbours(&knots.values, 2, count));
    let [below, above, right] = row_blocks(rows, count);
    for block in 0..count {
        let ([t0, t1, t2], [y0, y1, y2]) = (load_three(simd, positions, block), load_three(simd, values, block));
        let (h0, h1) = (t1 - t0, t2 - t1);
        let product = h0 * h1;
        let scale = f64x8::splat(simd, -0.5) / (product * (h0 + h1));
        let per_span = product * scale;
        (h0 * per_span).store_array(&mut below[block]);
        (h1 * per_span).store_array(&mut above[block]);
        ((y1 - y0).mul_sub(h1, (y2 - y1) * h0) * scale).store_array(&mut right[block]);
    }
}

/// Clears the rows outside each envelope's inner knots, and folds the end conditions into the outermost of those.
#[inline(always)]
fn close_rows(knots: &Knots, extent: &Extent, [below, above, right]: &mut Rows) {
    let [(first_even, last_even), (first_odd, last_odd)] = extent.envelopes;
    let (inner_start, inner_end) = (first_even.min(first_odd) + 1, last_even.max(last_odd) - 1);
    for values in [&mut *below, &mut *above, &mut *right] {
        for slot in FIRST_SLOT..inner_start {
            values[slot] = 0.0;
        }
        values[inner_end + 1..][..2 * BLOCK].fill(0.0);
        for (first, last) in extent.envelopes {
            (values[first - 2], values[first], values[last], values[last + 2]) = (0.0, 0.0, 0.0, 0.0);
        }
    }
    let positions = &knots.positions[..];
    let mut fold = |[end, near, far]: [usize; 3], outwards: &mut [f64], inwards: &mut [f64]| {
        let (outer, inner) = (positions[near] - positions[end], positions[far] - positions[near]);
        let scale = (outer + 2.0 * inner).recip();
        (outwards[near], inwards[near]) = (0.0, (outer - inner) * scale);
        right[near] *= 2.0 * inner * scale;
    };
    for (first, last) in extent.envelopes {
        if last - first > 4 {
            fold([first, first + 2, first + 4], below, above);
            fold([last, last - 2, last - 4], above, below);
        }
    }
}

/// One block of rows after each has absorbed its two neighbours, before it is divided by its diagonal.
struct Widened<S: Simd> {
    below: f64x8<S>,
    diagonal: f64x8<S>,
    above: f64x8<S>,
    right: f64x8<S>,
}

#[inline(always)]
fn widen<S: Simd>(simd: S, [below, above, right]: [[&[[f64; BLOCK]]; 3]; 3], block: usize) -> Widened<S> {
    let [below_before, below, below_after] = load_three(simd, below, block);
    let [above_before, above, above_after] = load_three(simd, above, block);
    let [right_before, right, right_after] = load_three(simd, right, block);
    Widened {
        below: below * below_before,
        diagonal: (-above).mul_add(below_after, (-below).mul_add(above_before, 1.0)),
        above: above * above_after,
        right: above.mul_add(right_after, below.mul_add(right_before, right)),
    }
}

#[inline(always)]
fn row_neighbours<'a>([below, above, right]: &'a Rows, stride: usize, count: usize) -> [[&'a [[f64; BLOCK]]; 3]; 3] {
    [neighbours(below, stride, count), neighbours(above, stride, count), neighbours(right, stride, count)]
}

/// Widens the coupling from two slots to four.
#[inline(always)]
fn reduce<S: Simd>(simd: S, rows: &Rows, count: usize, reduced: &mut Rows) {
    for values in reduced.iter_mut() {
        blocks_mut(values, FIRST_SLOT + count * BLOCK, 1)[0] = [0.0; BLOCK];
    }
    let rows = row_neighbours(rows, 2, count);
    let [below, above, right] = row_blocks(reduced, count);
    for block in 0..count {
        let row = widen(simd, rows, block);
        let scale = row.diagonal.recip();
        (row.below * scale).store_array(&mut below[block]);
        (row.above * scale).store_array(&mut above[block]);
        (row.right * scale).store_array(&mut right[block]);
    }
}

/// Widens the coupling to a whole block and sweeps forward, which leaves z − above·z₊ = right.
///
/// Each pivot is a ratio of leading determinants, whose recurrence has no division for the next block to wait on.
#[inline(always)]
fn eliminate<S: Simd>(simd: S, rows: &Rows, count: usize, above: &mut [f64], right: &mut [f64]) {
    let rows = row_neighbours(rows, 4, count);
    let (above, right) = (blocks_mut(above, FIRST_SLOT, count), blocks_mut(right, FIRST_SLOT, count));
    let (zero, one) = (f64x8::splat(simd, 0.0), f64x8::splat(simd, 1.0));
    // The row before, as determinant·z − scaled_above·z₊ = scaled_right.
    let (mut determinant, mut scaled_above, mut scaled_right) = (one, zero, zero);
    for block in 0..count {
        let row = widen(simd, rows, block);
        (determinant, scaled_above, scaled_right) = (
            row.diagonal.mul_sub(determinant, row.below * scaled_above),
            row.above * determinant,
            row.below.mul_add(scaled_right, row.right * determinant),
        );
        let scale = determinant.recip();
        let (unit_above, unit_right) = (scaled_above * scale, scaled_right * scale);
        unit_above.store_array(&mut above[block]);
        unit_right.store_array(&mut right[block]);
        if block % RESCALE_EVERY == RESCALE_EVERY - 1 {
            std::hint::cold_path();
            (determinant, scaled_above, scaled_right) = (one, unit_above, unit_right);
        }
    }
}

/// Sweeps back, turning `right` into z.
#[inline(always)]
fn substitute<S: Simd>(simd: S, above: &[f64], count: usize, right: &mut [f64]) {
    let mut z = f64x8::splat(simd, 0.0);
    for (above, right) in blocks(above, FIRST_SLOT, count).iter().zip(blocks_mut(right, FIRST_SLOT, count)).rev() {
        z = f64x8::load_array(simd, *above).mul_add(z, f64x8::load_array(simd, *right));
        z.store_array(right);
    }
}
