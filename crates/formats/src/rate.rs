//! A sample rate without the noise of division.

/// The rate for a sample interval: 50000 for 2e-5, where division gives 49999.99999999999.
pub(crate) fn rate_of(interval: f64) -> Option<f64> {
    let rate = interval.recip();
    (rate.is_finite() && rate > 0.0).then(|| roundest(rate, 0.0))
}

/// The number of fewest digits within a relative `uncertainty` of `value`.
pub(crate) fn roundest(value: f64, uncertainty: f64) -> f64 {
    let mut rounded = (0..6).filter_map(|decimals| format!("{value:.decimals$e}").parse::<f64>().ok());
    rounded.find(|round| (round / value - 1.0).abs() <= uncertainty.max(1e-9)).unwrap_or(value)
}
