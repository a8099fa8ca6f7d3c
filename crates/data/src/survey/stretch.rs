//! One recording within a file.

use std::ops::Range;

use loadsift_formats::TimeKind;

use crate::error::Cause;
use crate::find::{Entry, Extent};
use crate::label::{Label, Timescale};
use crate::options::StartFrom;

/// A clock that starts within this many steps of 0 is taken to start there.
const STEPS_FROM_ZERO: f64 = 1.5;

pub(super) struct Stretch {
    pub span: Range<usize>,
    /// Its row, counted from 1, in a table with a signal in each.
    pub row: Option<usize>,
    pub label: Option<Label>,
    pub group: Option<String>,
}

/// What the seconds of these entries count from: the one reading under which they all lie within their file.
pub(super) fn start_from<'a>(
    entries: impl Iterator<Item = &'a Entry> + Clone,
    file: &Timescale,
) -> Result<StartFrom, Cause> {
    let (first, last) = (file.clock.time(0), file.clock.time(file.samples));
    let slack = STEPS_FROM_ZERO / file.clock.rate();
    let seconds =
        |extent: Option<Extent>| if let Some(Extent::Seconds(seconds)) = extent { Some(seconds) } else { None };
    let times = entries.flat_map(|entry| {
        let start = seconds(entry.start);
        [start, seconds(entry.end), start.zip(seconds(entry.length)).map(|(start, length)| start + length)]
    });
    let fit = |from: f64, to: f64| times.clone().flatten().all(|time| (from - slack..=to + slack).contains(&time));
    match (fit(first, last), fit(0.0, last - first)) {
        _ if first.abs() <= slack || times.clone().flatten().next().is_none() => Ok(StartFrom::Beginning),
        (true, true) => Err(Cause::TwoReadingsOfStart(first)),
        (false, true) => Ok(StartFrom::Beginning),
        (_, false) => Ok(StartFrom::Clock),
    }
}

/// The samples that an entry names.
pub(super) fn span_of(entry: &Entry, file: &Timescale, start_from: StartFrom) -> Result<Range<usize>, Cause> {
    let (clock, available) = (file.clock, file.samples);
    let zero = if start_from == StartFrom::Beginning { clock.time(0) } else { 0.0 };
    let time_of = |extent: Extent| match extent {
        Extent::Samples(sample) => Ok(clock.time(sample)),
        Extent::Seconds(seconds) => Ok(zero + seconds),
        Extent::Moment(moment) => file.origin.seconds_to(&moment, clock.time(0)).ok_or(Cause::OtherKindOfClock),
    };
    let sample_at = |time: f64| {
        clock.check_rises().map_err(Cause::ClockGoesBack)?;
        let steps_from = |sample: usize| ((time - clock.time(sample)) * clock.rate()).round();
        match steps_from(available) {
            beyond if beyond.is_nan() => Err(Cause::NoRate),
            _ if steps_from(0) < -STEPS_FROM_ZERO => {
                Err(Cause::OutsideTheClock { start: time - zero, period: file.period() })
            }
            beyond => Ok(clock.sample_at(time, available).saturating_add(beyond.max(0.0) as usize)),
        }
    };
    let sample_of =
        |extent| if let Extent::Samples(sample) = extent { Ok(sample) } else { sample_at(time_of(extent)?) };

    let from = entry.start.unwrap_or(Extent::Samples(0));
    let start = sample_of(from)?;
    let end = match (entry.length, entry.end) {
        (Some(Extent::Samples(length)), _) => start.saturating_add(length),
        (Some(Extent::Seconds(seconds)), _) => sample_at(time_of(from)? + seconds)?,
        (Some(Extent::Moment(length)), _) if length.origin.kind != TimeKind::Date => {
            sample_at(time_of(from)? + length.seconds)?
        }
        (Some(end), _) | (None, Some(end)) => sample_of(end)?,
        (None, None) => available.max(start.saturating_add(1)),
    };
    if end <= start {
        Err(Cause::EmptyStretch { start })
    } else if end > available {
        Err(Cause::PastTheEnd { start, end, available })
    } else {
        Ok(start..end)
    }
}
