//! Finds the separator of a signal file from the lines well below its top, where no title can mislead.

use super::number::{is_number, parse};
use super::records::{Record, Scanner};
use crate::names::quoted;
use crate::{Decimal, Problem, Result};

/// A file of one column is split at tabs, of which it has none.
const NONE: u8 = b'\t';
const LINES_JUDGED: usize = 40;

/// `head` is the top of the file, with each line as one cell.
pub(super) fn find(text: &[u8], head: &[Record], decimal: Option<Decimal>) -> Result<u8, Problem> {
    let judged = &head[(head.len() / 2).max(head.len().saturating_sub(LINES_JUDGED))..];
    let Some(start) = judged.first().map(|line| line.offset) else { return Ok(NONE) };
    let split = |separator| Scanner::new(&text[start..], separator).records(judged.len());
    let splits_most = |separator: u8| {
        let mut scanner = Scanner::new(&text[start..], separator);
        let split_row = |_: &&Record| {
            scanner.start_row() && std::iter::from_fn(|| (!scanner.row_ended).then(|| scanner.cell())).count() > 1
        };
        2 * judged.iter().filter(split_row).count() > judged.len()
    };
    let by_spaces = || {
        let rows = split(b' ')?;
        // Thousands may be set off by spaces too, but then each line is one number.
        let numbers = |row: &Record| row.cells.len() > 1 && row.cells.iter().all(|cell| is_number(cell));
        Ok::<_, Problem>(2 * rows.iter().filter(|row| numbers(row)).count() > rows.len())
    };
    if splits_most(b'\t')
        && !(by_spaces()? && split(b'\t')?.iter().any(|row| row.cells.iter().any(|c| c.contains(' '))))
    {
        return Ok(b'\t');
    }
    if let Some(separator) = [b';', b'|'].into_iter().find(|&separator| splits_most(separator)) {
        return Ok(separator);
    }
    if by_spaces()? {
        Ok(b' ')
    } else if splits_most(b',') {
        Ok(if is_one_column(text, head.len(), decimal)? { NONE } else { b',' })
    } else {
        Ok(if splits_most(b' ') { b' ' } else { NONE })
    }
}

/// Whether lines such as `12,5` are one number each, or two.
fn is_one_column(text: &[u8], lines: usize, decimal: Option<Decimal>) -> Result<bool, Problem> {
    let rows = Scanner::new(text, NONE).records(lines)?;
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
    match above.last().map(|heading| heading.cell(0)) {
        _ if decimal.is_some() || pairs.iter().any(odd_as_pair) => Ok(true),
        Some(heading) => Ok(!heading.trim_end_matches(',').contains(',')),
        None if 20 * pairs.len() < 19 * body.len() => Ok(true),
        None if counts && pairs.len() > 2 => Ok(false),
        None => Err(Problem::Line {
            line: body[0].line,
            cause: format!(
                "{} may be one number with a decimal comma, or two whole numbers; \
                 give --decimal comma for one column, or --decimal point for two",
                quoted(&format!("{whole},{fraction}"))
            ),
        }),
    }
}
