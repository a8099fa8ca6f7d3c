//! Users' text, made fit to show. Escaping is left to the template engine and the plotting library.

use unicode_width::UnicodeWidthStr;

/// The size of ordinary text in a plot.
pub const FONT_SIZE: f64 = 12.0;
/// The mean width of a letter, in font sizes, in a wide face. The reader's font is not known.
const LETTER: f64 = 0.58;

/// About how wide `text` is in a plot.
pub fn width(text: &str) -> f64 {
    text.width() as f64 * LETTER * FONT_SIZE
}

/// One line of at most `room` pixels.
pub fn fit(text: &str, room: f64) -> String {
    let mut letters = (room / (LETTER * FONT_SIZE)).max(1.0) as usize;
    loop {
        let line = clip(text, letters).replace(['\n', '\t'], " ");
        if letters <= 1 || width(&line) <= room {
            return line;
        }
        letters -= 1;
    }
}

/// At most `most` characters, with none that XML forbids. The middle goes, as names tend to differ at their ends.
pub fn clip(text: &str, most: usize) -> String {
    let is_forbidden = |c: char| (c.is_control() && !matches!(c, '\n' | '\t')) || matches!(c, '\u{fffe}' | '\u{ffff}');
    let letters = text.chars().filter(|&c| c != '\r').map(|c| if is_forbidden(c) { '\u{fffd}' } else { c });
    let (count, kept) = (letters.clone().count(), most.saturating_sub(1));
    if count <= most {
        return letters.collect();
    }
    letters.clone().take(kept.div_ceil(2)).chain(['…']).chain(letters.skip(count - kept / 2)).collect()
}

/// `torque (N·m)`. A column's name may hold its unit already.
pub fn with_unit(name: &str, unit: Option<&str>) -> String {
    match unit {
        Some(unit) if !name.ends_with([')', ']']) || !name.contains(unit) => format!("{name} ({unit})"),
        _ => name.to_owned(),
    }
}

/// A share from 0 to 1, as a whole percentage.
pub fn percent(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}

/// A length of time, in at most two units: `0.256 s`, `12 min 5 s`, `26 h 3 min`.
pub fn duration(seconds: f64) -> String {
    let (whole, minutes) = (seconds.round(), (seconds / 60.0).round());
    match whole {
        3600.0.. => format!("{} h {} min", (minutes / 60.0).floor(), minutes % 60.0),
        100.0.. => format!("{} min {} s", (whole / 60.0).floor(), whole % 60.0),
        _ => format!("{} s", loadsift::rounded(seconds)),
    }
}

/// Seconds on a file's clock, to the millisecond.
pub fn clock_time(seconds: f64) -> String {
    format!("{seconds:.3}")
}

/// `1 recording`, `2 recordings`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_names_keep_both_ends_and_wide_letters_count_double() {
        assert_eq!(clip("outer race, 7 mil", 9), "oute… mil");
        assert_eq!(clip("a\u{1b}b\r\n", 9), "a\u{fffd}b\n");
        assert_eq!(fit("滚筒正常负荷一", width("123456789")), "滚筒…荷一");
    }
}
