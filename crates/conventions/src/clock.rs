//! When samples were taken, and where some are missing.
//!
//! A file's time column and a stream's go by the same [`Pace`], so both are cut at the same gaps.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// Two stated rates this close are the same.
const STATED_TOLERANCE: f64 = 1e-3;
/// A rate that is measured from timestamps may be this far off, as that of a logger timed by software is.
pub const TIMED_TOLERANCE: f64 = 0.05;
/// A value of a slow channel stands for this many of its steps. After that, the channel is missing.
pub const HELD_STEPS: f64 = 3.0;
/// A step is a gap if it is this many times as long as nine in ten are,
const LONGEST_STEP: f64 = 1.5;
/// and lies this many times the width of the middle eight tenths from the median, which jitter does not reach.
const WIDEST_SCATTER: f64 = 3.0;

/// Whether two sample rates are within 0.1% of each other.
pub fn same_rate(a: f64, b: f64) -> bool {
    (a - b).abs() <= STATED_TOLERANCE * a.max(b)
}

/// Whether a rate that was measured from timestamps may stand for the `wanted` one.
pub fn is_near(rate: f64, wanted: f64) -> bool {
    (rate - wanted).abs() <= TIMED_TOLERANCE * wanted
}

/// Whether a time column with this mean step and no unit is taken to be in seconds. Few machines are sampled slower.
pub fn steps_in_seconds(mean_step: f64) -> bool {
    mean_step <= 0.999
}

/// The steps that a time column takes while no sample is missing, in its own unit.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
pub struct Pace {
    /// Nine in ten of the steps forward are no longer than this.
    pub usual: f64,
    /// A longer step is a gap.
    pub longest: f64,
    /// So is one below this, which is 0 unless jitter can put two stamps out of order.
    pub least: f64,
}

impl Pace {
    /// The pace that some steps show, unless none goes forward.
    pub fn of(steps: impl IntoIterator<Item = f64>) -> Option<Self> {
        let mut steps: Vec<f64> = steps.into_iter().filter(|step| step.is_finite()).collect();
        let mut forward: Vec<f64> = steps.iter().copied().filter(|&step| step > 0.0).collect();
        let usual = quantile(&mut forward, 0.9)?;
        let [low, median, high] = [0.1, 0.5, 0.9].map(|share| quantile(&mut steps, share).unwrap_or(usual));
        let scatter = WIDEST_SCATTER * (high - low);
        // Where a step is one unit of the last digit, rounding alone doubles one now and then.
        let is_one_digit = (usual.log10() - usual.log10().round()).abs() < 1e-3;
        let doubled = forward.iter().filter(|&&step| (step / usual).round() == 2.0).count();
        let longest = usual * (LONGEST_STEP + if is_one_digit && doubled > 1 { 1.0 } else { 0.0 });
        // A coarse clock repeats its stamps, which is no jitter.
        let scatter = if low == 0.0 { 0.0 } else { scatter };
        Some(Self { usual, longest: longest.max(median + scatter), least: (median - scatter).min(0.0) })
    }

    /// Whether samples are missing, if time moves by `elapsed` in so many `steps`.
    pub fn is_gap(&self, elapsed: f64, steps: usize) -> bool {
        elapsed < self.least || elapsed > self.longest * steps as f64
    }
}

fn quantile(values: &mut [f64], share: f64) -> Option<f64> {
    let rank = (values.len().checked_sub(1)? as f64 * share) as usize;
    Some(*values.select_nth_unstable_by(rank, f64::total_cmp).1)
}

/// The rate of `steps` steps in `seconds`, if that is surely not `rate`. The stamps are good to `scatter` seconds.
pub fn other_rate(steps: usize, seconds: f64, rate: f64, scatter: f64) -> Option<f64> {
    let expected = steps as f64 / rate;
    ((seconds - expected).abs() > TIMED_TOLERANCE * expected + scatter).then(|| steps as f64 / seconds)
}

/// The time of each sample of a recording, and the gaps that divide it into unbroken stretches.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Clock {
    rate: f64,
    /// Samples and their times, from sample 0. Those between them follow at the rate.
    ticks: Vec<(usize, f64)>,
    /// The first sample after each gap, which is also among the ticks.
    gaps: Vec<usize>,
    /// How far a time may be from its stamp, in seconds.
    scatter: f64,
}

/// Where a clock goes back.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Setback {
    /// The first sample after it.
    pub sample: usize,
    /// The time before.
    pub from: f64,
    /// The time after.
    pub to: f64,
}

impl Clock {
    /// A clock that starts at 0 and has no gaps.
    pub fn even(rate: f64) -> Self {
        Self { rate, ticks: vec![(0, 0.0)], gaps: Vec::new(), scatter: 0.0 }
    }

