//! Natural logarithms with floors that follow the signal's units.

use fearless_simd::dispatch;

use crate::moments::mean_by;
use crate::simd;

/// A power is never taken to lie further below its reference than this: 140 dB, about the range of 24 bits.
const POWER_FLOOR: f64 = 1e-14;
/// The floor of a silent channel, which has no reference.
const SILENCE: f64 = 1e-100;

/// The logarithm of one power, with a floor below `reference`.
pub(super) fn log_power(power: f64, reference: f64) -> f64 {
    (power + POWER_FLOOR * reference + SILENCE).ln()
}

/// Replaces each power by its logarithm, with a floor below their mean.
pub(super) fn take_logs(powers: &mut [f64]) {
    let floor = POWER_FLOOR * mean_by(powers, |power| power) + SILENCE;
    if floor.is_finite() {
        dispatch!(simd::level(), _ => floored_logs(powers, floor));
    }
}

/// The standard library's `ln` is a call for each value, where this is vectorised. Its error is below 1e-13.
#[inline(always)]
fn floored_logs(powers: &mut [f64], floor: f64) {
    const MANTISSA_BITS: u32 = 52;
    const LOWEST_MANTISSA: u64 = std::f64::consts::FRAC_1_SQRT_2.to_bits();
    for power in powers {
        // x = 2^e·m with √½ ≤ m < √2, and ln m = 2(s + s³/3 + s⁵/5 + …) with s = (m − 1)/(m + 1).
        let bits = (*power + floor).to_bits();
        let exponent = bits.wrapping_sub(LOWEST_MANTISSA).cast_signed() >> MANTISSA_BITS;
        let mantissa = f64::from_bits(bits.wrapping_sub((exponent << MANTISSA_BITS).cast_unsigned()));
        let s = (mantissa - 1.0) / (mantissa + 1.0);
        let series = [15.0, 13.0, 11.0, 9.0, 7.0, 5.0, 3.0, 1.0].iter().fold(0.0, |sum, odd| sum * (s * s) + 2.0 / odd);
        *power = f64::from(exponent as i32) * std::f64::consts::LN_2 + s * series;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_vectorised_logarithm_agrees_with_the_standard_one() {
        let powers: Vec<f64> = (-20_000..20_000).map(|step| (f64::from(step) * 0.0107).exp()).collect();
        let mut logs = powers.clone();
        floored_logs(&mut logs, 0.0);
        assert!(logs.iter().zip(powers).all(|(log, power)| (log - power.ln()).abs() < 1e-13));
    }
}
