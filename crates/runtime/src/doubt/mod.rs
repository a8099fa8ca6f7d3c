//! How far to trust a verdict. Training fits these values; here they are only applied.

mod calibration;
mod cause;
mod detector;
mod edge;
mod levels;
mod novelty;

use serde::{Deserialize, Serialize};

pub use self::calibration::{Calibration, KNOTS, softmax};
pub use self::cause::Cause;
pub use self::detector::{Detector, Distance};
pub use self::edge::Edge;
pub use self::levels::BandLevels;
pub use self::novelty::{Departure, Novelty};
use crate::error::Result;
use crate::window::Windowing;

/// A model's knowledge of its own limits.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Doubt {
    /// For the verdict on one window. `None` where training had no folds to calibrate on.
    pub windows: Option<Calibration>,
    /// For the steadier verdict on a recording.
    pub recordings: Option<Calibration>,
    /// For a number, the least and the greatest that training saw.
    #[serde(default)]
    pub range: Option<[f64; 2]>,
    /// What finds a level unfamiliar, or raises an alarm. Format 1 has none.
    #[serde(default)]
    pub detector: Option<Detector>,
    /// What finds a channel's spectrum or gain unfamiliar. An alarm has none.
    #[serde(default, alias = "familiarity")]
    pub novelty: Option<Novelty>,
}

impl Doubt {
    /// That of a model with a detector and no calibration.
    pub fn of(detector: Detector) -> Self {
        Self { windows: None, recordings: None, range: None, detector: Some(detector), novelty: None }
    }

    /// `signals` are the channels of the `window`, without its conditions.
    pub(crate) fn is_unfamiliar(&self, window: &[&[f64]], signals: &[&[f64]], windowing: Windowing) -> Result<bool> {
        if let Some(detector) = &self.detector
            && detector.score(&detector.rows(window)?) > Detector::LIMIT
        {
            return Ok(true);
        }
        let Some(novelty) = &self.novelty else { return Ok(false) };
        Ok(novelty.is_unfamiliar(&BandLevels::of(signals, windowing)?))
    }
}
