//! Points in time, however a file writes them: as a number, a time of day, or a date.

use jiff::civil::{self, Date};
use jiff::fmt::strtime;
use serde::{Deserialize, Serialize};

use crate::number;
use crate::options::Decimal;
use loadsift_conventions::units::TimeUnit;

pub(crate) const DAY: f64 = 86_400.0;
/// From 1904, where LabVIEW starts to count, to 1970.
pub(crate) const LABVIEW_EPOCH: i64 = -2_082_844_800;

/// A two-digit year comes first, since `%Y` would take it for the first century.
const DATES: [&str; 13] = [
    "%d.%m.%y",
    "%d/%m/%y",
    "%m/%d/%y",
    "%F",
    "%d.%m.%Y",
    "%d/%m/%Y",
    "%m/%d/%Y",
    "%d-%m-%Y",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%d %b %Y",
    "%d-%b-%Y",
    "%b %d, %Y",
];
const TIMES: [&str; 9] = [
    "%H:%M:%S%.f",
    "%H:%M:%S%.fZ",
    "%H:%M:%S%.f%:z",
    "%H:%M:%S%.f%z",
    "%H:%M:%S,%f",
    "%I:%M:%S%.f %p",
    "%H:%M",
    "%I:%M %p",
    "%M:%S.%f",
];

/// What the seconds of a clock count from.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum TimeKind {
    /// Some start that the file does not name.
    #[default]
    Elapsed,
    /// Midnight of a day that the file does not name. They count on past the next midnight.
    TimeOfDay,
    /// 1970. A date without a time zone is taken as UTC.
    Date,
}

/// The zero of a clock.
#[derive(Debug, Default, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    /// What is known of it.
    pub kind: TimeKind,
    /// For a date, its seconds since 1970, and otherwise 0. Kept apart, they cost the steps no precision.
    pub offset: f64,
}

/// A point in time.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Moment {
    /// What the seconds count from.
    pub origin: Origin,
    /// The seconds since then.
    pub seconds: f64,
}

/// The time in a cell, in the terms in which a file's clock would have it. `unit` is that of a plain number.
pub fn parse_time(cell: &str, decimal: Option<Decimal>, unit: Option<TimeUnit>) -> Option<Moment> {
    let cell = cell.trim();
    if let Some(number) = number::parse(cell, decimal) {
        let unit = unit.map(|unit| unit.seconds).or(epoch_unit(number)).unwrap_or(1.0);
        return number.is_finite().then(|| Moment { origin: Origin::of_number(number, unit), seconds: number * unit });
    }
    let format = StampFormat::of(&[cell])?;
    Some(Moment { origin: format.origin, seconds: format.parse(cell)? })
}

impl Origin {
    pub(crate) const TIME_OF_DAY: Self = Self { kind: TimeKind::TimeOfDay, offset: 0.0 };

    pub(crate) fn date(offset: f64) -> Self {
        Self { kind: TimeKind::Date, offset }
    }

    /// The origin of a number in units of so many `seconds`. It is a date if its size suits a well-known epoch.
    pub(crate) fn of_number(number: f64, seconds: f64) -> Self {
        match (number * seconds, first_day(number).filter(|_| seconds == DAY)) {
            (_, Some(day)) => Self::date(day * DAY),
            (1e9..3e9, _) => Self::date(0.0),
            (3e9..5e9, _) => Self::date(LABVIEW_EPOCH as f64),
            _ => Self::default(),
        }
    }

    /// A time on this clock, for people.
    pub fn describe(&self, seconds: f64) -> String {
        let date = jiff::Timestamp::from_second((self.offset + seconds).round() as i64);
        match (self.kind, date) {
            (TimeKind::Date, Ok(date)) => date.strftime("%F %T").to_string(),
            (TimeKind::TimeOfDay, Ok(date)) => date.strftime("%T").to_string(),
            _ => format!("{} s", (seconds * 1e3).round() / 1e3),
        }
    }

    /// The seconds from here to a moment, unless one of the two is a date and the other is elapsed time.
    ///
    /// Where only one has a date, both are taken to be of that day. `start` is where the clock begins: a time of day
    /// more than twelve hours before it is on the next day.
    pub fn seconds_to(&self, moment: &Moment, start: f64) -> Option<f64> {
        use TimeKind::*;
        let of_day = |origin: &Origin, seconds: f64| (origin.offset.rem_euclid(DAY) + seconds).rem_euclid(DAY);
        match (self.kind, moment.origin.kind) {
            (Date, Date) => Some(moment.origin.offset - self.offset + moment.seconds),
            (Date, Elapsed) | (Elapsed, Date) => None,
            (Elapsed, _) | (_, Elapsed) => Some(moment.seconds),
            _ => {
                let ahead = of_day(&moment.origin, moment.seconds) - of_day(self, start);
                Some(start + if ahead < -DAY / 2.0 { ahead + DAY } else { ahead })
            }
        }
    }
}

/// The seconds in the unit of a stamp that is so large that it must count from 1970.
pub(crate) fn epoch_unit(stamp: f64) -> Option<f64> {
    [(1e17, 1e-9), (1e14, 1e-6), (1e11, 1e-3), (1e9, 1.0)].into_iter().find(|unit| stamp > unit.0).map(|unit| unit.1)
}

