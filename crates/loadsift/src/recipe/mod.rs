//! Recipes: TOML files that name the stages from a window of samples to a verdict.
//!
//! A recipe resolves to a list of [`Candidate`]s. Each pairs one [`View`] of a window with the [`Stages`] that learn
//! from it. The papers' methods have one candidate and `auto` has many; no recipe has code of its own.

mod alternatives;
mod length;
mod parse;

use std::path::Path;

pub use length::Length;
use loadsift_learn::{Loss, Stages};
use loadsift_signal::features::{Denoise, Family};
use serde::Deserialize;

use crate::{Error, Result};

const BUILT_IN: &[(&str, &str)] = &[
    ("auto", include_str!("../../recipes/auto.toml")),
    ("ceemdan-kpca-svm", include_str!("../../recipes/ceemdan-kpca-svm.toml")),
    ("eemd-bp", include_str!("../../recipes/eemd-bp.toml")),
    ("wpee-kpca-grnn", include_str!("../../recipes/wpee-kpca-grnn.toml")),
];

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
    /// The work that one search may take, in units of about a second of one core. Candidates past it are left out.
    pub budget: Option<f64>,
}

impl Default for SearchSettings {
    fn default() -> Self {
        Self { folds: 5, max_rows: 500, loss: None, members: 1, budget: None }
    }
}

/// One pipeline that a recipe offers.
#[derive(Clone, Debug, PartialEq)]
pub struct Candidate {
    /// How it reads a window.
    pub view: View,
    /// What it learns from the features.
    pub stages: Stages,
}

/// How a window becomes features.
#[derive(Clone, Debug, PartialEq)]
pub struct View {
    /// The length read at a time. A longer window is read in pieces, whose answers are averaged.
    pub length: Length,
    /// What is done to the samples first.
    pub denoise: Option<Denoise>,
    /// The feature families, side by side.
    pub families: Vec<Family>,
}

impl Recipe {
    /// The recipe that training uses when none is named.
    pub const DEFAULT: &str = "auto";

    /// The names of the built-in recipes.
    pub fn built_in() -> impl Iterator<Item = &'static str> {
        BUILT_IN.iter().map(|(name, _)| *name)
    }

    /// The built-in recipe of this name, or else the TOML file at this path.
    pub fn find(name: &str) -> Result<Self> {
        if let Some((name, source)) = BUILT_IN.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)) {
            return Self::parse(source, name);
        }
        let cause = match loadsift_formats::read_text(Path::new(name)) {
            Ok(source) => return Self::parse(&source, name),
            Err(error) if Path::new(name).exists() => return Err(error.into()),
            Err(_) => format!("no such recipe or file; {}", parse::suggest(name, Self::built_in().collect())),
        };
        Err(Error::Recipe { place: name.to_owned(), cause })
    }

    /// Reads a recipe from TOML. `origin` names it in messages.
    pub fn parse(source: &str, origin: &str) -> Result<Self> {
        parse::recipe(source, origin)
    }

    pub(crate) fn refuse(&self, cause: impl ToString) -> Error {
        Error::Recipe { place: format!("recipe {}", self.name), cause: cause.to_string() }
    }
}
