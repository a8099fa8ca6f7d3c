//! Confidence for classes and intervals for numbers, both learnt from out-of-fold outputs.

use loadsift_learn::{Matrix, Target};
use loadsift_runtime::doubt::{Calibration, softmax};
use loadsift_runtime::features::pool;

use super::quantile::quantile;
use crate::split::{Split, SplitUnit, WindowLabels};

/// The share of truths that an interval should hold.
const COVERAGE: f64 = 0.9;

/// The calibration for a window, and that for a recording, from a row of held-out outputs for each window.
pub(crate) fn calibrate(labels: &WindowLabels, split: &Split, outputs: &Matrix) -> (Calibration, Calibration) {
    calibrate_on(labels, &split.cases(labels), outputs)
}

/// The same from some of a split's cases.
pub(crate) fn calibrate_on(
    labels: &WindowLabels,
    cases: &[(SplitUnit, Vec<usize>)],
    outputs: &Matrix,
) -> (Calibration, Calibration) {
    let of_sets = |sets: Vec<&[usize]>| {
        let firsts: Vec<usize> = sets.iter().map(|rows| rows[0]).collect();
        fit(&pool(outputs, sets), &labels.target.take(&firsts), cases.len())
    };
    let windows = of_sets(cases.iter().flat_map(|(_, rows)| rows.chunks(1)).collect());
    (windows, of_sets(cases.iter().map(|(_, rows)| &rows[..]).collect()))
}

/// `recordings` is the number of separate recordings behind the rows, which is what limits the evidence.
fn fit(outputs: &Matrix, truth: &Target, recordings: usize) -> Calibration {
    match truth {
        Target::Classes { labels, .. } => {
            Calibration::InverseTemperature(fit_inverse_temperature(outputs, labels, recordings))
        }
        Target::Numbers(values) => {
            let misses = outputs.iter_rows().zip(values).map(|(output, value)| (output[0] - value).abs());
            // The conformal rank: a new recording is one more draw among those seen.
            Calibration::HalfWidth(quantile(misses.collect(), COVERAGE * (recordings + 1) as f64 / recordings as f64))
        }
    }
}

/// The inverse temperature of greatest likelihood, by bisection on the likelihood's slope.
pub(crate) fn fit_inverse_temperature(outputs: &Matrix, labels: &[usize], recordings: usize) -> f64 {
    // As in Platt's scaling, each label is doubted a little, or a perfect record would give certainty.
    let doubt = 1.0 / (recordings + 2) as f64;
    let excess = |factor: f64| {
        let row_excess = |(row, &label): (&[f64], &usize)| {
            let expected: f64 = softmax(row, factor).iter().zip(row).map(|(chance, output)| chance * output).sum();
            let others = (row.iter().sum::<f64>() - row[label]) / (row.len() - 1).max(1) as f64;
            expected - ((1.0 - doubt) * row[label] + doubt * others)
        };
        outputs.iter_rows().zip(labels).map(row_excess).sum::<f64>()
    };
    let (mut low, mut high) = (1e-3_f64, 1e4_f64);
    for _ in 0..30 {
        let middle = (low * high).sqrt();
        *(if excess(middle) > 0.0 { &mut high } else { &mut low }) = middle;
    }
    low
}

#[cfg(test)]
mod tests {
    use super::*;

    fn confidence_when_right(times_in_100: usize) -> f64 {
        let outputs = Matrix::from_rows(2, std::iter::repeat_n(&[0.6, 0.4][..], 100));
        let truth =
            Target::Classes { labels: (0..100).map(|row| usize::from(row >= times_in_100)).collect(), count: 2 };
        fit(&outputs, &truth, 100).probabilities(&[0.6, 0.4]).unwrap()[0]
    }

    #[test]
    fn confidence_follows_the_record_but_never_reaches_certainty() {
        assert!((confidence_when_right(80) - 0.8).abs() < 0.01);
        assert!((confidence_when_right(30) - 0.5).abs() < 0.01);
        assert!((0.98..0.995).contains(&confidence_when_right(100)));
    }

    #[test]
    fn an_interval_holds_nine_in_ten_misses() {
        let truth = Target::Numbers((1..=99).map(f64::from).collect());
        let [low, high] = fit(&Matrix::zeros(99, 1), &truth, 99).interval(&[0.0]).unwrap();
        assert!((90.0..=91.0).contains(&high) && low == -high, "{low} to {high}");
    }
}
