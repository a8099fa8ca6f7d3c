//! Decodes samples straight from where they lie in a file.
//!
//! A binary format only says where each column is, as [`Run`]s. The file is then read in windows that fit the cache,
//! in parallel. A window is read once for all the columns that it holds, and not at all if it holds none that is wanted.

use std::ops::Range;

use rayon::prelude::*;

use crate::axis::{self, PEEK};
use crate::binary::{Coding, Endian, Scalar};
use crate::contents::{Column, Contents, Heading, Position, Reader};
use crate::storage::Storage;
use crate::{Problem, ReadOptions, Result, Role, pages};

const WINDOW_BYTES: u64 = 256 << 10;
/// Neighbouring values of so many bytes are worth a read of their own.
const OWN_READ_BYTES: usize = 8 << 10;

/// Values at even distances, in chunks that lie at even distances.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Run {
    /// The byte at which the first value starts.
    pub start: u64,
    pub coding: Coding,
    pub endian: Endian,
    /// The values in a chunk, and the bytes from one to the next.
    pub count: usize,
    pub stride: usize,
    /// The chunks, and the bytes from one to the next.
    pub chunks: usize,
    pub period: u64,
}

/// Where the values of a column lie.
#[derive(Clone)]
pub(crate) struct Stored {
    storage: Storage,
    /// Each with the number of values before it.
    runs: Vec<(usize, Run)>,
    pub conversion: Conversion,
}

/// What turns stored values into physical ones.
#[derive(Clone, Default)]
pub(crate) struct Conversion {
    /// Stored values that stand for none.
    pub missing: Vec<f64>,
    /// Applied in turn, each with its constant first.
    pub polynomials: Vec<Vec<f64>>,
}

impl Run {
    /// One chunk.
    pub fn new(start: u64, count: usize, stride: usize, coding: Coding, endian: Endian) -> Self {
        Self { start, coding, endian, count, stride, chunks: 1, period: u64::MAX }
    }

    fn len(&self) -> usize {
        self.count * self.chunks
    }

    fn position(&self, index: usize) -> u64 {
        self.start + (index / self.count) as u64 * self.period + ((index % self.count) * self.stride) as u64
    }

    /// How many values start before a byte that lies past the first.
    fn before(&self, position: u64) -> usize {
        let (chunks, rest) = ((position - self.start) / self.period, (position - self.start) % self.period);
        (chunks as usize * self.count + (rest.div_ceil(self.stride as u64) as usize).min(self.count)).min(self.len())
    }

    /// Takes in a run that goes on in the same pattern, and says whether it did.
    fn absorb(&mut self, next: &Self) -> bool {
        let distance = next.start.wrapping_sub(self.start);
        let period = if self.chunks == 1 { distance } else { self.period };
        let follows = Self { start: next.start, chunks: next.chunks, period: next.period, ..*self } == *next
            && period.checked_mul(self.chunks as u64) == Some(distance)
            && (next.chunks == 1 || next.period == period)
            && next.start > self.position(self.len() - 1);
        if follows {
            (self.chunks, self.period) = (self.chunks + next.chunks, period);
        }
        follows
    }
}

impl Conversion {
    pub fn linear(slope: f64, intercept: f64) -> Self {
        let polynomials = Vec::from_iter(((slope, intercept) != (1.0, 0.0)).then(|| vec![intercept, slope]));
        Self { polynomials, missing: Vec::new() }
    }

    fn apply(&self, values: &mut [f64]) {
        for &missing in &self.missing {
            values.iter_mut().for_each(|x| *x = if *x == missing { f64::NAN } else { *x });
        }
        for coefficients in &self.polynomials {
            match coefficients[..] {
                [intercept, slope] => values.iter_mut().for_each(|x| *x = *x * slope + intercept),
                _ => values.iter_mut().for_each(|x| *x = coefficients.iter().rfold(0.0, |sum, next| sum * *x + next)),
            }
        }
    }
}

