//! The debounced state, which one odd window does not move.
//!
//! The first window sets it. A class then stands until none of the last few windows names it, and gives way to the
//! commonest of them. A number follows their median, in steps wider than a deadband. An unfamiliar window names no
//! class or number: it counts for the state "unfamiliar", which comes and goes as a class does.
//!
//! A window counts as many times as it costs to miss its class. So a class that costs three times as much as the
//! state takes over with a third of the windows.

use std::collections::VecDeque;
use std::fmt;
use std::time::Duration;

use serde::{Serialize, Serializer};

use super::cutter::Frame;
use super::settings::Settings;
use crate::about::About;
use crate::decision::MissCosts;
use crate::doubt::Detector;
use crate::error::Result;
use crate::verdict::{Answer, Verdict};

/// What the machine is taken to be doing. It is serialised as a class, a number, `"unfamiliar"` or `"no signal"`.
#[derive(Clone, Debug, PartialEq)]
pub enum State {
    /// No window has come yet, or the sensor is silent or stuck at one value.
    NoSignal,
    /// The last few windows are unlike the training data, so their answers are not to be trusted.
    Unfamiliar,
    /// The answer of the last few windows.
    Known(Answer),
}

/// The verdict on one window of a stream, and the state after it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Update {
    /// The window's first sample, counted from the start of the stream.
    pub start: u64,
    /// The time of that sample in seconds: by its stamp, or else from the start of the stream.
    pub time: f64,
    /// What the model says of this window alone.
    #[serde(flatten)]
    pub verdict: Verdict,
    /// The debounced state.
    pub state: State,
    /// Whether this window changed the state. The first one always does.
    pub changed: bool,
}

/// Keeps the state of one stream.
#[derive(Clone, Debug)]
pub struct Debouncer {
    windows: usize,
    deadband: Option<f64>,
    costs: MissCosts,
    recent: VecDeque<State>,
    stuck_for: usize,
    timeout: Duration,
    /// When the last window was judged, and the sample after it.
    last: Option<(Duration, u64)>,
    state: State,
}

impl Debouncer {
    /// A debouncer for the model that `about` describes, with no signal yet.
    pub fn new(about: &About, settings: &Settings) -> Result<Self> {
        let (windows, deadband) = (settings.debounce(about)?, settings.deadband()?);
        let (timeout, costs, recent) = (settings.timeout(about)?, about.miss_costs.clone(), VecDeque::new());
        Ok(Self { windows, deadband, costs, recent, stuck_for: 0, timeout, last: None, state: State::NoSignal })
    }

    /// Takes the verdict on the stream's next window, at the time `now`.
    pub fn follow(&mut self, frame: &Frame, verdict: Verdict, now: Duration) -> Update {
        let before = self.state.clone();
        self.take(&verdict, frame.is_flat());
        let end = frame.start.saturating_add(frame.channels.first().map_or(0, Vec::len) as u64);
        let changed = self.last.replace((now, end)).is_none() || self.state != before;
        Update { start: frame.start, time: frame.time, verdict, state: self.state.clone(), changed }
    }

    /// The state after one more verdict, with no regard to time.
    pub fn take(&mut self, verdict: &Verdict, is_flat: bool) -> &State {
        let latest = State::of_window(verdict, is_flat);
        if latest == State::NoSignal {
            self.stuck_for += 1;
            if self.stuck_for >= self.windows {
                self.silence();
            }
        } else {
            self.stuck_for = 0;
            if self.recent.len() == self.windows {
                self.recent.pop_front();
            }
            self.recent.push_back(latest.clone());
            self.state = if self.outweighs_state(&latest) { latest } else { self.settle(verdict) };
        }
        &self.state
    }

    /// How many windows the state is drawn from.
    pub fn windows(&self) -> usize {
        self.windows
    }

    /// The sample after the last window, if that window is longer ago than the timeout.
    pub fn silent_from(&self, now: Duration) -> Option<u64> {
        self.last.filter(|(then, _)| now.saturating_sub(*then) > self.timeout).map(|(_, end)| end)
    }

    /// Turns the state to [`State::NoSignal`], and forgets the windows before.
    pub fn silence(&mut self) {
        self.recent.clear();
        self.state = State::NoSignal;
    }

    /// The state after the last window.
    pub fn state(&self) -> &State {
        &self.state
    }

    /// Whether the last windows that name a class weigh as much as all of them would if they named the state.
    fn outweighs_state(&self, latest: &State) -> bool {
        matches!(latest, State::Known(Answer::Class(_)))
            && self.cost(latest) > self.cost(&self.state)
            && self.weight(latest) >= self.windows as f64 * self.cost(&self.state)
    }

    fn weight(&self, state: &State) -> f64 {
        self.recent.iter().filter(|other| *other == state).count() as f64 * self.cost(state)
    }

    fn cost(&self, state: &State) -> f64 {
        if let State::Known(Answer::Class(class)) = state { self.costs.of(class) } else { 1.0 }
    }

    fn settle(&self, latest: &Verdict) -> State {
        let mut numbers: Vec<f64> = self.recent.iter().filter_map(State::number).collect();
        numbers.sort_unstable_by(f64::total_cmp);
        match self.state.number() {
            None if self.recent.iter().rev().any(|state| *state == self.state) => self.state.clone(),
            _ if numbers.is_empty() => {
                let weighed = self.recent.iter().map(|state| (self.weight(state), state));
                weighed.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(&self.state, |(_, state)| state).clone()
            }
            None => State::Known(Answer::Number(numbers[numbers.len() / 2])),
            Some(_) if latest.unfamiliar => self.state.clone(),
            Some(held) => {
                // Of two middle values the nearer is taken, so that an odd second window does not count for half.
                let median = held.max(numbers[(numbers.len() - 1) / 2]).min(numbers[numbers.len() / 2]);
                let deadband = self.deadband.or(latest.interval.map(|[low, high]| (high - low) / 4.0));
                let has_moved = (median - held).abs() > deadband.unwrap_or(0.0);
                State::Known(Answer::Number(if has_moved { median } else { held }))
            }
        }
    }
}

impl State {
    /// How [`Self::NoSignal`] is written.
    pub const NO_SIGNAL: &str = "no signal";
    /// How [`Self::Unfamiliar`] is written.
    pub const UNFAMILIAR: &str = "unfamiliar";

    /// What one window shows by itself. A flat signal that training saw too, as from a machine at rest, is a signal.
    pub fn of_window(verdict: &Verdict, is_flat: bool) -> Self {
        let is_anomaly = verdict.score.is_some_and(|score| score > Detector::LIMIT);
        match (verdict.unfamiliar, is_flat) {
            (true, true) => Self::NoSignal,
            (true, false) => Self::Unfamiliar,
            (false, true) if is_anomaly => Self::NoSignal,
            (false, _) => Self::Known(verdict.prediction.clone()),
        }
    }

    /// The number, if it is one.
    pub fn number(&self) -> Option<f64> {
        if let Self::Known(answer) = self { answer.number() } else { None }
    }
}

impl fmt::Display for State {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoSignal => out.pad(Self::NO_SIGNAL),
            Self::Unfamiliar => out.pad(Self::UNFAMILIAR),
            Self::Known(answer) => answer.fmt(out),
        }
    }
}

impl Serialize for State {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Known(answer) => answer.serialize(serializer),
            Self::NoSignal | Self::Unfamiliar => serializer.collect_str(self),
        }
    }
}
