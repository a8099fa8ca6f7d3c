//! What the usual names of columns and settings mean.

pub(crate) use loadsift_conventions::names::{closeness, fold, key, listed, quoted, same_column, unnamed};
pub(crate) use loadsift_conventions::units::split_unit;
use loadsift_conventions::units::{self, TimeUnit};
use serde::{Deserialize, Serialize};

/// The letters and digits of a name, without its unit.
pub(crate) fn stem(name: &str) -> String {
    fold(split_unit(name).0).chars().filter(|c| c.is_alphanumeric()).collect()
}

/// The words of a name in lower case, without its unit: `sampleTime_2 (s)` has `sample`, `time` and `2`.
pub(crate) fn words(name: &str) -> Vec<String> {
    let (mut spaced, mut last) = (String::new(), ' ');
    for letter in split_unit(name).0.chars() {
        if (last.is_lowercase() && letter.is_uppercase()) || last.is_numeric() != letter.is_numeric() {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphanumeric() { letter } else { ' ' });
        last = letter;
    }
    spaced.to_lowercase().split_whitespace().map(str::to_owned).collect()
}

/// How surely a heading names a time axis.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum TimeName {
    Sure,
    /// `uptime` is a clock, but `cycle time` and `X098_DE_time` are measured, so the values must rise.
    Likely,
    /// `T` may as well be a torque and `X` a direction, so the values must rise evenly.
    IfRising,
}

/// Whether a heading names a time axis, and the unit that it gives, as `time_ms` and `t/s` do.
pub(crate) fn time_name(heading: &str) -> Option<(TimeName, Option<TimeUnit>)> {
    const SURE: &str = "time times timestamp timestamps datetime date elapsed elapsedtime timeelapsed reltime \
        relativetime abstime absolutetime unixtime epoch sampletime tout xvalue zeit zeitstempel datum uhrzeit temps \
        tiempo tempo czas время 时间 時間 시간";
    const LIKELY: &str = "stamp clock elapsed epoch tick ticks date utc zeit";
    let (name, bracketed) = split_unit(heading);
    let suffixed = name.rsplit_once(['_', ' ', '/', '.']).and_then(|(name, unit)| Some((name, unit.parse().ok()?)));
    let (name, unit) = match suffixed {
        Some((name, unit)) => (name.trim_end().strip_suffix(" in").unwrap_or(name), Some(unit)),
        None => (name, bracketed.and_then(|unit| unit.parse().ok())),
    };
    let stem = stem(name);
    let (glued, whole) = (stem.strip_prefix("time").and_then(|unit| unit.parse().ok()), stem.parse().ok());
    if is_among(&stem, SURE) {
        Some((TimeName::Sure, unit))
    } else if glued.is_some() || (whole.is_some() && stem.len() > 4) {
        Some((TimeName::Sure, glued.or(whole)))
    } else {
        let words = words(heading);
        let long_unit =
            || words.iter().find_map(|word| word.parse().ok().filter(|_| word.len() > 4 && word != "second"));
        let is_bare_unit = whole.is_some() && stem.len() > 1;
        let is_likely =
            stem.contains("time") || words.iter().any(|word| is_among(word, LIKELY)) || long_unit().is_some();
        let unit = unit.or(whole.filter(|_| is_bare_unit)).or_else(long_unit);
        let is_possible = is_among(&stem, "t ts x xaxis when") || words.first().is_some_and(|word| word == "t");
        let said = if is_likely || is_bare_unit { TimeName::Likely } else { TimeName::IfRising };
        let has_other_unit = bracketed.is_some() && unit.is_none();
        ((is_likely || is_possible || unit.is_some()) && !has_other_unit).then_some((said, unit))
    }
}

pub(crate) fn is_surely_time(heading: &str) -> bool {
    matches!(time_name(heading), Some((TimeName::Sure, _) | (_, Some(_))))
}

/// One of the numbers that a date and a time are made of.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum TimePart {
    Year,
    Month,
    Day,
    Hour,
    Minute,
    Second,
    /// In units of so many seconds.
    Fraction(f64),
}

/// The part of a date or time that a heading names.
pub(crate) fn time_part(heading: &str) -> Option<TimePart> {
    use TimePart::*;
    const PARTS: [(&str, TimePart); 9] = [
        ("year yyyy jahr", Year),
        ("month monat", Month),
        ("day dd", Day),
        ("hour hours hr hh h stunde", Hour),
        ("minute minutes min mm m", Minute),
        ("second seconds sec secs ss s sekunde", Second),
        ("millisecond milliseconds millis msec msecs ms", Fraction(1e-3)),
        ("microsecond microseconds micros usec usecs us μs", Fraction(1e-6)),
        ("nanosecond nanoseconds nanos nanosec nsec nsecs ns", Fraction(1e-9)),
    ];
    let stem = stem(heading.rsplit('.').next()?);
    PARTS.into_iter().find(|(names, _)| is_among(&stem, names)).map(|(_, part)| part)
}

