//! From the readings of a measured target to its value at every sample.

use std::collections::HashSet;

use loadsift_conventions::Notice;
use loadsift_conventions::clock::Pace;

use super::target::MOST_NUMBERED_CLASSES;
use crate::course::Step;

/// Readings further apart than this many of their longest usual steps have a hole between them.
const BRIDGED_STEPS: f64 = 3.0;
/// The line through a reading is drawn in this many steps.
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
    /// The longest pause that two readings fill between them.
    pub bridge: f64,
    /// How long one holds on a side where it has no neighbour so near.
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
///
/// Each reading speaks for the time that is nearest to it, and is the mean of that time, as a scale's or a meter's
/// often is. A line from reading to reading would smear every change over its neighbours.
pub(crate) fn steps(readings: &[Reading], reach: Reach, sample_at: impl Fn(f64) -> usize) -> Vec<Step> {
    let mut steps = vec![(0, f64::NAN)];
    let mut hold = |from: f64, value: f64| {
        let sample = sample_at(from);
        steps.pop_if(|last| last.0 >= sample);
        steps.push((sample, value));
    };
    for (index, this) in readings.iter().enumerate() {
        let before = readings[..index].last().filter(|before| this.from - before.to <= reach.bridge);
        let after = readings.get(index + 1).filter(|after| after.from - this.to <= reach.bridge);
        let start = before.map_or(this.from - reach.margin, |before| before.to.midpoint(this.from));
        let end = after.map_or(this.to + reach.margin, |after| this.to.midpoint(after.from));
        let slope = before.zip(after).map_or(0.0, |(before, after)| this.slope_between(before, after));
        let count = if slope == 0.0 { 1 } else { STEPS_IN_A_LINE };
        for step in 0..count {
            let [from, middle] = [0.0, 0.5].map(|part| start + (end - start) / count as f64 * (step as f64 + part));
            hold(
                from,
                if count == 1 { this.value } else { this.value + slope * (middle - this.from.midpoint(this.to)) },
            );
        }
        if after.is_none() {
            hold(end, f64::NAN);
        }
    }
    steps
}

impl Reading {
    /// The gentler of the slopes to its neighbours, which overshoots neither. One that held for a time has none.
    fn slope_between(&self, before: &Self, after: &Self) -> f64 {
        let left = (self.value - before.value) / (self.from - before.from);
        let right = (after.value - self.value) / (after.to - self.to);
        let is_a_moment = before.to < self.from && self.to < after.from && self.to - self.from < self.from - before.to;
        if is_a_moment && left * right > 0.0 { left.abs().min(right.abs()).copysign(left) } else { 0.0 }
    }
}
