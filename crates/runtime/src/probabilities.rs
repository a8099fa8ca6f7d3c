//! The chance of each class.

use std::sync::Arc;

use serde::{Serialize, Serializer};

/// The chance of each class, in the classes' order. They sum to 1, and are serialised as a map.
#[derive(Clone, Debug, PartialEq)]
pub struct Probabilities {
    /// Shared, since a day's log has some 100,000 verdicts.
    classes: Arc<[String]>,
    chances: Box<[f64]>,
}

impl Probabilities {
    pub(crate) fn new(classes: Arc<[String]>, chances: Vec<f64>) -> Self {
        Self { classes, chances: chances.into() }
    }

    /// The chance of one class.
    pub fn of(&self, class: &str) -> Option<f64> {
        self.iter().find(|(name, _)| *name == class).map(|(_, chance)| chance)
    }

    /// Each class with its chance.
    pub fn iter(&self) -> impl Iterator<Item = (&str, f64)> {
        self.classes.iter().map(String::as_str).zip(self.chances.iter().copied())
    }
}

impl Serialize for Probabilities {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}
