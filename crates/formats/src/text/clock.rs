//! Dates and times of day, as seconds.

use jiff::civil::{self, DateTime};
use jiff::fmt::strtime;

/// Near the present, so that an `f64` resolves microseconds.
const EPOCH: DateTime = civil::datetime(2020, 1, 1, 0, 0, 0, 0);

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

/// The way in which one column writes its stamps.
#[derive(Clone)]
pub(crate) struct Clock {
    format: String,
}

impl Clock {
    /// The first format that reads all these cells.
    pub fn of(cells: &[&str]) -> Option<Self> {
        let plausible = |cell: &&str| cell.len() <= 40 && cell.bytes().filter(u8::is_ascii_digit).count() >= 3;
        if cells.is_empty() || !cells.iter().all(plausible) {
            return None;
        }
        let joined = DATES.iter().flat_map(|date| {
            let joints: &[&str] = if *date == "%F" { &[" ", "T"] } else { &[" "] };
            joints.iter().flat_map(move |joint| TIMES.iter().map(move |time| format!("{date}{joint}{time}")))
        });
        let alone = TIMES.into_iter().chain(DATES).map(str::to_owned);
        let mut clocks = alone.chain(joined.filter(|_| cells[0].contains(':'))).map(|format| Self { format });
        clocks.find(|clock| cells.iter().all(|cell| clock.parse(cell).is_some()))
    }

    /// The seconds in a cell. One that does not fit the format, as when a month proves to be a day, changes it.
    pub fn seconds(&mut self, cell: &str) -> Option<f64> {
        self.parse(cell).or_else(|| {
            *self = Self::of(&[cell])?;
            self.parse(cell)
        })
    }

    fn parse(&self, cell: &str) -> Option<f64> {
        let mut stamp = strtime::parse(&self.format, cell).ok()?;
        if stamp.hour().is_none() && stamp.minute().is_some() {
            stamp.set_hour(Some(0)).ok()?;
        }
        let date = if stamp.day().is_some() { stamp.to_date().ok()? } else { EPOCH.date() };
        let offset = stamp.offset().map_or(0, |offset| offset.seconds());
        Some(date.to_datetime(stamp.to_time().ok()?).duration_since(EPOCH).as_secs_f64() - f64::from(offset))
    }
}

/// Lets times of day count on past midnight.
pub(super) fn unwrap_midnight(seconds: &mut [f64]) {
    const DAY: f64 = 86_400.0;
    let (mut days, mut last) = (0.0, f64::NAN);
    for value in seconds {
        days += f64::from(u8::from((0.9 * DAY..DAY).contains(&(last - *value))));
        last = *value;
        *value += days * DAY;
    }
}
