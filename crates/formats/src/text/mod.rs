//! Delimited text, as people and instruments save it.
//!
//! The top of the file decides the [`separator`] and the [`layout`]. The [`body`] is then held to that layout: a row
//! that breaks it is an error, never skipped.

mod body;
mod clock;
mod grid;
mod layout;
pub(crate) mod number;
pub(crate) mod records;
mod separator;
mod short_number;
pub(crate) mod stream;

use std::collections::BTreeMap;
use std::io::Read;

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use loadsift_conventions::{Notice, Setting};

use self::body::{BLOCK_BYTES, Plan};
use self::layout::{Column, Kind, Layout};
use self::records::{Record, Scanner};
use crate::axis::{self, Heading};
use crate::signal::make_distinct;
use crate::{Channel, Labels, Problem, ReadOptions, Result, Role, SignalFile, limits, names};

/// How many rows decide the layout. A preamble may fill half of them.
pub(crate) const HEAD_ROWS: usize = 400;

/// A stream as UTF-8. A byte-order mark overrules the `encoding`.
pub fn decoded<R: Read>(stream: R, encoding: Option<&str>) -> Result<impl Read + use<R>, Problem> {
    let unknown = |label| Problem::Content(format!("unknown encoding `{label}`; try windows-1252, utf-16le or gbk"));
    let encoding = encoding.map(|label| Encoding::for_label(label.as_bytes()).ok_or_else(|| unknown(label)));
    Ok(DecodeReaderBytesBuilder::new().encoding(encoding.transpose()?).bom_override(true).strip_bom(true).build(stream))
}

/// The start of a text: whole lines, and then whatever else had to be read.
pub(crate) struct Top {
    pub text: Vec<u8>,
    whole: usize,
}

impl Top {
    pub fn read(stream: &mut impl Read, skip_lines: usize) -> Result<Self, Problem> {
        let mut text = Vec::new();
        let whole = loop {
            let complete = stream.take(BLOCK_BYTES as u64).read_to_end(&mut text)? < BLOCK_BYTES;
            check_is_text(&text)?;
            let mut line_ends = memchr::memrchr2_iter(b'\n', b'\r', &text);
            match (line_ends.next(), line_ends.nth(8)) {
                _ if complete => break text.len(),
                (Some(last), Some(_)) => break last,
                _ if text.len() > limits::ROW_BYTES => {
                    return Err(Problem::TooLarge(format!(
                        "the first rows are longer than {} MiB",
                        limits::ROW_BYTES >> 20
                    )));
                }
                _ => {}
            }
        };
        // Skipped lines are blanked, so that the others keep their numbers.
        let mut scanner = Scanner::new(&text[..whole], b'\t');
        while scanner.line <= skip_lines && !scanner.rest().is_empty() {
            scanner.skip_line();
        }
        let skipped = scanner.offset;
        text[..skipped].iter_mut().filter(|byte| !matches!(byte, b'\n' | b'\r')).for_each(|byte| *byte = b' ');
        Ok(Self { text, whole })
    }

    pub fn lines(&self) -> &[u8] {
        &self.text[..self.whole]
    }
}

fn check_is_text(text: &[u8]) -> Result<(), Problem> {
    let start = &text[..text.len().min(4096)];
    if 20 * start.iter().filter(|byte| matches!(byte, 0..=8 | 14..=25)).count() > start.len() + 20 {
        let cause = Notice::new("cannot read this file: it is neither text nor a known binary format");
        let hint = Setting::Encoding.hint_of("utf-16le", "for UTF-16 without a byte-order mark");
        return Err(Problem::Unsettled(cause.with(hint)));
    }
    Ok(())
}

/// The value that occurs most often, and of several such the greatest.
pub(crate) fn commonest(values: impl Iterator<Item = usize>) -> Option<usize> {
    let mut counts = BTreeMap::new();
    values.for_each(|value| *counts.entry(value).or_insert(0_usize) += 1);
    counts.into_iter().max_by_key(|&(_, count)| count).map(|(value, _)| value)
}

