//! When two names are the same, and how a name is shown.

use unicode_normalization::UnicodeNormalization;

use crate::units::{self, is_mega, split_unit};

/// The ways in which a name can match, best first.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Match {
    /// To the letter.
    Exact,
    /// But for letter case, spaces and underscores.
    Folded,
    /// But for a unit, which the caller has yet to compare.
    WithoutUnit,
    /// `currents` matches `currents.ch1` and the other columns of that matrix.
    Matrix,
    /// `gs` matches `bearing.gs`.
    Ending,
}

/// Why a name stands for no one thing.
#[derive(Clone, Debug, Eq, PartialEq)]
pub enum Mismatch {
    /// Nothing has that name.
    Missing,
    /// It fits those at these places equally well.
    Ambiguous(Vec<usize>),
}

/// Text without the differences that people do not mean: letter case, stray spaces and Unicode form.
pub fn fold(text: &str) -> String {
    let plain: String = if text.is_ascii() { text.to_owned() } else { text.nfkc().collect() };
    plain.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ")
}

/// [`fold`] without spaces and underscores, and with a path's parts joined by dots.
pub fn key(name: &str) -> String {
    fold(name).trim_start_matches('/').replace([' ', '_'], "").replace('/', ".")
}

/// Whether two headings name one column: `Sample Rate (Hz)` is `sample_rate`, but `F (x)` is not `F (y)`.
pub fn same_column(a: &str, b: &str) -> bool {
    closeness(a, b).is_some_and(|found| found <= Match::WithoutUnit)
}

/// What the spellings of one name share: `High`, `high` and `high.` are one, and so are `2` and `2.0`. But `5MW` is
/// not `5mW`.
pub fn spelling_key(text: &str) -> String {
    let folded = fold(text);
    let whole = folded.strip_suffix(".0").filter(|whole| whole.parse::<i64>().is_ok());
    let mut key = whole.unwrap_or(folded.trim_end_matches('.')).to_owned();
    for after_number in text.split(|letter: char| letter.is_ascii_digit()).skip(1) {
        let unit = after_number.trim_start_matches([' ', '_']).split(|letter: char| !letter.is_alphabetic()).next();
        key.extend(unit.is_some_and(is_mega).then_some('M'));
    }
    key
}

/// How well `name` answers to `wanted`, if at all.
pub fn closeness(wanted: &str, name: &str) -> Option<Match> {
    if wanted == name {
        return Some(Match::Exact);
    }
    let (wanted_key, name_key) = (key(wanted), key(name));
    let column = name_key.strip_prefix(&wanted_key).and_then(|rest| rest.strip_prefix(".ch"));
    if wanted_key == name_key {
        Some(Match::Folded)
    } else if wanted_key == key(split_unit(name).0)
        || key(split_unit(wanted).0) == name_key
        || key(units::quantity(wanted)) == key(units::quantity(name))
    {
        Some(Match::WithoutUnit)
    } else if column.is_some_and(|number| number.parse::<usize>().is_ok()) {
        Some(Match::Matrix)
    } else {
        name_key.strip_suffix(&wanted_key).filter(|rest| rest.ends_with('.')).map(|_| Match::Ending)
    }
}

/// The place among `names` of the one that `wanted` stands for, or those of the columns of a matrix of that name.
pub fn find<'a>(wanted: &str, names: impl Iterator<Item = &'a str> + Clone) -> Result<Vec<usize>, Mismatch> {
    if let Some(exact) = names.clone().position(|name| name == wanted) {
        return Ok(vec![exact]);
    }
    let matches: Vec<_> = names.map(|name| closeness(wanted, name)).collect();
    let best = *matches.iter().flatten().min().ok_or(Mismatch::Missing)?;
    let found: Vec<_> = (0..matches.len()).filter(|&place| matches[place] == Some(best)).collect();
    if found.len() > 1 && best != Match::Matrix { Err(Mismatch::Ambiguous(found)) } else { Ok(found) }
}

/// The name of the unnamed column at `index`.
pub fn unnamed(index: usize) -> String {
    format!("ch{}", index + 1)
}

/// Whether a name is one that [`unnamed`] gives.
pub fn is_unnamed(name: &str) -> bool {
    name.strip_prefix("ch").is_some_and(|number| number.parse::<usize>().is_ok())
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

/// A number to four significant digits, for people to read.
pub fn rounded(number: f64) -> String {
    let scientific = format!("{number:.3e}");
    match number.abs() {
        1e4..1e9 => format!("{number:.0}"),
        0.0 | 1e-4..1e4 => scientific.parse().unwrap_or(number).to_string(),
        _ => scientific,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quantity_is_one_column_in_any_unit_and_however_that_is_written() {
        for name in ["Torque", "torque (kNm)", "torque_Nm", "TORQUE [N·m]"] {
            assert!(same_column("torque (Nm)", name), "{name}");
        }
        for (a, b) in [("F (x)", "F (y)"), ("current_a", "current_c"), ("pressure_in", "pressure")] {
            assert!(!same_column(a, b), "{a}");
        }
    }
}
