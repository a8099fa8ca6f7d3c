//! Tells whether two channels hold the same samples, without keeping either.

use serde::{Deserialize, Serialize};

const BITS_BEYOND_SINGLE: u32 = f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS;

/// A hash of the samples at single precision, so that a copy saved as `f32` has the same one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Fingerprint {
    hash: u64,
    /// Two recordings of a machine at rest can agree without either being a copy.
    pub is_constant: bool,
}

impl Fingerprint {
    /// That of a `span` of a long file, from those of the blocks that it touches.
    pub fn of_blocks(blocks: &[Self], span: &std::ops::Range<usize>) -> Self {
        let words: Vec<u64> =
            blocks.iter().map(|block| block.hash).chain([span.start as u64, span.end as u64]).collect();
        Self { hash: hash(words.into_iter()), is_constant: blocks.iter().all(|block| block.is_constant) }
    }

    pub fn of(samples: &[f64]) -> Self {
        // Adding zero makes -0 and 0 alike.
        let exact = |sample: &f64| (sample + 0.0).to_bits();
        let single = |sample: &f64| exact(sample).wrapping_add(1 << (BITS_BEYOND_SINGLE - 1)) >> BITS_BEYOND_SINGLE;
        if samples.iter().any(|sample| single(sample) != single(&samples[0])) {
            return Self { hash: hash(samples.iter().map(single)), is_constant: false };
        }
        // Beside a large offset, single precision would leave nothing of the signal.
        Self { hash: hash(samples.iter().map(exact)), is_constant: samples.iter().all(|sample| *sample == samples[0]) }
    }
}

/// Model files hold these, so they must never change.
pub(crate) fn hash_bytes(bytes: &[u8]) -> u64 {
    hash(bytes.chunks(4).map(|word| word.iter().fold(0, |word, &byte| word << 8 | u64::from(byte))))
}

fn hash(words: impl ExactSizeIterator<Item = u64>) -> u64 {
    let count = words.len() as u64;
    words.fold(count, |hash, word| (hash.rotate_left(26) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15))
}
