//! How many false alarms the user will bear.

use std::fmt;
use std::str::FromStr;

use loadsift_conventions::names::{quoted, rounded};

/// The windows in a row that turn a live state to `anomaly`, by default.
pub(crate) const DEBOUNCE: usize = loadsift_runtime::live::LEAST_DEFAULT_DEBOUNCE;
/// The shares of windows that a limit can be set for.
pub(crate) const SHARES: std::ops::RangeInclusive<f64> = 1e-12..=0.25;
/// Each name with its seconds, longest first.
const PERIODS: [(&str, f64); 6] = [
    ("year", 31_557_600.0),
    ("month", 2_629_800.0),
    ("week", 604_800.0),
    ("day", 86_400.0),
    ("hour", 3600.0),
    ("minute", 60.0),
];

/// A rate of false alarms: `1%`, `0.01` or `1/day`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FalseAlarms {
    /// This share of healthy windows score over the limit.
    Share(f64),
    /// The debounced state turns to `anomaly` at most this many times a second.
    PerSecond(f64),
}

impl FalseAlarms {
    /// The share of windows, each of so many seconds, that may be over the limit.
    ///
    /// Each alarm takes [`DEBOUNCE`] windows of its own, so this holds however the odd windows bunch together.
    pub(crate) fn share(self, window_seconds: f64) -> f64 {
        match self {
            Self::Share(share) => share,
            Self::PerSecond(rate) => (DEBOUNCE as f64 * rate * window_seconds).clamp(*SHARES.start(), *SHARES.end()),
        }
    }
}

impl Default for FalseAlarms {
    fn default() -> Self {
        Self::Share(0.01)
    }
}

impl FromStr for FalseAlarms {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = |text: &str| text.trim().parse().ok().filter(|number: &f64| number.is_finite() && *number > 0.0);
        let period = |name: &str| {
            let name = name.trim().to_lowercase();
            let found = PERIODS.iter().find(|(own, _)| [*own, &format!("{own}s")].contains(&&*name));
            let with_count = if name.starts_with(char::is_alphabetic) { format!("1{name}") } else { name };
            found.map(|(_, seconds)| *seconds).or(loadsift_conventions::units::parse_seconds(&with_count))
        };
        let rate = match (text.split_once('/'), text.trim().strip_suffix('%')) {
            (Some((count, name)), _) => number(count)
                .zip(period(name).filter(|seconds| *seconds > 0.0))
                .map(|(n, time)| Self::PerSecond(n / time)),
            (None, Some(percent)) => number(percent).map(|percent| Self::Share(percent / 100.0)),
            (None, None) => number(text).map(Self::Share),
        };
        rate.filter(|rate| SHARES.contains(&rate.share(1.0))).ok_or_else(|| {
            format!("{} is not a rate of false alarms; give a share of windows up to 25% (1%, 0.01) or a count in a time (1/day)", quoted(text))
        })
    }
}

impl fmt::Display for FalseAlarms {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Share(share) => write!(out, "{}% of windows", rounded(100.0 * share)),
            Self::PerSecond(rate) => write!(out, "one alarm in {}", duration(rate.recip())),
        }
    }
}

/// `1.5 days`.
pub(crate) fn duration(seconds: f64) -> String {
    let (name, size) = PERIODS.into_iter().find(|(_, size)| seconds >= 0.9999 * size).unwrap_or(("second", 1.0));
    let count = rounded(seconds / size);
    format!("{count} {name}{}", if count == "1" { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rates_are_read_as_people_write_them() {
        let read = |text: &str| text.parse::<FalseAlarms>().map(|rate| rate.to_string());
        for (text, meant) in [
            ("0.5 %", "0.5% of windows"),
            ("0.02", "2% of windows"),
            ("1/day", "one alarm in 1 day"),
            ("2 / Week", "one alarm in 3.5 days"),
            ("1/h", "one alarm in 1 hour"),
            ("1/8h", "one alarm in 8 hours"),
        ] {
            assert_eq!(read(text).as_deref(), Ok(meant));
        }
        assert!(["1", "0", "-1%", "1/0s", "1/fortnight", "nan", ""].iter().all(|text| read(text).is_err()));
    }
}
