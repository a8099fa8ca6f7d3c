//! Simulations of the three papers' test rigs.
//!
//! They follow the papers where those give figures, and plain mechanics elsewhere. They are for trying the tools: a
//! score on a simulated rig says nothing about a method on a real machine.
//!
//! Each run draws from a stream of its own, so a seed always gives the same runs.

mod drum;
mod dynamics;
mod rotor;
mod screen;

use std::fmt;

pub use self::drum::{Drum, drum};
pub use self::rotor::{Rotor, rotor};
pub use self::screen::{Screen, screen};
use crate::{Error, Result};

/// The simulated recordings of one rig.
#[derive(Clone, Debug, PartialEq)]
pub struct Rig {
    /// Samples a second.
    pub sample_rate: f64,
    /// The name of its one channel.
    pub channel: &'static str,
    /// The channel's unit.
    pub unit: &'static str,
    /// The name of what is to be predicted.
    pub target: &'static str,
    /// The recordings.
    pub runs: Vec<Run>,
}

/// One simulated recording.
#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    /// Unique in its rig, and fit for a file name.
    pub name: String,
    /// Runs with the same group must stay on one side of every split.
    pub group: String,
    /// The truth about it.
    pub target: Target,
    /// What the sensor read.
    pub samples: Vec<f64>,
    /// The same without the sensor's noise.
    pub clean: Option<Vec<f64>>,
    /// How the rig was set. Every run of a rig has the same names, which end in their units.
    pub conditions: Vec<(&'static str, f64)>,
}

/// What a model should say about a run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    /// A class.
    Label(&'static str),
    /// A quantity.
    Number(f64),
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Label(label) => label.fmt(formatter),
            Self::Number(number) => number.fmt(formatter),
        }
    }
}

/// The most samples in a rig, over all its runs.
const MAX_SAMPLES: usize = 100_000_000;

/// The samples in each run, once the size of the rig has been checked.
fn run_length(seconds: f64, sample_rate: f64, runs: usize, cases: usize) -> Result<usize> {
    if !(0.1..=3600.0).contains(&seconds) {
        return Err(Error::setting("seconds", seconds, "from 0.1 to 3600"));
    }
    let length = (seconds * sample_rate).round() as usize;
    Error::check_count("runs", runs, 1..=(MAX_SAMPLES / (length * cases)).max(1))?;
    Ok(length)
}
