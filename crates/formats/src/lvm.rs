//! LabVIEW measurement files: text in segments, each of which may repeat a header that describes its columns.

use std::collections::HashMap;

use crate::axis::{self, Axis};
use crate::names::{self, quoted};
use crate::text::number;
use crate::text::records::{Record, Scanner};
use crate::{Channel, Decimal, Problem, ReadOptions, Result, Role, SignalFile, TimeUnit};

pub(crate) const MAGIC: &[u8] = b"LabVIEW Measurement";
/// LabVIEW writes in the system's code page, which is this one in western Europe and America.
pub(crate) const ENCODING: &str = "windows-1252";
const TIME: &str = "X_Value";
/// Times that are steadier than this are believed before the header, which rounds, and has 1 s for "unknown".
const STEADY_JITTER: f64 = 0.1;

struct Column {
    channel: Channel,
    /// Whether the header gives it fewer samples than another, so that empty cells are padding and not missing values.
    padded: bool,
    is_over_time: bool,
}

pub(crate) fn read(text: &[u8], options: &ReadOptions) -> Result<SignalFile, Problem> {
    let by_commas = memchr::memmem::find(&text[..text.len().min(4096)], b"Separator,Comma").is_some();
    let mut scanner = Scanner::new(text, if by_commas { b',' } else { b'\t' });
    let (mut header, mut columns) = (HashMap::<String, Record>::new(), Vec::new());
    let (mut decimal, mut in_special_block) = (options.decimal, false);
    while let Some(record) = scanner.record()? {
        match record.cell(0) {
            "***Start_Special***" => in_special_block = true,
            "***End_Special***" => in_special_block = false,
            _ if in_special_block => {}
            "Decimal_Separator" => decimal = decimal.or(record.cell(1).parse().ok()),
            TIME if columns.is_empty() => columns = describe(&record, &header, decimal),
            TIME => check_same(&columns, &describe(&record, &header, decimal), record.line)?,
            key if key.starts_with(|c: char| c.is_alphabetic() || c == '*') && !number::is_number(key) => {
                header.insert(key.to_owned(), record);
            }
            _ => append(&mut columns, &record, decimal)?,
        }
    }
    scanner.check_quotes()?;

    let (mut file, mut measured_rate) = (SignalFile::new("LVM"), None);
    for Column { mut channel, padded, is_over_time } in columns {
        if channel.name == TIME {
            let timing = axis::timing(&channel, Some(TimeUnit { seconds: 1.0 }));
            measured_rate = timing.as_ref().map(|timing| (timing.clock.rate(), timing.jitter < STEADY_JITTER));
            if file.aside.iter().all(|aside| aside.name != TIME) {
                file.add_axis(channel.name, Axis::Time(timing));
            }
        } else if !is_over_time {
            file.set_aside(channel.name, Role::Unreadable("a spectrum or another function that is not of time".into()));
        } else if names::is_label(&channel.name) || options.calls_label(&channel.name) {
            file.add_numbered_labels(channel, options);
        } else {
            let differs = |rate: f64| channel.sample_rate.is_none_or(|stated| (rate / stated - 1.0).abs() > 1e-4);
            let better = measured_rate.filter(|&(rate, steady)| steady && !padded && differs(rate));
            channel.sample_rate = better.map(|(rate, _)| rate).or(channel.sample_rate);
            file.channels.push(channel);
        }
    }
    Ok(file)
}

/// The columns under a row of headings. Each line of the header has its value for a column in that column.
fn describe(headings: &Record, header: &HashMap<String, Record>, decimal: Option<Decimal>) -> Vec<Column> {
    let width = headings.cells.len() - usize::from(headings.cells.last().is_some_and(|last| last == "Comment"));
    let text = |key: &str, column: usize| header.get(key).map(|line| line.cell(column)).filter(|cell| !cell.is_empty());
    let number = |key, column| number::parse(text(key, column)?, decimal);
    let most = (1..width).filter_map(|column| number("Samples", column)).fold(0.0, f64::max);
    let column = |column: usize| Column {
        channel: Channel {
            unit: text("Y_Unit_Label", column).map(str::to_owned),
            sample_rate: number("Delta_X", column).and_then(axis::rate_of),
            ..Channel::new(headings.cell(column), Vec::new())
        },
        padded: headings.cell(column) == TIME || number("Samples", column).is_some_and(|count| count < most),
        is_over_time: text("X_Dimension", column).is_none_or(|dimension| dimension != "Frequency"),
    };
    (0..width).map(column).collect()
}

fn check_same(first: &[Column], later: &[Column], line: usize) -> Result<(), Problem> {
    let identity = |column: &Column| (column.channel.name.clone(), column.channel.sample_rate);
    if first.iter().map(identity).ne(later.iter().map(identity)) {
        let cause = "this segment has other channels or rates than the first; save each to its own file".to_owned();
        return Err(Problem::Line { line, cause: cause.into() });
    }
    Ok(())
}

fn append(columns: &mut [Column], row: &Record, decimal: Option<Decimal>) -> Result<(), Problem> {
    if 64 * row.cells.len() < columns.len() {
        let cause = format!("expected {} cells, but found {}", columns.len(), row.cells.len());
        return Err(Problem::Line { line: row.line, cause: cause.into() });
    }
    for (index, Column { channel, padded, .. }) in columns.iter_mut().enumerate() {
        let value = match row.cell(index) {
            "" if *padded => continue,
            "" => f64::NAN,
            cell => number::parse(cell, decimal).ok_or_else(|| Problem::Line {
                line: row.line,
                cause: format!("expected a number in column {}, but found {}", quoted(&channel.name), quoted(cell))
                    .into(),
            })?,
        };
        channel.push_from_line(value, row.line);
    }
    Ok(())
}
