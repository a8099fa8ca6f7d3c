//! Finds the separator of a signal file from the lines well below its top, where no title can mislead.

use loadsift_conventions::{Notice, Setting};

use super::HEAD_ROWS;
use super::records::{Record, Scanner};
use crate::names::quoted;
use crate::number::{is_number, parse};
use crate::{Decimal, Problem, Result};

/// A file of one column is split at tabs, of which it has none.
const NONE: u8 = b'\t';

pub(super) fn find(text: &[u8], decimal: Option<Decimal>) -> Result<u8, Problem> {
    // Whether most of the lower rows split at a separator into cells that pass a test.
    let splits = |separator: u8, test: fn(&str) -> bool| {
        let present = memchr::memchr(separator, text).is_some();
        let rows = Scanner::new(text, separator).records(if present { HEAD_ROWS } else { 0 })?;
        let lower = &rows[rows.len() / 2..];
        let split = lower.iter().filter(|row| row.cells.len() > 1 && row.cells.iter().all(|cell| test(cell)));
        Ok::<_, Problem>(2 * split.count() > lower.len())
    };
    // A single column may still have a separator after each value.
    let trails = |separator: u8| {
        let rows = Scanner::new(text, NONE).records(if text.trim_ascii_end().ends_with(&[separator]) {
            HEAD_ROWS
        } else {
            0
        })?;
        Ok::<_, Problem>(
            2 * rows.iter().filter(|row| row.cell(0).ends_with(char::from(separator))).count() > rows.len(),
        )
    };
    for separator in [b'\t', b';', b'|'] {
        if splits(separator, |_| true)? {
            let mixed_blanks = separator == b'\t' && !splits(separator, |cell| !cell.contains(' '))?;
            return Ok(if mixed_blanks && splits(b' ', is_number)? { b' ' } else { separator });
        }
    }
    Ok(if splits(b' ', is_number)? {
        b' '
    } else if trails(b';')? {
        b';'
    } else if trails(b',')? {
        b','
    } else if splits(b',', |_| true)? {
        if is_one_column(text, decimal)? { NONE } else { b',' }
    } else if splits(b' ', |_| true)? {
        b' '
    } else {
        NONE
    })
}

/// Whether lines such as `12,5` are one number each, or two.
fn is_one_column(text: &[u8], decimal: Option<Decimal>) -> Result<bool, Problem> {
    let rows = Scanner::new(text, NONE).records(HEAD_ROWS)?;
    let is_single = |row: &Record| parse(row.cell(0), Some(Decimal::Comma)).is_some() && !row.cell(0).contains('.');
    let (above, body) = rows.split_at(rows.iter().position(is_single).unwrap_or(rows.len()));
    if 10 * body.iter().filter(|row| is_single(row)).count() <= 9 * body.len() || decimal == Some(Decimal::Point) {
        return Ok(false);
    }
    let pairs: Vec<_> = body.iter().filter_map(|row| row.cell(0).split_once(',')).collect();
    let Some(&(whole, fraction)) = pairs.first() else { return Ok(true) };
    let odd_as_pair =
        |&(whole, fraction): &(&str, &str)| whole == "-0" || (fraction.len() > 1 && fraction.starts_with('0'));
    let counts =
        pairs.windows(2).all(|two| Some(1.0) == parse(two[1].0, None).zip(parse(two[0].0, None)).map(|(b, a)| b - a));
    match above.iter().map(|row| row.cell(0)).rfind(|line| !is_number(line)) {
        _ if decimal.is_some() || pairs.iter().any(odd_as_pair) => Ok(true),
        Some(heading) => Ok(!heading.trim_end_matches(',').contains(',')),
        None if 20 * pairs.len() < 19 * body.len() => Ok(true),
        None if counts && pairs.len() > 2 => Ok(false),
        None => Err(Problem::Line {
            line: body[0].line,
            cause: Notice::new(format!(
                "{} may be one number with a decimal comma, or two whole numbers",
                quoted(&format!("{whole},{fraction}"))
            ))
            .with(Setting::Decimal.hint_of("comma", "for one column"))
            .with(Setting::Decimal.hint_of("point", "for two")),
        }),
    }
}
