//! Numbers as instruments print them, such as `-12.5` and `1.25e-03`, with all their digits read at once.
//!
//! Up to 15 digits are exact in an `f64`, and so is a power of ten up to 10²², so one operation rounds correctly.

use fearless_simd::{prelude::*, u8x16, u16x8, u32x4};

/// The number in the last `length` bytes of `text`, if it is such a one.
#[inline(always)]
pub(super) fn parse<S: Simd>(simd: S, text: &[u8], length: usize, mark: u8) -> Option<f64> {
    const POWERS: [f64; 23] = [
        1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
        1e20, 1e21, 1e22,
    ];
    // The sign of a signal cannot be predicted, so it takes no branch.
    let is_negative = *text.get(text.len() - length)? == b'-';
    let length = length - usize::from(is_negative);
    let size = match text {
        [text @ .., b'e' | b'E', sign @ (b'+' | b'-'), tens @ b'0'..=b'9', ones @ b'0'..=b'9'] if length > 4 => {
            let (digits, decimals) = digits(simd, text.last_chunk()?, length - 4, mark)?;
            let exponent = isize::from((tens - b'0') * 10 + (ones - b'0')) * if *sign == b'-' { -1 } else { 1 };
            let shift = exponent - decimals as isize;
            let power = POWERS.get(shift.unsigned_abs())?;
            if shift < 0 { digits / power } else { digits * power }
        }
        _ => digits(simd, text.last_chunk()?, length, mark).map(|(digits, decimals)| digits / POWERS[decimals])?,
    };
    Some(f64::from_bits(size.to_bits() | u64::from(is_negative) << 63))
}

/// The last `length` bytes as a whole number without their decimal mark, and how many digits follow that.
#[inline(always)]
fn digits<S: Simd>(simd: S, bytes: &[u8; 17], length: usize, mark: u8) -> Option<(f64, usize)> {
    const MASKS: [[u8; 16]; 2] = [[0; 16], [0xff; 16]];
    let last = |count: usize| u8x16::from_slice(simd, &MASKS.as_flattened()[count..][..16]);
    if !(1..16).contains(&length) {
        return None;
    }
    let mut values = (u8x16::from_slice(simd, &bytes[1..]) ^ b'0') & last(length);
    let (others, mut decimals) = (values.simd_gt(9).to_bitmask() as u16, 0);
    if others != 0 {
        decimals = others.leading_zeros() as usize;
        if others & (others - 1) != 0 || bytes[16 - decimals] != mark || decimals == 0 {
            return None;
        }
        // The digits before the mark move up into its place.
        let moved = (u8x16::from_slice(simd, &bytes[..16]) ^ b'0') & (last(length - 1) ^ last(decimals));
        values = values & last(decimals) | moved;
    }
    let ones: u16x8<S> = values.bitcast();
    let pairs: u32x4<S> = ((ones * (10 << 8 | 1)) >> 8).bitcast();
    let fours = (pairs * (100 << 16 | 1)) >> 16;
    let [a, b, c, d] = [0, 1, 2, 3].map(|lane| i64::from(fours[lane]));
    Some((((a * 10_000 + b) * 100_000_000 + c * 10_000 + d) as f64, decimals))
}
