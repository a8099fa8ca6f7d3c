//! From the readings of a measured target to its value at every sample.

use std::collections::HashSet;

use loadsift_conventions::Notice;
use loadsift_conventions::clock::Pace;

use super::target::MOST_NUMBERED_CLASSES;
use crate::course::Step;

/// Readings further apart than this many of their longest usual steps have a hole between them.
const BRIDGED_STEPS: f64 = 3.0;
/// The line between two readings is drawn in this many steps.
const STEPS_IN_A_LINE: usize = 16;
/// A number of nines that lies this many times the range of the others beyond them is an instrument's "no reading".
const SENTINEL_RANGES: f64 = 10.0;

/// A value, and when it held. The times are seconds or samples.
#[derive(Clone, Copy)]
pub(crate) struct Reading {
    pub from: f64,
    pub to: f64,
    pub value: f64,
}

/// How far a reading speaks for the time around it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Reach {
    /// The longest pause across which two readings are joined by a line.
    pub bridge: f64,
    /// How long one holds on a side where it is not joined.
    pub margin: f64,
}

impl Reach {
    /// That of readings that were taken now and then.
    pub fn of_samples(readings: &[Reading]) -> Self {
        let pauses = readings.windows(2).map(|pair| pair[1].from - pair[0].to);
        let reach = |pace: Pace| Self { bridge: BRIDGED_STEPS * pace.longest, margin: pace.usual / 2.0 };
        Pace::of(pauses).map(reach).unwrap_or_default()
    }
}

/// Whether numbers were measured, as opposed to being codes or set points.
pub(crate) fn is_measured(readings: &[Reading]) -> bool {
    let mut distinct = HashSet::new();
    let are_many =
        readings.iter().any(|one| distinct.insert(one.value.to_bits()) && distinct.len() > MOST_NUMBERED_CLASSES);
    are_many || (distinct.len() > 2 && readings.iter().any(|one| one.value.fract() != 0.0))
}

/// Takes out the likes of -9999, and says so.
pub(crate) fn drop_sentinels(readings: &mut Vec<Reading>, name: &str) -> Option<Notice> {
    let is_nines = |value: f64| value.abs() >= 999.0 && value.abs().to_string().chars().all(|c| "9.".contains(c));
    let others = readings.iter().map(|one| one.value).filter(|&value| !is_nines(value));
    let (low, high) = others.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
    let plausible = low - SENTINEL_RANGES * (high - low)..=high + SENTINEL_RANGES * (high - low);
    let is_sentinel = |one: &Reading| low < high && !plausible.contains(&one.value) && is_nines(one.value);
    let first = readings.iter().find(|one| is_sentinel(one))?.value;
    readings.retain(|one| !is_sentinel(one));
    Some(format!("{first} in {name} was taken to mean that there is no reading").into())
}

/// The steps from sample 0 on, which are NaN where nothing is known. `readings` are in order.
pub(crate) fn steps(readings: &[Reading], reach: Reach, sample_at: impl Fn(f64) -> usize) -> Vec<Step> {
    let mut steps = vec![(0, f64::NAN)];
    let mut hold = |from: f64, value: f64| {
        let sample = sample_at(from);
        steps.pop_if(|last| last.0 >= sample);
        steps.push((sample, value));
    };
    let mut is_joined = false;
    for (index, this) in readings.iter().enumerate() {
        hold(if is_joined { this.from } else { this.from - reach.margin }, this.value);
        let next = readings.get(index + 1).filter(|next| next.from - this.to <= reach.bridge);
        is_joined = next.is_some();
        match next {
            None => hold(this.to + reach.margin, f64::NAN),
            Some(next) if next.from > this.to => {
                for step in 0..STEPS_IN_A_LINE {
                    let [start, middle] = [0.0, 0.5].map(|part| (step as f64 + part) / STEPS_IN_A_LINE as f64);
                    hold(this.to + start * (next.from - this.to), this.value + middle * (next.value - this.value));
                }
            }
            Some(_) => {}
        }
    }
    steps
}
