//! Confidence for classes, and intervals for numbers.

use loadsift_learn::best_class;
use serde::{Deserialize, Serialize};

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
}

impl Calibration {
    /// The chance of each class, given these outputs.
    pub fn probabilities(&self, outputs: &[f64]) -> Option<Vec<f64>> {
        let Self::InverseTemperature(factor) = *self else { return None };
        Some(softmax(outputs, factor))
    }

    /// The range around the number in these outputs.
    pub fn interval(&self, outputs: &[f64]) -> Option<[f64; 2]> {
        let Self::HalfWidth(half) = *self else { return None };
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
