//! Numbers as people and spreadsheets write them.

use crate::Decimal;

/// The number in a cell. Without a known `decimal` mark, the last point or comma in it is taken for one.
pub fn parse(cell: &str, decimal: Option<Decimal>) -> Option<f64> {
    let last_mark = || if cell.rfind(',') > cell.rfind('.') { Decimal::Comma } else { Decimal::Point };
    let (mark, grouping) = match decimal.unwrap_or_else(last_mark) {
        Decimal::Point => ('.', ','),
        Decimal::Comma => (',', '.'),
    };
    if let Some(value) = ungrouped(cell.as_bytes(), mark as u8) {
        return Some(value);
    }
    let (sign, digits) = cell.strip_prefix(['-', '−']).map_or((1.0, cell), |digits| (-1.0, digits));
    let (whole, fraction) = digits.split_at(digits.find(mark).unwrap_or(digits.len()));
    if !digits.starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let groups: Vec<_> = whole.split([grouping, ' ', '\u{a0}', '\u{202f}', '\'', '’']).collect();
    let thousands = groups[0].len() <= 3 && !whole.starts_with('0') && groups[1..].iter().all(|group| group.len() == 3);
    let sound = groups.len() == 1 || (thousands && groups.concat().bytes().all(|byte| byte.is_ascii_digit()));
    sound.then(|| ungrouped((groups.concat() + fraction).as_bytes(), mark as u8)).flatten().map(|value| sign * value)
}

/// A number without thousands separators.
#[inline]
pub(crate) fn ungrouped(cell: &[u8], mark: u8) -> Option<f64> {
    if mark == b'.' {
        return fast_float2::parse(cell).ok();
    }
    let mut buffer = [0; 64];
    let swapped = buffer.get_mut(..cell.len()).filter(|_| cell.last() != Some(&mark))?;
    for (new, &old) in swapped.iter_mut().zip(cell) {
        *new = match old {
            b',' => b'.',
            b'.' => b',',
            other => other,
        };
    }
    fast_float2::parse(swapped).ok()
}

pub(crate) fn is_number(cell: &str) -> bool {
    parse(cell, Some(Decimal::Point)).or_else(|| parse(cell, Some(Decimal::Comma))).is_some()
}

/// Whether a cell is empty, or one of the ways in which programs say that there is no value.
pub fn is_missing(cell: &str) -> bool {
    let spreadsheet_error = cell.starts_with('#') && (cell.ends_with(['!', '?']) || cell.ends_with("##"));
    spreadsheet_error
        || ["", "na", "n/a", "#n/a", "null", "none", "-", "--", "?"].iter().any(|word| cell.eq_ignore_ascii_case(word))
}

/// The decimal mark that most of these cells prove. `1,5` proves a comma; `12` and `1,234` prove nothing.
pub(crate) fn proven_mark<'a>(cells: impl Iterator<Item = &'a str>) -> Option<Decimal> {
    let reads = |cell, decimal| i64::from(parse(cell, Some(decimal)).is_some());
    let marked = cells.filter(|cell| cell.contains(['.', ',']));
    match marked.map(|cell| reads(cell, Decimal::Point) - reads(cell, Decimal::Comma)).sum() {
        0 => None,
        1.. => Some(Decimal::Point),
        _ => Some(Decimal::Comma),
    }
}
