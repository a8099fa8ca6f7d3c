//! The table as the tree engine reads it: shuffled columns, sixteen to a vector, in single precision.

use fearless_simd::{Level, dispatch};
use rand::seq::SliceRandom;

use crate::numeric::random_stream;
use crate::view::{View, slices};

pub(super) const WIDTH: usize = 16;

/// One row of one block: a cache line. Unused lanes are zero, and so never split.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Line(pub [f32; WIDTH]);

/// A column is stored as (value − origin) / unit, so that neither an offset nor its units cost precision.
pub(super) struct Blocks {
    /// Each block's rows.
    pub lines: Vec<Vec<Line>>,
    /// Each block's least and greatest values.
    pub extremes: Vec<[Line; 2]>,
    /// Each block's columns. An unused lane names the one past the last.
    columns: Vec<[u32; WIDTH]>,
    origins: Vec<f64>,
    per_unit: Vec<f64>,
}

impl Blocks {
    /// Deals the columns evenly into blocks at random, so that any run of blocks is a random set of columns.
    pub fn deal(x: &View, seed: u64) -> Self {
        let (rows, width, count) = (x.rows(), x.cols(), x.cols().div_ceil(WIDTH));
        let mut order: Vec<u32> = (0..width as u32).collect();
        order.shuffle(&mut random_stream(seed, usize::MAX));
        order.resize(count * WIDTH, width as u32);
        let columns: Vec<_> = (0..count).map(|block| std::array::from_fn(|lane| order[lane * count + block])).collect();

        let probes = x.take_rows(&[0, rows / 2, rows - 1]).slice(0..3, 0..width);
        let units = |column: usize| {
            let mut probes = [0, 1, 2].map(|row| probes.row(row)[column]);
            probes.sort_by(f64::total_cmp);
            let [low, origin, high] = probes;
            (origin, 1.0 / [high - low, origin.abs()].into_iter().find(|&unit| unit > 1e-100).unwrap_or(1.0))
        };
        let (origins, per_unit) = (0..width).map(units).unzip();
        let extremes = vec![[Line([f32::MAX; WIDTH]), Line([f32::MIN; WIDTH])]; count];
        let mut blocks = Self {
            lines: (0..count).map(|_| Vec::with_capacity(rows)).collect(),
            extremes,
            columns,
            origins,
            per_unit,
        };

        // A few rows at a time stay in the cache, and fill several adjacent lines of each block.
        let mut narrow = vec![vec![0.0; width + 1]; 8];
        for part in slices(0..rows, narrow.len()) {
            for (row, narrow) in part.clone().zip(&mut narrow) {
                blocks.narrow(x.slice(row..row + 1, 0..width).as_slice(), narrow);
            }
            for (lines, columns) in blocks.lines.iter_mut().zip(&blocks.columns) {
                lines.extend(narrow[..part.len()].iter().map(|row| Line(columns.map(|column| row[column as usize]))));
            }
            for (lines, [Line(least), Line(greatest)]) in blocks.lines.iter().zip(&mut blocks.extremes) {
                for Line(values) in &lines[part.clone()] {
                    *least =
                        std::array::from_fn(|lane| if values[lane] < least[lane] { values[lane] } else { least[lane] });
                    *greatest =
                        std::array::from_fn(
                            |lane| if values[lane] > greatest[lane] { values[lane] } else { greatest[lane] },
                        );
                }
            }
        }
        blocks
    }

    fn narrow(&self, row: &[f64], narrow: &mut [f32]) {
        dispatch!(Level::new(), _simd => {
            for (((narrow, value), origin), per_unit) in narrow.iter_mut().zip(row).zip(&self.origins).zip(&self.per_unit) {
                *narrow = (((value - origin) * per_unit) as f32).clamp(-1e37, 1e37);
            }
        });
    }

    pub fn column_count(&self) -> usize {
        self.origins.len()
    }

    /// About how far apart a column's values lie.
    pub fn unit(&self, column: usize) -> f64 {
        1.0 / self.per_unit[column]
    }

    /// The column of a lane, and a threshold in that column's own units.
    pub fn locate(&self, block: usize, lane: usize, threshold: f64) -> (usize, f64) {
        let column = self.columns[block][lane] as usize;
        (column, self.origins[column] + threshold / self.per_unit[column])
    }
}
