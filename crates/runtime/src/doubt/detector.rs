//! How far a window is from those of training, and in what.
//!
//! The score is the root of a weighted sum of squared distances, each in a set of features of its own. The weights
//! put the limit at 1. An alarm is a detector and nothing else; any other model has one to find unfamiliar windows.

use std::sync::OnceLock;

use loadsift_learn::Cloud;
use loadsift_signal::features::Column;
use serde::{Deserialize, Serialize};

use super::cause::Cause;
use crate::error::{Error, Result};
use crate::features::{WindowExtractor, mean_row};
use crate::gate::Gate;

const MOST_CAUSES_PER_DISTANCE: usize = 2;
/// Beside the first, a cause is named if it moved by this many times its usual noise.
const LEAST_DEVIATIONS: f64 = 3.5;

/// A fitted detector.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Detector {
    /// The terms of its score.
    pub distances: Vec<Distance>,
}

/// One set of features, and the region that training filled in it.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Distance {
    extractor: WindowExtractor,
    cloud: Cloud,
    /// The distance that ordinary windows stay within.
    ordinary: f64,
    /// Of the square of the distance over that.
    weight: f64,
    #[serde(skip)]
    columns: OnceLock<Vec<Column>>,
}

impl Distance {
    /// The rows of `cloud` are those of [`Self::row`].
    pub fn new(extractor: WindowExtractor, cloud: Cloud, ordinary: f64, weight: f64) -> Self {
        Self { extractor, cloud, ordinary, weight, columns: OnceLock::new() }
    }

    /// The features of a window, as the mean over its pieces.
    pub fn row(extractor: &WindowExtractor, window: &[&[f64]]) -> Result<Vec<f64>> {
        Ok(mean_row(extractor.extract(window)?.iter_rows()))
    }
}

impl Detector {
    /// The score at which a window turns from ordinary to odd.
    pub const LIMIT: f64 = 1.0;

    /// One row of features for each distance.
    pub fn rows(&self, window: &[&[f64]]) -> Result<Vec<Vec<f64>>> {
        let row = |distance: &Distance| match Distance::row(&distance.extractor, window)? {
            row if row.len() == distance.cloud.width() => Ok(row),
            _ => Err(Error::Damaged("its detector does not match its features".to_owned())),
        };
        self.distances.iter().map(row).collect()
    }

    /// The score of the window that gave these [`Self::rows`].
    pub fn score(&self, rows: &[Vec<f64>]) -> f64 {
        let term = |(distance, row): (&Distance, &Vec<f64>)| {
            distance.weight * (distance.cloud.distance(row) / distance.ordinary).powi(2)
        };
        self.distances.iter().zip(rows).map(term).sum::<f64>().sqrt()
    }

    /// The levels and bands that moved furthest for their usual noise, furthest first.
    pub fn causes(&self, rows: &[Vec<f64>], gate: &Gate) -> Vec<Cause> {
        let mut moves = Vec::new();
        for (distance, row) in self.distances.iter().zip(rows) {
            let columns = distance.columns.get_or_init(|| distance.extractor.extractor.columns());
            let noise = distance.ordinary.powi(2) / columns.len() as f64;
            let named =
                columns.iter().zip(distance.cloud.departures(row)).filter(|(column, _)| Cause::can_name(column));
            let mut own: Vec<_> = named.map(|(column, one)| (one.term / noise, column, one.offset)).collect();
            own.sort_by(|a, b| b.0.total_cmp(&a.0));
            moves.extend(own.into_iter().take(MOST_CAUSES_PER_DISTANCE));
        }
        moves.sort_by(|a, b| b.0.total_cmp(&a.0));
        let clear = moves.iter().filter(|(squared, ..)| *squared >= LEAST_DEVIATIONS.powi(2)).count();
        moves.iter().take(clear.max(1)).filter_map(|(_, column, offset)| Cause::of(column, *offset, gate)).collect()
    }

    pub(crate) fn is_sound(&self) -> bool {
        let is_sound = |one: &Distance| {
            [one.weight, one.ordinary].iter().all(|x| x.is_finite() && *x > 0.0) && one.cloud.check().is_ok()
        };
        !self.distances.is_empty() && self.distances.iter().all(is_sound)
    }

    pub(crate) fn extractors(&self) -> impl Iterator<Item = &WindowExtractor> + Clone {
        self.distances.iter().map(|distance| &distance.extractor)
    }
}
