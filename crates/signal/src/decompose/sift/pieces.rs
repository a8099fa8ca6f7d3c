//! The two envelopes as one piecewise cubic.
//!
//! Between neighbouring knots each envelope is a single cubic, so their sum is too. Summing coefficients once for each
//! knot leaves one polynomial to evaluate at each sample.

use fearless_simd::{dispatch, prelude::*};

use super::curvature::LAG;
use super::ends::Extent;
use super::{FIRST_SLOT, Knots, WORD};
use crate::simd::{Aligned, BLOCK, level, load, slide};

/// How the envelopes are combined.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Blend {
    /// Half their sum.
    Mean,
    /// Half their difference, with a sign that flips at each knot.
    Amplitude,
}

/// For each slot, twice the blend as a cubic in the distance from that knot, which holds up to the next knot.
pub(super) struct Pieces<'a> {
    origins: &'a [f64],
    /// By rising power.
    coefficients: [&'a [f64]; 4],
    opening_slot: usize,
}

impl<'a> Pieces<'a> {
    pub(super) fn new(
        blend: Blend,
        knots: &'a Knots,
        extent: &Extent,
        curvatures: &[f64],
        scratch: &'a mut [Aligned; 4],
    ) -> Self {
        let [c0, c1, c2, c3] = scratch;
        let sign = if blend == Blend::Mean { 1.0 } else { -1.0 };
        dispatch!(level(), simd => write_coefficients(simd, sign, knots, curvatures, extent.slots, [c0, c1, c2, c3]));
        Self { origins: &knots.positions, coefficients: [c0, c1, c2, c3], opening_slot: extent.opening_slot }
    }

    /// Subtracts the blend from the padded `samples`, moving on one piece at each mark.
    pub(super) fn subtract_from(&self, samples: &mut [f64], marks: &[u64]) {
        dispatch!(level(), simd => self.subtract_on(simd, samples, marks));
    }

    #[inline(always)]
    fn subtract_on<S: Simd>(&self, simd: S, samples: &mut [f64], marks: &[u64]) {
        let lanes = S::f64s::LEN;
        let origins = self.origins;
        let [c0, c1, c2, c3] = self.coefficients;
        let [c0, c1, c2, c3] = [&c0[..origins.len()], &c1[..origins.len()], &c2[..origins.len()], &c3[..origins.len()]];
        let mut indices = S::f64s::from_fn(simd, |lane| lane as f64);
        let mut slot = self.opening_slot;
        for (samples, &marks) in samples.as_chunks_mut::<WORD>().0.iter_mut().zip(marks) {
            if marks == 0 {
                let piece = [
                    S::f64s::splat(simd, origins[slot]),
                    S::f64s::splat(simd, c0[slot]),
                    S::f64s::splat(simd, c1[slot]),
                    S::f64s::splat(simd, c2[slot]),
                    S::f64s::splat(simd, c3[slot]),
                ];
                for vector in 0..WORD / lanes {
                    subtract_vector(simd, piece, &mut indices, &mut samples[vector * lanes..][..lanes]);
                }
                continue;
            }
            for vector in 0..WORD / lanes {
                let at = vector * lanes;
                let first = slot + (marks << (WORD - 1 - at)).count_ones() as usize;
                let pattern = (marks >> at & ((1 << lanes) - 1)) as usize / 2;
                let order = S::u8s::from_slice(simd, &SPREADS.0[pattern][..S::u8s::LEN]);
                let pieces = [
                    spread(simd, load(simd, origins, first), order),
                    spread(simd, load(simd, c0, first), order),
                    spread(simd, load(simd, c1, first), order),
                    spread(simd, load(simd, c2, first), order),
                    spread(simd, load(simd, c3, first), order),
                ];
                subtract_vector(simd, pieces, &mut indices, &mut samples[at..at + lanes]);
            }
            slot += marks.count_ones() as usize;
        }
    }
}

#[inline(always)]
fn subtract_vector<S: Simd>(
    simd: S,
    [origin, c0, c1, c2, c3]: [S::f64s; 5],
    indices: &mut S::f64s,
    samples: &mut [f64],
) {
    let distance = *indices - origin;
    let twice = c3.mul_add(distance, c2).mul_add(distance, c1).mul_add(distance, c0);
    twice.mul_add(-0.5, S::f64s::from_slice(simd, samples)).store_slice(samples);
    *indices += S::f64s::LEN as f64;
}

