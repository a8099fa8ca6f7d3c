//! Confidence for classes and intervals for numbers, both learnt from out-of-fold outputs.

use std::collections::BTreeSet;

use loadsift_learn::{Matrix, Target};
use loadsift_runtime::doubt::{Calibration, KNOTS, softmax};
use loadsift_runtime::features::pool;

use crate::detector::quantile;
use crate::split::{Split, SplitUnit, WindowLabels};

/// The share of truths that an interval should hold.
const COVERAGE: f64 = 0.9;
/// The recordings that it takes to tell the size of the errors in one part of the range.
const RECORDINGS_PER_KNOT: usize = 12;
/// Each part's error is drawn toward that of the whole, as if by so many more recordings.
const PRIOR_RECORDINGS: f64 = 1.0;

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

/// The same from outputs that were the best of `tried` settings, and so flatter the model.
///
/// The best of many guesses at few labels looks skilled. So the outputs count only by the chance that the skill is
/// real: the likelihood ratio against guessing, on prior odds of one to the number of guesses.
pub(crate) fn calibrate_after_search(
    labels: &WindowLabels,
    split: &Split,
    outputs: &Matrix,
    tried: usize,
) -> (Calibration, Calibration) {
    let calibrations = calibrate(labels, split, outputs);
    let (
        Target::Classes { labels: classes, .. },
        (Calibration::InverseTemperature(of_window), Calibration::InverseTemperature(of_recording)),
    ) = (&labels.target, calibrations)
    else {
        return calibrations;
    };
    let cases = split.cases(labels);
    let pooled = pool(outputs, cases.iter().map(|(_, rows)| &rows[..]));
    let gain = |((_, rows), outputs): (&(_, Vec<usize>), &[f64])| {
        (softmax(outputs, of_recording)[classes[rows[0]]] * outputs.len() as f64).max(f64::MIN_POSITIVE).ln()
    };
    let mean_gain = cases.iter().zip(pooled.iter_rows()).map(gain).sum::<f64>() / cases.len() as f64;
    let independent = cases.iter().map(|(unit, rows)| (unit, classes[rows[0]])).collect::<BTreeSet<_>>().len();
    let chance = 1.0 / (1.0 + tried as f64 * (-mean_gain * independent as f64).exp());
    (Calibration::InverseTemperature(chance * of_window), Calibration::InverseTemperature(chance * of_recording))
}

/// `recordings` is the number of separate recordings behind the rows, which is what limits the evidence.
fn fit(outputs: &Matrix, truth: &Target, recordings: usize) -> Calibration {
    match truth {
        Target::Classes { labels, .. } => {
            Calibration::InverseTemperature(fit_inverse_temperature(outputs, labels, recordings))
        }
        Target::Numbers(values) => {
            let misses = outputs.iter_rows().zip(values).map(|(output, value)| [output[0], (output[0] - value).abs()]);
            fit_half_widths(misses.collect(), recordings)
        }
    }
}

/// Normalised conformal intervals: the errors are ranked as multiples of the usual error at their prediction.
fn fit_half_widths(mut misses: Vec<[f64; 2]>, recordings: usize) -> Calibration {
    misses.sort_by(|a, b| a[0].total_cmp(&b[0]));
    let mean = |part: &[[f64; 2]], side: usize| part.iter().map(|miss| miss[side]).sum::<f64>() / part.len() as f64;
    let (parts, overall) = ((recordings / RECORDINGS_PER_KNOT).clamp(1, KNOTS), mean(&misses, 1).max(1e-300));
    let trust = 1.0 / (1.0 + PRIOR_RECORDINGS * parts as f64 / recordings as f64);
    let mut usual: [[f64; 2]; KNOTS] = std::array::from_fn(|knot| {
        let part = knot.min(parts - 1);
        let own = &misses[part * misses.len() / parts..(part + 1) * misses.len() / parts];
        [mean(own, 0), trust * mean(own, 1) + (1.0 - trust) * overall]
    });
    // A part's mean lies in its middle, so the outer slopes go on to the ends.
    if parts > 1 {
        let extended = |[number, size]: [f64; 2], [inner, inner_size]: [f64; 2], end: f64| {
            let steps = if number == inner { 0.0 } else { (end - number) / (number - inner) };
            [end, (size + steps * (size - inner_size)).clamp(size / 2.0, size * 2.0)]
        };
        let last = extended(usual[parts - 1], usual[parts - 2], misses[misses.len() - 1][0]);
        usual[0] = extended(usual[0], usual[1], misses[0][0]);
        usual[parts - 1..].fill(last);
    }
    let multiple = |&[number, miss]: &[f64; 2]| {
        let [low, high] = Calibration::HalfWidths(usual).interval(&[number])?;
        Some(miss / ((high - low) / 2.0).max(1e-300))
    };
    // The conformal rank: a new recording is one more draw among those seen.
    let rank = COVERAGE * (recordings + 1) as f64 / recordings as f64;
    let factor = quantile(misses.iter().filter_map(multiple).collect(), rank);
    Calibration::HalfWidths(usual.map(|[number, size]| [number, factor * size]))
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
        assert!((90.0..=91.0).contains(&high.round()) && low == -high, "{low} to {high}");
    }
}