impl Stored {
    pub fn new(storage: &Storage, run: Option<Run>, conversion: Conversion) -> Self {
        let mut stored = Self { storage: storage.clone(), runs: Vec::new(), conversion };
        run.into_iter().for_each(|run| stored.push(run));
        stored
    }

    /// Appends values, which must lie within the storage.
    pub fn push(&mut self, run: Run) {
        if run.len() > 0 && !self.runs.last_mut().is_some_and(|(_, last)| last.absorb(&run)) {
            self.runs.push((self.len(), run));
        }
    }

    pub fn len(&self) -> usize {
        self.runs.last().map_or(0, |(before, run)| before + run.len())
    }

    /// Cuts the room for the values from `first` on into pieces that each lie in one window.
    fn pieces<'a>(&'a self, mut first: usize, mut values: &'a mut [f64], window: u64, pieces: &mut Vec<Piece<'a>>) {
        while !values.is_empty() {
            let (before, run) = &self.runs[self.runs.partition_point(|(before, _)| *before <= first) - 1];
            let index = first - before;
            let number = run.position(index) / window;
            let count = (run.before((number + 1) * window) - index).min(values.len());
            let (own, rest) = values.split_at_mut(count);
            pieces.push(Piece { window: (self.storage.identity(), number), stored: self, run, index, values: own });
            (first, values) = (first + count, rest);
        }
    }
}

/// Some values of one run, and the room for them.
struct Piece<'a> {
    window: (usize, u64),
    stored: &'a Stored,
    run: &'a Run,
    index: usize,
    values: &'a mut [f64],
}

impl Piece<'_> {
    fn bytes(&self) -> Range<u64> {
        self.run.position(self.index)
            ..self.run.position(self.index + self.values.len() - 1) + self.run.coding.size() as u64
    }

    fn reads_alone(&self) -> bool {
        self.run.stride == self.run.coding.size()
            && self.run.count.min(self.values.len()) * self.run.stride >= OWN_READ_BYTES
    }

    /// Calls `decode` with the position and the room of each stretch that lies within a chunk.
    fn fill(&mut self, mut decode: impl FnMut(u64, &mut [f64]) -> Result<(), Problem>) -> Result<(), Problem> {
        let lead = (self.run.count - self.index % self.run.count).min(self.values.len());
        let (first, others) = self.values.split_at_mut(lead);
        decode(self.run.position(self.index), first)?;
        let chunks = (self.index / self.run.count + 1) as u64..;
        for (chunk, values) in chunks.zip(others.chunks_mut(self.run.count)) {
            decode(self.run.start + chunk * self.run.period, values)?;
        }
        self.stored.conversion.apply(self.values);
        Ok(())
    }
}

fn read_window(pieces: &mut [Piece], buffer: &mut Vec<u8>) -> Result<(), Problem> {
    let storage = &pieces[0].stored.storage;
    for piece in pieces.iter_mut().filter(|piece| piece.reads_alone()) {
        let Run { coding, endian, stride, .. } = *piece.run;
        let is_ready = coding == Coding::Number(Scalar::F64) && endian == Endian::NATIVE;
        piece.fill(|start, values| match is_ready {
            true => storage.fill(start, bytemuck::cast_slice_mut(values)),
            false => storage
                .view(start, values.len() * stride, buffer)
                .map(|bytes| coding.decode(bytes, stride, endian, values)),
        })?;
    }
    let shared = pieces.iter().filter(|piece| !piece.reads_alone()).map(Piece::bytes);
    let Some(span) = shared.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)) else { return Ok(()) };
    let bytes = storage.view(span.start, (span.end - span.start) as usize, buffer)?;
    for piece in pieces.iter_mut().filter(|piece| !piece.reads_alone()) {
        let Run { coding, endian, stride, .. } = *piece.run;
        piece.fill(|start, values| {
            coding.decode(&bytes[(start - span.start) as usize..], stride, endian, values);
            Ok(())
        })?;
    }
    Ok(())
}

