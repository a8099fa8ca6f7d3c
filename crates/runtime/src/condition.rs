//! Inputs that are not signals, such as a speed or a crop.
//!
//! A window carries each as one more slice after its channels, with the value that held at every sample. A category
//! is its index, and one that training never saw is the index after the last.

use loadsift_conventions::names::{same_column, spelling_key};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

/// A number may lie this share of the trained range beyond it, as a measured speed will.
const MARGIN: f64 = 0.02;
/// A number gets one column for so many of the signals', so that it is not lost among them,
const SIGNAL_COLUMNS_PER_RAMP: usize = 8;
/// up to this many.
const MOST_RAMPS: usize = 32;

/// One condition of a model.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Condition {
    /// The name of its column or channel.
    pub name: String,
    /// The values that training saw.
    pub levels: Levels,
}

/// The values of a [`Condition`].
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Levels {
    /// Numbers within a range.
    Numbers {
        /// The least.
        low: f64,
        /// The greatest.
        high: f64,
    },
    /// One of these.
    Categories(Vec<String>),
}

/// A condition as the user asks for it: `speed`, or `speed=1200` with its value.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Request {
    /// Its name.
    pub name: String,
    /// Its value throughout, unless the input holds it.
    pub value: Option<String>,
}

impl Request {
    /// Splits a name from its value.
    pub fn parse(text: &str) -> Self {
        let (name, value) = text.split_once('=').map_or((text, None), |(name, value)| (name, Some(value)));
        Self { name: name.trim().to_owned(), value: value.map(|value| value.trim().to_owned()) }
    }

    /// One for each of a model's `conditions`, with the values among those `given`.
    pub fn for_model(conditions: &[Condition], given: &[String]) -> Result<Vec<Self>> {
        let unvalued = |condition: &Condition| Self { name: condition.name.clone(), value: None };
        let mut requests: Vec<Self> = conditions.iter().map(unvalued).collect();
        for Self { name, value } in given.iter().map(|text| Self::parse(text)) {
            let Some(request) = requests.iter_mut().find(|request| same_column(&request.name, &name)) else {
                return Err(Error::NoSuchCondition {
                    name,
                    known: conditions.iter().map(|one| one.name.clone()).collect(),
                });
            };
            request.value = value;
        }
        Ok(requests)
    }
}

impl Condition {
    /// What a window carries for `text`, which may have been read as a `number`.
    pub fn value_of(&self, text: &str, number: Option<f64>) -> Result<f64> {
        match &self.levels {
            Levels::Categories(names) => {
                Ok(names.iter().position(|name| spelling_key(name) == spelling_key(text)).unwrap_or(names.len()) as f64)
            }
            Levels::Numbers { .. } => number
                .filter(|number| number.is_finite())
                .ok_or_else(|| Error::ConditionNotANumber { name: self.name.clone(), text: text.to_owned() }),
        }
    }

    /// Whether training saw the like of these samples.
    pub fn is_familiar(&self, samples: &[f64]) -> bool {
        match &self.levels {
            Levels::Numbers { low, high } => {
                (low - MARGIN * (high - low)..=high + MARGIN * (high - low)).contains(&level(samples))
            }
            Levels::Categories(names) => samples.iter().all(|code| (0.0..names.len() as f64).contains(code)),
        }
    }

    /// The names of its columns beside `width` columns of the signals.
    pub fn columns(&self, width: usize) -> Vec<String> {
        let name = &self.name;
        match &self.levels {
            Levels::Numbers { .. } => {
                let above = |(ramp, knee): (usize, f64)| match ramp {
                    0 => format!("{name}: share of its range"),
                    _ => format!("{name}: share beyond {knee:.3} of its range"),
                };
                knees(width).enumerate().map(above).collect()
            }
            Levels::Categories(names) => names.iter().map(|category| format!("{name}: {category}")).collect(),
        }
    }

    /// The values of those columns. A number gives a line and ramps, from which any bent line can be made.
    pub fn features(&self, samples: &[f64], width: usize) -> Vec<f64> {
        match &self.levels {
            Levels::Numbers { low, high } => {
                let share = if high > low { (level(samples) - low) / (high - low) } else { 0.0 };
                knees(width).map(|knee| if knee == 0.0 { share } else { (share - knee).max(0.0) }).collect()
            }
            Levels::Categories(names) => {
                let share = |code: usize| samples.iter().filter(|&&one| one == code as f64).count() as f64;
                (0..names.len()).map(|code| share(code) / samples.len() as f64).collect()
            }
        }
    }
}

fn knees(width: usize) -> impl Iterator<Item = f64> {
    let count = (width / SIGNAL_COLUMNS_PER_RAMP).clamp(1, MOST_RAMPS);
    (0..count).map(move |ramp| ramp as f64 / count as f64)
}

/// The mean, which is exact for a constant.
fn level(samples: &[f64]) -> f64 {
    let first = samples.first().copied().unwrap_or(0.0);
    first + samples.iter().map(|sample| sample - first).sum::<f64>() / samples.len().max(1) as f64
}
