//! Delimited text, as people and instruments save it.
//!
//! The top of the file decides the [`separator`] and the [`layout`]. The [`body`] is then held to that layout: a row
//! that breaks it is an error, never skipped. Only the lines that close a file may be left out, with a notice.

mod body;
mod grid;
mod headings;
mod layout;
mod long_number;
mod plan;
pub(crate) mod records;
mod separator;
mod short_number;
pub(crate) mod stream;

use std::collections::BTreeMap;
use std::io::Read;

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use loadsift_conventions::{Notice, Setting};

use self::body::{BLOCK_BYTES, Body, Stream};
use self::layout::{Kind, Layout};
use self::plan::Plan;
use self::records::Scanner;
use crate::contents::{Column, Contents, Heading, Mark, Position, Reader};
use crate::moment::{Midnights, Origin};
use crate::{Channel, Labels, Problem, ReadOptions, Result, limits, names};

/// How many rows decide the layout. A preamble may fill half of them.
pub(crate) const HEAD_ROWS: usize = 400;

/// A stream as UTF-8. A byte-order mark overrules the `encoding`.
pub fn decoded<R: Read>(stream: R, encoding: Option<&str>) -> Result<impl Read + use<R>, Problem> {
    let unknown = |label| Problem::Content(format!("unknown encoding `{label}`; try windows-1252, utf-16le or gbk"));
    let encoding = encoding.map(|label| Encoding::for_label(label.as_bytes()).ok_or_else(|| unknown(label)));
    Ok(DecodeReaderBytesBuilder::new()
        .encoding(encoding.transpose()?)
        .bom_override(true)
        .strip_bom(true)
        .utf8_passthru(true)
        .build(stream))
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
        let is_wide = |order: usize| {
            2 * start.iter().skip(order).step_by(2).filter(|&&byte| byte == 0).count() > start.len() * 9 / 10
        };
        let encoding =
            ["utf-16be", "utf-16le"].into_iter().enumerate().find(|(order, _)| is_wide(*order) && !is_wide(1 - order));
        let hints =
            encoding.map(|(_, name)| Setting::Encoding.hint_of(name, "if it is UTF-16 without a byte-order mark"));
        return Err(Problem::Unsettled(Notice { hints: Vec::from_iter(hints), ..cause }));
    }
    Ok(())
}

/// The value that occurs most often, and of several such the greatest.
pub(crate) fn commonest(values: impl Iterator<Item = usize>) -> Option<usize> {
    let mut counts = BTreeMap::new();
    values.for_each(|value| *counts.entry(value).or_insert(0_usize) += 1);
    counts.into_iter().max_by_key(|&(_, count)| count).map(|(value, _)| value)
}

/// Opens a text again, from some byte on.
type Reopen = Box<dyn Fn(u64) -> Result<Stream, Problem> + Send>;

pub(crate) struct TextFile {
    /// All but the values.
    contents: Contents,
    /// For each column of the plan, what it is but for its values.
    columns: Vec<(Column, Midnights)>,
    body: Body,
    reopen: Option<Reopen>,
    reads_whole: bool,
}

impl TextFile {
    pub fn open(mut stream: Stream, options: &ReadOptions) -> Result<Self, Problem> {
        let far_heading = options.header_line.filter(|&line| line > HEAD_ROWS / 2).map_or(0, |line| line - 1);
        let top = Top::read(&mut stream, options.skip_lines.max(far_heading))?;
        let separator = separator::find(top.lines(), options.decimal)?;
        let head = Scanner::new(top.lines(), separator).records(HEAD_ROWS)?;
        let Layout { columns, start, heading_line, sample_rate, notices } = Layout::of(&head, separator, options)?;
        let mut contents = Contents::new("delimited text");
        (contents.file.notices, contents.file.heading_line) = (notices, heading_line);
        let (plan, mut columns, reads_whole) =
            Plan::of(columns, &head[start..], separator, options, &mut contents.file);
        if let Some((rate, line)) = sample_rate {
            columns.iter_mut().for_each(|column| column.channel.state_rate(Some(rate), &format!("line {line}")));
        }
        let mark = Mark { rows: 0, lines: head[start].line - 1, bytes: head[start].offset as u64 };
        let mut block = top.text;
        block.drain(..mark.bytes as usize);
        let columns = columns.into_iter().map(|column| (column, Midnights::default())).collect();
        Ok(Self { contents, columns, body: Body::new(plan, block, mark, stream), reopen: None, reads_whole })
    }

