//! What the samples of one channel reveal about the sensor.

use loadsift_conventions::names::quoted;
use serde::{Deserialize, Serialize};

use crate::finding::FindingKind;

/// A fault of a channel in one recording.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum SensorFault {
    /// It has this value throughout.
    Dead(f64),
    /// Its samples pile up at a limit.
    Clipped {
        /// The value that is never exceeded.
        limit: f64,
        /// The share of the samples that lie at it.
        share: f64,
    },
}

impl SensorFault {
    /// Its kind, and what to say of the `channel` that has it.
    pub fn case(&self, channel: &str) -> (FindingKind, String) {
        let kind = if matches!(self, Self::Dead(_)) { FindingKind::Dead } else { FindingKind::Clipped };
        (kind, format!("channel {} {self}", quoted(channel)))
    }

    /// The fault of these finite samples, if they have one.
    pub fn of(samples: &[f64]) -> Option<Self> {
        let range =
            |(low, high): (f64, f64), &x: &f64| (if x < low { x } else { low }, if x > high { x } else { high });
        let (low, high) = samples.iter().fold((f64::INFINITY, f64::NEG_INFINITY), range);
        if low >= high {
            return (low == high && samples.len() > 1).then_some(Self::Dead(low));
        }
        // A signal that rests at zero, as torque does, is not clipped there.
        [high, low]
            .into_iter()
            .filter(|limit| limit.abs() > 0.01 * (high - low))
            .find_map(|limit| clipping(samples, limit, high - low))
    }
}

/// Unlike the crests of a tone, a limit is met far more often than the nearest other value. Unlike a plateau, it is
/// met again and again. Unlike a digital line, the signal also takes values between its limits.
fn clipping(samples: &[f64], limit: f64, range: f64) -> Option<SensorFault> {
    let tolerance = 1e-6 * range;
    let count = |test: &dyn Fn(f64) -> bool| samples.iter().filter(|&&x| test((x - limit).abs())).count();
    let at_limit = samples.iter().filter(|&&x| x == limit).count();
    if at_limit < (samples.len() / 1000).max(5) {
        return None;
    }
    let nearest = samples.iter().map(|x| (x - limit).abs()).filter(|&gap| gap > tolerance).fold(range, f64::min);
    let at_nearest = count(&|gap| (gap - nearest).abs() <= tolerance);
    let between = count(&|gap| gap > tolerance && gap < range - tolerance);
    let arrivals = samples.windows(2).filter(|pair| pair[0] != limit && pair[1] == limit).count();
    let clipped = at_limit >= 4 * at_nearest && arrivals >= 2 && 10 * between >= samples.len();
    clipped.then(|| SensorFault::Clipped { limit, share: at_limit as f64 / samples.len() as f64 })
}

impl std::fmt::Display for SensorFault {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Dead(value) => write!(f, "is dead: every sample is {value}"),
            Self::Clipped { limit, share } => {
                write!(f, "is clipped: {:.1}% of its samples are at {limit}", 100.0 * share)
            }
        }
    }
}