/// The values that each column has in a range.
pub(crate) fn decode(columns: &[&Stored], range: Range<usize>) -> Result<Vec<Vec<f64>>, Problem> {
    let length = |stored: &Stored| stored.len().min(range.end).saturating_sub(range.start);
    let is_large = columns.iter().map(|stored| length(stored)).sum::<usize>() as u64 > WINDOW_BYTES / 4;
    let per_task = if is_large { 1 } else { usize::MAX };
    let rooms = columns.par_iter().with_min_len(per_task).map(|stored| pages::zeros(length(stored)));
    let mut all = rooms.collect::<Result<Vec<Vec<f64>>, _>>()?;

    // A window of very wide rows holds enough of them to be worth a piece for each column.
    let widest = columns.iter().filter_map(|stored| stored.runs.first()).map(|(_, run)| run.stride as u64).max();
    let (window, mut pieces) = (WINDOW_BYTES.max(16 * widest.unwrap_or(0)), Vec::new());
    columns.iter().zip(&mut all).for_each(|(stored, values)| stored.pieces(range.start, values, window, &mut pieces));
    pieces.sort_by_key(|piece| piece.window);
    let windows: Vec<_> = pieces.chunk_by_mut(|a, b| a.window == b.window).collect();
    windows
        .into_par_iter()
        .with_min_len(per_task)
        .try_for_each_init(Vec::new, |buffer, pieces| read_window(pieces, buffer))?;
    Ok(all)
}

/// A file whose columns are all [`Stored`].
pub(crate) struct StoredFile {
    contents: Contents,
    stored: Vec<Stored>,
    next: usize,
}

/// Whether a column has to be decoded, as far as its name tells. Without one, that is open.
pub(crate) fn is_needed(column: &Column, options: &ReadOptions) -> bool {
    match column.is_label(options) {
        true => options.keep_labels,
        false => column.is_wanted(options) || axis::may_give_time(column, &[], options),
    }
}

/// Sets aside a column that is not needed.
pub(crate) fn pass_over(column: Column, contents: &mut Contents, options: &ReadOptions) {
    let role = if column.is_label(options) { Role::Label } else { Role::Unwanted };
    contents.file.set_aside(column.channel.name, role);
}

impl StoredFile {
    /// A reader of the columns that are wanted, and of those that may give them their time.
    pub fn reader(
        mut contents: Contents,
        columns: Vec<(Column, Stored)>,
        options: &ReadOptions,
    ) -> Result<Box<dyn Reader>, Problem> {
        let is_open = |column: &Column| column.heading == Heading::Unnamed && !is_needed(column, options);
        let open: Vec<_> = columns.iter().filter(|(column, _)| is_open(column)).map(|(_, stored)| stored).collect();
        let (mut tops, mut kept) = (decode(&open, 0..PEEK)?.into_iter(), Vec::new());
        for (column, stored) in columns {
            let top = is_open(&column).then(|| tops.next()).flatten();
            if top.map_or_else(|| is_needed(&column, options), |top| axis::may_give_time(&column, &top, options)) {
                contents.columns.push(Column { total: Some(stored.len()), ..column });
                kept.push(stored);
            } else {
                pass_over(column, &mut contents, options);
            }
        }
        contents.apply_settings();
        Ok(Box::new(Self { contents, stored: kept, next: 0 }))
    }
}

impl Reader for StoredFile {
    fn next(&mut self, rows: usize) -> Result<Contents, Problem> {
        let range = self.next..self.next.saturating_add(rows);
        self.next = range.end;
        let decoded = decode(&Vec::from_iter(&self.stored), range)?;
        let mut contents = self.contents.clone();
        contents.columns.iter_mut().zip(decoded).for_each(|(column, samples)| column.channel.samples = samples);
        Ok(contents)
    }

    fn has_more(&self) -> bool {
        self.stored.iter().any(|stored| stored.len() > self.next)
    }

    fn position(&self) -> Position {
        Position { row: self.next, ..Position::default() }
    }

    fn seek(&mut self, position: &Position) -> Result<(), Problem> {
        self.next = position.row;
        Ok(())
    }
}
