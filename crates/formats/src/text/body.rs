//! Parses the data rows of a text file, a block at a time and in parallel.

use std::io::Read;

use loadsift_conventions::Notice;
use rayon::prelude::*;

use super::layout::is_garbled_number;
use super::plan::{Part, Plan};
use super::records::{Scanner, whole_rows};
use crate::contents::Mark;
use crate::names::quoted;
use crate::number::is_missing;
use crate::{Problem, Result, limits, pages};

pub(super) const BLOCK_BYTES: usize = 4 << 20;
const PIECE_BYTES: usize = 256 << 10;
/// The most bytes in the lines that may close a file.
const CLOSING_BYTES: usize = 8 << 10;

pub(super) type Stream = Box<dyn Read + Send>;

pub(super) struct Body {
    pub plan: Plan,
    /// What was left out. It is complete once there are no more rows.
    pub notices: Vec<Notice>,
    /// None once it has ended.
    stream: Option<Stream>,
    /// Text that is yet to be parsed, and a spare buffer.
    block: Vec<u8>,
    spare: Vec<u8>,
    waiting: Waiting,
    first_line: usize,
}

/// Rows that are yet to be handed over.
struct Waiting {
    /// Its lines and bytes count from the top of the file.
    part: Part,
    rows_before: usize,
    /// Where the pieces that they came from start.
    marks: Vec<Mark>,
}

impl Body {
    /// The rows of `block`, which starts at `mark`, and then those of the `stream`.
    pub fn new(plan: Plan, block: Vec<u8>, mark: Mark, stream: Stream) -> Self {
        let (waiting, first_line) = (Waiting::at(mark, &plan), mark.lines + 1);
        Self { plan, notices: Vec::new(), stream: Some(stream), block, spare: Vec::new(), waiting, first_line }
    }

    pub fn has_more(&self) -> bool {
        self.stream.is_some() || self.waiting.part.rows > 0
    }

    /// The number of the next row, and the last mark that is not past it.
    pub fn position(&self) -> (usize, Mark) {
        (self.waiting.rows_before, self.waiting.marks[0])
    }

    /// Goes on at a row, with a stream that starts at a mark before it.
    pub fn seek(&mut self, row: usize, mark: Mark, stream: Stream) -> Result<(), Problem> {
        (self.stream, self.waiting) = (Some(stream), Waiting::at(mark, &self.plan));
        self.block.clear();
        self.notices.clear();
        self.next(row.saturating_sub(mark.rows)).map(drop)
    }

    /// The next `rows`, or as many as are left.
    pub fn next(&mut self, rows: usize) -> Result<Part, Problem> {
        if self.waiting.part.rows <= rows {
            self.parse_past(rows)?;
        }
        Ok(self.waiting.take(rows))
    }

    /// Parses until more than so many `rows` are waiting, or the text ends.
    fn parse_past(&mut self, rows: usize) -> Result<(), Problem> {
        let Self { plan, stream: Some(stream), block, spare, waiting, .. } = self else { return Ok(()) };
        let mut fill = |block: &mut Vec<u8>| {
            (&mut *stream).take(BLOCK_BYTES as u64).read_to_end(block).map(|count| count < BLOCK_BYTES)
        };
        let (mut complete, mut parsed) = (block.len() < 2 * BLOCK_BYTES && fill(block)?, Vec::new());
        while !complete {
            if waiting.part.rows + parsed.iter().flatten().map(|part: &Part| part.rows).sum::<usize>() > rows {
                return waiting.append(parsed);
            }
            let pieces = plan.pieces(&block[..block.len() - CLOSING_BYTES], false);
            let rest = &block[pieces.iter().map(|piece| piece.len()).sum::<usize>()..];
            if rest.len() > limits::ROW_BYTES {
                waiting.append(parsed)?;
                let (line, most) = (waiting.part.lines + 1, limits::ROW_BYTES >> 20);
                return Err(Problem::TooLarge(format!("the row at line {line} is longer than {most} MiB")));
            }
            rest.clone_into(spare);
            // While this block is parsed, the last joins the rest, and the next is read.
            let (last, mut joined) = (std::mem::take(&mut parsed), Ok(()));
            let filled = rayon::in_place_scope(|scope| {
                scope.spawn(|_| joined = waiting.append(last));
                scope.spawn(|_| parsed = plan.parse_all(&pieces));
                fill(spare)
            });
            complete = joined.and(filled.map_err(Problem::from))?;
            std::mem::swap(block, spare);
        }
        let (rows, closing) = block.split_at(plan.end_of_rows(block));
        parsed.append(&mut plan.parse_all(&plan.pieces(rows, true)));
        waiting.append(parsed)?;
        if let Some(first) = Scanner::new(closing, b'\0').record()? {
            let (line, text) = (waiting.part.lines + first.line, quoted(first.cell(0)));
            self.notices.push(format!("the rows end before line {line}, {text}; the rest was left out").into());
        }
        // With one column, an empty row and a missing value look the same.
        let empty =
            (waiting.part.last_line + 1).saturating_sub(self.first_line + waiting.rows_before + waiting.part.rows);
        if plan.columns.len() == 1 && empty > 0 {
            self.notices
                .push(format!("{empty} of the lines among the samples had no value, and were passed over").into());
        }
        (self.stream, self.block, self.spare) = (None, Vec::new(), Vec::new());
        Ok(())
    }
}

