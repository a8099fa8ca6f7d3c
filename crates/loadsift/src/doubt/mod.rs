//! How far to trust a verdict.

mod calibration;
mod familiarity;
mod portrait;

pub(crate) use calibration::{Calibration, fit_sharpness, softmax};
pub(crate) use familiarity::Familiarity;
pub(crate) use portrait::Portrait;
use serde::{Deserialize, Serialize};

/// A model's knowledge of its own limits.
#[derive(Clone, Deserialize, Serialize)]
pub(crate) struct Doubt {
    /// For the verdict on one window. `None` where training had no folds to calibrate on.
    pub windows: Option<Calibration>,
    /// For the steadier verdict on a recording.
    pub recordings: Option<Calibration>,
    pub familiarity: Familiarity,
}

/// The least of `values` that at least `share` of them do not exceed; the largest, for a share over 1.
fn quantile(mut values: Vec<f64>, share: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    let rank = (share * values.len() as f64).ceil() as usize;
    values.get(rank.saturating_sub(1)).or(values.last()).copied().unwrap_or(0.0)
}
