//! The fast path for text that is a plain grid: every line has the same cells, and none is quoted or missing.
//!
//! One vector pass finds where the cells end. Each column is then read by itself, so no cell waits for the one before
//! it, and a column that is not wanted costs nothing. Any doubt gives `None`, and the [`Scanner`] reads those rows.
//!
//! [`Scanner`]: super::records::Scanner

use std::ops::Range;

use fearless_simd::{Level, dispatch, prelude::*, u8x64};

use super::long_number;
use super::short_number::{self, ALREADY_READ};
use crate::number;

/// Numbers whose digits are found before any is worked out.
const BATCH: usize = 64;

/// Where the cells of some whole lines are.
pub(super) struct Grid<'a> {
    text: &'a [u8],
    /// Where each cell starts, and then the end of the text.
    starts: Vec<u32>,
    pub width: usize,
    pub rows: usize,
    has_returns: bool,
}

impl<'a> Grid<'a> {
    pub fn of(text: &'a [u8], separator: u8) -> Option<Self> {
        // Quotes, comments and mixed blanks all move the ends of cells.
        let other_blank = if separator == b' ' { b'\t' } else { b'"' };
        if text.last() != Some(&b'\n') || memchr::memchr3(b'"', b'#', other_blank, text).is_some() {
            return None;
        }
        u32::try_from(text.len()).ok()?;
        let (starts, rows, returns) = dispatch!(Level::new(), simd => find_cells(simd, text, separator));
        let grid = Self { text, width: (starts.len() - 1) / rows, starts, rows, has_returns: returns > 0 };
        let mut row_ends = grid.starts.iter().step_by(grid.width).skip(1);
        let is_even = grid.width * rows + 1 == grid.starts.len()
            && (returns == 0 || returns == rows)
            && row_ends.all(|&end| match text[..end as usize] {
                [.., b'\r', b'\n'] => true,
                [.., last] => last == b'\n' && returns == 0,
                [] => false,
            });
        is_even.then_some(grid)
    }

    fn spans(&self, column: usize) -> impl Iterator<Item = Range<usize>> {
        let ending = 1 + usize::from(self.has_returns && column + 1 == self.width);
        let cells = self.starts[column..].windows(2).step_by(self.width);
        cells.map(move |cell| cell[0] as usize..cell[1] as usize - ending)
    }

    /// The cells of a column, without the blanks around them.
    pub fn cells(&self, column: usize) -> impl Iterator<Item = &'a [u8]> {
        self.spans(column).map(|span| self.text[span].trim_ascii())
    }

    /// The values of a column, if all are finite numbers with this decimal mark and no other.
    pub fn numbers(&self, column: usize, mark: u8) -> Option<Vec<f64>> {
        dispatch!(Level::new(), simd => self.numbers_with(simd, column, mark))
    }

    #[inline(always)]
    fn numbers_with<S: Simd>(&self, simd: S, column: usize, mark: u8) -> Option<Vec<f64>> {
        let (mut values, mut spans) = (vec![0.0; self.rows], self.spans(column));
        let mut digits = [ALREADY_READ; BATCH];
        for values in values.chunks_mut(BATCH) {
            for ((value, digits), span) in values.iter_mut().zip(&mut digits).zip(&mut spans) {
                let tail = self.text[..span.end].last_chunk();
                (*digits, *value) = match tail.and_then(
                    #[inline(always)]
                    |tail| short_number::split(simd, tail, span.len(), mark),
                ) {
                    Some(parts) => parts,
                    None => (ALREADY_READ, self.long_number(simd, span, mark)?),
                };
            }
            short_number::divide(&digits, values);
        }
        Some(values)
    }

    #[inline(always)]
    fn long_number<S: Simd>(&self, simd: S, span: Range<usize>, mark: u8) -> Option<f64> {
        let Some(tail) = self.text[..span.end].last_chunk() else { return self.other_number(span, mark) };
        long_number::parse(simd, tail, span.len(), mark).or_else(|| self.other_number(span, mark))
    }

    #[inline(never)]
    fn other_number(&self, span: Range<usize>, mark: u8) -> Option<f64> {
        number::ungrouped(self.text[span].trim_ascii(), mark).filter(|value| value.is_finite())
    }
}

/// Where cells start, and how many line feeds and carriage returns there are.
#[inline(always)]
fn find_cells<S: Simd>(simd: S, text: &[u8], separator: u8) -> (Vec<u32>, usize, usize) {
    let (blocks, rest) = text.as_chunks::<64>();
    let mut last = [0; 64];
    last[..rest.len()].copy_from_slice(rest);
    let mut starts = Vec::with_capacity(text.len() / 4);
    starts.push(0);
    let (mut feeds, mut returns) = (0, 0);
    for (block, offset) in blocks.iter().chain([&last]).zip((1_u32..).step_by(64)) {
        let bytes = u8x64::from_slice(simd, block);
        let line_ends = bytes.simd_eq(b'\n').to_bitmask();
        feeds += line_ends.count_ones() as usize;
        returns += bytes.simd_eq(b'\r').to_bitmask().count_ones() as usize;
        let mut ends = line_ends | bytes.simd_eq(separator).to_bitmask();
        let found = starts.len() + ends.count_ones() as usize;
        // Twelve at a time, needed or not, since a loop of the exact length would be mispredicted.
        while starts.len() < found {
            starts.extend([(); 12].map(|()| {
                let place = offset.wrapping_add(ends.trailing_zeros());
                ends &= ends.wrapping_sub(1);
                place
            }));
        }
        starts.truncate(found);
    }
    (starts, feeds, returns)
}
