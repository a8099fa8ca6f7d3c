//! The measures of a set of answers.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::interval::GroupedMean;
use crate::verdict::{Answer, rounded};

/// One answer to be scored.
#[derive(Clone, Copy)]
pub(super) struct Attempt<'a> {
    pub group: &'a str,
    pub truth: &'a Answer,
    pub prediction: &'a Answer,
}

/// A score for classes or for numbers.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Score {
    /// For classes.
    Classes(ClassScore),
    /// For numbers.
    Numbers(NumberScore),
}

/// How often classes were named rightly.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct ClassScore {
    /// The share that was right, from 0 to 1.
    pub accuracy: f64,
    /// A 95% interval for it, over groups; `None` with a single group.
    pub interval: Option<[f64; 2]>,
    /// The mean of the classes' own accuracies.
    pub balanced_accuracy: f64,
    /// The answers scored.
    pub count: usize,
}

/// How far numbers were off. A relative measure is `None` where a target is zero.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct NumberScore {
    /// Root mean squared error.
    pub rmse: f64,
    /// A 95% interval for it, over groups; `None` with a single group.
    pub interval: Option<[f64; 2]>,
    /// Mean absolute error.
    pub mae: f64,
    /// The mean of |error / target|.
    pub mean_relative_error: Option<f64>,
    /// The root mean square of error / target.
    pub relative_rmse: Option<f64>,
    /// Pearson's correlation; `None` where either side is constant.
    pub r: Option<f64>,
    /// One minus the squared error over the targets' variance; `None` where they are constant.
    pub r2: Option<f64>,
    /// The answers scored.
    pub count: usize,
}

impl Score {
    /// The balanced accuracy, where classes of unlike size set it a point or more from the accuracy.
    pub fn balanced_if_other(&self) -> Option<f64> {
        let Self::Classes(score) = self else { return None };
        Some(score.balanced_accuracy).filter(|balanced| (balanced - score.accuracy).abs() >= 0.01)
    }

    /// The accuracy, or the RMSE.
    pub fn value(&self) -> f64 {
        match self {
            Self::Classes(score) => score.accuracy,
            Self::Numbers(score) => score.rmse,
        }
    }

    /// The 95% interval of [`Self::value`].
    pub fn interval(&self) -> Option<[f64; 2]> {
        match self {
            Self::Classes(score) => score.interval,
            Self::Numbers(score) => score.interval,
        }
    }

    /// The answers scored.
    pub fn count(&self) -> usize {
        match self {
            Self::Classes(score) => score.count,
            Self::Numbers(score) => score.count,
        }
    }

    /// The name of [`Self::value`].
    pub fn measure(&self) -> &'static str {
        match self {
            Self::Classes(_) => "accuracy",
            Self::Numbers(_) => "RMSE",
        }
    }

    /// A value of this score's measure, for people to read: `92.3%` or `0.4833`.
    pub fn format(&self, value: f64) -> String {
        match self {
            Self::Classes(_) => format!("{:.1}%", 100.0 * value),
            Self::Numbers(_) => rounded(value),
        }
    }

    pub(super) fn of(attempts: &[Attempt]) -> Self {
        let numbers = attempts.iter().map(|one| Some((one.group, one.truth.number()?, one.prediction.number()?)));
        match numbers.collect::<Option<Vec<_>>>() {
            Some(numbers) => Self::Numbers(NumberScore::of(&numbers)),
            None => Self::Classes(ClassScore::of(attempts)),
        }
    }
}

/// `92.3% (80.1% to 97.4%)`.
impl fmt::Display for Score {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.format(self.value()))?;
        self.interval().map_or(Ok(()), |[low, high]| write!(out, " ({} to {})", self.format(low), self.format(high)))
    }
}

impl ClassScore {
    fn of(attempts: &[Attempt]) -> Self {
        let hit = |attempt: &Attempt| f64::from(attempt.truth == attempt.prediction);
        let hits = GroupedMean::new(attempts.iter().map(|attempt| (attempt.group, hit(attempt))));
        let mut by_class: BTreeMap<String, Vec<f64>> = BTreeMap::new();
        attempts.iter().for_each(|attempt| by_class.entry(attempt.truth.to_string()).or_default().push(hit(attempt)));
        Self {
            accuracy: hits.mean,
            interval: hits.proportion_interval(),
            balanced_accuracy: mean(by_class.into_values().map(|hits| mean(hits.into_iter()))),
            count: attempts.len(),
        }
    }
}

impl NumberScore {
    /// From each answer's group, truth and prediction.
    fn of(answers: &[(&str, f64, f64)]) -> Self {
        let average = |of: &dyn Fn(f64, f64) -> f64| mean(answers.iter().map(|&(_, truth, guess)| of(truth, guess)));
        let finite = |value: f64| value.is_finite().then_some(value);
        let varies = |of: fn(&(&str, f64, f64)) -> f64| answers.iter().any(|answer| of(answer) != of(&answers[0]));
        let squares = GroupedMean::new(answers.iter().map(|&(group, truth, guess)| (group, (guess - truth).powi(2))));
        let (truth_mean, guess_mean) = (average(&|truth, _| truth), average(&|_, guess| guess));
        let truth_variance = average(&|truth, _| (truth - truth_mean).powi(2));
        let guess_variance = average(&|_, guess| (guess - guess_mean).powi(2));
        let covariance = average(&|truth, guess| (truth - truth_mean) * (guess - guess_mean));
        let (truths_vary, guesses_vary) = (varies(|answer| answer.1), varies(|answer| answer.2));
        Self {
            rmse: squares.mean.sqrt(),
            interval: squares.positive_interval().map(|ends| ends.map(f64::sqrt)),
            mae: average(&|truth, guess| (guess - truth).abs()),
            mean_relative_error: finite(average(&|truth, guess| ((guess - truth) / truth).abs())),
            relative_rmse: finite(average(&|truth, guess| ((guess - truth) / truth).powi(2)).sqrt()),
            r: (truths_vary && guesses_vary).then(|| covariance / (truth_variance * guess_variance).sqrt()),
            r2: truths_vary.then(|| 1.0 - squares.mean / truth_variance),
            count: answers.len(),
        }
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
        let score = NumberScore::of(&[("a", 1.0, 2.0), ("b", 2.0, 2.0), ("c", 4.0, 2.0), ("d", 5.0, 6.0)]);
        let found =
            [Some(score.rmse), Some(score.mae), score.mean_relative_error, score.relative_rmse, score.r, score.r2];
        let expected = [1.5f64.sqrt(), 1.0, 0.425, 0.3225f64.sqrt(), 8.0 / 120f64.sqrt(), 0.4];
        for (found, expected) in found.into_iter().zip(expected) {
            assert!((found.unwrap() - expected).abs() < 1e-12, "{found:?} is not {expected}");
        }
    }

    #[test]
    fn relative_errors_are_absent_where_a_target_is_zero() {
        let score = NumberScore::of(&[("a", 0.0, 1.0), ("b", 2.0, 1.0)]);
        assert_eq!((score.mean_relative_error, score.relative_rmse, score.r), (None, None, None));
    }
}
