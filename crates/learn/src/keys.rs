//! The searchable keys of a stage. Checking, counting and picking candidates all follow from one list of them.

use crate::{Error, Grid, Result};

/// The values that a key may take.
#[derive(Clone, Copy)]
pub(crate) enum Domain {
    Positive,
    NotNegative,
    /// Above 0 and up to 1.
    Share,
    ShareOrCount,
    /// A whole number from 1 to this.
    Count(usize),
}

impl Domain {
    pub fn check(self, name: &str, value: f64) -> Result<()> {
        let is_share = value > 0.0 && value <= 1.0;
        let expected = match self {
            Self::Positive if !(1e-100..=1e100).contains(&value) => "above 0 (from 1e-100 to 1e100)".into(),
            Self::NotNegative if !(0.0..=1e100).contains(&value) => "from 0 to 1e100".into(),
            Self::Share if !is_share => "above 0 and at most 1".into(),
            Self::ShareOrCount if !(is_share || (value > 1.0 && value.fract() == 0.0)) => {
                "a share above 0 and at most 1, or a whole number".into()
            }
            Self::Count(most) if !(1.0..=most as f64).contains(&value) || value.fract() != 0.0 => {
                format!("a whole number from 1 to {most}")
            }
            _ => return Ok(()),
        };
        Err(Error::setting(name, value, expected))
    }
}

/// A key's name in a recipe, its values, and the values allowed.
pub(crate) struct Key<'a>(pub &'static str, pub &'a mut Grid, pub Domain);

/// Settings with keys to search. Candidates are numbered with the last key changing fastest.
pub(crate) trait Tunable: Clone {
    fn keys(&mut self) -> Vec<Key<'_>>;

    /// Checks what the keys' domains cannot express.
    fn check_rest(&self) -> Result<()> {
        Ok(())
    }

    fn check_keys(&self) -> Result<()> {
        for Key(name, grid, domain) in self.clone().keys() {
            grid.values().iter().try_for_each(|&value| domain.check(name, value))?;
        }
        self.check_rest()
    }

    fn candidate_count(&self) -> usize {
        self.clone().keys().iter().fold(1, |count, Key(_, grid, _)| count.saturating_mul(grid.len()))
    }

    /// The settings of one candidate, with one value per key.
    fn candidate(&self, mut index: usize) -> Self {
        let mut settings = self.clone();
        for Key(_, grid, _) in settings.keys().into_iter().rev() {
            let count = grid.len();
            *grid = grid.values()[index % count].into();
            index /= count;
        }
        settings
    }

    /// The settings with each key at its middle value.
    fn middle(&self) -> Self {
        let mut settings = self.clone();
        settings.keys().into_iter().for_each(|Key(_, grid, _)| *grid = grid.value().into());
        settings
    }
}

/// A stage that is left out has one candidate.
impl<T: Tunable> Tunable for Option<T> {
    fn keys(&mut self) -> Vec<Key<'_>> {
        self.as_mut().map(T::keys).unwrap_or_default()
    }

    fn check_rest(&self) -> Result<()> {
        self.as_ref().map_or(Ok(()), T::check_rest)
    }
}