/// Whether a heading names a row counter: if its values rise at all (true), or only if they count (false).
pub(crate) fn index_name(heading: &str) -> Option<bool> {
    const NAMES: &str = "index idx id i k n no nr row sample samples sampleno samplenumber sampleindex sampleid \
        count counter seq sequence scan step point frame record";
    let has_word = || words(heading).iter().any(|word| word.len() > 1 && is_among(word, NAMES));
    if is_among(&stem(heading), NAMES) { Some(true) } else { has_word().then_some(false) }
}

/// Whether a heading is what pandas gives to an index without a name, whose rows may be in any order.
pub(crate) fn is_row_number(heading: &str) -> bool {
    let stem = stem(heading);
    stem.is_empty() || stem.starts_with("indexlevel") || is_among(&stem, "unnamed0 unnamed01 level0")
}

/// What a channel holds that is [over frequency](is_frequency).
pub(crate) const SPECTRUM: &str = "a spectrum or another function that is not of time";

/// Whether the name or unit of an abscissa is that of a spectrum.
pub(crate) fn is_frequency(axis: &str) -> bool {
    words(axis).iter().any(|word| is_among(word, "frequency freq frequenz order orders"))
        || is_among(&fold(axis), "hz khz")
}

/// Whether a unit is that of something measured.
pub(crate) fn measures(unit: &str) -> bool {
    units::is_known(unit) && !is_among(&fold(unit), "- sequence")
}

/// Whether a heading names something measured, which in a run-up may rise as evenly as a clock does.
pub(crate) fn is_measurement(heading: &str) -> bool {
    const MEASURED: &str = "speed velocity drehzahl frequency freq load torque temperature temp angle position";
    let has_unit = units::quantity(heading) != heading || (heading.len() > 1 && units::is_known(heading));
    has_unit || is_among(&stem(heading), MEASURED)
}

/// Whether a heading says that its column describes the signal, even where it holds numbers.
pub(crate) fn is_label(heading: &str) -> bool {
    is_among(&stem(heading), "label labels class classes classid classlabel category target group fold")
}

/// Whether a field says nothing of what it holds, in a struct that may say so in its other fields.
pub(crate) fn is_plain_field(name: &str) -> bool {
    is_among(&name.to_lowercase(), "data value values samples")
}

/// Whether a heading is one that people give to a manifest's `file` column.
pub fn lists_files(heading: &str) -> bool {
    is_among(&key(heading), "file files filename filepath path")
}

/// The sample rate in hertz that a setting states, such as `Fs`, `sampleRateHz` or `Sample interval (ms)`.
pub(crate) fn stated_rate(setting: &str, value: f64, unit: Option<&str>) -> Option<f64> {
    const RATES: &str = "fs sr srate sfreq fsample samplerate samplingrate samplefreq samplingfreq samplefrequency \
        samplingfrequency samplespersecond scanrate abtastrate abtastfrequenz";
    const INTERVALS: &str = "dt deltat deltax increment xincrement wfincrement sampleinterval samplinginterval \
        sampleperiod samplingperiod timestep interval";
    let suffixed = setting.rsplit_once(['_', ' ']).filter(|(_, unit)| units::is_known(unit));
    let (setting, in_name) = suffixed.map_or(split_unit(setting), |(setting, unit)| (setting, Some(unit)));
    let unit = unit.or(in_name).map(fold).unwrap_or_default();
    let stem = stem(setting);
    let rate = if is_among(stem.strip_suffix("hz").unwrap_or(&stem), RATES) {
        match unit.as_str() {
            "khz" | "ks/s" | "ksa/s" | "ksps" => value * 1e3,
            "mhz" | "ms/s" | "msa/s" | "msps" => value * 1e6,
            _ => value,
        }
    } else if is_among(&stem, INTERVALS) {
        crate::rate::rate_of(value * unit.parse().map_or(1.0, |unit: TimeUnit| unit.seconds))?
    } else {
        return None;
    };
    (rate.is_finite() && rate > 0.0).then_some(rate)
}

/// Whether a cell reads as a unit of measurement.
pub(crate) fn is_unit(cell: &str) -> bool {
    let cell = fold(cell);
    (cell.starts_with(['(', '[']) && cell.ends_with([')', ']'])) || units::is_known(&cell)
}

pub(crate) fn is_among(word: &str, words: &str) -> bool {
    words.split(' ').any(|known| known == word)
}
