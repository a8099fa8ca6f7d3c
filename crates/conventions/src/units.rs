//! Units are never converted, so all that matters is whether two are the same.

use std::str::FromStr;

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

const KNOWN: &str = "- % v mv kv uv μv volt volts a ma ka amp amps ampere n kn mn newton newtons nm n.m n·m n*m n-m \
    knm mnm ncm lbft ftlb g mg kg t lb lbf m mm cm um μm in pa kpa mpa hpa bar mbar psi w mw kw hp hz khz mhz rpm rad \
    deg ° °c °f degc degf c k db l ml strain με counts sequence unit units";
/// Spellings of one unit, without their punctuation.
const ALIKE: [&str; 7] = [
    "rpm 1min rmin umin min1",
    "ms2 mss",
    "v volt volts",
    "a amp amps ampere",
    "n newton newtons",
    "c degc",
    "g gn gs",
];
/// Units before which both milli and mega are in use, so that the case of an `m` matters.
const TAKE_MEGA: &str = "w v a n nm pa hz j wh va ohm";
/// At the end of a name these are words, as in `pressure_in`.
const ALSO_WORDS: &str = "in min unit units counts sequence day days hour hours second seconds minute minutes";

/// A name, and the unit that is stated beside it, if any.
#[derive(Clone, Copy, Debug)]
pub struct Heading<'a> {
    /// It may hold the unit too, as `torque (Nm)` and `torque_Nm` do.
    pub name: &'a str,
    /// From a row of units, or from a file's properties.
    pub unit: Option<&'a str>,
}

/// The unit of a time column.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct TimeUnit {
    /// Its length.
    pub seconds: f64,
}

impl FromStr for TimeUnit {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let seconds = match lower(text).as_str() {
            "ns" | "nsec" | "nanosecond" | "nanoseconds" | "nanos" => 1e-9,
            "us" | "μs" | "usec" | "μsec" | "microsecond" | "microseconds" | "micros" => 1e-6,
            "ms" | "msec" | "millisecond" | "milliseconds" | "millis" => 1e-3,
            "s" | "sec" | "secs" | "second" | "seconds" | "sek" => 1.0,
            "min" | "minute" | "minutes" => 60.0,
            "h" | "hr" | "hour" | "hours" => 3600.0,
            "d" | "day" | "days" => 86_400.0,
            _ => return Err(format!("expected ns, us, ms, s, min, h or days, got `{text}`")),
        };
        Ok(Self { seconds })
    }
}

/// The seconds in a time such as `0.6s` or `-250 ms`.
pub fn parse_seconds(text: &str) -> Option<f64> {
    let text = text.trim();
    let (number, unit) = text.split_at(text.trim_end_matches(char::is_alphabetic).len());
    Some(number.trim().parse::<f64>().ok()? * unit.parse::<TimeUnit>().ok()?.seconds).filter(|time| time.is_finite())
}

/// `Torque (Nm)` and `Torque [Nm]` are `Torque` in `Nm`.
pub fn split_unit(heading: &str) -> (&str, Option<&str>) {
    let bracketed = |(open, close)| heading.trim_end().strip_suffix(close)?.rsplit_once(open);
    match [('(', ')'), ('[', ']'), ('（', '）')].into_iter().find_map(bracketed) {
        Some((name, unit)) if !name.trim().is_empty() => (name.trim_end(), Some(unit.trim())),
        _ => (heading, None),
    }
}

/// A name without what is surely its unit: `torque` for `torque (Nm)` and `torque_kNm`, but `F (x)` stays.
pub fn quantity(name: &str) -> &str {
    match (split_unit(name), ending(name)) {
        ((quantity, Some(unit)), _) if is_known(unit) => quantity,
        (_, Some((quantity, unit))) if !is_letter(unit) => quantity,
        _ => name,
    }
}

/// The units of two headings, if they are plainly not the same. `Nm` and `N·m` are one unit; `run 1` is none.
pub fn conflict<'a>(one: Heading<'a>, other: Heading<'a>) -> Option<[&'a str; 2]> {
    let [a, b] = [one.stated(other)?, other.stated(one)?];
    let differ = spelling(a) != spelling(b) || is_mega(a) != is_mega(b);
    ((is_known(a) || is_known(b)) && differ).then_some([a, b])
}

