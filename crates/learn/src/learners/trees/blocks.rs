//! The table as the tree engine reads it: shuffled columns, sixteen to a vector, in single precision.

use rand::seq::SliceRandom;
use rayon::prelude::*;

use crate::Matrix;
use crate::numeric::random_stream;

pub(super) const WIDTH: usize = 16;

/// One row of one block: a cache line. Unused lanes are zero, and so never split.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Line(pub [f32; WIDTH]);

/// A column is stored as (value − origin) / unit, so that neither an offset nor its units cost precision.
#[derive(Clone, Copy)]
struct Lane {
    column: usize,
    origin: f64,
    per_unit: f64,
}

pub(super) struct Block {
    pub lines: Vec<Line>,
    lanes: Vec<Lane>,
}

impl Block {
    /// The column of a lane, and a threshold in that column's own units.
    pub fn locate(&self, lane: usize, threshold: f64) -> (usize, f64) {
        let Lane { column, origin, per_unit } = self.lanes[lane];
        (column, origin + threshold / per_unit)
    }
}

/// Deals the columns evenly into blocks at random, so that any run of blocks is a random set of columns.
pub(super) fn deal(x: &Matrix, seed: u64) -> Vec<Block> {
    let mut columns: Vec<usize> = (0..x.cols()).collect();
    columns.shuffle(&mut random_stream(seed, usize::MAX));
    let lane = |&column: &usize| {
        let mut probes = [0, x.rows() / 2, x.rows() - 1].map(|row| x.row(row)[column]);
        probes.sort_by(f64::total_cmp);
        let [low, origin, high] = probes;
        let unit = [high - low, origin.abs(), 1.0].into_iter().find(|&unit| unit > 1e-100);
        Lane { column, origin, per_unit: 1.0 / unit.unwrap_or(1.0) }
    };
    let count = x.cols().div_ceil(WIDTH);
    let block = |index: usize| Block {
        lanes: columns[index..].iter().step_by(count).map(lane).collect(),
        lines: Vec::with_capacity(x.rows()),
    };
    let mut blocks: Vec<Block> = (0..count).map(block).collect();
    // Each task reads most of every row, so there are few of them, and they go a few rows at a time.
    blocks.par_chunks_mut(count.div_ceil(2)).for_each(|blocks| {
        for first in (0..x.rows()).step_by(4) {
            for Block { lines, lanes } in blocks.iter_mut() {
                lines.extend((first..x.rows().min(first + 4)).map(|row| line(x.row(row), lanes)));
            }
        }
    });
    blocks
}

fn line(row: &[f64], lanes: &[Lane]) -> Line {
    let mut line = Line::default();
    for (value, lane) in line.0.iter_mut().zip(lanes) {
        *value = ((row[lane.column] - lane.origin) * lane.per_unit) as f32;
    }
    Line(line.0.map(|value| value.clamp(-1e37, 1e37)))
}
