//! Follows a stream's time column, for gaps and for a change of rate.
//!
//! The first stamps set the [`Pace`]. They are themselves looked at once it is known, which is before the first window
//! is complete.

use loadsift_conventions::clock::{Pace, other_rate, steps_in_seconds};

/// The steps from which the pace is taken.
const TELLING_STEPS: usize = 400;
/// Later steps that are still learnt from, if they may be rounding: two are enough to show that.
const LATE_STEPS: usize = 2;

/// The time of each sample of a block. A missing one is NaN.
#[derive(Clone, Copy, Debug)]
pub struct Stamps<'a> {
    /// In the column's own unit.
    pub values: &'a [f64],
    /// The seconds in that unit, where it is known.
    pub seconds: Option<f64>,
    /// Whether they come from a recording's clock, whose gaps and rate have been seen to.
    pub are_checked: bool,
}

impl<'a> Stamps<'a> {
    /// Those of a time column, as it comes.
    pub fn new(values: &'a [f64], seconds: Option<f64>) -> Self {
        Self { values, seconds, are_checked: false }
    }
}

/// A jump in time.
pub(super) struct Jump {
    /// The samples that have come since.
    pub samples_after: usize,
    pub seconds: f64,
}

#[derive(Clone, Debug)]
pub(super) struct Timekeeper {
    rate: f64,
    /// How many more stamps must come before the pace is trusted.
    awaited: usize,
    telling: Vec<f64>,
    pace: Option<Pace>,
    seconds: f64,
    /// Those of the latest samples, of which the first `checked` have no gap between them.
    stamps: Vec<f64>,
    checked: usize,
}

impl Timekeeper {
    pub fn new(rate: f64, window: usize) -> Self {
        let awaited = window.min(TELLING_STEPS);
        Self { rate, awaited, telling: Vec::new(), pace: None, seconds: 1.0, stamps: Vec::new(), checked: 0 }
    }

    /// Takes the stamps of the next samples, if they have any.
    pub fn extend(&mut self, stamps: Option<Stamps>) {
        let Some(Stamps { values, seconds, are_checked }) = stamps else { return self.keep_last(0) };
        let first_new = self.stamps.len().saturating_sub(1);
        self.stamps.extend(values);
        if are_checked {
            (self.pace, self.seconds) = (None, seconds.unwrap_or(1.0));
            return;
        }
        self.awaited = self.awaited.saturating_sub(values.len());

        let known = self.telling.len();
        for step in self.stamps[first_new..].windows(2).map(|pair| pair[1] - pair[0]) {
            let is_doubled = || self.pace.is_some_and(|pace| (step / pace.usual).round() == 2.0);
            let is_telling = match self.telling.len() {
                // A coarse clock tells nothing until it ticks.
                0 => step > 0.0,
                count if count < TELLING_STEPS => step.is_finite(),
                count if count < TELLING_STEPS + LATE_STEPS => is_doubled(),
                _ => break,
            };
            self.telling.extend(is_telling.then_some(step));
        }
        if self.awaited == 0 && (self.telling.len() > known || self.pace.is_none()) {
            self.pace = Pace::of(self.telling.iter().copied());
            self.seconds = seconds.unwrap_or_else(|| self.likely_unit());
        }
    }

    /// The first gap that has not been told yet.
    pub fn next_gap(&mut self) -> Option<Jump> {
        let pace = self.pace?;
        let mut last = self.stamps[..self.checked].iter().rposition(|stamp| stamp.is_finite());
        for at in self.checked..self.stamps.len() {
            self.checked = at + 1;
            if !self.stamps[at].is_finite() {
                continue;
            }
            if let Some(before) = last.replace(at)
                && let elapsed = self.stamps[at] - self.stamps[before]
                && pace.is_gap(elapsed, at - before)
            {
                return Some(Jump { samples_after: self.stamps.len() - at, seconds: elapsed * self.seconds });
            }
        }
        None
    }

    /// The rate of the latest `samples`, if that is surely not the model's.
    pub fn other_rate(&self, samples: usize) -> Option<f64> {
        let stamps = &self.stamps[self.stamps.len().saturating_sub(samples)..];
        let (first, last) = (stamps.iter().position(|t| t.is_finite())?, stamps.iter().rposition(|t| t.is_finite())?);
        let scatter = self.pace?.longest * self.seconds;
        other_rate(last - first, (stamps[last] - stamps[first]) * self.seconds, self.rate, scatter)
    }

    /// The time in seconds of the first of the latest `samples`.
    pub fn time_of_first(&self, samples: usize) -> Option<f64> {
        let stamp = self.stamps[self.stamps.len().checked_sub(samples)?];
        stamp.is_finite().then_some(stamp * self.seconds)
    }

    /// Forgets all stamps but the latest `count`.
    pub fn keep_last(&mut self, count: usize) {
        let spare = self.stamps.len().saturating_sub(count);
        self.stamps.drain(..spare);
        self.checked = self.checked.saturating_sub(spare);
    }

    /// Stamps that cannot be seconds are taken to be right at first, so that a later change still shows.
    fn likely_unit(&self) -> f64 {
        let regular = self.telling.iter().filter(|&&step| self.pace.is_some_and(|pace| !pace.is_gap(step, 1)));
        let mean = regular.clone().sum::<f64>() / regular.count().max(1) as f64;
        if steps_in_seconds(mean) { 1.0 } else { (self.rate * mean).recip() }
    }
}