impl<'a> Heading<'a> {
    /// A name with no unit stated beside it.
    pub fn of(name: &'a str) -> Self {
        Self { name, unit: None }
    }

    /// The unit that it states, or that its name plainly holds.
    pub fn sure_unit(self) -> Option<&'a str> {
        self.stated(Heading::of(""))
    }

    /// One letter after a name may be a phase, so it is a unit only beside the same quantity, and no other phase.
    fn stated(self, other: Heading) -> Option<&'a str> {
        let at_end = || {
            let (own, unit) = ending(self.name)?;
            let (theirs, their_unit) = ending(other.name).unwrap_or((quantity(other.name), ""));
            let is_phase = |letter: &str| is_among(&lower(letter), "a c v w");
            let are_phases = is_phase(unit) && is_phase(their_unit);
            (!is_letter(unit) || (lower(own) == lower(theirs) && !are_phases)).then_some(unit)
        };
        self.unit.or(split_unit(self.name).1).or_else(at_end)
    }
}

/// Whether some text reads as a unit of measurement.
pub fn is_known(text: &str) -> bool {
    let text = lower(text);
    let known = |unit: &str| is_among(unit, KNOWN) || unit.parse::<TimeUnit>().is_ok();
    let known_power = |unit: &str| unit == "1" || known(unit.trim_end_matches(['2', '3', '^']));
    known(&text) || (text.contains('/') && text.split('/').all(known_power))
}

/// Whether a unit starts with the `M` of mega, which lower case would turn into milli.
pub fn is_mega(unit: &str) -> bool {
    unit.trim().strip_prefix('M').is_some_and(|base| is_among(&letters(base), TAKE_MEGA))
}

/// `torque_kNm` is `torque` in `kNm`.
fn ending(name: &str) -> Option<(&str, &str)> {
    let (quantity, unit) = name.trim_end().rsplit_once(['_', ' '])?;
    let is_unit = unit.contains(char::is_alphabetic) && is_known(unit) && !is_among(&lower(unit), ALSO_WORDS);
    (is_unit && !quantity.is_empty()).then_some((quantity, unit))
}

fn spelling(unit: &str) -> String {
    let letters = letters(unit);
    ALIKE.iter().find(|alike| is_among(&letters, alike)).map_or(letters, |alike| (*alike).to_owned())
}

fn letters(unit: &str) -> String {
    lower(unit).replace('μ', "u").chars().filter(|c| c.is_alphanumeric()).collect()
}

fn lower(text: &str) -> String {
    if text.is_ascii() {
        text.trim().to_ascii_lowercase()
    } else {
        text.trim().nfkc().collect::<String>().to_lowercase()
    }
}

fn is_letter(unit: &str) -> bool {
    unit.chars().count() == 1
}

fn is_among(word: &str, words: &str) -> bool {
    words.split(' ').any(|known| known == word)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn differ(a: &str, b: &str) -> bool {
        conflict(Heading::of(a), Heading::of(b)).is_some()
    }

    #[test]
    fn units_differ_by_prefix_wherever_they_are_written() {
        let pairs = [
            ("power (mW)", "power (MW)"),
            ("torque_kNm", "torque_Nm"),
            ("moment kNm", "torque [Nm]"),
            ("current_A", "current_mA"),
            ("temp_C", "temp_K"),
            ("current_A", "current (mA)"),
        ];
        for (a, b) in pairs {
            assert!(differ(a, b) && differ(b, a), "{a} and {b}");
        }
    }

    #[test]
    fn spellings_phases_and_words_are_no_conflict() {
        let pairs = [
            ("torque (NM)", "torque (N·m)"),
            ("speed_RPM", "speed (1/min)"),
            ("travel (MM)", "travel (mm)"),
            ("current_a", "current_c"),
            ("volts_a", "U (V)"),
            ("pressure_in", "pressure (bar)"),
            ("x (run 1)", "x (run 2)"),
            ("torque", "torque (kNm)"),
        ];
        for (a, b) in pairs {
            assert!(!differ(a, b) && !differ(b, a), "{a} and {b}");
        }
    }
}
