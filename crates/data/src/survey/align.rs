//! Brings the channels of a recording onto the clock of the fastest.

use std::ops::Range;

use loadsift_conventions::clock::{Clock, Pace, is_near, same_rate};
use loadsift_conventions::names::quoted;
use loadsift_formats::{Channel, SignalFile};

use crate::error::Cause;
use crate::hold::Hold;

/// How some channels lie on the samples of one of them.
pub(super) struct Alignment {
    /// For each, how it is held, unless it was sampled together with that one.
    pub holds: Vec<Option<Hold>>,
    /// The samples at which all have values.
    pub covered: Range<usize>,
}

/// The first of the fastest channels. Rates that timestamps give are never quite equal.
pub(super) fn fastest<'a>(channels: &[&'a Channel]) -> Option<&'a Channel> {
    let rate = |channel: &Channel| channel.sample_rate.unwrap_or(1.0) / rows_per_value(channel).unwrap_or(1.0);
    let is_faster = |one: &Channel, best: &Channel| {
        one.sample_rate.is_some() == best.sample_rate.is_some()
            && rate(one) > rate(best)
            && !same_rate(rate(one), rate(best))
    };
    channels.iter().copied().reduce(|best, one| if is_faster(one, best) { one } else { best })
}

impl Alignment {
    /// That of `channels` with `base`, which has this `clock`.
    pub fn of(file: &SignalFile, channels: &[&Channel], base: &Channel, clock: &Clock) -> Result<Self, Cause> {
        let (mut holds, mut covered) = (Vec::new(), 0..base.samples.len());
        for &channel in channels {
            let (hold, own) = match own_clock(file, channel, base) {
                Some(own) => {
                    clock.check_rises().and(own.check_rises()).map_err(Cause::ClockGoesBack)?;
                    let own_samples = covered_by(channel, &own, base, clock)?;
                    (Some(Hold::Timed(own)), own_samples)
                }
                // Writing may have stopped between two channels.
                None if channel.samples.len() != base.samples.len() && !file.cut_short => {
                    return Err(Cause::UnlikeChannels { first: describe(base), other: describe(channel) });
                }
                None => {
                    let rows = rows_per_value(channel).filter(|_| rows_per_value(base).is_none());
                    (rows.map(|rows| Hold::Sparse { rows }), 0..channel.samples.len())
                }
            };
            holds.push(hold);
            covered = covered.start.max(own.start)..covered.end.min(own.end);
        }
        Ok(Self { holds, covered })
    }

    /// The rate of each channel that is slower than `rate`.
    pub fn slower_rates(&self, rate: f64) -> impl Iterator<Item = Option<f64>> {
        let own = move |hold: &Hold| match hold {
            Hold::Timed(clock) => clock.rate(),
            Hold::Sparse { rows } => rate / rows,
        };
        self.holds.iter().map(move |hold| hold.as_ref().map(own).filter(|&own| !is_near(own, rate)))
    }
}

/// The clock of a channel that was not sampled together with `base`. Without a time column, both start together.
fn own_clock(file: &SignalFile, channel: &Channel, base: &Channel) -> Option<Clock> {
    let (rate, base_rate) = channel.sample_rate.zip(base.sample_rate)?;
    if channel.time_column == base.time_column && same_rate(rate, base_rate) {
        return None;
    }
    Some(match (file.timing_of(channel), file.timing_of(base)) {
        (Some(own), Some(of_base)) => own.clock.shifted(own.origin.offset - of_base.origin.offset),
        (Some(own), None) => own.clock.shifted(-own.clock.time(0)),
        (None, of_base) => Clock::even(rate).shifted(of_base.map_or(0.0, |timing| timing.clock.time(0))),
    })
}

/// The samples of `base` that lie within a step of the values of `channel`.
fn covered_by(channel: &Channel, own: &Clock, base: &Channel, clock: &Clock) -> Result<Range<usize>, Cause> {
    let (step, samples) = (own.rate().recip(), base.samples.len());
    let (from, to) = (own.time(0), own.time(channel.samples.len()));
    let covered = clock.sample_at(from - step, samples)..clock.sample_at(to + step, samples);
    let period =
        |channel: &Channel, from: f64, to: f64| format!("{} runs from {from:.3} to {to:.3} s", quoted(&channel.name));
    if covered.is_empty() {
        let first = period(base, clock.time(0), clock.time(samples));
        return Err(Cause::UnlikeChannels { first, other: period(channel, from, to) });
    }
    Ok(covered)
}

/// For a column that has a value only now and then, the usual number of rows from one to the next.
fn rows_per_value(channel: &Channel) -> Option<f64> {
    let samples = &channel.samples;
    samples.iter().take(3).find(|value| value.is_nan())?;
    let filled: Vec<usize> = (0..samples.len()).filter(|&row| !samples[row].is_nan()).collect();
    let pace = Pace::of(filled.windows(2).map(|pair| (pair[1] - pair[0]) as f64))?;
    let rows = (filled[filled.len() - 1] - filled[0]) as f64 / (filled.len() - 1) as f64;
    (pace.usual >= 2.0).then_some(rows)
}

fn describe(channel: &Channel) -> String {
    let rate = channel.sample_rate.map(|rate| format!(" at {rate} Hz")).unwrap_or_default();
    format!("{} has {} samples{rate}", quoted(&channel.name), channel.samples.len())
}
