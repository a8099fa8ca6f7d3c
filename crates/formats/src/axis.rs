//! Tells time and index columns from signals, and finds the sample rate that a time column implies.

use loadsift_conventions::clock::{Clock, Pace, steps_in_seconds};
use loadsift_conventions::{Notice, Setting};
use serde::{Deserialize, Serialize};

use crate::names::{self, TimeName};
use crate::{Channel, ReadOptions, TimeUnit};

/// Fewer values than this may rise evenly by chance.
const TELLING_LENGTH: usize = 6;
/// The steps from which a clock's pace is taken.
const TELLING_STEPS: usize = 100_000;

/// What a file's time column says about its sampling.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Timing {
    /// The name of the column.
    pub column: String,
    /// The rate, the time of each sample, and the gaps.
    pub clock: Clock,
    /// The seconds in its unit.
    pub seconds: f64,
    /// Whether the column gave no unit and may well not be in seconds, so that a stated rate should overrule it.
    pub doubtful: bool,
    /// The standard deviation of the steps between gaps, as a share of their mean. Rounding in print does not count.
    pub jitter: f64,
}

impl Timing {
    /// The notice that goes with a doubtful rate.
    pub fn doubt(&self) -> Option<Notice> {
        let (column, rate) = (names::quoted(&self.column), self.clock.rate());
        self.doubtful.then(|| {
            Notice::new(format!("{column} states no unit and was read as seconds, which gives {rate} Hz"))
                .with(Setting::TimeUnit.hint("if it is in ms, us or days"))
                .with(Setting::SampleRate.hint("if the rate is known"))
        })
    }
}

/// Which of the columns of a block is the time, by its name, and the seconds in its unit where that is known.
///
/// A block of a stream may be too short for its values to tell.
pub fn time_column(columns: &[Channel], options: &ReadOptions) -> Option<(usize, Option<f64>)> {
    columns.iter().enumerate().find_map(|(index, column)| {
        let (said, in_name) = names::time_name(&column.name)?;
        let is_time = said == TimeName::Sure || (column.name == "t" || in_name.is_some()) && rises(&column.samples);
        let stated = options.time_unit.or(in_name).map(|unit| unit.seconds);
        is_time.then(|| (index, stated.or_else(|| epoch_unit(*column.samples.first()?))))
    })
}

/// The seconds in the unit of a stamp that counts from 1970.
fn epoch_unit(stamp: f64) -> Option<f64> {
    [(1e17, 1e-9), (1e14, 1e-6), (1e11, 1e-3), (1e9, 1.0)].into_iter().find(|unit| stamp > unit.0).map(|unit| unit.1)
}

/// What is known of a column before its values are looked at.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Heading {
    Named,
    Unnamed,
    /// Dates or clock times, as seconds.
    Clock,
    /// Known not to be an axis.
    Signal,
}

impl Heading {
    /// Where each variable was stored for its own sake, only its name can make it an axis.
    pub fn of_variable(name: &str) -> Self {
        // Beside other variables, `x` is the usual name of the signal itself.
        let may_be_axis = (names::time_name(name).is_some() && name != "x") || names::is_index(name);
        if may_be_axis { Self::Named } else { Self::Signal }
    }
}

pub(crate) enum Axis {
    Time(Option<Timing>),
    Index,
}

/// The kind of axis that a column is, if it is not a signal. `name` is its own name, without any path.
pub(crate) fn recognise(name: &str, heading: Heading, column: &Channel, options: &ReadOptions) -> Option<Axis> {
    let values = &column.samples;
    let time = |unit: Option<TimeUnit>| Some(Axis::Time(timing(column, unit)));
    let counts = || values.len() > 1 && steps(values).all(|step| step == 1.0);
    match heading {
        Heading::Signal => None,
        Heading::Clock => time(Some(TimeUnit { seconds: 1.0 })),
        Heading::Unnamed if !rises_evenly(values) => None,
        Heading::Unnamed if options.time_unit.is_none() && mean_step(values) >= 1.0 => Some(Axis::Index),
        Heading::Unnamed => time(options.time_unit),
        Heading::Named => {
            let in_units_row = column.unit.as_deref().and_then(|unit| unit.parse().ok());
            let other_unit = column.unit.is_some() && in_units_row.is_none();
            let (said, in_name) = names::time_name(name).unzip();
            let unit = options.time_unit.or(in_units_row).or(in_name.flatten());
            let maybe_time = (said.is_some() && !other_unit) || in_units_row.is_some();
            // A slow temperature `T` rises too, but not in even steps.
            let rises_as_time = || rises_evenly(values) || (rises(values) && (unit.is_some() || name == "t"));
            if said == Some(TimeName::Sure) {
                time(unit)
            } else if maybe_time && rises_as_time() {
                if unit.is_none() && counts() { Some(Axis::Index) } else { time(unit) }
            } else {
                let from_start = values.len() >= TELLING_LENGTH && matches!(values[0], 0.0 | 1.0);
                let from_start = from_start && !names::is_measurement(name);
                ((names::is_index(name) && rises(values)) || (from_start && counts())).then_some(Axis::Index)
            }
        }
    }
}