    /// The clock of a time column in units of `seconds`, at about `rate`. A missing stamp is passed over.
    pub fn of_stamps(stamps: &[f64], seconds: f64, rate: f64, pace: &Pace) -> Self {
        let mut known = stamps.iter().copied().enumerate().filter(|(_, stamp)| stamp.is_finite());
        let Some(first) = known.next() else { return Self::even(rate) };
        let step = (rate * seconds).recip();
        let (mut ticks, mut gaps) = (vec![(0, first.1 - first.0 as f64 * step)], Vec::new());
        let (mut last, mut tick) = (first, first);
        for (sample, stamp) in known {
            let is_gap = pace.is_gap(stamp - last.1, sample - last.0);
            if is_gap {
                gaps.push(sample);
            }
            if is_gap || (stamp - tick.1 - (sample - tick.0) as f64 * step).abs() > pace.longest {
                tick = (sample, stamp);
                ticks.push(tick);
            }
            last = (sample, stamp);
        }
        let ticks = ticks.into_iter().map(|(sample, stamp)| (sample, stamp * seconds)).collect();
        Self { rate, ticks, gaps, scatter: 2.0 * pace.longest * seconds }
    }

    /// Samples a second, leaving out the gaps.
    pub fn rate(&self) -> f64 {
        self.rate
    }

    /// The time of a sample, in seconds.
    pub fn time(&self, sample: usize) -> f64 {
        let (tick, time) = self.ticks[self.ticks.partition_point(|tick| tick.0 <= sample) - 1];
        time + (sample - tick) as f64 / self.rate
    }

    /// The nearest of the first `samples` to a time, the next one in a gap, or `samples` after the last.
    /// The clock must [rise](Self::check_rises).
    pub fn sample_at(&self, time: f64, samples: usize) -> usize {
        let time = time - 0.5 / self.rate;
        let next = self.ticks.partition_point(|tick| tick.1 < time);
        let Some(&(tick, since)) = next.checked_sub(1).map(|last| &self.ticks[last]) else { return 0 };
        let end = self.ticks.get(next).map_or(samples, |tick| tick.0.min(samples));
        tick.saturating_add(((time - since) * self.rate).ceil() as usize).min(end)
    }

    /// Finds the first sample at which time goes back, after which a time could mean two samples.
    pub fn check_rises(&self) -> Result<(), Setback> {
        let setback = |&sample: &usize| Setback { sample, from: self.time(sample - 1), to: self.time(sample) };
        self.gaps.iter().map(setback).find(|step| step.to < step.from).map_or(Ok(()), Err)
    }

    /// The same clock, so many seconds later.
    pub fn shifted(&self, seconds: f64) -> Self {
        Self { ticks: self.ticks.iter().map(|(sample, time)| (*sample, time + seconds)).collect(), ..self.clone() }
    }

    /// The first sample after each gap.
    pub fn gaps(&self) -> &[usize] {
        &self.gaps
    }

    /// The seconds from the sample before `sample` to that one.
    pub fn step_to(&self, sample: usize) -> f64 {
        self.time(sample) - self.time(sample.saturating_sub(1))
    }

    /// The unbroken stretches among the first `samples`.
    pub fn stretches(&self, samples: usize) -> impl Iterator<Item = Range<usize>> + Clone {
        let gaps = self.gaps[..self.gaps.partition_point(|&gap| gap < samples)].iter().copied();
        [0].into_iter().chain(gaps.clone()).zip(gaps.chain([samples])).map(|(start, end)| start..end)
    }

    /// The rate within an unbroken `span`, if that is surely not the clock's own.
    pub fn other_rate_in(&self, span: &Range<usize>) -> Option<f64> {
        let last = span.end.checked_sub(1)?;
        other_rate(last.checked_sub(span.start)?, self.time(last) - self.time(span.start), self.rate, self.scatter)
    }

    /// The clock of the samples in `span`, which are counted from 0 and keep their times.
    pub fn part(&self, span: &Range<usize>) -> Self {
        let ticks = |edge: usize| self.ticks.partition_point(|tick| tick.0 <= edge);
        let gaps = |edge: usize| self.gaps.partition_point(|&gap| gap <= edge);
        let last = span.end.saturating_sub(1).max(span.start);
        let later = self.ticks[ticks(span.start)..ticks(last)].iter().map(|(at, time)| (at - span.start, *time));
        Self {
            ticks: [(0, self.time(span.start))].into_iter().chain(later).collect(),
            gaps: self.gaps[gaps(span.start)..gaps(last)].iter().map(|gap| gap - span.start).collect(),
            ..*self
        }
    }

    /// Goes on from `sample` with the clock of the samples that follow.
    pub fn append(&mut self, sample: usize, next: &Self, follows_gap: bool) {
        self.ticks.extend(next.ticks.iter().map(|(at, time)| (sample + at, *time)));
        self.gaps.extend(follows_gap.then_some(sample).into_iter().chain(next.gaps.iter().map(|gap| sample + gap)));
        self.scatter = self.scatter.max(next.scatter);
    }

