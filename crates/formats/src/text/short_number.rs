//! Numbers as instruments print them, such as `-12.5` and `1.25e-03`, read many digits and many numbers at a time.
//!
//! Up to 15 digits are exact in an `f64`, and so is a power of ten up to 10²², so one division rounds correctly.

use fearless_simd::{prelude::*, u8x16};

/// Sixteen digits, most significant first.
pub(super) type Digits = [u8; 16];
/// Stands for a number that was read in another way. No short number has a digit in the first place.
pub(super) const ALREADY_READ: Digits = [1; 16];
pub(super) const POWERS: [f64; 23] = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20,
    1e21, 1e22,
];

/// The digits and the signed divisor of the number in the last `length` bytes of `text`, if it is a short one.
#[inline(always)]
pub(super) fn split<S: Simd>(simd: S, text: &[u8; 21], length: usize, mark: u8) -> Option<(Digits, f64)> {
    // The sign of a signal cannot be predicted, so it takes no branch.
    let is_negative = *text.get(text.len().wrapping_sub(length))? == b'-';
    let length = length - usize::from(is_negative);
    let (digits, decimals) = if text[17] | 0x20 == b'e' && length > 4 {
        let (digits, decimals) = without_mark(simd, text.first_chunk()?, length - 4, mark)?;
        (digits, decimals.checked_add_signed(-exponent(text.last_chunk()?)?)?)
    } else {
        without_mark(simd, text.last_chunk()?, length, mark)?
    };
    Some((digits, f64::from_bits(POWERS.get(decimals)?.to_bits() | u64::from(is_negative) << 63)))
}

/// The power of ten in `-03` or `+12`.
#[inline(always)]
pub(super) fn exponent(text: &[u8; 3]) -> Option<isize> {
    let [sign @ (b'+' | b'-'), tens @ b'0'..=b'9', ones @ b'0'..=b'9'] = *text else { return None };
    Some(isize::from((tens - b'0') * 10 + (ones - b'0')) * if sign == b'-' { -1 } else { 1 })
}

/// The digits in the last `length` bytes, and how many of them follow the decimal mark.
#[inline(always)]
fn without_mark<S: Simd>(simd: S, bytes: &[u8; 17], length: usize, mark: u8) -> Option<(Digits, usize)> {
    const MASKS: [[u8; 16]; 2] = [[0; 16], [0xff; 16]];
    let last = |count: usize| u8x16::from_slice(simd, &MASKS.as_flattened()[count..][..16]);
    if !(1..16).contains(&length) {
        return None;
    }
    let values = (u8x16::from_slice(simd, &bytes[1..]) ^ b'0') & last(length);
    let others = values.simd_gt(9).to_bitmask() as u16;
    if others == 0 {
        return Some((*values, 0));
    }
    let decimals = others.leading_zeros() as usize;
    if others & (others - 1) != 0 || bytes[16 - decimals] != mark || decimals == 0 {
        return None;
    }
    // The digits before the mark move up into its place.
    let moved = (u8x16::from_slice(simd, &bytes[..16]) ^ b'0') & (last(length - 1) ^ last(decimals));
    Some((*(values & last(decimals) | moved), decimals))
}

/// Turns each divisor into its number.
#[inline(always)]
pub(super) fn divide(digits: &[Digits], values: &mut [f64]) {
    for (value, &[high, low]) in values.iter_mut().zip(digits.as_flattened().as_chunks().0.as_chunks().0) {
        let whole = eight_digits(high) * 1e8 + eight_digits(low);
        *value = if whole < 1e15 { whole / *value } else { *value };
    }
}

/// Neighbouring digits are joined, then neighbouring pairs, and then fours.
#[inline(always)]
pub(super) fn eight_digits(digits: [u8; 8]) -> f64 {
    let pairs = (u64::from_le_bytes(digits).wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    f64::from((fours.wrapping_mul(10_000 << 32 | 1) >> 32) as i32)
}
