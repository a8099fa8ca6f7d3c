//! Parses the data rows of a text file, a block at a time and in parallel, keeping only the columns that are needed.

use std::io::Read;

use rayon::prelude::*;

use super::layout::Kind;
use super::number;
use super::records::{Scanner, tidy, whole_rows};
use crate::names::quoted;
use crate::{Channel, Decimal, Labels, Problem, Result, limits};

pub(super) const BLOCK_BYTES: usize = 4 << 20;
const PIECE_BYTES: usize = 256 << 10;

/// How to read each row.
pub(super) struct Plan {
    pub separator: u8,
    /// The name of each column, and what to read it as. An `Empty` one is passed over.
    pub columns: Vec<(String, Kind)>,
    /// The fewest cells that a row may have.
    pub least_cells: usize,
}

/// The values of some rows, with one entry for each column of the plan.
pub(super) struct Part {
    pub channels: Vec<Channel>,
    pub labels: Vec<Labels>,
    pub rows: usize,
    /// The line on which the last row starts.
    pub last_line: usize,
    lines: usize,
}

impl Plan {
    /// Reads `block`, which starts at `line`, and then the rest of the `stream`.
    pub fn read(&self, mut block: Vec<u8>, line: usize, mut stream: impl Read) -> Result<Part, Problem> {
        let mut all = Part { lines: line - 1, ..self.empty_part() };
        loop {
            let complete = (&mut stream).take(BLOCK_BYTES as u64).read_to_end(&mut block)? < BLOCK_BYTES;
            // Each piece has a vector for every column, so wide rows go in larger pieces.
            let pieces = whole_rows(&block, self.separator, PIECE_BYTES.max(self.columns.len() * 256), complete);
            let parts: Vec<_> = pieces.par_iter().map(|piece| self.parse(piece)).collect();
            all.append(parts)?;
            if complete {
                all.channels.iter_mut().for_each(|channel| channel.samples.shrink_to_fit());
                return Ok(all);
            }
            block.drain(..pieces.iter().map(|piece| piece.len()).sum::<usize>());
            if block.len() > limits::ROW_BYTES {
                let (line, most) = (all.lines + 1, limits::ROW_BYTES >> 20);
                return Err(Problem::TooLarge(format!("the row at line {line} is longer than {most} MiB")));
            }
        }
    }

    fn empty_part(&self) -> Part {
        let width = self.columns.len();
        Part {
            channels: vec![Channel::default(); width],
            labels: vec![Labels::default(); width],
            rows: 0,
            last_line: 0,
            lines: 0,
        }
    }

    fn parse(&self, piece: &[u8]) -> Result<Part, Problem> {
        let mut part = self.empty_part();
        let mut kinds: Vec<_> = self.columns.iter().map(|(_, kind)| kind.clone()).collect();
        let mut scanner = Scanner::new(piece, self.separator);
        while scanner.start_row() {
            if matches!(scanner.rest(), [b'#', b' ' | b'\n' | b'\r', ..]) {
                scanner.skip_line();
                continue;
            }
            let line = scanner.line;
            let row = self.parse_row(&mut scanner, &mut kinds, &mut part);
            scanner.check_quotes()?;
            row.map_err(|cause| Problem::Line { line, cause })?;
            (part.rows, part.last_line) = (part.rows + 1, line);
        }
        Ok(Part { lines: scanner.line - 1, ..part })
    }

    #[inline]
    fn parse_row(&self, scanner: &mut Scanner, kinds: &mut [Kind], part: &mut Part) -> Result<(), String> {
        let line = scanner.line;
        for (index, (kind, channel)) in kinds.iter_mut().zip(&mut part.channels).enumerate() {
            if scanner.row_ended && index < self.least_cells {
                return Err(format!("expected {} cells, as in the other rows, but found {index}", self.least_cells));
            }
            if !scanner.row_ended
                && let Kind::Numbers(mark) = kind
                && let Some(value) = scanner.plain_number(if *mark == Some(Decimal::Comma) { b',' } else { b'.' })
            {
                channel.samples.push(value);
                continue;
            }
            let cell = if scanner.row_ended { Default::default() } else { scanner.cell() };
            if index == 0 && cell.eq_ignore_ascii_case(b"total") {
                return Err("this row holds totals, not samples; remove it".to_owned());
            }
            let value = match kind {
                Kind::Empty => continue,
                Kind::Text => {
                    part.labels[index].push(part.rows, &tidy(&cell));
                    continue;
                }
                Kind::Numbers(mark) => (*mark == Some(Decimal::Comma))
                    .then(|| number::ungrouped(&cell, b','))
                    .flatten()
                    .or_else(|| number::parse(&tidy(&cell), *mark)),
                Kind::Stamps(clock) => clock.seconds(&tidy(&cell)),
            };
            let value = value.map_or_else(|| self.missing(index, &tidy(&cell)), Ok)?;
            channel.push_from_line(value, line);
        }
        while !scanner.row_ended {
            let cell = scanner.cell();
            if !tidy(&cell).is_empty() {
                let (width, more) = (kinds.len(), quoted(&tidy(&cell)));
                return Err(format!("expected {width} cells, as in the other rows, but {more} follows them"));
            }
        }
        Ok(())
    }

    /// The value of a cell that is no number: NaN if it says so, and otherwise an error.
    #[cold]
    fn missing(&self, column: usize, cell: &str) -> Result<f64, String> {
        let (name, kind) = &self.columns[column];
        let expected = match kind {
            _ if number::is_missing(cell) => return Ok(f64::NAN),
            Kind::Stamps(_) => "a date or time",
            Kind::Numbers(Some(Decimal::Point)) if number::is_number(cell) => {
                "a number with a decimal point (see --decimal)"
            }
            Kind::Numbers(Some(Decimal::Comma)) if number::is_number(cell) => {
                "a number with a decimal comma (see --decimal)"
            }
            _ => "a number",
        };
        Err(format!("expected {expected} in column {}, but found {}", quoted(name), quoted(cell)))
    }
}

impl Part {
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
            sound.push(next.channels);
        }
        // Touching fresh memory is a good share of the work, so the columns grow in parallel.
        let columns =
            self.channels.par_iter_mut().enumerate().with_min_len(if sound.len() > 1 { 1 } else { usize::MAX });
        columns.for_each(|(column, all)| sound.iter().for_each(|part| all.samples.extend(&part[column].samples)));
        Ok(())
    }
}

fn after_lines(problem: Problem, lines: usize) -> Problem {
    match problem {
        Problem::Line { line, cause } => Problem::Line { line: line + lines, cause },
        other => other,
    }
}
