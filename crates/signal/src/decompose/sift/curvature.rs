//! Solves for z, a sixth of each envelope's second derivative at its knots.
//!
//! With gaps h₀ and h₁ and slopes s₀ and s₁ on either side of a knot, its row is
//! h₀z₋ + 2(h₀ + h₁)z + h₁z₊ = s₁ − s₀, which couples slots two apart. Elimination is serial, so parallel cyclic
//! reduction first doubles the coupling's reach until it spans a vector of four or eight slots. That leaves one
//! independent tridiagonal system in each lane, and the Thomas algorithm solves them all at once. Nothing is
//! approximated.
//!
//! The rows pass through these steps in registers. A step never looks ahead: it answers for slots a little behind
//! those it is given. And it is given what the step before made in the last turn of the loop, so that their
//! divisions overlap.

use fearless_simd::{dispatch, f64x4, f64x8, prelude::*};

use super::ends::Extent;
use super::{FIRST_SLOT, Knots};
use crate::simd::{level, load, slide};

/// The curvature of slot i is at index i + `LAG`, which is how far the widest sweep falls behind.
pub(super) const LAG: usize = lag(8);

/// Vectors between rescalings of the running determinant, which would otherwise underflow on long signals.
const RESCALE_EVERY: usize = 64;

/// Each reduction costs its reach, and one turn of the loop.
const fn lag(lanes: usize) -> usize {
    if lanes == 8 { 2 + 4 + 2 * lanes } else { 2 + lanes }
}

/// A vector of rows z − below·z₋ − above·z₊ = right. A slot with no unknown holds zeros.
#[derive(Clone, Copy)]
struct Rows<V> {
    below: V,
    above: V,
    right: V,
}

/// Fills `curvatures` for not-a-knot splines, or a natural spline where an envelope has only three knots.
pub(super) fn solve(knots: &Knots, extent: &Extent, scratch: &mut [f64], curvatures: &mut [f64]) {
    dispatch!(level(), simd => solve_inner_knots(simd, knots, extent, scratch, curvatures));
    let (positions, z) = (&knots.positions[..], &mut curvatures[LAG..]);
    for &(first, last) in extent.envelopes.iter().filter(|(first, last)| last - first > 4) {
        for [end, near, far] in [[first, first + 2, first + 4], [last, last - 2, last - 4]] {
            let ratio = (positions[end] - positions[near]) / (positions[near] - positions[far]);
            z[end] = z[near] + ratio * (z[near] - z[far]);
        }
    }
}

#[inline(always)]
fn solve_inner_knots<S: Simd>(simd: S, knots: &Knots, extent: &Extent, scratch: &mut [f64], curvatures: &mut [f64]) {
    let lanes = S::f64s::LEN.max(4);
    let start = FIRST_SLOT + LAG - lag(lanes);
    let length = (extent.slots + lag(lanes)).next_multiple_of(lanes);
    let (above, right) = (&mut scratch[..length], &mut curvatures[start..start + length]);
    if lanes == 8 {
        sweep_forward::<S, f64x8<S>>(simd, knots, extent, above, right);
        sweep_back::<S, f64x8<S>>(simd, above, right);
    } else {
        sweep_forward::<S, f64x4<S>>(simd, knots, extent, above, right);
        sweep_back::<S, f64x4<S>>(simd, above, right);
    }
}

/// Leaves the rows z − above·z₊ = right, where z₊ lies a vector ahead.
///
/// Each pivot is a ratio of leading determinants, whose recurrence has no division for the next vector to wait on.
#[inline(always)]
fn sweep_forward<S: Simd, V: SimdFloat<S, Element = f64>>(
    simd: S,
    knots: &Knots,
    extent: &Extent,
    above: &mut [f64],
    right: &mut [f64],
) {
    let positions = &knots.positions[FIRST_SLOT - 2..];
    let values = &knots.values[FIRST_SLOT - 2..][..positions.len()];
    let (zero, one) = (V::splat(simd, 0.0), V::splat(simd, 1.0));
    let nothing = Rows { below: zero, above: zero, right: zero };
    // The two latest vectors of the spline's rows, and of those rows with a reach of four.
    let (mut rows, mut reduced) = ([nothing; 2], [nothing; 2]);
    // The row a vector before, as determinant·z − scaled_above·z₊ = scaled_right.
    let (mut determinant, mut scaled_above, mut scaled_right) = (one, zero, zero);

    for (turn, (above, right)) in above.chunks_exact_mut(V::LEN).zip(right.chunks_exact_mut(V::LEN)).enumerate() {
        let (widest, diagonal) = if V::LEN == 8 { double_reach(reduced, 4) } else { double_reach(rows, 2) };
        (determinant, scaled_above, scaled_right) = (
            diagonal.mul_sub(determinant, widest.below * scaled_above),
            widest.above * determinant,
            widest.below.mul_add(scaled_right, widest.right * determinant),
        );
        let scale = determinant.recip();
        let (unit_above, unit_right) = (scaled_above * scale, scaled_right * scale);
        unit_above.store_slice(above);
        unit_right.store_slice(right);
        if turn % RESCALE_EVERY == RESCALE_EVERY - 1 {
            std::hint::cold_path();
            (determinant, scaled_above, scaled_right) = (one, unit_above, unit_right);
        }

        if V::LEN == 8 {
            let (Rows { below, above, right }, diagonal) = double_reach(rows, 2);
            let scale = diagonal.recip();
            reduced = [reduced[1], Rows { below: below * scale, above: above * scale, right: right * scale }];
        }

        rows = [rows[1], nothing];
        let at = turn * V::LEN;
        if at < extent.slots {
            let gaps = steps(simd, &positions[at..][..V::LEN + 4]);
            rows[1] = spline_rows(simd, gaps, steps(simd, &values[at..][..V::LEN + 4]));
            if extent.is_near_an_end(at..at + V::LEN) {
                rows[1] = close(simd, rows[1], gaps, FIRST_SLOT + at, extent);
            }
        }
    }
}

