//! The alarm's detector on a plain table.

use loadsift_learn::{Cloud, CloudSettings, Matrix, Target};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::detector::{Table, fit_without_suspects, limit};
use crate::error::{Error, Result};
use crate::false_alarms::SHARES;
use crate::split::WindowLabels;

/// Scores rows by their distance from those that it was fitted on. The limit is 1.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct OutlierDetector {
    cloud: Cloud,
    gain: f64,
    /// The training rows that were set aside as likely outliers.
    pub suspects: Vec<usize>,
}

impl OutlierDetector {
    /// Sets the limit for a `share` of false alarms, on held-out `groups`, of which there is one for each row.
    pub fn fit(x: Matrix, groups: Vec<usize>, settings: CloudSettings, share: f64, seed: u64) -> Result<Self> {
        if !SHARES.contains(&share) {
            return Err(loadsift_signal::Error::setting("false_alarms", share, "above 0 and at most 0.25").into());
        }
        let (rows, cols) = (x.rows(), x.cols());
        let refusal = || Error::TooFewHealthy { windows: rows };
        if groups.len() != rows || rows == 0 {
            return Err(refusal());
        }
        let labels = WindowLabels {
            target: Target::Numbers(vec![0.0; rows]),
            recordings: groups.clone(),
            groups,
            overlap: 0,
            is_by_window: false,
        };
        let (floors, screened) = (vec![0.0; cols], (0..cols).collect());
        let table = Table { values: x, floors, conditions: 0, screened, settings, weight: 1.0 };
        let (mut fitted, suspects) = fit_without_suspects(&[table], &labels, seed)?;
        if fitted.held_out.is_empty() {
            return Err(refusal());
        }
        let gain = (fitted.scales[0].0 * limit(&fitted.held_out, share)).recip();
        Ok(Self { cloud: fitted.clouds.remove(0), gain, suspects })
    }

    /// The score of each row.
    pub fn scores(&self, x: &Matrix) -> Result<Vec<f64>> {
        self.cloud.check()?;
        if x.cols() != self.cloud.width() {
            return Err(loadsift_signal::Error::setting("columns", x.cols(), self.cloud.width().to_string()).into());
        }
        if let Some(at) = x.as_slice().iter().position(|value| !value.is_finite()) {
            let (row, column, value) = (at / x.cols(), at % x.cols(), x.as_slice()[at]);
            return Err(loadsift_learn::Error::Value { row, column, value }.into());
        }
        Ok((0..x.rows()).into_par_iter().map(|row| self.gain * self.cloud.distance(x.row(row))).collect())
    }
}
