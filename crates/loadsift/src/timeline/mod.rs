//! What a machine did and when: the debounced states of a recording, and the time spent in each.
//!
//! The states are those that the [live engine](crate::live) would go through. It must wait a few windows before it
//! believes in a change; here each change is dated back to the first window that showed it. A gap ends a stretch, and
//! the debounce starts afresh after it. Only the windows' verdicts are needed, and none of the samples.

mod totals;

use loadsift_runtime::live::{Debouncer, Settings, State};
use loadsift_runtime::{About, Answer, WindowVerdict};
use serde::Serialize;

pub use self::totals::{Total, totals};
use crate::error::Result;

/// Times are given to this many parts of a second, which hides the rounding errors of their sums.
const TICKS: f64 = 1e6;

/// An unbroken span of time in one state.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Stretch {
    /// Its start, in seconds on the recording's clock.
    pub from: f64,
    /// Its end.
    pub to: f64,
    /// A class, the median of its windows' numbers, or why there is neither.
    pub state: State,
    /// Its length.
    pub seconds: f64,
    /// For a class, its mean probability over the windows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confidence: Option<f64>,
    /// For a number, the median ends of the windows' 90% intervals.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interval: Option<[f64; 2]>,
    /// For an alarm, the median of the windows' scores.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score: Option<f64>,
}

/// The stretches of one recording, from the verdicts on its windows by the model that `about` describes.
///
/// Of the settings, `debounce` and `deadband` apply.
pub fn timeline(about: &About, windows: &[WindowVerdict], settings: &Settings) -> Result<Vec<Stretch>> {
    let debouncer = Debouncer::new(about, &Settings { hop: None, ..settings.clone() })?;
    let mut stretches = Vec::new();
    for unbroken in windows.chunk_by(|_, next| !next.follows_gap) {
        let changes = changes(unbroken, debouncer.clone());
        let ends = changes.iter().skip(1).map(|(first, _)| *first).chain([unbroken.len()]);
        for ((first, state), end) in changes.iter().zip(ends) {
            let to = unbroken.get(end).map_or(unbroken[end - 1].end_time, |next| next.time);
            stretches.push(Stretch::of(state, &unbroken[*first..end], to));
        }
    }
    Ok(stretches)
}

/// The first window of each stretch, with the debouncer's state in it.
fn changes(windows: &[WindowVerdict], mut debouncer: Debouncer) -> Vec<(usize, State)> {
    let (mut changes, reach) = (Vec::<(usize, State)>::new(), debouncer.windows());
    for (at, window) in windows.iter().enumerate() {
        let state = debouncer.take(&window.verdict, window.is_flat);
        let first = match changes.last() {
            None => 0,
            Some((_, held)) if held == state => continue,
            Some((since, held)) => {
                // What set the state off lies among the windows that it is drawn from.
                let earliest = (at + 1).saturating_sub(reach).max(since + 1);
                (earliest..at).find(|&earlier| shows(&windows[earlier], state, held)).unwrap_or(at)
            }
        };
        changes.push((first, state.clone()));
    }
    changes
}

/// Whether a window by itself speaks for the `new` state. A number does if it is nearer to that than to the `old`.
fn shows(window: &WindowVerdict, new: &State, old: &State) -> bool {
    let own = State::of_window(&window.verdict, window.is_flat);
    match (own.number().zip(new.number()), old.number()) {
        (Some((own, new)), Some(old)) => (own - new).abs() < (own - old).abs(),
        (Some(_), None) => true,
        (None, _) => own == *new,
    }
}

impl Stretch {
    fn of(state: &State, windows: &[WindowVerdict], to: f64) -> Self {
        let (from, to) = (to_ticks(windows[0].time), to_ticks(to));
        let score = median(windows.iter().filter_map(|window| window.verdict.score));
        let mut stretch = Self {
            from,
            to,
            seconds: to_ticks(to - from),
            state: state.clone(),
            confidence: None,
            interval: None,
            score,
        };
        let trusted = || windows.iter().map(|window| &window.verdict).filter(|verdict| !verdict.unfamiliar);
        match state {
            State::Known(Answer::Class(class)) => {
                let chances: Vec<f64> = trusted().filter_map(|one| one.probabilities.as_ref()?.of(class)).collect();
                stretch.confidence = (!chances.is_empty()).then(|| chances.iter().sum::<f64>() / chances.len() as f64);
            }
            // The debouncer's number is that of the stretch's start. With hindsight, all of its windows have a say.
            State::Known(Answer::Number(held)) => {
                let number = median(trusted().filter_map(|one| one.prediction.number())).unwrap_or(*held);
                let [low, high] = [0, 1].map(|end| median(trusted().filter_map(|one| Some(one.interval?[end]))));
                stretch.state = State::Known(Answer::Number(number));
                stretch.interval = low.zip(high).map(Into::into);
            }
            State::NoSignal | State::Unfamiliar => {}
        }
        stretch
    }
}

fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<f64> = values.collect();
    values.sort_unstable_by(f64::total_cmp);
    Some(values[values.len().checked_sub(1)? / 2].midpoint(values[values.len() / 2]))
}

fn to_ticks(seconds: f64) -> f64 {
    (seconds * TICKS).round() / TICKS
}
