//! Sums and moments of samples. Variances divide by n.

/// Independent partial sums, so that the loops are vectorised with the same result on any processor.
const LANES: usize = 8;

/// A spread below this share of the mean is rounding error, not signal.
const ROUNDING: f64 = 16.0 * f64::EPSILON;

/// The sum of `term` over the pairs of two slices of one length.
#[inline(always)]
pub(crate) fn sum_by_pairs(first: &[f64], second: &[f64], term: impl Fn(f64, f64) -> f64) -> f64 {
    let ((first, first_rest), (second, second_rest)) = (first.as_chunks::<LANES>(), second.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (first, second) in first.iter().zip(second) {
        for lane in 0..LANES {
            sums[lane] += term(first[lane], second[lane]);
        }
    }
    sums.into_iter().chain(first_rest.iter().zip(second_rest).map(|(&a, &b)| term(a, b))).sum()
}

#[inline(always)]
pub(crate) fn sum_by(values: &[f64], term: impl Fn(f64) -> f64) -> f64 {
    sum_by_pairs(values, values, |value, _| term(value))
}

#[inline(always)]
pub(crate) fn mean_by(values: &[f64], term: impl Fn(f64) -> f64) -> f64 {
    ratio(sum_by(values, term), values.len() as f64)
}

/// Summing the distances from the first value makes the mean of a constant exact.
pub(crate) fn mean(values: &[f64]) -> f64 {
    let first = values.first().copied().unwrap_or(0.0);
    first + mean_by(values, |value| value - first)
}

pub(crate) fn centred(values: &[f64]) -> Vec<f64> {
    let centre = mean(values);
    values.iter().map(|value| value - centre).collect()
}

/// The least and the greatest value.
pub(crate) fn extremes(values: &[f64]) -> (f64, f64) {
    let (mut least, mut greatest) = ([f64::INFINITY; LANES], [f64::NEG_INFINITY; LANES]);
    let (runs, rest) = values.as_chunks::<LANES>();
    for run in runs {
        for lane in 0..LANES {
            least[lane] = if run[lane] < least[lane] { run[lane] } else { least[lane] };
            greatest[lane] = if run[lane] > greatest[lane] { run[lane] } else { greatest[lane] };
        }
    }
    let least = least.iter().chain(rest).copied().fold(f64::INFINITY, f64::min);
    (least, greatest.iter().chain(rest).copied().fold(f64::NEG_INFINITY, f64::max))
}

/// The largest absolute value.
pub(crate) fn peak(values: &[f64]) -> f64 {
    let (least, greatest) = extremes(values);
    greatest.max(-least).max(0.0)
}

/// A quotient that is 0 where the denominator is: a silent or constant signal has no shape to describe.
pub(crate) fn ratio(numerator: f64, denominator: f64) -> f64 {
    if denominator == 0.0 { 0.0 } else { numerator / denominator }
}

/// The mean and variance of some values.
#[derive(Clone, Copy)]
pub(crate) struct Moments {
    pub mean: f64,
    pub variance: f64,
}

impl Moments {
    pub fn of(values: &[f64]) -> Self {
        let mean = mean(values);
        let variance = mean_by(values, |value| (value - mean).powi(2));
        Self { mean, variance: if variance.sqrt() <= ROUNDING * mean.abs() { 0.0 } else { variance } }
    }

    pub fn std(self) -> f64 {
        self.variance.sqrt()
    }

    pub fn rms(self) -> f64 {
        self.mean.hypot(self.std())
    }

    /// The mean `ORDER`-th power of the standard scores: skewness for 3, kurtosis for 4.
    pub fn standardised<const ORDER: i32>(self, values: &[f64]) -> f64 {
        let scale = ratio(1.0, self.std());
        mean_by(values, |value| ((value - self.mean) * scale).powi(ORDER))
    }
}

/// Pearson's correlation, or 0 if either side is constant.
pub(crate) fn correlation(first: &[f64], second: &[f64]) -> f64 {
    let (a, b) = (Moments::of(first), Moments::of(second));
    let covariance = sum_by_pairs(first, second, |x, y| (x - a.mean) * (y - b.mean)) / first.len() as f64;
    ratio(covariance, a.std() * b.std()).clamp(-1.0, 1.0)
}
