//! Fits a model's doubt, on outputs and windows that it did not learn from.

mod calibration;
mod novelty;
mod unfamiliar;

pub(crate) use calibration::{calibrate, calibrate_after_search, calibrate_on, fit_inverse_temperature};
pub(crate) use unfamiliar::fit_unfamiliar;
