//! Which columns of a text are parsed and as what, and the parsing of whole rows by that plan.

use loadsift_conventions::{Notice, Setting};

use super::grid::Grid;
use super::layout::{Field, Kind};
use super::records::{Record, Scanner, tidy};
use crate::contents::{Column, Heading};
use crate::names::{self, quoted};
use crate::signal::make_distinct;
use crate::{Channel, Decimal, Labels, Problem, ReadOptions, Result, Role, SignalFile, axis, long_form, number};

/// How to read each row.
pub(super) struct Plan {
    pub separator: u8,
    /// The name of each column, and what to read it as. An `Empty` one is passed over.
    pub columns: Vec<(String, Kind)>,
    /// The fewest cells that a row may have.
    pub least_cells: usize,
    /// Whether the first column holds numbers or times, so that a row which starts otherwise is no row of samples.
    pub starts_with_number: bool,
}

/// The values of some rows, with one entry for each column of the plan.
pub(super) struct Part {
    pub channels: Vec<Channel>,
    pub labels: Vec<Labels>,
    pub rows: usize,
    /// The line on which the last row starts.
    pub last_line: usize,
    pub lines: usize,
    pub bytes: u64,
}

impl Plan {
    /// The plan, its columns without their values, and whether the table may be in long form.
    ///
    /// The columns that are not parsed are set aside in `file`.
    pub fn of(
        fields: Vec<Field>,
        data: &[Record],
        separator: u8,
        options: &ReadOptions,
        file: &mut SignalFile,
    ) -> (Self, Vec<Column>, bool) {
        let name = |(index, field): (usize, &Field)| field.heading.clone().unwrap_or_else(|| names::unnamed(index));
        let mut names: Vec<_> = fields.iter().enumerate().map(name).collect();
        make_distinct(names.iter_mut());
        if let Some(name) = names.iter().find(|name| name.contains(char::REPLACEMENT_CHARACTER)) {
            let hint = Setting::Encoding.hint_of("windows-1252", "if Windows wrote it in western Europe");
            file.notices.push(Notice::new(format!("the heading {} is not UTF-8", quoted(name))).with(hint));
        }
        let cells = |index: usize| data.iter().map(move |row| row.cell(index));
        let is_tag = |index: usize| matches!(fields[index].kind, Kind::Text) && long_form::alternates(cells(index));
        let numbers = fields.iter().filter(|field| matches!(field.kind, Kind::Numbers(_))).count();
        let may_be_long = long_form::is_suggested_by(&names) || (numbers <= 2 && (0..fields.len()).any(is_tag));

        let in_every_row = |index: usize| 2 * data.iter().filter(|row| row.cells.len() > index).count() > data.len();
        let last_needed = (0..fields.len()).rfind(|&index| fields[index].kind.is_measured() && in_every_row(index));
        let least_cells = last_needed.filter(|_| options.signals_in_rows != Some(true)).map_or(0, |index| index + 1);
        let starts_with_number = fields[0].kind.is_measured();
        let (mut plan, mut columns) =
            (Self { separator, columns: Vec::new(), least_cells, starts_with_number }, Vec::new());
        for (index, (name, Field { heading, unit, kind })) in names.into_iter().zip(fields).enumerate() {
            let channel = Channel { unit, ..Channel::new(&name, Vec::new()) };
            let column = match (&kind, &heading) {
                (Kind::Stamps(format), _) => Column::new(Heading::Clock(format.origin), channel),
                (_, Some(heading)) => Column { own_name: heading.clone(), ..Column::new(Heading::Named, channel) },
                // pandas leaves the heading of its index empty.
                _ if index == 0 && file.heading_line.is_some() => {
                    Column { own_name: String::new(), ..Column::new(Heading::Named, channel) }
                }
                _ => Column::new(Heading::Unnamed, channel),
            };
            let is_needed = || {
                may_be_long || column.is_wanted(options) || {
                    let top: Vec<_> = cells(index).filter_map(|cell| number::parse(cell, None)).collect();
                    axis::rises(&top) || axis::may_give_time(&column, &top, options)
                }
            };
            let is_label = column.is_label(options) && !column.is_given_time(options);
            let (kind, role) = match kind {
                Kind::Empty if !is_label => {
                    (Kind::Empty, heading.map(|_| Role::Unreadable("no values in the top rows".to_owned())))
                }
                kind if is_label || !kind.is_measured() => {
                    (if options.keep_labels || may_be_long { Kind::Text } else { Kind::Empty }, Some(Role::Label))
                }
                _ if !is_needed() => (Kind::Empty, Some(Role::Unwanted)),
                kind => (kind, None),
            };
            role.into_iter().for_each(|role| file.set_aside(&name, role));
            plan.columns.push((name, kind));
            columns.push(column);
        }
        (plan, columns, may_be_long)
    }

    pub fn empty_part(&self) -> Part {
        let width = self.columns.len();
        Part {
            channels: vec![Channel::default(); width],
            labels: vec![Labels::default(); width],
            rows: 0,
            last_line: 0,
            lines: 0,
            bytes: 0,
        }
    }

    pub fn parse(&self, piece: &[u8]) -> Result<Part, Problem> {
        let part = self.parse_grid(piece).map_or_else(|| self.parse_rows(piece), Ok)?;
        Ok(Part { bytes: piece.len() as u64, ..part })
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
                Kind::Stamps(mut format) => {
                    *samples = cells.map(|cell| format.seconds(&cell)).collect::<Option<_>>()?
                }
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
            if self.is_comment(scanner.rest()) {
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

    fn is_comment(&self, row: &[u8]) -> bool {
        let is_marked = |mark: &u8| self.starts_with_number && *mark != self.separator && b";%/".contains(mark);
        matches!(row, [b'#', b' ' | b'\n' | b'\r', ..]) || row.first().is_some_and(is_marked)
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
                Kind::Stamps(format) => format.seconds(&tidy(&cell)),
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

fn is_total(cell: &[u8]) -> bool {
    cell.eq_ignore_ascii_case(b"total")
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
            let separator = *b",; \t".choose(&mut random).unwrap();
            let plan = Plan { separator, columns, least_cells: width, starts_with_number: false };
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
