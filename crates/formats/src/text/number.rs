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

/// The number in the last `length` bytes of `text`, if it is like `-12.5` or `1.25e-03` and has at most 15 digits.
///
/// So few digits are exact in an `f64`, and so is a power of ten up to 10²², so one operation rounds correctly.
#[inline(always)]
pub(super) fn short(text: &[u8], length: usize, mark: u8) -> Option<f64> {
    const POWERS: [f64; 23] = [
        1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
        1e20, 1e21, 1e22,
    ];
    // The sign of a signal cannot be predicted, so it takes no branch.
    let is_negative = *text.get(text.len() - length)? == b'-';
    let length = length - usize::from(is_negative);
    let size = match text {
        [text @ .., b'e' | b'E', sign @ (b'+' | b'-'), tens @ b'0'..=b'9', ones @ b'0'..=b'9'] if length > 4 => {
            let (digits, decimals) = digits(text.last_chunk()?, length - 4, mark)?;
            let exponent = isize::from((tens - b'0') * 10 + (ones - b'0')) * if *sign == b'-' { -1 } else { 1 };
            let shift = exponent - decimals as isize;
            let power = POWERS.get(shift.unsigned_abs())?;
            if shift < 0 { digits / power } else { digits * power }
        }
        _ => digits(text.last_chunk()?, length, mark).map(|(digits, decimals)| digits / POWERS[decimals])?,
    };
    Some(f64::from_bits(size.to_bits() | u64::from(is_negative) << 63))
}

/// The last `length` bytes as a whole number without their decimal mark, and how many digits follow that.
///
/// All sixteen bytes are worked on at once, as one integer whose lowest byte is the first.
#[inline(always)]
fn digits(bytes: &[u8; 16], length: usize, mark: u8) -> Option<(f64, usize)> {
    const EACH: u128 = u128::MAX / 255;
    /// For each count, the mask of that many bytes at the end.
    const LAST: [u128; 16] = {
        let (mut masks, mut count) = ([0; 16], 1);
        while count < 16 {
            masks[count] = u128::MAX << (128 - 8 * count);
            count += 1;
        }
        masks
    };
    let values = (u128::from_le_bytes(*bytes) ^ (EACH * u128::from(b'0'))) & LAST.get(length)?;
    let others = (values.wrapping_add(EACH * 0x76) | values) & (EACH * 0x80);
    let (values, decimals) = if others == 0 {
        (length > 0).then_some((values, 0))?
    } else {
        let decimals = others.leading_zeros() as usize / 8;
        if others & (others - 1) != 0 || bytes[15 - decimals] != mark || decimals == 0 {
            return None;
        }
        (values & LAST[decimals] | (values << 8) & !LAST[decimals], decimals)
    };
    let eight = |digits: u64| {
        let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
        let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
        (fours.wrapping_mul(10_000 << 32 | 1) >> 32) as i64
    };
    Some(((eight(values as u64) * 100_000_000 + eight((values >> 64) as u64)) as f64, decimals))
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
