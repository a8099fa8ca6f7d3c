//! Fits a model's doubt, on outputs and windows that it did not learn from.

mod calibration;
mod novelty;
mod quantile;

pub(crate) use calibration::{calibrate, calibrate_on, fit_inverse_temperature};
pub(crate) use novelty::fit_novelty;