pub(crate) fn read(format: &'static str, mut stream: impl Read, options: &ReadOptions) -> Result<SignalFile, Problem> {
    let top = Top::read(&mut stream, options.skip_lines)?;
    let separator = separator::find(top.lines(), options.decimal)?;
    let head = Scanner::new(top.lines(), separator).records(HEAD_ROWS)?;
    let Layout { columns, start, sample_rate, notices } = Layout::of(&head, separator, options.decimal)?;
    let mut file = SignalFile { notices, ..SignalFile::new(format) };
    let plan = plan(&columns, &head[start..], separator, options, &mut file);
    let (offset, line) = (head[start].offset, head[start].line);

    let mut block = top.text;
    block.drain(..offset);
    let values = plan.read(block, line, stream)?;

    // With one column, an empty row and a missing value look the same.
    if let ([_], empty @ 1..) = (&columns[..], (values.last_line + 1).saturating_sub(line + values.rows)) {
        file.notices.push(format!("{empty} of the lines among the samples had no value, and were passed over").into());
    }

    let mut measured = Vec::new();
    let filled = values.channels.into_iter().zip(values.labels);
    for (((name, kind), column), (mut channel, labels)) in plan.columns.into_iter().zip(columns).zip(filled) {
        let heading = match kind {
            Kind::Empty => continue,
            Kind::Text => {
                file.labels.push(Labels { name, ..labels });
                continue;
            }
            Kind::Stamps(_) => {
                clock::unwrap_midnight(&mut channel.samples);
                Heading::Clock
            }
            Kind::Numbers(_) if column.heading.is_some() => Heading::Named,
            Kind::Numbers(_) => Heading::Unnamed,
        };
        measured.push((heading, Channel { name, unit: column.unit, sample_rate, ..channel }));
    }
    file.add_columns(measured, options);
    Ok(file)
}

/// Decides which columns to parse, and sets the others aside.
fn plan(columns: &[Column], data: &[Record], separator: u8, options: &ReadOptions, file: &mut SignalFile) -> Plan {
    let name = |(index, column): (usize, &Column)| column.heading.clone().unwrap_or_else(|| names::unnamed(index));
    let mut names: Vec<_> = columns.iter().enumerate().map(name).collect();
    make_distinct(names.iter_mut());
    if let Some(name) = names.iter().find(|name| name.contains(char::REPLACEMENT_CHARACTER)) {
        let name = names::quoted(name);
        let hint = Setting::Encoding.hint_of("windows-1252", "if Windows wrote it in western Europe");
        file.notices.push(Notice::new(format!("the heading {name} is not UTF-8")).with(hint));
    }
    let may_be_axis = |index: usize, name: &str| {
        let values: Vec<_> = data.iter().filter_map(|row| number::parse(row.cell(index), None)).collect();
        axis::rises(&values) || names::time_name(name).is_some()
    };
    let planned = |(index, (name, column)): (usize, (String, &Column))| {
        let labels = options.calls_label(&name) || names::is_label(&name);
        let (kind, role) = match &column.kind {
            Kind::Empty if !labels => {
                (Kind::Empty, column.heading.as_ref().map(|_| Role::Unreadable("no values in the top rows".to_owned())))
            }
            kind if labels || !kind.is_measured() => {
                (if options.keep_labels { Kind::Text } else { Kind::Empty }, Some(Role::Label))
            }
            Kind::Numbers(_) if !options.may_want(&name) && !may_be_axis(index, &name) => {
                (Kind::Empty, Some(Role::Unwanted))
            }
            kind => (kind.clone(), None),
        };
        role.into_iter().for_each(|role| file.set_aside(&name, role));
        (name, kind)
    };
    let in_every_row = |index: usize| 2 * data.iter().filter(|row| row.cells.len() > index).count() > data.len();
    let last_needed = (0..columns.len()).rfind(|&index| columns[index].kind.is_measured() && in_every_row(index));
    let columns = names.into_iter().zip(columns).enumerate().map(planned).collect();
    Plan { separator, columns, least_cells: last_needed.map_or(0, |index| index + 1) }
}
