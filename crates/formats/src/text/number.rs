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

/// The number at the start of `text`, and its length.
///
/// Up to 15 digits are exact in an `f64`, and so is a power of ten up to that, so one division rounds correctly.
#[inline(always)]
pub(super) fn leading(text: &[u8], mark: u8) -> Option<(f64, usize)> {
    const POWERS: [f64; 16] = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
    let add_digits = |mut end: usize, mut value: i64| {
        while let Some(digit @ 0..=9) = text.get(end).map(|byte| byte.wrapping_sub(b'0')) {
            (end, value) = (end + 1, value.wrapping_mul(10).wrapping_add(i64::from(digit)));
        }
        (end, value)
    };
    // The sign of a signal cannot be predicted, so it takes no branch.
    let sign = usize::from(*text.first()? == b'-');
    let (whole_end, whole) = add_digits(sign, 0);
    let fraction_start = whole_end + usize::from(text.get(whole_end) == Some(&mark));
    let (end, digits) = add_digits(fraction_start, whole);
    let decimals = end - fraction_start;
    if whole_end > sign && whole_end - sign + decimals < POWERS.len() && !matches!(text.get(end), Some(b'e' | b'E')) {
        let size = digits as f64 / POWERS[decimals];
        return Some((f64::from_bits(size.to_bits() | (sign as u64) << 63), end));
    }
    if mark == b'.' { fast_float2::parse_partial(text).ok() } else { None }
}

/// A number without thousands separators.
#[inline]
pub(super) fn ungrouped(cell: &[u8], mark: u8) -> Option<f64> {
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
pub(crate) fn is_missing(cell: &str) -> bool {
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