fn steps(values: &[f64]) -> impl Iterator<Item = f64> + Clone {
    values.windows(2).map(|pair| pair[1] - pair[0])
}

fn mean_step(values: &[f64]) -> f64 {
    (values[values.len() - 1] - values[0]) / (values.len() - 1) as f64
}

/// Whether values never fall, and do not stay the same throughout.
pub(crate) fn rises(values: &[f64]) -> bool {
    steps(values).all(|step| step >= 0.0) && values.first() < values.last()
}

/// Whether values rise as a clock's do: in like steps but for a few gaps, or along a line but for rounding and jitter.
fn rises_evenly(values: &[f64]) -> bool {
    if values.len() < TELLING_LENGTH || !rises(values) {
        return false;
    }
    let alike = quantile_step(values, 0.1).zip(quantile_step(values, 0.9)).is_some_and(|(low, high)| high < 1.6 * low);
    (alike && steps(values).all(|step| step > 0.0)) || is_line(values)
}

/// Whether rising values stay close to the straight line between their ends.
pub(crate) fn is_line(values: &[f64]) -> bool {
    values.len() >= TELLING_LENGTH && rises(values) && {
        let (step, tolerance) = (mean_step(values), 0.01 * (values[values.len() - 1] - values[0]));
        values.iter().enumerate().all(|(index, value)| (value - values[0] - index as f64 * step).abs() <= tolerance)
    }
}

/// A quantile of the steps forward, from a bounded number of them.
pub(crate) fn quantile_step(values: &[f64], share: f64) -> Option<f64> {
    let mut forward: Vec<f64> = steps(values).filter(|&step| step > 0.0).take(TELLING_STEPS).collect();
    let rank = (forward.len().checked_sub(1)? as f64 * share) as usize;
    Some(*forward.select_nth_unstable_by(rank, f64::total_cmp).1)
}

pub(crate) fn timing(column: &Channel, unit: Option<TimeUnit>) -> Option<Timing> {
    let times = &column.samples;
    let begins = steps(times).position(|step| step > 0.0)?;
    let pace = Pace::of(steps(&times[begins..]).take(TELLING_STEPS))?;
    let (usual, all) = (pace.usual, Steps::of(times, &pace));

    // A coarse clock repeats its stamps, and its first and last ticks are seen only in part.
    let (first, last) =
        (steps(times).position(|step| step > 0.0 && step.is_finite())?, times.windows(2).rposition(|t| t[1] > t[0])?);
    let coarse = first < last && all.low == 0.0;
    let Steps { count, span, squares, low, high } =
        if coarse { Steps::of(&times[first + 1..last + 2], &pace) } else { all };
    let mean = span / count;
    let spread = (squares / count - (mean - usual).powi(2)).max(0.0).sqrt();

    let start = times[first];
    let seconds = unit.map(|unit| unit.seconds).or(epoch_unit(start));
    let spreadsheet_days = (36_526.0..73_051.0).contains(&start);
    let uncertainty = if coarse { (2.0 / count).min(1e-3) } else { ((high - low) / span).clamp(1e-6, 1e-4) };
    let rate = roundest(rate_of(mean * seconds.unwrap_or(1.0))?, uncertainty);
    Some(Timing {
        column: column.name.clone(),
        clock: Clock::of_stamps(times, seconds.unwrap_or(1.0), rate, &pace),
        seconds: seconds.unwrap_or(1.0),
        doubtful: seconds.is_none() && (!steps_in_seconds(mean) || spreadsheet_days),
        jitter: if is_rounding(low, high) { 0.0 } else { spread / mean },
    })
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
        // A step that rounding may have doubled is no gap, but it may as well be a lost sample.
        let longest = if pace.least < 0.0 { pace.longest } else { pace.longest.min(1.75 * pace.usual) };
        let mut sums = Self { count: 0.0, span: 0.0, squares: 0.0, low: f64::MAX, high: 0.0 };
        for step in steps(times).filter(|step| (pace.least..=longest).contains(step)) {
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

/// The rate for a sample interval: 50000 for 2e-5, where division gives 49999.99999999999.
pub(crate) fn rate_of(interval: f64) -> Option<f64> {
    let rate = interval.recip();
    (rate.is_finite() && rate > 0.0).then(|| roundest(rate, 0.0))
}

/// The number of fewest digits within a relative `uncertainty` of `value`.
fn roundest(value: f64, uncertainty: f64) -> f64 {
    let mut rounded = (0..6).filter_map(|decimals| format!("{value:.decimals$e}").parse::<f64>().ok());
    rounded.find(|round| (round / value - 1.0).abs() <= uncertainty.max(1e-9)).unwrap_or(value)
}
