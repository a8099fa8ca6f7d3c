//! Numbers with all the digits of an `f64`, as pandas and NumPy print them, read many digits at a time.
//!
//! Up to 23 digits are exact as the sum of two `f64`. Their quotient by a power of ten is then known so well that it
//! rounds correctly, unless it lies almost halfway between two numbers.

use fearless_simd::{prelude::*, u8x32};

use super::short_number::{POWERS, eight_digits, exponent};

/// The number in the last `length` bytes of `text`, unless it has to be read in another way.
#[inline(always)]
pub(super) fn parse<S: Simd>(simd: S, text: &[u8; 37], length: usize, mark: u8) -> Option<f64> {
    let is_negative = *text.get(text.len().wrapping_sub(length))? == b'-';
    let length = length - usize::from(is_negative);
    let (digits, decimals) = if text[33] | 0x20 == b'e' && length > 4 {
        let (digits, decimals) = without_mark(simd, text.first_chunk()?, length - 4, mark)?;
        (digits, decimals.checked_add_signed(-exponent(text.last_chunk()?)?)?)
    } else {
        without_mark(simd, text.last_chunk()?, length, mark)?
    };
    let [_, high, middle, low] = digits.as_chunks().0 else { return None };
    let (upper, low, divisor) =
        (eight_digits(*high) * 1e8 + eight_digits(*middle), eight_digits(*low), *POWERS.get(decimals)?);
    let rough = upper.mul_add(1e8, low);
    let (lost, reciprocal) = (upper.mul_add(1e8, -rough) + low, divisor.recip());
    let quotient = rough * reciprocal;
    let correction = ((-quotient).mul_add(divisor, rough) + lost) * reciprocal;
    // Far more than the error of the correction, and far less than the last place of the quotient.
    let doubt = quotient * 1e-24;
    let [least, most] = [quotient + (correction - doubt), quotient + (correction + doubt)];
    (least == most).then(|| f64::from_bits(least.to_bits() | u64::from(is_negative) << 63))
}

/// The digits in the last `length` bytes, and how many of them follow the decimal mark, which there must be.
#[inline(always)]
fn without_mark<S: Simd>(simd: S, bytes: &[u8; 33], length: usize, mark: u8) -> Option<([u8; 32], usize)> {
    const MASKS: [[u8; 32]; 2] = [[0; 32], [0xff; 32]];
    let last = |count: usize| u8x32::from_slice(simd, &MASKS.as_flattened()[count..][..32]);
    if !(2..=24).contains(&length) {
        return None;
    }
    let values = (u8x32::from_slice(simd, &bytes[1..]) ^ b'0') & last(length);
    let others = values.simd_gt(9).to_bitmask() as u32;
    let decimals = others.leading_zeros() as usize;
    if others.count_ones() != 1 || bytes[32 - decimals] != mark || decimals == 0 {
        return None;
    }
    let moved = (u8x32::from_slice(simd, &bytes[..32]) ^ b'0') & (last(length - 1) ^ last(decimals));
    Some((*(values & last(decimals) | moved), decimals))
}
