//! Parses the data rows of a text file, a block at a time and in parallel, keeping only the columns that are needed.

use std::io::Read;

use loadsift_conventions::{Notice, Setting};
use rayon::prelude::*;

use super::grid::Grid;
use super::layout::Kind;
use super::number;
use super::records::{Scanner, tidy, whole_rows};
use crate::names::quoted;
use crate::{Channel, Decimal, Labels, Problem, Result, limits, pages};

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
        let (mut all, mut parsed) = (Part { lines: line - 1, ..self.empty_part() }, Vec::new());
        let mut fill = |block: &mut Vec<u8>| {
            (&mut stream).take(BLOCK_BYTES as u64).read_to_end(block).map(|count| count < BLOCK_BYTES)
        };
        let (mut complete, mut next) = (fill(&mut block)?, Vec::new());
        loop {
            // Each piece has a vector for every column, so wide rows go in larger pieces.
            let pieces = whole_rows(&block, self.separator, PIECE_BYTES.max(self.columns.len() * 256), complete);
            let parse = || pieces.par_iter().map(|piece| self.parse(piece)).collect::<Vec<_>>();
            let rest = &block[pieces.iter().map(|piece| piece.len()).sum::<usize>()..];
            if complete || rest.len() > limits::ROW_BYTES {
                parsed.append(&mut parse());
                all.append(parsed)?;
                break;
            }
            rest.clone_into(&mut next);
            // While this block is parsed, the last joins the rest, and the next is read.
            let (last, mut joined) = (std::mem::take(&mut parsed), Ok(()));
            let filled = rayon::in_place_scope(|scope| {
                scope.spawn(|_| joined = all.append(last));
                scope.spawn(|_| parsed = parse());
                fill(&mut next)
            });
            complete = joined.and(filled.map_err(Problem::from))?;
            std::mem::swap(&mut block, &mut next);
        }
        if !complete {
            let (line, most) = (all.lines + 1, limits::ROW_BYTES >> 20);
            return Err(Problem::TooLarge(format!("the row at line {line} is longer than {most} MiB")));
        }
        all.channels.iter_mut().for_each(|channel| channel.samples.shrink_to_fit());
        Ok(all)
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
        self.parse_grid(piece).map_or_else(|| self.parse_rows(piece), Ok)
    }

    /// What [`Self::parse_rows`] would give, if nothing in the piece needs its care.
    fn parse_grid(&self, piece: &[u8]) -> Option<Part> {
        let grid = Grid::of(piece, self.separator).filter(|grid| grid.width >= self.columns.len())?;
        let mut part = Part { rows: grid.rows, last_line: grid.rows, lines: grid.rows, ..self.empty_part() };
        for (column, (_, kind)) in self.columns.iter().enumerate() {
            // A run of spaces is one separator, so between spaces no cell is empty.
            let is_odd = |cell: &[u8]| (column == 0 && is_total(cell)) || (self.separator == b' ' && cell.is_empty());
            if !kind.is_measured() && grid.cells(column).any(is_odd) {
                return None;
            }
            let (samples, cells) = (&mut part.channels[column].samples, grid.cells(column).map(tidy));
            match kind.clone() {
                Kind::Numbers(Some(Decimal::Comma)) => *samples = grid.numbers(column, b',')?,
                Kind::Numbers(_) => *samples = grid.numbers(column, b'.')?,
                Kind::Stamps(mut clock) => *samples = cells.map(|cell| clock.seconds(&cell)).collect::<Option<_>>()?,
                Kind::Text => cells.enumerate().for_each(|(row, cell)| part.labels[column].push(row, &cell)),
                Kind::Empty => {}
            }
        }
        // Only a column of numbers shows that no row is empty.
        let is_sound = self.columns.iter().any(|(_, kind)| kind.is_measured())
            && (self.columns.len()..grid.width).all(|column| grid.cells(column).all(<[u8]>::is_empty));
        is_sound.then_some(part)
    }

    fn parse_rows(&self, piece: &[u8]) -> Result<Part, Problem> {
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
    fn parse_row(&self, scanner: &mut Scanner, kinds: &mut [Kind], part: &mut Part) -> Result<(), Notice> {
        let line = scanner.line;
        for (index, (kind, channel)) in kinds.iter_mut().zip(&mut part.channels).enumerate() {
            if scanner.row_ended && index < self.least_cells {
                return Err(
                    format!("expected {} cells, as in the other rows, but found {index}", self.least_cells).into()
                );
            }
            if !scanner.row_ended
                && let Kind::Numbers(None | Some(Decimal::Point)) = kind
                && let Some(value) = scanner.plain_number()
            {
                channel.samples.push(value);
                continue;
            }
            let cell = if scanner.row_ended { Default::default() } else { scanner.cell() };
            if index == 0 && is_total(&cell) {
                return Err("this row holds totals, not samples; remove it".into());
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
                return Err(format!("expected {width} cells, as in the other rows, but {more} follows them").into());
            }
        }
        Ok(())
    }

    /// The value of a cell that is no number: NaN if it says so, and otherwise an error.
    #[cold]
    fn missing(&self, column: usize, cell: &str) -> Result<f64, Notice> {
        let (name, kind) = &self.columns[column];
        let (expected, hint) = match kind {
            _ if number::is_missing(cell) => return Ok(f64::NAN),
            Kind::Stamps(_) => ("a date or time", None),
            Kind::Numbers(Some(Decimal::Point)) if number::is_number(cell) => {
                ("a number with a decimal point", Some("comma"))
            }
            Kind::Numbers(Some(Decimal::Comma)) if number::is_number(cell) => {
                ("a number with a decimal comma", Some("point"))
            }
            _ => ("a number", None),
        };
        let text = format!("expected {expected} in column {}, but found {}", quoted(name), quoted(cell));
        let hint = hint.map(|mark| Setting::Decimal.hint_of(mark, "if that is the file's mark"));
        Err(Notice { text, hints: Vec::from_iter(hint) })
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
        columns.for_each(|(column, all)| {
            pages::reserve(&mut all.samples, sound.iter().map(|part| part[column].samples.len()).sum());
            sound.iter().for_each(|part| all.samples.extend(&part[column].samples));
        });
        Ok(())
    }
}

