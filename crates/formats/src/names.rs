//! What the usual names of columns and settings mean.

pub(crate) use loadsift_conventions::names::{closeness, fold, key, listed, quoted, same_column, unnamed};
pub(crate) use loadsift_conventions::units::split_unit;
use loadsift_conventions::units::{self, TimeUnit};

/// The letters and digits of a name, without its unit.
fn stem(name: &str) -> String {
    fold(split_unit(name).0).chars().filter(|c| c.is_alphanumeric()).collect()
}

/// How surely a heading names a time axis.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum TimeName {
    Sure,
    /// `T` may as well be a torque and `X` a direction, so the values decide.
    IfRising,
}

/// Whether a heading names a time axis, and the unit that it gives, as `time_ms` and `t/s` do.
pub(crate) fn time_name(heading: &str) -> Option<(TimeName, Option<TimeUnit>)> {
    const SURE: &str = "time times timestamp timestamps datetime date elapsed elapsedtime timeelapsed reltime \
        relativetime abstime absolutetime unixtime epoch sampletime tout xvalue zeit zeitstempel datum uhrzeit temps \
        tiempo tempo czas время 时间 時間 시간";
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
    } else if is_among(&stem, "t ts x xaxis stamp clock when")
        || stem.contains("time")
        || whole.is_some() && stem.len() > 1
    {
        Some((TimeName::IfRising, unit.or(whole))).filter(|_| bracketed.is_none() || unit.is_some())
    } else {
        unit.map(|unit| (TimeName::IfRising, Some(unit)))
    }
}

pub(crate) fn is_surely_time(heading: &str) -> bool {
    matches!(time_name(heading), Some((TimeName::Sure, _) | (_, Some(_))))
}

/// Whether a heading names a row counter, given that its values rise.
pub(crate) fn is_index(heading: &str) -> bool {
    const NAMES: &str = "index idx id i k n no nr row sample samples sampleno samplenumber sampleindex sampleid \
        count counter seq sequence scan step point frame unnamed0 indexlevel0";
    let stem = stem(heading);
    stem.is_empty() || is_among(&stem, NAMES)
}

/// Whether a heading names something measured, which in a run-up may rise as evenly as a clock does.
pub(crate) fn is_measurement(heading: &str) -> bool {
    let has_unit = units::quantity(heading) != heading || (heading.len() > 1 && units::is_known(heading));
    has_unit || is_among(&stem(heading), "speed velocity drehzahl frequency freq load torque temperature temp")
}

/// Whether a heading says that its column describes the signal, even where it holds numbers.
pub(crate) fn is_label(heading: &str) -> bool {
    is_among(&stem(heading), "label labels class classes classid classlabel category target group fold")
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
        sampleperiod samplingperiod timestep";
    let unit = unit.or(split_unit(setting).1).map(fold).unwrap_or_default();
    let stem = stem(setting);
    let rate = if is_among(stem.strip_suffix("hz").unwrap_or(&stem), RATES) {
        match unit.as_str() {
            "khz" | "ks/s" | "ksa/s" | "ksps" => value * 1e3,
            "mhz" | "ms/s" | "msa/s" | "msps" => value * 1e6,
            _ => value,
        }
    } else if is_among(&stem, INTERVALS) {
        crate::axis::rate_of(value * unit.parse().map_or(1.0, |unit: TimeUnit| unit.seconds))?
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

fn is_among(word: &str, words: &str) -> bool {
    words.split(' ').any(|known| known == word)
}
