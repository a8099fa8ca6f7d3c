//! Recipes: TOML files that name the stages from a window of samples to a verdict.
//!
//! A recipe resolves to a list of [`Candidate`]s. Each pairs one [`View`] of a window with the [`Stages`] that learn
//! from it. The papers' methods have one candidate and `auto` has many; no recipe has code of its own.

mod alternatives;
mod length;
mod parse;
mod settings;

use std::path::Path;

pub use self::length::Length;
pub use self::settings::{Candidate, Recipe, SearchSettings, View, WindowSettings};
use crate::error::{Error, Result};

const BUILT_IN: &[(&str, &str)] = &[
    ("auto", include_str!("../../recipes/auto.toml")),
    ("ceemdan-kpca-svm", include_str!("../../recipes/ceemdan-kpca-svm.toml")),
    ("eemd-bp", include_str!("../../recipes/eemd-bp.toml")),
    ("wpee-kpca-grnn", include_str!("../../recipes/wpee-kpca-grnn.toml")),
];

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

    /// Names this recipe in an error that is not its own fault.
    pub(crate) fn blame(&self, error: Error) -> Error {
        error.within(format!("recipe {}", self.name))
    }

    pub(crate) fn refuse(&self, cause: impl ToString) -> Error {
        Error::Recipe { place: format!("recipe {}", self.name), cause: cause.to_string() }
    }
}
