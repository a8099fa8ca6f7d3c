//! Tells time and index columns from signals, since a model must never learn from the time.

use crate::contents::{Column, Heading};
use crate::moment::{self, Origin};
use crate::names::{self, TimeName};
use crate::timing::{TELLING_STEPS, UNIT_RATIOS, quantile_step, steps};
use crate::{Channel, ReadOptions, TimeUnit};

/// Fewer values than this may rise evenly by chance.
const TELLING_LENGTH: usize = 6;
/// So many values from the top show whether a column could be an axis.
pub(crate) const PEEK: usize = 256;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Axis {
    Time {
        /// The seconds in its unit.
        unit: Option<f64>,
        origin: Option<Origin>,
        /// Whether more than its values speak for it.
        is_sure: bool,
    },
    Index,
}

/// Which of the columns of a block is the time, by its name, and the seconds in its unit where that is known.
///
/// A block of a stream may be too short for its values to tell.
pub fn time_column(columns: &[Channel], options: &ReadOptions) -> Option<(usize, Option<f64>)> {
    columns.iter().enumerate().find_map(|(index, column)| {
        let (said, in_name) = names::time_name(&column.name).unzip();
        let is_time = match &options.time {
            Some(time) => names::same_column(time, &column.name),
            None => said? == TimeName::Sure || (column.name == "t" || in_name?.is_some()) && rises(&column.samples),
        };
        let stated = options.time_unit.or(in_name.flatten()).map(|unit| unit.seconds);
        is_time.then(|| (index, stated.or_else(|| moment::epoch_unit(*column.samples.first()?))))
    })
}

/// Whether a column that is not wanted as a channel has to be read all the same. `top` holds its first values, which
/// only a column without a name needs.
pub(crate) fn may_give_time(column: &Column, top: &[f64], options: &ReadOptions) -> bool {
    let name = &column.own_name;
    column.is_given_time(options)
        || match column.heading {
            Heading::Signal => false,
            Heading::Clock(_) => true,
            Heading::Unnamed => top.len() > 1 && (mostly_rises(top) || are_whole(top) && top[0] == top[1]),
            Heading::Named | Heading::Variable => {
                let has_time_unit = column.channel.unit.as_deref().and_then(time_unit).is_some();
                has_time_unit || names::time_name(name).is_some() || names::time_part(name).is_some()
            }
        }
}

/// The kind of axis that each column is, if it is not a signal.
pub(crate) fn recognise(columns: &[Column], options: &ReadOptions) -> Vec<Option<Axis>> {
    let mut axes: Vec<_> = columns.iter().enumerate().map(|(place, one)| by_itself(one, place, options)).collect();
    let clock = axes.iter().position(|axis| matches!(axis, Some(Axis::Time { .. }))).map(|place| &columns[place]);
    let has_axis = axes.iter().any(Option::is_some);
    // Time has more names than can be listed. Under another, it comes first or keeps step with a known clock.
    for (place, (column, axis)) in columns.iter().zip(&mut axes).enumerate() {
        let values = &column.channel.samples;
        if axis.is_some() || !is_open(column) || options.names_channel(&column.channel.name) {
            continue;
        }
        let guess = Axis::Time { unit: options.time_unit.map(|unit| unit.seconds), origin: None, is_sure: false };
        if place == 0 && !has_axis && column.channel.unit.is_none() && is_line(values) {
            *axis = Some(if options.time_unit.is_some() { guess } else { Axis::Index });
        } else if clock.is_some_and(|clock| keeps_step(values, &clock.channel.samples)) || counts(values, 1.0) {
            *axis = Some(Axis::Index);
        }
    }
    axes
}

/// Whether nothing says what a column of a table measures.
fn is_open(column: &Column) -> bool {
    column.heading == Heading::Named && !has_other_unit(&column.channel) && !names::is_measurement(&column.own_name)
}

fn has_other_unit(channel: &Channel) -> bool {
    channel.unit.as_deref().is_some_and(|unit| names::measures(unit) && time_unit(unit).is_none())
}

fn time_unit(unit: &str) -> Option<(TimeUnit, Option<Origin>)> {
    let since = moment::counted_since(unit).map(|(unit, origin)| (unit, Some(origin)));
    since.or_else(|| Some((unit.parse().ok()?, None)))
}

