//! Finds the extrema. A flat run counts as one, at its middle; the end samples never count.

use fearless_simd::{dispatch, prelude::*};

use super::{FIRST_EXTREMUM, Knots, WORD};
use crate::simd::{level, load};

/// Where extrema lie further apart than this, on average, they are picked one by one.
const SPARSE_SPACING: usize = 12;

/// Sets a bit in `marks` for each extremum among the first `length` of the padded `samples`, and counts them.
pub(super) fn mark(samples: &[f64], length: usize, marks: &mut [u64]) -> usize {
    dispatch!(level(), simd => mark_on(simd, samples, length, marks))
}

#[inline(always)]
fn mark_on<S: Simd>(simd: S, samples: &[f64], length: usize, marks: &mut [u64]) -> usize {
    let words = marks.len();
    let (here, next) = (&samples.as_chunks::<WORD>().0[..words], &samples[1..].as_chunks::<WORD>().0[..words]);
    // The signal is taken to start on a flat run, which is then dropped like any other that touches the start.
    let (mut was_rising, mut was_flat) = (0, 1);
    let mut count = 0;
    for word in 0..words {
        let (mut rising, mut flat) = steps(simd, &here[word], &next[word]);
        if word == words - 1 {
            let padding = u64::MAX << ((length - 1) % WORD);
            (rising, flat) = (rising & !padding, flat | padding);
        }
        // Flat steps after a rise count as rising: the addition carries through each such run and clears it.
        rising |= flat & !flat.wrapping_add((rising << 1 | was_rising) & flat);
        let turns = rising ^ (rising << 1 | was_rising);
        let mut run_ends = turns & (flat << 1 | was_flat);
        marks[word] = turns & !run_ends;
        count += turns.count_ones() as usize;
        while run_ends != 0 {
            match middle_of_run(samples, word * WORD + run_ends.trailing_zeros() as usize) {
                Some(middle) => marks[middle / WORD] |= 1 << (middle % WORD),
                None => count -= 1,
            }
            run_ends &= run_ends - 1;
        }
        (was_rising, was_flat) = (rising >> (WORD - 1), flat >> (WORD - 1));
    }
    count
}

/// Which steps from `here` to `next` rise, and which are flat.
#[inline(always)]
fn steps<S: Simd>(simd: S, here: &[f64; WORD], next: &[f64; WORD]) -> (u64, u64) {
    let lanes = S::f64s::LEN;
    let (mut rising, mut flat) = (0, 0);
    let mut any_flat = S::mask64s::splat(simd, false);
    for vector in 0..WORD / lanes {
        let at = vector * lanes;
        let (here, next): (S::f64s, S::f64s) = (load(simd, here, at), load(simd, next, at));
        rising |= here.simd_lt(next).to_bitmask() << at;
        any_flat |= here.simd_eq(next);
    }
    if any_flat.any_true() {
        for vector in 0..WORD / lanes {
            let at = vector * lanes;
            let (here, next): (S::f64s, S::f64s) = (load(simd, here, at), load(simd, next, at));
            flat |= here.simd_eq(next).to_bitmask() << at;
        }
    }
    (rising, flat)
}

/// The middle of the flat run that ends at `last`, unless the run starts the signal. A half rounds to even.
#[inline(always)]
fn middle_of_run(samples: &[f64], last: usize) -> Option<usize> {
    let first = samples[..last].iter().rposition(|&sample| sample != samples[last])? + 1;
    let below = (first + last) / 2;
    Some(below + ((first + last) & below & 1))
}

/// Writes the `count` marked samples to the knots, from [`FIRST_EXTREMUM`].
pub(super) fn pack(samples: &[f64], marks: &[u64], count: usize, knots: &mut Knots) {
    let positions = &mut knots.positions[FIRST_EXTREMUM..];
    let values = &mut knots.values[FIRST_EXTREMUM..][..positions.len()];
    let words = samples.as_chunks::<WORD>().0;
    dispatch!(level(), simd => {
        if count * SPARSE_SPACING < samples.len() {
            pack_sparse(words, marks, positions, values);
        } else {
            pack_dense(simd, words, marks, positions, values);
        }
    });
}

#[inline(always)]
fn pack_sparse(words: &[[f64; WORD]], marks: &[u64], positions: &mut [f64], values: &mut [f64]) {
    let mut slot = 0;
    for (word, (samples, &marks)) in words.iter().zip(marks).enumerate() {
        let mut left = marks;
        while left != 0 {
            let at = left.trailing_zeros() as usize;
            positions[slot] = (word * WORD + at) as i64 as f64;
            values[slot] = samples[at];
            slot += 1;
            left &= left - 1;
        }
    }
}

#[inline(always)]
fn pack_dense<S: Simd>(simd: S, words: &[[f64; WORD]], marks: &[u64], positions: &mut [f64], values: &mut [f64]) {
    let lanes = S::f64s::LEN;
    let mut indices = S::f64s::from_fn(simd, |lane| lane as f64);
    let mut slot = 0;
    for (samples, &marks) in words.iter().zip(marks) {
        for vector in 0..WORD / lanes {
            let at = vector * lanes;
            let bits = marks >> at & ((1 << lanes) - 1);
            let mask = S::mask64s::from_bitmask(simd, bits);
            indices.compress(mask).store_slice(&mut positions[slot..slot + lanes]);
            load::<S, S::f64s>(simd, samples, at).compress(mask).store_slice(&mut values[slot..slot + lanes]);
            slot += bits.count_ones() as usize;
            indices += lanes as f64;
        }
    }
}
