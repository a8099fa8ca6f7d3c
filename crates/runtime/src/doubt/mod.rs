//! How far to trust a verdict. Training fits these values; here they are only applied.

mod calibration;
mod levels;
mod novelty;

pub use calibration::{Calibration, softmax};
pub use levels::BandLevels;
pub use novelty::{Departure, Novelty};
use serde::{Deserialize, Serialize};

/// A model's knowledge of its own limits.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Doubt {
    /// For the verdict on one window. `None` where training had no folds to calibrate on.
    pub windows: Option<Calibration>,
    /// For the steadier verdict on a recording.
    pub recordings: Option<Calibration>,
    /// What makes a window unfamiliar.
    #[serde(alias = "familiarity")]
    pub novelty: Novelty,
}
