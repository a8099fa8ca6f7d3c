//! Recipes: TOML files that name the stages from a window of samples to a verdict.
//!
//! A recipe resolves to a list of [`Candidate`]s. Each pairs one [`View`] of a window with the [`Stages`] that learn
//! from it. The papers' methods have one candidate and `auto` has many; no recipe has code of its own.

mod alternatives;
mod length;
mod parse;
mod settings;

use std::path::Path;

use loadsift_runtime::Task;

pub use self::length::Length;
pub use self::settings::{Candidate, DistanceSettings, Recipe, SearchSettings, View, WindowSettings};
use crate::error::{Error, Result};

const BUILT_IN: &[(&str, &str)] = &[
    ("auto", include_str!("../../recipes/auto.toml")),
    ("anomaly", include_str!("../../recipes/anomaly.toml")),
    ("ceemdan-kpca-svm", include_str!("../../recipes/ceemdan-kpca-svm.toml")),
    ("eemd-bp", include_str!("../../recipes/eemd-bp.toml")),
    ("wpee-kpca-grnn", include_str!("../../recipes/wpee-kpca-grnn.toml")),
];

impl Recipe {
    /// The recipe that training uses when none is named.
    pub const DEFAULT: &str = "auto";
    /// The same for an alarm.
    pub const ALARM: &str = "anomaly";

    /// The recipe that `name` finds, or the default one for `task`. An alarm's recipe serves no other task.
    pub fn for_task(name: Option<&str>, task: Option<Task>) -> Result<Self> {
        let wants_alarm = task == Some(Task::Anomaly);
        match Self::find(name.unwrap_or(if wants_alarm { Self::ALARM } else { Self::DEFAULT }))? {
            recipe if task.is_none() || recipe.is_alarm() == wants_alarm => Ok(recipe),
            recipe if wants_alarm => {
                Err(recipe.refuse("it learns from a target, but an alarm's recipe has [[distances]]"))
            }
            recipe => Err(recipe.refuse("it makes an alarm, not a model of classes or numbers")),
        }
    }

    /// Whether it makes an alarm from healthy recordings.
    pub fn is_alarm(&self) -> bool {
        !self.distances.is_empty()
    }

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
