//! The score that a model carries with it.

use std::fmt;

use loadsift_conventions::names::rounded;
use serde::{Deserialize, Serialize};

/// A score for classes or for numbers.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Score {
    /// For classes.
    Classes(ClassScore),
    /// For numbers.
    Numbers(NumberScore),
}

/// How far a score can be taken to beat guessing.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
pub enum Standing {
    /// Its whole 95% interval does.
    #[serde(rename = "clearly better")]
    ClearlyBetter,
    /// The score does, but its interval does not, or there is none.
    #[serde(rename = "perhaps better")]
    PerhapsBetter,
    /// It does not.
    #[serde(rename = "no better")]
    NoBetter,
    /// It does, but something other than the target, such as drift, would explain that.
    #[serde(rename = "unproven")]
    Unproven,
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

/// How far numbers were off. A relative measure is `None` where the target comes near zero.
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
}

/// `92.3% (80.1% to 97.4%)`.
impl fmt::Display for Score {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.format(self.value()))?;
        self.interval().map_or(Ok(()), |[low, high]| write!(out, " ({} to {})", self.format(low), self.format(high)))
    }
}

impl fmt::Display for Standing {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(out)
    }
}