/// Adds to each knot's own cubic `sign` times the other envelope's, which starts one slot earlier.
#[inline(always)]
fn write_coefficients<'a, S: Simd>(
    simd: S,
    sign: f64,
    knots: &Knots,
    curvatures: &[f64],
    slots: usize,
    [out0, out1, out2, out3]: [&'a mut [f64]; 4],
) {
    let lanes = S::f64s::LEN;
    let length = slots.next_multiple_of(lanes);
    let with_next = FIRST_SLOT..FIRST_SLOT + length + 2;
    let (positions, values) = (&knots.positions[with_next.clone()], &knots.values[with_next.clone()]);
    let curvatures = &curvatures[LAG..][with_next];
    let own = |values: &'a mut [f64]| values[FIRST_SLOT..][..length].chunks_exact_mut(lanes);
    let outputs = own(out0).zip(own(out1)).zip(own(out2).zip(own(out3)));
    let mut before = [S::f64s::splat(simd, 0.0); 5];
    for (vector, ((out0, out1), (out2, out3))) in outputs.enumerate() {
        let at = vector * lanes;
        let [t, t_next] = own_and_next(simd, positions, at);
        let [c0, y_next] = own_and_next(simd, values, at);
        let [z, z_next] = own_and_next(simd, curvatures, at);
        let gap = t_next - t;
        let per_gap = gap.recip();
        let c1 = (y_next - c0).mul_sub(per_gap, gap * z.mul_add(2.0, z_next));
        let (c2, c3) = (z * 3.0, (z_next - z) * per_gap);

        let shift = t - slide(before[0], t, 1);
        let [d0, d1] = [slide(before[1], c0, 1), slide(before[2], c1, 1)];
        let [d2, d3] = [slide(before[3], c2, 1), slide(before[4], c3, 1)];
        before = [t, c0, c1, c2, c3];
        let shifted0 = d3.mul_add(shift, d2).mul_add(shift, d1).mul_add(shift, d0);
        let shifted2 = (d3 * 3.0).mul_add(shift, d2);
        let shifted1 = (d2 + shifted2).mul_add(shift, d1);

        shifted0.mul_add(sign, c0).store_slice(out0);
        shifted1.mul_add(sign, c1).store_slice(out1);
        shifted2.mul_add(sign, c2).store_slice(out2);
        d3.mul_add(sign, c3).store_slice(out3);
    }
}

/// A vector of knots, and the next knots of their envelopes.
#[inline(always)]
fn own_and_next<S: Simd>(simd: S, values: &[f64], at: usize) -> [S::f64s; 2] {
    let values = &values[at..at + S::f64s::LEN + 2];
    [load(simd, values, 0), load(simd, values, 2)]
}

#[repr(align(64))]
struct Spreads([[u8; 8 * BLOCK]; 1 << (BLOCK - 1)]);

/// For each pattern of marks on the lanes after the first, the byte order that gives each lane its own piece.
static SPREADS: Spreads = {
    let mut orders = [[0; 8 * BLOCK]; 1 << (BLOCK - 1)];
    let mut index = 0;
    while index < orders.len() * 8 * BLOCK {
        let (pattern, lane, byte) = (index / (8 * BLOCK), index / 8 % BLOCK, index % 8);
        orders[pattern][8 * lane + byte] = 8 * (pattern & ((1 << lane) - 1)).count_ones() as u8 + byte as u8;
        index += 1;
    }
    Spreads(orders)
};

/// Reorders whole lanes by a byte order.
#[inline(always)]
fn spread<S: Simd>(simd: S, values: S::f64s, order: S::u8s) -> S::f64s {
    // AVX2 takes five instructions to move bytes across a vector, but one to move words.
    #[cfg(target_arch = "x86_64")]
    if let fearless_simd::Level::Avx2(avx2) = simd.level() {
        use std::arch::x86_64::{__m256i, _mm256_permutevar8x32_epi32, _mm256_srli_epi32};

        use fearless_simd::{f64x4, u8x32};

        fearless_simd::kernel!(
            #[inline(always)]
            fn move_words(avx2: Avx2, values: __m256i, order: __m256i) -> __m256i {
                _mm256_permutevar8x32_epi32(values, _mm256_srli_epi32::<2>(order))
            }
        );
        let values: u8x32<_> = f64x4::from_slice(avx2, values.as_slice()).bitcast();
        let order = u8x32::from_slice(avx2, order.as_slice());
        let moved: u8x32<_> = move_words(avx2, values.into(), order.into()).simd_into(avx2);
        return S::f64s::from_slice(simd, moved.bitcast::<f64x4<_>>().as_slice());
    }
    values.swizzle_dyn(order)
}