    /// The clock once it is known that the samples were taken at `rate`, whatever the stamps imply. Its gaps stay.
    pub fn overruled(&self, rate: f64) -> Self {
        if same_rate(rate, self.rate) {
            return Self { rate, ..self.clone() };
        }
        // Stamps at the wrong rate are most likely in the wrong unit.
        let tick = |sample: usize| (sample, self.time(sample) * self.rate / rate);
        let ticks = [0].iter().chain(&self.gaps).copied().map(tick).collect();
        Self { rate, ticks, gaps: self.gaps.clone(), scatter: 0.0 }
    }

    /// The clock of the first `samples` once each stretch has been resampled to `rate`, and their number then.
    pub fn resampled(&self, samples: usize, rate: f64) -> (Self, usize) {
        let converted = |samples: usize| (samples as f64 / (self.rate / rate)).round() as usize;
        let (mut ticks, mut gaps, mut length) = (Vec::new(), Vec::new(), 0);
        for stretch in self.stretches(samples) {
            gaps.extend((length > 0).then_some(length));
            let count = converted(stretch.len()).max(1);
            let own = self.part(&stretch).ticks.into_iter().map(|(at, time)| (converted(at), time));
            ticks.extend(own.filter(|(at, _)| *at < count).map(|(at, time)| (length + at, time)));
            length += count;
        }
        (Self { rate, ticks, gaps, scatter: self.scatter + rate.recip() }, length)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn clock(stamps: &[f64], rate: f64) -> Clock {
        Clock::of_stamps(stamps, 1.0, rate, &Pace::of(stamps.windows(2).map(|pair| pair[1] - pair[0])).unwrap())
    }

    /// A sum of four even draws, so nearly normal, with a standard deviation of 1.
    fn noise(at: usize) -> f64 {
        let draw = |k: usize| (((4 * at + k) as f64 * 12.9898).sin() * 43758.5453).rem_euclid(1.0) - 0.5;
        (0..4).map(draw).sum::<f64>() * 3f64.sqrt()
    }

    #[test]
    fn jitter_is_no_gap_but_an_hour_is() {
        let stamp = |at: usize| (at as f64 + 0.3 * noise(at)) / 1000.0 + if at < 7000 { 118.0 } else { 3718.0 };
        let clock = clock(&(0..20_000).map(stamp).collect::<Vec<_>>(), 1000.0);
        assert_eq!(clock.stretches(20_000).collect::<Vec<_>>(), [0..7000, 7000..20_000]);
        assert!((clock.time(9000) - 3727.0).abs() < 0.005 && clock.other_rate_in(&(0..64)).is_none());
    }

    #[test]
    fn steps_that_rounding_doubles_are_no_gaps() {
        let stamps: Vec<f64> = (0..5000).map(|at| (f64::from(at) * 1.02).round() / 1000.0).collect();
        assert_eq!(clock(&stamps, 980.4).gaps(), []);
    }

    #[test]
    fn a_part_and_a_resampled_clock_keep_times_and_gaps() {
        let stamps: Vec<f64> = (0..100).map(|at| f64::from(at) / 8.0 + if at < 41 { 0.0 } else { 60.0 }).collect();
        let (whole, part) = (clock(&stamps, 8.0), clock(&stamps, 8.0).part(&(30..50)));
        assert_eq!((part.gaps(), part.time(0), part.time(11)), (&[11][..], stamps[30], stamps[41]));
        let (halved, length) = whole.resampled(100, 4.0);
        assert_eq!((halved.gaps(), halved.time(21), length), (&[21][..], stamps[41], 51));
    }

    #[test]
    fn a_time_finds_its_sample_across_a_gap() {
        let stamps: Vec<f64> = (0..100).map(|at| f64::from(at) / 8.0 + if at < 40 { 118.0 } else { 178.0 }).collect();
        let found = [0.0, 118.0, 119.01, 150.0, 184.0, 1e9].map(|time| clock(&stamps, 8.0).sample_at(time, 100));
        assert_eq!(found, [0, 0, 8, 40, 48, 100]);
    }

    #[test]
    fn a_change_of_rate_shows_in_its_own_stretch() {
        let stamp = |at: i32| f64::from(at.min(4000)) / 1000.0 + f64::from((at - 4000).max(0)) / 1600.0;
        let clock = clock(&(0..5000).map(stamp).collect::<Vec<_>>(), 1000.0);
        assert_eq!(clock.other_rate_in(&(3000..3600)), None);
        assert!((clock.other_rate_in(&(4200..4800)).unwrap() - 1600.0).abs() < 20.0);
    }
}
