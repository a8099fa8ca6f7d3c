//! The sample rate and the gaps that a time column implies, weighed against the rate that the file states.

use loadsift_conventions::clock::{Clock, Pace, TIMED_TOLERANCE, is_near, steps_in_seconds};
use loadsift_conventions::names::quoted;
use loadsift_conventions::{Notice, Setting};
use serde::{Deserialize, Serialize};

use crate::moment::{self, DAY, Moment, Origin};
use crate::rate::{rate_of, roundest};

/// The steps from which a clock's pace is taken.
pub(crate) const TELLING_STEPS: usize = 100_000;
/// Day numbers that step by no more than a second. As seconds, they would mean 83 kHz or more.
const FINE_DAY_STEP: f64 = 1.2e-5;
/// The units in which clocks count, as multiples of one another.
pub(crate) const UNIT_RATIOS: [f64; 7] = [1.0, 1e-3, 1e-6, 1e-9, 60.0, 3600.0, DAY];

/// What a time column says about the sampling of its channels.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Timing {
    /// The name of the column.
    pub column: String,
    /// The rate, the time of each sample, and the gaps.
    pub clock: Clock,
    /// What the clock's seconds count from.
    pub origin: Origin,
    /// The seconds in the column's unit.
    pub seconds: f64,
    /// Whether the column gave no unit and may well not be in seconds, so that a stated rate should overrule it.
    pub doubtful: bool,
    /// The standard deviation of the steps between gaps, as a share of their mean. Rounding in print does not count.
    pub jitter: f64,
    /// In a block, whether a gap lies between its first sample and the last one of the block before.
    pub follows_gap: bool,
}

impl Timing {
    /// The notice that goes with a doubtful rate.
    pub fn doubt(&self) -> Option<Notice> {
        let (column, rate) = (quoted(&self.column), self.clock.rate());
        self.doubtful.then(|| {
            Notice::new(format!("{column} states no unit and was read as seconds, which gives {rate} Hz"))
                .with(Setting::TimeUnit.hint("if it is in ms, us or days"))
                .with(Setting::SampleRate.hint("if the rate is known"))
        })
    }

    /// Where a moment from another file lies on this clock, if the two can be compared. See [`Origin::seconds_to`].
    pub fn place(&self, moment: &Moment) -> Option<f64> {
        self.origin.seconds_to(moment, self.clock.time(0))
    }
}

/// How the stamps of a time column become times. The first block of a file settles it for the others.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Timebase {
    pub rate: f64,
    /// The seconds in the column's unit.
    seconds: f64,
    knows_unit: bool,
    pub doubtful: bool,
    /// Whether its stamps repeat.
    pub is_coarse: bool,
    origin: Origin,
    jitter: f64,
    pace: Pace,
    /// The last stamp of the block before.
    last: Option<f64>,
}

impl Timebase {
    /// What some stamps show, unless they never go forward. `unit` and `origin` are what is known beforehand.
    pub fn of(stamps: &[f64], unit: Option<f64>, origin: Option<Origin>) -> Option<Self> {
        let first = steps(stamps).position(|step| step > 0.0 && step.is_finite())?;
        let pace = Pace::of(steps(&stamps[first..]).take(TELLING_STEPS))?;
        let all = Steps::of(stamps, &pace);

        // The first and last ticks of a coarse clock are seen only in part.
        let last = stamps.windows(2).rposition(|pair| pair[1] > pair[0])?;
        let is_coarse = all.low == 0.0;
        let Steps { count, span, squares, low, high } =
            if is_coarse && first < last { Steps::of(&stamps[first + 1..last + 2], &pace) } else { all };
        let mean = span / count;
        let spread = (squares / count - (mean - pace.usual).powi(2)).max(0.0).sqrt();

        let start = stamps[first];
        let may_be_days = moment::first_day(start).is_some();
        let unit = unit.or(moment::epoch_unit(start)).or((may_be_days && mean < FINE_DAY_STEP).then_some(DAY));
        let seconds = unit.unwrap_or(1.0);
        let uncertainty = if is_coarse { (2.0 / count).min(1e-3) } else { ((high - low) / span).clamp(1e-6, 1e-4) };
        let interval = if runs_late(&stamps[first..], &pace, low, high) { pace.usual } else { mean };
        Some(Self {
            rate: roundest(rate_of(interval * seconds)?, uncertainty),
            seconds,
            knows_unit: unit.is_some(),
            doubtful: unit.is_none() && (!steps_in_seconds(mean) || may_be_days),
            is_coarse,
            origin: origin.unwrap_or_else(|| Origin::of_number(start, seconds)),
            jitter: if is_rounding(low, high) || (spread > 0.01 * mean && is_mostly_rounding(stamps)) {
                0.0
            } else {
                spread / mean
            },
            pace,
            last: None,
        })
    }

