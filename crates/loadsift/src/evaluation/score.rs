//! The measures of a set of answers.

use std::collections::BTreeMap;

use loadsift_runtime::{Answer, ClassScore, NumberScore, Score};

use super::interval::GroupedMean;

/// Beside a target under this share of the largest, any error is huge, and a relative measure says nothing of the rest.
const NEAR_ZERO: f64 = 0.05;

/// One answer to be scored.
#[derive(Clone, Copy)]
pub(super) struct Attempt<'a> {
    pub group: &'a str,
    pub truth: &'a Answer,
    pub prediction: &'a Answer,
}

pub(super) fn score(attempts: &[Attempt]) -> Score {
    let numbers = attempts.iter().map(|one| Some((one.group, one.truth.number()?, one.prediction.number()?)));
    match numbers.collect::<Option<Vec<_>>>() {
        Some(numbers) => Score::Numbers(of_numbers(&numbers)),
        None => Score::Classes(of_classes(attempts)),
    }
}

fn of_classes(attempts: &[Attempt]) -> ClassScore {
    let hit = |attempt: &Attempt| f64::from(attempt.truth == attempt.prediction);
    let hits = GroupedMean::new(attempts.iter().map(|attempt| (attempt.group, hit(attempt))));
    let mut by_class: BTreeMap<String, Vec<f64>> = BTreeMap::new();
    attempts.iter().for_each(|attempt| by_class.entry(attempt.truth.to_string()).or_default().push(hit(attempt)));
    ClassScore {
        accuracy: hits.mean,
        interval: hits.proportion_interval(),
        balanced_accuracy: mean(by_class.into_values().map(|hits| mean(hits.into_iter()))),
        count: attempts.len(),
    }
}

/// From each answer's group, truth and prediction.
fn of_numbers(answers: &[(&str, f64, f64)]) -> NumberScore {
    let average = |of: &dyn Fn(f64, f64) -> f64| mean(answers.iter().map(|&(_, truth, guess)| of(truth, guess)));
    let largest = answers.iter().map(|answer| answer.1.abs()).fold(0.0, f64::max);
    let nears_zero = answers.iter().any(|answer| answer.1 * answers[0].1.signum() <= NEAR_ZERO * largest);
    let relative = |value: f64| (!nears_zero).then_some(value);
    let varies = |of: fn(&(&str, f64, f64)) -> f64| answers.iter().any(|answer| of(answer) != of(&answers[0]));
    let squares = GroupedMean::new(answers.iter().map(|&(group, truth, guess)| (group, (guess - truth).powi(2))));
    let (truth_mean, guess_mean) = (average(&|truth, _| truth), average(&|_, guess| guess));
    let truth_variance = average(&|truth, _| (truth - truth_mean).powi(2));
    let guess_variance = average(&|_, guess| (guess - guess_mean).powi(2));
    let covariance = average(&|truth, guess| (truth - truth_mean) * (guess - guess_mean));
    let (truths_vary, guesses_vary) = (varies(|answer| answer.1), varies(|answer| answer.2));
    NumberScore {
        rmse: squares.mean.sqrt(),
        interval: squares.positive_interval().map(|ends| ends.map(f64::sqrt)),
        mae: average(&|truth, guess| (guess - truth).abs()),
        mean_relative_error: relative(average(&|truth, guess| ((guess - truth) / truth).abs())),
        relative_rmse: relative(average(&|truth, guess| ((guess - truth) / truth).powi(2)).sqrt()),
        r: (truths_vary && guesses_vary).then(|| covariance / (truth_variance * guess_variance).sqrt()),
        r2: truths_vary.then(|| 1.0 - squares.mean / truth_variance),
        count: answers.len(),
    }
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn number_measures_match_a_worked_example() {
        let score = of_numbers(&[("a", 1.0, 2.0), ("b", 2.0, 2.0), ("c", 4.0, 2.0), ("d", 5.0, 6.0)]);
        let found =
            [Some(score.rmse), Some(score.mae), score.mean_relative_error, score.relative_rmse, score.r, score.r2];
        let expected = [1.5f64.sqrt(), 1.0, 0.425, 0.3225f64.sqrt(), 8.0 / 120f64.sqrt(), 0.4];
        for (found, expected) in found.into_iter().zip(expected) {
            assert!((found.unwrap() - expected).abs() < 1e-12, "{found:?} is not {expected}");
        }
    }

    #[test]
    fn relative_errors_are_absent_where_the_target_comes_near_zero() {
        for near in [0.0, 0.01, -2.0] {
            let score = of_numbers(&[("a", near, 1.0), ("b", 2.0, 1.0)]);
            assert_eq!((score.mean_relative_error, score.relative_rmse, score.r), (None, None, None));
        }
        assert_eq!(of_numbers(&[("a", -1.0, -2.0), ("b", -2.0, -2.0)]).mean_relative_error, Some(0.5));
    }
}