fn is_total(cell: &[u8]) -> bool {
    cell.eq_ignore_ascii_case(b"total")
}

fn after_lines(problem: Problem, lines: usize) -> Problem {
    match problem {
        Problem::Line { line, cause } => Problem::Line { line: line + lines, cause },
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use rand::seq::IndexedRandom;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn the_grid_reads_what_the_rows_do_or_stands_aside() {
        const PLAIN: [&str; 8] = ["0", "-0.0", "12.5", "-.25", "7.", "1.25e-03", "-3E+21", "0.12345678901234568"];
        const ODD: [&str; 14] =
            ["", " ", "-", ".", "1.2.3", "e+01", "nan", "Total", "\"1\"", "# 1", "1\r", "\t2", "1,5", "é5"];
        let (mut random, mut read) = (rand_chacha::ChaCha8Rng::seed_from_u64(0), 0);
        for _ in 0..20_000 {
            let kinds = [Kind::Numbers(None), Kind::Numbers(None), Kind::Text, Kind::Empty];
            let width = random.random_range(1..4);
            let columns = (0..width).map(|_| (String::new(), kinds.choose(&mut random).unwrap().clone())).collect();
            let plan = Plan { separator: *b",; \t".choose(&mut random).unwrap(), columns, least_cells: width };
            let (end, mut text) = (["\n", "\r\n", "\r"].choose(&mut random).unwrap(), String::new());
            for cell in 1..=width * 8 {
                text += if random.random_ratio(1, 20) { &ODD[..] } else { &PLAIN }.choose(&mut random).unwrap();
                let ends_row = (cell % width == 0) != random.random_ratio(1, 50);
                text += &if ends_row { end.to_string() } else { char::from(plan.separator).to_string() };
            }
            let Some(quick) = plan.parse_grid(text.as_bytes()) else { continue };
            let careful = plan.parse_rows(text.as_bytes()).unwrap_or_else(|problem| panic!("{text:?}: {problem}"));
            let shown =
                |part: Part| format!("{:?}", (part.channels, part.labels, part.rows, part.last_line, part.lines));
            assert_eq!(shown(quick), shown(careful), "{text:?}");
            read += 1;
        }
        assert!(read > 2000, "{read}");
    }
}