impl Waiting {
    fn at(mark: Mark, plan: &Plan) -> Self {
        let part = Part { lines: mark.lines, bytes: mark.bytes, ..plan.empty_part() };
        Self { part, rows_before: mark.rows, marks: vec![mark] }
    }

    fn append(&mut self, parts: Vec<Result<Part, Problem>>) -> Result<(), Problem> {
        let mut mark = Mark { rows: self.rows_before + self.part.rows, lines: self.part.lines, bytes: self.part.bytes };
        for part in parts.iter().flatten() {
            mark = Mark { rows: mark.rows + part.rows, lines: mark.lines + part.lines, bytes: mark.bytes + part.bytes };
            self.marks.push(mark);
        }
        self.part.append(parts)
    }

    fn take(&mut self, rows: usize) -> Part {
        let rest = self.part.split_off(rows.min(self.part.rows));
        let mut part = std::mem::replace(&mut self.part, rest);
        self.rows_before += part.rows;
        self.marks.drain(..self.marks.partition_point(|mark| mark.rows <= self.rows_before) - 1);
        part.channels.iter_mut().for_each(|channel| channel.samples.shrink_to_fit());
        part
    }
}

impl Plan {
    /// The values of whole rows, of which the first has the number `line`.
    pub fn read(&self, text: &[u8], line: usize) -> Result<Part, Problem> {
        let mut all = Part { lines: line - 1, ..self.empty_part() };
        all.append(self.parse_all(&self.pieces(text, true))).map(|()| all)
    }

    fn pieces<'a>(&self, text: &'a [u8], complete: bool) -> Vec<&'a [u8]> {
        // Each piece has a vector for every column, so wide rows go in larger pieces.
        whole_rows(text, self.separator, PIECE_BYTES.max(self.columns.len() * 256), complete)
    }

    fn parse_all(&self, pieces: &[&[u8]]) -> Vec<Result<Part, Problem>> {
        pieces.par_iter().map(|piece| self.parse(piece)).collect()
    }

    /// Where the rows end in the last block: before lines of text that close it, or a line whose writing was cut off.
    fn end_of_rows(&self, text: &[u8]) -> usize {
        let (mut end, mut quotes) = (text.len(), None);
        while let Some(start) = memchr::memrchr2(b'\n', b'\r', text[..end].trim_ascii_end()).map(|before| before + 1) {
            let line = &text[start..end];
            if self.parse(line).is_ok_and(|part| part.rows > 0) {
                break;
            }
            let count = |text| memchr::memchr_iter(b'"', text).count();
            let before = quotes.map_or_else(|| count(&text[..start]), |quotes: usize| quotes - count(line));
            let is_cut = end == text.len() && !line.iter().any(|byte| matches!(byte, b'\n' | b'\r'));
            let is_closing = text.len() - start <= CLOSING_BYTES && self.is_text(line);
            if before % 2 == 1 || !(is_cut || is_closing) {
                break;
            }
            (end, quotes) = (start, Some(before));
        }
        end
    }

    /// Whether a line has words, or nothing, where its first number or time should be.
    fn is_text(&self, line: &[u8]) -> bool {
        let Some((first, (_, kind))) = self.columns.iter().enumerate().find(|(_, (_, kind))| kind.is_measured()) else {
            return false;
        };
        let Ok(Some(row)) = Scanner::new(line, self.separator).record() else { return false };
        let is_words = |cell: &str| !is_missing(cell) && !kind.reads(cell) && !is_garbled_number(cell);
        is_words(row.cell(first))
            || (self.starts_with_number && row.cell(0).starts_with(|c: char| !c.is_numeric()) && is_words(row.cell(0)))
    }
}

impl Part {
    /// Takes off the rows from one on. They keep the count of the lines.
    fn split_off(&mut self, at: usize) -> Self {
        Self {
            channels: self.channels.iter_mut().map(|channel| channel.split_off(at)).collect(),
            labels: self.labels.iter_mut().map(|labels| labels.split_off(at)).collect(),
            rows: std::mem::replace(&mut self.rows, at) - at,
            ..*self
        }
    }

    fn append(&mut self, parts: Vec<Result<Self, Problem>>) -> Result<(), Problem> {
        let mut sound = Vec::new();
        for part in parts {
            let next = part.map_err(|problem| after_lines(problem, self.lines))?;
            for (all, more) in self.channels.iter_mut().zip(&next.channels) {
                all.flawed_lines
                    .extend(more.flawed_lines.iter().map(|(row, line)| (row + self.rows, line + self.lines)));
            }
            for (all, more) in self.labels.iter_mut().zip(next.labels) {
                more.runs.iter().for_each(|(row, value)| all.push(row + self.rows, value));
            }
            self.last_line = if next.rows > 0 { self.lines + next.last_line } else { self.last_line };
            self.rows += next.rows;
            self.lines += next.lines;
            self.bytes += next.bytes;
            sound.push(next.channels);
        }
        // Touching fresh memory is a good share of the work, so the columns grow in parallel.
        let columns =
            self.channels.par_iter_mut().enumerate().with_min_len(if sound.len() > 1 { 1 } else { usize::MAX });
        columns.for_each(|(column, all)| {
            pages::reserve(&mut all.samples, sound.iter().map(|part| part[column].samples.len()).sum());
            sound.iter().for_each(|part| all.samples.extend(&part[column].samples));
        });
        Ok(())
    }
}

fn after_lines(problem: Problem, lines: usize) -> Problem {
    match problem {
        Problem::Line { line, cause } => Problem::Line { line: line + lines, cause },
        other => other,
    }
}
