//! LabVIEW measurement files: text in segments, each of which may repeat a header that describes its columns.
//!
//! Nothing is quoted. A separator or line end within a text is written as a backslash and its code, such as `\2C`.

use std::collections::HashMap;

use crate::contents::{Column, Contents, Heading};
use crate::moment::Origin;
use crate::names::{self, quoted};
use crate::{Channel, Decimal, Problem, ReadOptions, Result, limits, number, rate};

pub(crate) const MAGIC: &[u8] = b"LabVIEW Measurement";
/// LabVIEW writes in the system's code page, which is this one in western Europe and America.
pub(crate) const ENCODING: &str = "windows-1252";
const TIME: &str = "X_Value";

struct Field {
    channel: Channel,
    /// Whether the header gives it fewer samples than another, so that empty cells are padding and not missing values.
    padded: bool,
    is_over_time: bool,
}

/// The lines of the last header, by their first cells. Each has its value for a column in that column.
type Header<'a> = HashMap<&'a str, Vec<&'a str>>;

pub(crate) fn read(text: &str, options: &ReadOptions) -> Result<Contents, Problem> {
    let by_commas = memchr::memmem::find(&text.as_bytes()[..text.len().min(4096)], b"Separator,Comma").is_some();
    let line_end = if text.contains('\n') { '\n' } else { '\r' };
    let (mut contents, mut header, mut fields, mut cells) =
        (Contents::new("LVM"), Header::new(), Vec::new(), Vec::new());
    let (mut decimal, mut in_special_block) = (options.decimal, false);
    for (line, row) in (1..).zip(text.split_inclusive(line_end)) {
        cells.clear();
        cells.extend(row.split(if by_commas { ',' } else { '\t' }).map(|cell| cell.trim_ascii().trim_matches('\0')));
        limits::check_channels(cells.len())?;
        let is_cut = !row.ends_with(line_end) && cells.len() < fields.len();
        cells.truncate(cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
        match cells.first().copied() {
            None => {}
            Some("***Start_Special***") => in_special_block = true,
            Some("***End_Special***") => in_special_block = false,
            _ if in_special_block => {}
            Some("Decimal_Separator") => decimal = decimal.or(cells.get(1).and_then(|mark| mark.parse().ok())),
            Some(TIME) if fields.is_empty() => fields = describe(&cells, &header, decimal),
            Some(TIME) => check_same(&fields, &describe(&cells, &header, decimal), line)?,
            Some(key) if key.starts_with(|c: char| c.is_alphabetic() || c == '*') && !number::is_number(key) => {
                header.insert(key, cells.clone());
            }
            _ if is_cut && fields[cells.len().min(fields.len())..].iter().any(|field| !field.padded) => {
                contents.file.notices.push(format!("line {line}, the last, was cut off, and was left out").into());
            }
            _ => append(&mut fields, &cells, line, decimal)?,
        }
    }
    for Field { channel, is_over_time, .. } in fields {
        match channel.name.as_str() {
            TIME => contents.columns.push(Column::new(Heading::Clock(Origin::default()), channel)),
            _ if is_over_time => contents.columns.push(Column::new(Heading::Variable, channel)),
            _ => contents.pass_over(channel.name, names::SPECTRUM),
        }
    }
    Ok(contents)
}

/// The columns under a row of headings.
fn describe(headings: &[&str], header: &Header, decimal: Option<Decimal>) -> Vec<Field> {
    let width = headings.len() - usize::from(headings.last() == Some(&"Comment"));
    let text = |key: &str, column: usize| header.get(key)?.get(column).copied().filter(|cell| !cell.is_empty());
    let number = |key, column| number::parse(text(key, column)?, decimal);
    let most = (1..width).filter_map(|column| number("Samples", column)).fold(0.0, f64::max);
    let field = |column: usize| {
        let name = Some(unescaped(headings[column])).filter(|name| !name.is_empty());
        let mut channel = Channel::new(name.unwrap_or_else(|| names::unnamed(column)), Vec::new());
        channel.unit = text("Y_Unit_Label", column).filter(|_| column > 0).map(unescaped);
        channel.state_rate(number("Delta_X", column).and_then(rate::rate_of), "`Delta_X`");
        let padded = headings[column] == TIME || number("Samples", column).is_some_and(|count| count < most);
        Field { channel, padded, is_over_time: !text("X_Dimension", column).is_some_and(names::is_frequency) }
    };
    (0..width).map(field).collect()
}

fn unescaped(text: &str) -> String {
    let mut parts = text.split('\\');
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |text, part| match part.get(..2).and_then(|code| u8::from_str_radix(code, 16).ok()) {
        Some(code @ (b'\t' | b'\n' | b'\r' | b',' | b'\\')) => format!("{text}{}{}", char::from(code), &part[2..]),
        _ => format!("{text}\\{part}"),
    })
}

fn check_same(first: &[Field], later: &[Field], line: usize) -> Result<(), Problem> {
    let identity = |field: &Field| (field.channel.name.clone(), field.channel.sample_rate);
    if first.iter().map(identity).ne(later.iter().map(identity)) {
        let cause = "this segment has other channels or rates than the first; save each to its own file".to_owned();
        return Err(Problem::Line { line, cause: cause.into() });
    }
    Ok(())
}

fn append(fields: &mut [Field], cells: &[&str], line: usize, decimal: Option<Decimal>) -> Result<(), Problem> {
    let wrong = |cause: String| Problem::Line { line, cause: cause.into() };
    if 64 * cells.len() < fields.len() {
        return Err(wrong(format!("expected {} cells, but found {}", fields.len(), cells.len())));
    }
    for (index, Field { channel, padded, .. }) in fields.iter_mut().enumerate() {
        let value = match cells.get(index).copied().unwrap_or_default() {
            "" if *padded => continue,
            "" => f64::NAN,
            cell => number::parse(cell, decimal).ok_or_else(|| {
                wrong(format!("expected a number in column {}, but found {}", quoted(&channel.name), quoted(cell)))
            })?,
        };
        channel.push_from_line(value, line);
    }
    Ok(())
}