/// Turns `right` into z.
#[inline(always)]
fn sweep_back<S: Simd, V: SimdFloat<S, Element = f64>>(simd: S, above: &[f64], right: &mut [f64]) {
    let mut z = V::splat(simd, 0.0);
    for (above, right) in above.chunks_exact(V::LEN).zip(right.chunks_exact_mut(V::LEN)).rev() {
        z = V::from_slice(simd, above).mul_add(z, V::from_slice(simd, right));
        z.store_slice(right);
    }
}

/// The steps into and out of each knot of a vector, which starts two slots into `values`.
#[inline(always)]
fn steps<S: Simd, V: SimdFloat<S, Element = f64>>(simd: S, values: &[f64]) -> [V; 2] {
    let (before, at, after): (V, V, V) = (load(simd, values, 0), load(simd, values, 2), load(simd, values, 4));
    [at - before, after - at]
}

#[inline(always)]
fn spline_rows<S: Simd, V: SimdFloat<S, Element = f64>>(simd: S, [h0, h1]: [V; 2], [rise0, rise1]: [V; 2]) -> Rows<V> {
    let product = h0 * h1;
    let scale = V::splat(simd, -0.5) / (product * (h0 + h1));
    let per_span = product * scale;
    Rows { below: h0 * per_span, above: h1 * per_span, right: rise0.mul_sub(h1, rise1 * h0) * scale }
}

/// Clears the rows outside each envelope's inner knots, and folds "not a knot" into the outermost of those.
#[inline(always)]
fn close<S: Simd, V: SimdFloat<S, Element = f64>>(
    simd: S,
    rows: Rows<V>,
    [h0, h1]: [V; 2],
    first_slot: usize,
    extent: &Extent,
) -> Rows<V> {
    let zero = V::splat(simd, 0.0);
    let slots = V::from_fn(simd, |lane| lane as f64) + first_slot as f64;
    let first = V::from_fn(simd, |lane| (extent.envelopes[lane % 2].0 + 2) as i32 as f64);
    let last = V::from_fn(simd, |lane| (extent.envelopes[lane % 2].1 - 2) as i32 as f64);
    let (is_first, is_last) = (slots.simd_eq(first), slots.simd_eq(last));
    // The one inner knot of three is both, and keeps its row: its neighbours' zeros make the spline natural.
    let (is_folded, is_inner) = (is_first ^ is_last, slots.simd_ge(first) & slots.simd_le(last));

    let (outer, inner) = (is_first.select(h0, h1), is_first.select(h1, h0));
    let scale = inner.mul_add(2.0, outer).recip();
    let inwards = (outer - inner) * scale;
    Rows {
        below: (is_inner & !is_first).select(is_folded.select(inwards, rows.below), zero),
        above: (is_inner & !is_last).select(is_folded.select(inwards, rows.above), zero),
        right: is_inner.select(is_folded.select(rows.right * (inner + inner) * scale, rows.right), zero),
    }
}

/// Substitutes for z₋ and z₊ in the rows `reach` slots behind the `latest`. Also gives z's new coefficient.
#[inline(always)]
fn double_reach<S: Simd, V: SimdFloat<S, Element = f64>>(
    [earlier, latest]: [Rows<V>; 2],
    reach: usize,
) -> (Rows<V>, V) {
    let (before, Rows { below, above, right }) = (behind(earlier, latest, 2 * reach), behind(earlier, latest, reach));
    let right = above.mul_add(latest.right, below.mul_add(before.right, right));
    let diagonal = (-above).mul_add(latest.below, (-below).mul_add(before.above, 1.0));
    (Rows { below: below * before.below, above: above * latest.above, right }, diagonal)
}

#[inline(always)]
fn behind<S: Simd, V: SimdFloat<S, Element = f64>>(earlier: Rows<V>, latest: Rows<V>, slots: usize) -> Rows<V> {
    Rows {
        below: slide(earlier.below, latest.below, slots),
        above: slide(earlier.above, latest.above, slots),
        right: slide(earlier.right, latest.right, slots),
    }
}
