//! How names are compared, and what the usual ones mean.

use unicode_normalization::UnicodeNormalization;

use crate::TimeUnit;

/// Text without the differences that people do not mean: letter case, stray spaces and Unicode form.
pub fn fold(text: &str) -> String {
    let plain: String = if text.is_ascii() { text.to_owned() } else { text.nfkc().collect() };
    plain.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Whether two headings name one column: `Sample Rate (Hz)` is `sample_rate`, but `F (x)` is not `F (y)`.
pub fn same_column(a: &str, b: &str) -> bool {
    closeness(a, b).is_some_and(|found| found <= Match::WithoutUnit)
}

/// Names in backticks, joined for a message. A long list is cut short.
pub fn listed(names: &[impl AsRef<str>]) -> String {
    const SHOWN: usize = 12;
    let shown: Vec<_> = names.iter().take(SHOWN).map(|name| quoted(name.as_ref())).collect();
    match names.len() {
        0 => "none".to_owned(),
        1..=SHOWN => shown.join(", "),
        count => format!("{} and {} more", shown.join(", "), count - SHOWN),
    }
}

/// Text from a file in backticks, cut short and safe to print on a terminal.
pub fn quoted(text: &str) -> String {
    const SHOWN: usize = 80;
    let shown: String = text.chars().take(SHOWN).map(|c| if c.is_control() { ' ' } else { c }).collect();
    format!("`{shown}{}`", if text.chars().nth(SHOWN).is_some() { "…" } else { "" })
}

/// The ways in which a name can match, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Match {
    Exact,
    Folded,
    WithoutUnit,
    /// `currents` matches `currents.ch1` and the other columns of that matrix.
    Matrix,
    /// `gs` matches `bearing.gs`.
    Ending,
}

pub(crate) fn closeness(wanted: &str, name: &str) -> Option<Match> {
    if wanted == name {
        return Some(Match::Exact);
    }
    let (wanted_key, name_key) = (key(wanted), key(name));
    let column = name_key.strip_prefix(&wanted_key).and_then(|rest| rest.strip_prefix(".ch"));
    if wanted_key == name_key {
        Some(Match::Folded)
    } else if wanted_key == key(split_unit(name).0) || key(split_unit(wanted).0) == name_key {
        Some(Match::WithoutUnit)
    } else if column.is_some_and(|number| number.parse::<usize>().is_ok()) {
        Some(Match::Matrix)
    } else {
        name_key.strip_suffix(&wanted_key).filter(|rest| rest.ends_with('.')).map(|_| Match::Ending)
    }
}

fn key(name: &str) -> String {
    fold(name).trim_start_matches('/').replace([' ', '_'], "").replace('/', ".")
}

/// The letters and digits of a name, without its unit.
fn stem(name: &str) -> String {
    fold(split_unit(name).0).chars().filter(|c| c.is_alphanumeric()).collect()
}

/// The name of the unnamed column at `index`.
pub(crate) fn unnamed(index: usize) -> String {
    format!("ch{}", index + 1)
}

/// `Torque (Nm)` and `Torque [Nm]` are `Torque` in `Nm`.
pub fn split_unit(heading: &str) -> (&str, Option<&str>) {
    let bracketed = |(open, close)| heading.trim_end().strip_suffix(close)?.rsplit_once(open);
    match [('(', ')'), ('[', ']'), ('（', '）')].into_iter().find_map(bracketed) {
        Some((name, unit)) if !name.trim().is_empty() => (name.trim_end(), Some(unit.trim())),
        _ => (heading, None),
    }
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
    (cell.starts_with(['(', '[']) && cell.ends_with([')', ']'])) || is_known_unit(&cell)
}

/// Whether two units are plainly not the same. `Nm` and `N·m` are one unit; `run 1` and `run 2` are no units.
pub fn units_differ(a: &str, b: &str) -> bool {
    const ALIKE: [&str; 7] = [
        "rpm 1min rmin umin min1",
        "ms2 mss",
        "v volt volts",
        "a amp amps ampere",
        "n newton newtons",
        "c degc",
        "g gn gs",
    ];
    let (a, b) = (fold(a), fold(b));
    let key = |unit: &str| {
        let letters: String = unit.replace('μ', "u").chars().filter(|c| c.is_alphanumeric()).collect();
        ALIKE.iter().find(|alike| is_among(&letters, alike)).map_or(letters, |alike| (*alike).to_owned())
    };
    (is_known_unit(&a) || is_known_unit(&b)) && key(&a) != key(&b)
}

fn is_known_unit(cell: &str) -> bool {
    const UNITS: &str = "- % v mv kv uv μv volt volts a ma amp amps ampere n kn mn newton newtons nm n.m n·m n*m n-m \
        knm g mg kg t lb lbf m mm cm um μm in pa kpa mpa hpa bar mbar psi w kw hp hz khz rpm rad deg ° °c °f degc c k \
        db l ml strain με counts sequence unit units";
    let known = |unit: &str| is_among(unit, UNITS) || unit.parse::<TimeUnit>().is_ok();
    let known_power = |unit: &str| unit == "1" || known(unit.trim_end_matches(['2', '3', '^']));
    known(cell) || (cell.contains('/') && cell.split('/').all(known_power))
}

fn is_among(word: &str, words: &str) -> bool {
    words.split(' ').any(|known| known == word)
}