    /// The same with a way to come back to its rows.
    pub fn reopened_by(self, reopen: impl Fn(u64) -> Result<Stream, Problem> + Send + 'static) -> Self {
        Self { reopen: Some(Box::new(reopen)), ..self }
    }

    /// The same for the text of a sheet, whose rows end with their last value.
    pub fn of_sheet(mut self, notice: Option<Notice>) -> Self {
        (self.contents.file.format, self.body.plan.least_cells, self.reads_whole) = ("xlsx", 0, true);
        self.contents.file.notices.extend(notice);
        self
    }
}

impl Reader for TextFile {
    fn next(&mut self, rows: usize) -> Result<Contents, Problem> {
        let part = self.body.next(if self.reads_whole { usize::MAX } else { rows })?;
        let mut contents = self.contents.clone();
        if !self.has_more() {
            contents.file.notices.append(&mut self.body.notices);
        }
        let filled = part.channels.into_iter().zip(part.labels);
        for (((column, midnights), (_, kind)), (mut values, labels)) in
            self.columns.iter_mut().zip(&self.body.plan.columns).zip(filled)
        {
            match kind {
                Kind::Empty => continue,
                Kind::Text => {
                    contents.file.labels.push(Labels { name: column.channel.name.clone(), ..labels });
                    continue;
                }
                Kind::Stamps(format) if format.origin == Origin::TIME_OF_DAY => midnights.count_on(&mut values.samples),
                _ => {}
            }
            let channel =
                Channel { samples: values.samples, flawed_lines: values.flawed_lines, ..column.channel.clone() };
            contents.columns.push(Column { channel, ..column.clone() });
        }
        trim_padding(&mut contents.columns);
        Ok(contents)
    }

    fn has_more(&self) -> bool {
        self.body.has_more()
    }

    fn position(&self) -> Position {
        let (row, mark) = self.body.position();
        let clocks = self.columns.iter().filter(|(column, _)| column.heading == Heading::Clock(Origin::TIME_OF_DAY));
        Position { row, mark, midnights: clocks.map(|(_, midnights)| *midnights).collect() }
    }

    fn seek(&mut self, position: &Position) -> Result<(), Problem> {
        let clocks =
            self.columns.iter_mut().filter(|(column, _)| column.heading == Heading::Clock(Origin::TIME_OF_DAY));
        clocks.zip(&position.midnights).for_each(|((_, own), midnights)| *own = *midnights);
        let reopen = self.reopen.as_ref().ok_or_else(|| Problem::Content("it can be read only once".to_owned()))?;
        self.body.seek(position.row, position.mark, reopen(position.mark.bytes)?)
    }
}

/// Of tables that stand side by side, each with its own time column, the shorter ones end in empty cells.
fn trim_padding(columns: &mut [Column]) {
    let is_time =
        |column: &Column| names::time_name(&column.own_name).is_some_and(|time| time.0 != names::TimeName::IfRising);
    let filled =
        |column: &Column| column.channel.samples.iter().rposition(|value| !value.is_nan()).map_or(0, |last| last + 1);
    if columns.iter().filter(|column| filled(column) < column.length()).count() < 2 {
        return;
    }
    let mut tables: Vec<_> = columns.chunk_by_mut(|_, next| !is_time(next)).collect();
    if tables.len() > 1 {
        for table in tables.iter_mut().filter(|table| table.len() > 1 && is_time(&table[0])) {
            let rows = table.iter().map(filled).max().unwrap_or(0);
            table.iter_mut().for_each(|column| column.channel.samples.truncate(rows));
        }
    }
}
