//! How far to trust a verdict. Training fits these values; here they are only applied.

mod calibration;
mod cause;
mod detector;
mod edge;
mod released;

use serde::{Deserialize, Serialize};

pub use self::calibration::{Calibration, KNOTS, softmax};
pub use self::cause::Cause;
pub use self::detector::{Detector, Distance};
pub use self::edge::Edge;
pub use self::released::BandClouds;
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
    /// What makes a window unfamiliar, or raises an alarm.
    #[serde(default)]
    pub detector: Option<Detector>,
    /// What format 1 has in its place.
    #[serde(default, alias = "familiarity", alias = "novelty")]
    pub released: Option<BandClouds>,
}

impl Doubt {
    /// That of a model with a detector and no calibration.
    pub fn of(detector: Detector) -> Self {
        Self { windows: None, recordings: None, range: None, detector: Some(detector), released: None }
    }

    pub(crate) fn is_unfamiliar(&self, window: &[&[f64]], windowing: Windowing) -> Result<bool> {
        match (&self.detector, &self.released) {
            (Some(detector), _) => Ok(detector.score(&detector.rows(window)?) > Detector::LIMIT),
            (None, Some(clouds)) => clouds.is_unfamiliar(window, windowing),
            (None, None) => Ok(false),
        }
    }
}