fn by_itself(column: &Column, place: usize, options: &ReadOptions) -> Option<Axis> {
    let (name, values) = (column.own_name.as_str(), &column.channel.samples);
    let (stated, origin) = column.channel.unit.as_deref().and_then(time_unit).unzip();
    let (said, in_name) = names::time_name(name).unzip();
    let unit = options.time_unit.or(stated).or(in_name.flatten()).map(|unit| unit.seconds);
    let time = |is_sure| Some(Axis::Time { unit, origin: origin.flatten(), is_sure });
    match column.heading {
        Heading::Clock(origin) => return Some(Axis::Time { unit: Some(1.0), origin: Some(origin), is_sure: true }),
        _ if column.is_given_time(options) => return time(true),
        Heading::Signal => return None,
        _ if said == Some(TimeName::Sure) || origin.flatten().is_some() => return time(true),
        // Whoever names the time and the channels has left nothing to guess.
        _ if options.time.is_some() && options.names_channel(&column.channel.name) => return None,
        _ => {}
    }
    if column.heading == Heading::Unnamed || names::is_row_number(name) {
        let is_fine = || unit.is_some() || mean_step(values) < 1.0 || moment::epoch_unit(values[0]).is_some();
        return match rises_evenly(values) {
            true if is_fine() => time(false),
            true => Some(Axis::Index),
            false if column.heading == Heading::Unnamed => (place == 0 && counts(values, 0.99)).then_some(Axis::Index),
            false => are_whole(values).then_some(Axis::Index),
        };
    }
    // Beside other variables, `x` is the usual name of the signal itself.
    let said =
        said.filter(|_| !has_other_unit(&column.channel) && (column.heading != Heading::Variable || name != "x"));
    // A slow temperature `T` rises too, but not in even steps.
    let is_time = match said {
        Some(TimeName::Likely) => mostly_rises(values),
        None if stated.is_none() || column.heading == Heading::Variable => false,
        _ => rises_evenly(values) || (rises(values) && (unit.is_some() || name == "t")),
    };
    if is_time && (unit.is_some() || values.len() < 2 || !steps(values).all(|step| step == 1.0)) {
        return time(unit.is_some());
    }
    let is_index = match names::index_name(name) {
        Some(true) => rises(values) || counts(values, 0.9),
        Some(false) => counts(values, 0.9),
        None => false,
    };
    let is_date_part = names::time_part(name).is_some() && name.len() > 3 && are_whole(values);
    (is_time || is_index || is_date_part).then_some(Axis::Index)
}

fn mean_step(values: &[f64]) -> f64 {
    (values[values.len() - 1] - values[0]) / (values.len() - 1) as f64
}

pub(crate) fn are_whole(values: &[f64]) -> bool {
    values.iter().take(TELLING_STEPS).all(|value| value.fract() == 0.0 || value.is_nan())
}

/// Whether at least a `share` of the steps are 1. A counter may wrap, and an index may start again.
fn counts(values: &[f64], share: f64) -> bool {
    let values = &values[..values.len().min(TELLING_STEPS)];
    let allowed = ((1.0 - share) * values.len() as f64).ceil() as usize;
    values.len() >= TELLING_LENGTH
        && steps(values).filter(|&step| step != 1.0).nth(allowed).is_none()
        && are_whole(values)
}

/// Whether values never fall, and do not stay the same throughout.
pub(crate) fn rises(values: &[f64]) -> bool {
    steps(values).all(|step| step >= 0.0) && values.first() < values.last()
}

/// Whether values rise but for a rare fall, as those of a clock do that is set back or starts again.
pub(crate) fn mostly_rises(values: &[f64]) -> bool {
    let (mut up, mut down) = (0, 0);
    for step in steps(values).take(TELLING_STEPS) {
        (up, down) = (up + usize::from(step > 0.0), down + usize::from(step < 0.0));
        if down > 4 + up / 10 {
            return false;
        }
    }
    up > 20 * down && (up >= TELLING_LENGTH || rises(values))
}

/// Whether values rise as a clock's do: in like steps but for a few gaps, or along a line but for rounding and jitter.
pub(crate) fn rises_evenly(values: &[f64]) -> bool {
    if values.len() < TELLING_LENGTH || !rises(values) {
        return false;
    }
    let alike = quantile_step(values, 0.1).zip(quantile_step(values, 0.9)).is_some_and(|(low, high)| high < 1.6 * low);
    (alike && steps(values).all(|step| step > 0.0)) || is_line(values)
}

/// Whether rising values stay close to the straight line between their ends.
fn is_line(values: &[f64]) -> bool {
    values.len() >= TELLING_LENGTH && rises(values) && {
        let (step, tolerance) = (mean_step(values), 0.01 * (values[values.len() - 1] - values[0]));
        values.iter().enumerate().all(|(index, value)| (value - values[0] - index as f64 * step).abs() <= tolerance)
    }
}

/// Whether values tell the same time as a clock, if in another unit and from another start.
fn keeps_step(values: &[f64], clock: &[f64]) -> bool {
    values.len() == clock.len() && values.len() >= TELLING_LENGTH && rises(values) && {
        let (span, ratio) = (values[values.len() - 1] - values[0], mean_step(values) / mean_step(clock));
        let is_unit = |unit: &f64| [ratio * unit, ratio / unit].iter().any(|one| (one - 1.0).abs() < 0.01);
        let is_near =
            |(value, time): (&f64, &f64)| (value - values[0] - (time - clock[0]) * ratio).abs() <= 0.01 * span;
        UNIT_RATIOS.iter().any(is_unit) && values.iter().zip(clock).all(is_near)
    }
}