    /// The seconds between two stamps that differ.
    pub fn tick(&self) -> f64 {
        self.pace.usual * self.seconds
    }

    /// Whether two clocks tell of one rate.
    pub fn agrees_with(&self, rate: f64) -> bool {
        is_near(self.rate, rate)
    }

    /// Takes a stated rate where the stamps bear it out, or prove too little. Otherwise the measured one stays.
    pub fn weigh(&mut self, stated: f64, is_surely_time: bool) {
        // A header rounds its interval, so steady stamps know better. Unsteady ones vary from file to file.
        let tolerance = if self.is_coarse || self.jitter > 0.01 { TIMED_TOLERANCE } else { 1e-4 };
        let fits = |unit: &f64| (self.rate / unit / stated - 1.0).abs() <= tolerance;
        let unit = match self.knows_unit || is_default(stated) {
            true => Some(self.seconds).filter(|_| fits(&1.0)),
            false => UNIT_RATIOS.into_iter().find(fits).or_else(|| {
                (self.doubtful || (!is_surely_time && !self.agrees_with(stated))).then_some(self.rate / stated)
            }),
        };
        if let Some(seconds) = unit {
            (self.rate, self.seconds, self.doubtful) = (stated, seconds, false);
        }
    }

    /// The timing of the next stamps.
    pub fn timing(&mut self, column: &str, stamps: &[f64]) -> Timing {
        let before = std::mem::replace(&mut self.last, stamps.last().copied().filter(|last| last.is_finite()));
        Timing {
            column: column.to_owned(),
            clock: Clock::of_stamps(stamps, self.seconds, self.rate, &self.pace),
            origin: self.origin,
            seconds: self.seconds,
            doubtful: self.doubtful,
            jitter: self.jitter,
            follows_gap: stamps.first().zip(before).is_some_and(|(first, before)| self.pace.is_gap(first - before, 1)),
        }
    }
}

/// Programs that do not know their rate write 1.
pub(crate) fn is_default(stated: f64) -> bool {
    stated == 1.0
}

pub(crate) fn steps(values: &[f64]) -> impl Iterator<Item = f64> + Clone {
    values.windows(2).map(|pair| pair[1] - pair[0])
}

/// A quantile of the steps forward, from a bounded number of them.
pub(crate) fn quantile_step(values: &[f64], share: f64) -> Option<f64> {
    let mut forward: Vec<f64> = steps(values).filter(|&step| step > 0.0).take(TELLING_STEPS).collect();
    let rank = (forward.len().checked_sub(1)? as f64 * share) as usize;
    Some(*forward.select_nth_unstable_by(rank, f64::total_cmp).1)
}

/// Whether a logger that means to write once a digit now and then skips one, so that its rate is the one it means.
///
/// Rounding doubles steps too, but at even intervals.
fn runs_late(stamps: &[f64], pace: &Pace, low: f64, high: f64) -> bool {
    let is_double = |step: f64| (step / pace.usual).round() == 2.0;
    is_double(high) && is_rounding(low, high) && low > 0.0 && {
        let mut between = Vec::new();
        let mut last = None;
        for (place, step) in steps(stamps).take(TELLING_STEPS).enumerate() {
            if pace.is_gap(step, 1) {
                last = None;
            } else if is_double(step) {
                between.extend(last.replace(place).map(|last| place - last));
            }
        }
        between.iter().min().zip(between.iter().max()).is_some_and(|(least, most)| most - least > 1)
    }
}

/// Sums over the regular steps of a clock.
#[derive(Clone, Copy)]
struct Steps {
    count: f64,
    span: f64,
    /// Of each step less the usual one.
    squares: f64,
    low: f64,
    high: f64,
}

impl Steps {
    fn of(times: &[f64], pace: &Pace) -> Self {
        let mut sums = Self { count: 0.0, span: 0.0, squares: 0.0, low: f64::MAX, high: 0.0 };
        for step in steps(times).filter(|step| (pace.least..=pace.longest).contains(step)) {
            sums.count += 1.0;
            sums.span += step;
            sums.squares += (step - pace.usual).powi(2);
            sums.low = if step < sums.low { step } else { sums.low };
            sums.high = if step > sums.high { step } else { sums.high };
        }
        sums
    }
}

/// Whether the least and greatest step are neighbours in some decimal place, as 0.0003 and 0.0004 are.
fn is_rounding(low: f64, high: f64) -> bool {
    let whole = |value: f64| (value - value.round()).abs() < 1e-3;
    whole((high - low).log10()) && whole(low / (high - low))
}

/// The same for all but a few steps, since the last printed digit changes its place where the stamps gain a digit.
fn is_mostly_rounding(stamps: &[f64]) -> bool {
    quantile_step(stamps, 0.02).zip(quantile_step(stamps, 0.98)).is_some_and(|(low, high)| is_rounding(low, high))
}
