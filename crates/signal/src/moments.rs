//! Sums and moments of samples. Variances divide by n.

use fearless_simd::dispatch;

use crate::simd;

/// Independent partial results, so that the loops are vectorised with the same bits on any processor.
const LANES: usize = 32;
const FEW_LANES: usize = LANES / 4;

/// A spread below this share of the mean is rounding error, not signal.
const ROUNDING: f64 = 16.0 * f64::EPSILON;

/// Merges `term` of each pair of two slices of one length, starting from `empty`.
#[inline(always)]
fn reduce(
    first: &[f64],
    second: &[f64],
    empty: f64,
    term: impl Fn(f64, f64) -> f64,
    merge: impl Fn(f64, f64) -> f64,
) -> f64 {
    dispatch!(simd::level(), _ => {
        let ((first, first_rest), (second, second_rest)) = (first.as_chunks::<LANES>(), second.as_chunks::<LANES>());
        let mut lanes = [empty; LANES];
        merge_runs(&mut lanes, first, second, &term, &merge);
        let mut few: [f64; FEW_LANES] = std::array::from_fn(|lane| {
            let quarter = |index: usize| lanes[index * FEW_LANES + lane];
            merge(merge(quarter(0), quarter(1)), merge(quarter(2), quarter(3)))
        });
        let ((first, first_rest), (second, second_rest)) = (first_rest.as_chunks(), second_rest.as_chunks());
        merge_runs(&mut few, first, second, &term, &merge);
        let rest = first_rest.iter().zip(second_rest).fold(empty, |rest, (&a, &b)| merge(rest, term(a, b)));
        few.into_iter().fold(rest, &merge)
    })
}

#[inline(always)]
fn merge_runs<const RUN: usize>(
    lanes: &mut [f64; RUN],
    first: &[[f64; RUN]],
    second: &[[f64; RUN]],
    term: impl Fn(f64, f64) -> f64,
    merge: impl Fn(f64, f64) -> f64,
) {
    for (first, second) in first.iter().zip(second) {
        for lane in 0..RUN {
            lanes[lane] = merge(lanes[lane], term(first[lane], second[lane]));
        }
    }
}

/// The sum of `term` over the pairs of two slices of one length.
#[inline(always)]
pub(crate) fn sum_by_pairs(first: &[f64], second: &[f64], term: impl Fn(f64, f64) -> f64) -> f64 {
    reduce(first, second, 0.0, term, |a, b| a + b)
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
    let least = reduce(values, values, f64::INFINITY, |value, _| value, |a, b| if b < a { b } else { a });
    (least, reduce(values, values, f64::NEG_INFINITY, |value, _| value, |a, b| if b > a { b } else { a }))
}

/// The largest absolute value.
pub(crate) fn peak(values: &[f64]) -> f64 {
    reduce(values, values, 0.0, |value, _| value.abs(), |a, b| if b > a { b } else { a })
}

/// A quotient that is 0 where the denominator is: a silent or constant signal has no shape to describe.
pub(crate) fn ratio(numerator: f64, denominator: f64) -> f64 {
    if denominator == 0.0 { 0.0 } else { numerator / denominator }
}

/// The mean and variance of some values.
#[derive(Clone, Copy)]
pub struct Moments {
    /// The mean, which is 0 for no values.
    pub mean: f64,
    /// The mean squared distance from it.
    pub variance: f64,
}

impl Moments {
    /// Of `values`.
    pub fn of(values: &[f64]) -> Self {
        let mean = mean(values);
        let variance = mean_by(values, |value| (value - mean).powi(2));
        Self { mean, variance: if variance.sqrt() <= ROUNDING * mean.abs() { 0.0 } else { variance } }
    }

    /// The standard deviation.
    pub fn std(self) -> f64 {
        self.variance.sqrt()
    }

    pub(crate) fn rms(self) -> f64 {
        self.mean.hypot(self.std())
    }

    /// The mean `ORDER`-th power of the standard scores: skewness for 3, kurtosis for 4.
    pub(crate) fn standardised<const ORDER: i32>(self, values: &[f64]) -> f64 {
        let scale = ratio(1.0, self.std());
        mean_by(values, |value| ((value - self.mean) * scale).powi(ORDER))
    }
}

/// Pearson's correlation, or 0 if either side is constant.
pub(crate) fn correlation(first: &[f64], second: &[f64]) -> f64 {
    correlation_given([first, second], [first, second].map(Moments::of))
}

/// The same, for signals whose moments are known.
pub(crate) fn correlation_given([first, second]: [&[f64]; 2], [a, b]: [Moments; 2]) -> f64 {
    let covariance = sum_by_pairs(first, second, |x, y| (x - a.mean) * (y - b.mean)) / first.len() as f64;
    ratio(covariance, a.std() * b.std()).clamp(-1.0, 1.0)
}

/// The least-squares slope of values that are one step apart.
pub(crate) fn slope(values: &[f64]) -> f64 {
    let (count, centre) = (values.len() as f64, mean(values));
    let moment = values.iter().enumerate().map(|(i, value)| (i as f64 - (count - 1.0) / 2.0) * (value - centre));
    ratio(moment.sum(), count * (count * count - 1.0) / 12.0)
}

/// The index of the first of the greatest values.
pub(crate) fn position_of_greatest(values: impl IntoIterator<Item = f64>) -> usize {
    let greater = |best: (usize, f64), next: (usize, f64)| if next.1 > best.1 { next } else { best };
    values.into_iter().enumerate().fold((0, f64::NEG_INFINITY), greater).0
}

/// The values at the nearest ranks to some shares, which must rise.
pub(crate) fn quantiles<const COUNT: usize>(values: &[f64], shares: [f64; COUNT]) -> [f64; COUNT] {
    fn place(keys: &mut [i64], offset: usize, ranks: &[usize]) {
        let Some(&rank) = ranks.get(ranks.len() / 2) else { return };
        let (below, _, above) = keys.select_nth_unstable(rank - offset);
        place(below, offset, &ranks[..ranks.partition_point(|&other| other < rank)]);
        place(above, rank + 1, &ranks[ranks.partition_point(|&other| other <= rank)..]);
    }
    // Flipping the magnitude of negative floats, which undoes itself, gives integers in the same order.
    let flipped = |bits: i64| bits ^ ((bits >> 63) & i64::MAX);
    let mut keys: Vec<i64> = values.iter().map(|value| flipped(value.to_bits().cast_signed())).collect();
    let ranks = shares.map(|share| (share * (values.len() - 1) as f64).round() as usize);
    place(&mut keys, 0, &ranks);
    ranks.map(|rank| f64::from_bits(flipped(keys[rank]).cast_unsigned()))
}
