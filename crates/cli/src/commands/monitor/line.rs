//! One line of the monitor's results, as it is printed and published.

use loadsift::live::{State, Update};
use serde::Serialize;

#[derive(Serialize)]
pub struct Line<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stream: Option<&'a str>,
    #[serde(flatten)]
    pub event: Event,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub simulated: bool,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Event {
    Window {
        #[serde(flatten)]
        update: Update,
        /// From the arrival of the window's last sample to its verdict.
        latency_ms: f64,
        #[serde(skip_serializing_if = "is_zero")]
        dropped: u64,
    },
    /// It has the keys that every line has, so that a reader need not know of it.
    Silence { start: u64, prediction: (), state: State, changed: bool },
}

impl Event {
    /// The stream has been silent since the window that ended at `position`.
    pub fn silence(position: u64) -> Self {
        Self::Silence { start: position, prediction: (), state: State::NoSignal, changed: true }
    }

    pub fn state(&self) -> &State {
        match self {
            Self::Window { update: Update { state, .. }, .. } | Self::Silence { state, .. } => state,
        }
    }

    pub fn changed(&self) -> bool {
        match self {
            Self::Window { update: Update { changed, .. }, .. } | Self::Silence { changed, .. } => *changed,
        }
    }
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}
