//! What a recipe says, once it has been checked.

use loadsift_learn::{CloudSettings, Loss, Stages};
use loadsift_signal::features::{Denoise, Family};
use serde::Deserialize;

use super::length::Length;

/// A checked recipe.
#[derive(Clone, Debug)]
pub struct Recipe {
    /// Its `name` key, or else the name of its file.
    pub name: String,
    /// What it does, in a line.
    pub description: String,
    /// The TOML that it was read from.
    pub source: String,
    /// How recordings are cut.
    pub window: WindowSettings,
    /// How settings are chosen.
    pub search: SearchSettings,
    /// The pipelines to try, most promising first.
    pub candidates: Vec<Candidate>,
    /// The terms of an alarm's score. A recipe has these or candidates.
    pub distances: Vec<DistanceSettings>,
}

/// One of a recipe's `[[distances]]`.
#[derive(Clone, Debug, Deserialize, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub struct DistanceSettings {
    /// The feature families, side by side.
    pub features: Vec<Family>,
    /// The length read at a time. A longer window has the mean of its pieces' features.
    pub length: Length,
    /// Its part in the score.
    pub weight: f64,
    /// The change in a level or a band, as a share of the amplitude, that is always ordinary.
    pub tolerance: f64,
    /// How closely the healthy windows are followed.
    pub cloud: CloudSettings,
}

impl Default for DistanceSettings {
    fn default() -> Self {
        Self {
            features: Vec::new(),
            length: Length::Recording,
            weight: 1.0,
            tolerance: 0.001,
            cloud: CloudSettings::default(),
        }
    }
}

impl DistanceSettings {
    pub(crate) fn view(&self) -> View {
        View { length: self.length, max_channels: usize::MAX, denoise: None, families: self.features.clone() }
    }

    pub(super) fn check(&self) -> Result<(), String> {
        if self.features.is_empty() {
            return Err("a distance needs `features`".to_owned());
        }
        if !((1e-6..=1e6).contains(&self.weight) && (0.0..=1.0).contains(&self.tolerance)) {
            return Err("a distance needs a `weight` above 0, and a `tolerance` from 0 to 1".to_owned());
        }
        self.features.iter().try_for_each(Family::check).map_err(|error| error.to_string())?;
        self.cloud.check().map_err(|error| error.to_string())
    }
}

/// A recipe's `[window]` table.
#[derive(Clone, Debug, PartialEq)]
pub struct WindowSettings {
    /// The lengths to try. The longest that suits the data becomes the model's window.
    pub lengths: Vec<Length>,
    /// The most windows that training takes from one recording.
    pub per_recording: usize,
    /// The most windows that training takes in all, though every recording gives at least one.
    pub total: usize,
}

/// A recipe's `[search]` table.
#[derive(Clone, Debug, Deserialize, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub struct SearchSettings {
    /// Inner folds.
    pub folds: usize,
    /// The most rows that a search sees.
    pub max_rows: usize,
    /// What a search minimises. By default, wrong classes or squared error.
    pub loss: Option<Loss>,
    /// The most candidates that the model blends.
    pub members: usize,
    /// The share of the candidates that each round of the blend picks from.
    pub offered: f64,
    /// The work that one search may take, in units of about a second of one core. Candidates past it are left out.
    pub budget: Option<f64>,
}

impl Default for SearchSettings {
    fn default() -> Self {
        Self { folds: 5, max_rows: 500, loss: None, members: 1, offered: 0.5, budget: None }
    }
}

/// One pipeline that a recipe offers.
#[derive(Clone, Debug, PartialEq)]
pub struct Candidate {
    /// How it reads a window.
    pub view: View,
    /// What it learns from the features.
    pub stages: Stages,
    /// Whether it may take over the answer beyond the range of numbers trained on.
    pub extrapolates: bool,
}

/// How a window becomes features.
#[derive(Clone, Debug, PartialEq)]
pub struct View {
    /// The length read at a time. A longer window is read in pieces, whose answers are averaged.
    pub length: Length,
    /// The most channels that are read. Of more, each fold takes the most relevant.
    pub max_channels: usize,
    /// What is done to the samples first.
    pub denoise: Option<Denoise>,
    /// The feature families, side by side.
    pub families: Vec<Family>,
}
