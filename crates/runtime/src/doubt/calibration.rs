//! Confidence for classes, and intervals for numbers.

use loadsift_learn::best_class;
use serde::{Deserialize, Serialize};

/// The numbers at which an interval's width is known.
pub const KNOTS: usize = 5;

/// What turns a model's outputs into its doubt.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Calibration {
    /// Chances are the softmax of the outputs times this, so they rank as the outputs do.
    #[serde(alias = "sharpness")]
    InverseTemperature(f64),
    /// The interval reaches this far to either side.
    #[serde(alias = "reach")]
    HalfWidth(f64),
    /// Numbers in rising order, each with the half-width there. It is linear between them, and level outside.
    HalfWidths([[f64; 2]; KNOTS]),
}

impl Calibration {
    /// The chance of each class, given these outputs.
    pub fn probabilities(&self, outputs: &[f64]) -> Option<Vec<f64>> {
        let Self::InverseTemperature(factor) = *self else { return None };
        Some(softmax(outputs, factor))
    }

    /// The range around the number in these outputs.
    pub fn interval(&self, outputs: &[f64]) -> Option<[f64; 2]> {
        let half = match *self {
            Self::InverseTemperature(_) => return None,
            Self::HalfWidth(half) => half,
            Self::HalfWidths(knots) => match knots.partition_point(|[number, _]| *number < outputs[0]) {
                0 => knots[0][1],
                KNOTS => knots[KNOTS - 1][1],
                next => {
                    let ([from, first], [to, second]) = (knots[next - 1], knots[next]);
                    first + (second - first) * (outputs[0] - from) / (to - from)
                }
            },
        };
        Some([outputs[0] - half, outputs[0] + half])
    }
}

/// The chance of each class.
pub fn softmax(outputs: &[f64], inverse_temperature: f64) -> Vec<f64> {
    let top = outputs[best_class(outputs)];
    let odds: Vec<f64> = outputs.iter().map(|output| (inverse_temperature * (output - top)).exp()).collect();
    let total: f64 = odds.iter().sum();
    odds.into_iter().map(|odds| odds / total).collect()
}