/// If this could be a day of this century to a spreadsheet or to MATLAB, their day 0 as days since 1970.
pub(crate) fn first_day(number: f64) -> Option<f64> {
    [-25_569.0, -719_529.0].into_iter().find(|first| (10_957.0..47_482.0).contains(&(number + first)))
}

/// The unit and the origin in `days since 2024-01-01 00:00:00`, as netCDF files have it.
pub(crate) fn counted_since(unit: &str) -> Option<(TimeUnit, Origin)> {
    let (unit, start) = unit.split_once(" since ")?;
    let start = parse_time(start.trim_end_matches("UTC"), None, None).filter(|at| at.origin.kind == TimeKind::Date);
    Some((unit.parse().ok()?, start.map_or_else(Origin::default, |at| Origin::date(at.origin.offset + at.seconds))))
}

/// The seconds from 1970 to the start of a day.
pub(crate) fn midnight(date: Date) -> f64 {
    date.duration_since(civil::date(1970, 1, 1)).as_secs() as f64
}

/// The way in which one column writes its stamps.
#[derive(Clone)]
pub(crate) struct StampFormat {
    /// None for durations, such as `25:00:00` and `1 days 01:00:00`.
    pattern: Option<String>,
    pub origin: Origin,
}

impl StampFormat {
    /// The first format that reads all these cells. Dates count from the midnight before the first.
    pub fn of(cells: &[&str]) -> Option<Self> {
        let plausible = |cell: &&str| cell.len() <= 40 && cell.bytes().filter(u8::is_ascii_digit).count() >= 3;
        if cells.is_empty() || !cells.iter().all(plausible) {
            return None;
        }
        let joined = DATES.iter().flat_map(|date| {
            let joints: &[&str] = if *date == "%F" { &[" ", "T"] } else { &[" "] };
            joints.iter().flat_map(move |joint| TIMES.iter().map(move |time| format!("{date}{joint}{time}")))
        });
        let dates = DATES.into_iter().map(str::to_owned).chain(joined.filter(|_| cells[0].contains(':')));
        let times = TIMES.into_iter().map(|time| Self { pattern: Some(time.to_owned()), origin: Origin::TIME_OF_DAY });
        let dates = dates.map(|date| Self { pattern: Some(date), origin: Origin::date(0.0) });
        let mut formats = times.chain(dates).chain([Self { pattern: None, origin: Origin::default() }]);
        let mut format = formats.find(|format| cells.iter().all(|cell| format.parse(cell).is_some()))?;
        format.start_at(cells[0]);
        Some(format)
    }

    /// Lets dates count from the midnight before this cell.
    pub fn start_at(&mut self, cell: &str) {
        if let (TimeKind::Date, Some(seconds)) = (self.origin.kind, self.parse(cell)) {
            self.origin.offset += (seconds / DAY).floor() * DAY;
        }
    }

    /// The seconds in a cell. One that does not fit the format, as when a month proves to be a day, changes it.
    pub fn seconds(&mut self, cell: &str) -> Option<f64> {
        self.parse(cell).or_else(|| {
            let is_dated = |format: &Self| format.origin.kind == TimeKind::Date;
            self.pattern = Self::of(&[cell]).filter(|other| is_dated(other) == is_dated(self))?.pattern;
            self.parse(cell)
        })
    }

    fn parse(&self, cell: &str) -> Option<f64> {
        let Some(pattern) = &self.pattern else { return duration(cell) };
        let mut stamp = strtime::parse(pattern, cell).ok()?;
        if stamp.hour().is_none() && stamp.minute().is_some() {
            stamp.set_hour(Some(0)).ok()?;
        }
        let day = if stamp.day().is_some() { midnight(stamp.to_date().ok()?) - self.origin.offset } else { 0.0 };
        let zone = stamp.offset().map_or(0, |offset| offset.seconds());
        Some(day - f64::from(zone) + stamp.to_time().ok()?.duration_since(civil::Time::midnight()).as_secs_f64())
    }
}

fn duration(cell: &str) -> Option<f64> {
    let (days, time) = cell.split_once(" day").unwrap_or(("0", cell));
    let mut parts = time.trim_start_matches(['s', ',', ' ']).splitn(3, ':');
    let [days, hours, minutes] = [Some(days), parts.next(), parts.next()].map(|part| part?.parse::<u32>().ok());
    let seconds = number::parse(parts.next()?, None).filter(|seconds| (0.0..61.0).contains(seconds))?;
    Some(f64::from(days?) * DAY + f64::from(hours?) * 3600.0 + f64::from(minutes?) * 60.0 + seconds)
}

/// Lets times of day count on past midnight, from one block to the next.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Midnights {
    passed: f64,
    last: f64,
}

impl Midnights {
    pub fn count_on(&mut self, seconds: &mut [f64]) {
        for value in seconds.iter_mut().filter(|value| value.is_finite()) {
            self.passed += f64::from(u8::from((0.9 * DAY..DAY).contains(&(self.last - *value))));
            self.last = *value;
            *value += self.passed * DAY;
        }
    }
}
