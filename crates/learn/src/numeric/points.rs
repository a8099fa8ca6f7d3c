//! Squared distances to a fixed set of rows.
//!
//! Each distance is a sum of squared differences in column order. So equal rows are exactly zero apart, a large offset
//! costs no accuracy, and the result does not depend on which other rows are asked about.

use fearless_simd::{Level, dispatch, f64x8, prelude::*};
use serde::{Deserialize, Serialize};

use super::compact::Quantised;
use super::vector::LANES;
use crate::error::{finite, intact};
use crate::{Error, Matrix, Result, parallel};

/// Points that lie side by side in memory.
const PANEL: usize = 4 * LANES;
/// Columns of a panel that stay in the first-level cache together.
const COLUMN_BLOCK: usize = 128;
/// Queries in one parallel task.
const QUERY_BLOCK: usize = 2 * PANEL;

/// Rows, packed for measuring distances to all of them at once.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Stored", into = "Stored")]
pub(crate) struct Points {
    count: usize,
    /// One row per panel: column 0 of its points, then column 1, and so on.
    panels: Matrix,
    /// The same rows in a byte for each value, if they were made from those. They are then saved that way.
    quantised: Option<Quantised>,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    count: usize,
    panels: Matrix,
    #[serde(default)]
    quantised: Option<Quantised>,
}

impl From<Points> for Stored {
    fn from(Points { count, panels, quantised }: Points) -> Self {
        Self { count, panels: if quantised.is_some() { Matrix::default() } else { panels }, quantised }
    }
}

impl TryFrom<Stored> for Points {
    type Error = Error;

    fn try_from(Stored { count, panels, quantised }: Stored) -> Result<Self> {
        match quantised {
            Some(rows) => Ok(Self::of_quantised(rows)?.0),
            None => Ok(Self { count, panels, quantised: None }),
        }
    }
}

impl Points {
    pub fn new(x: &Matrix) -> Self {
        Self::of_rows(&x.iter_rows().collect::<Vec<_>>())
    }

    pub fn of_rows(rows: &[&[f64]]) -> Self {
        let mut panels = Matrix::zeros(rows.len().div_ceil(PANEL), rows[0].len() * PANEL);
        for (panel, rows) in panels.iter_rows_mut().zip(rows.chunks(PANEL)) {
            for (column, slots) in panel.chunks_exact_mut(PANEL).enumerate() {
                slots.iter_mut().zip(rows).for_each(|(slot, row)| *slot = row[column]);
            }
        }
        Self { count: rows.len(), panels, quantised: None }
    }

    /// The points, and their rows.
    pub fn of_quantised(quantised: Quantised) -> Result<(Self, Matrix)> {
        let rows = quantised.to_matrix().ok_or(Error::Damaged("the stored rows and their grids"))?;
        Ok((Self { quantised: Some(quantised), ..Self::new(&rows) }, rows))
    }

    /// Returns the number of points.
    pub fn check(&self, columns: usize) -> Result<usize> {
        let shape = (self.count.div_ceil(PANEL), columns.saturating_mul(PANEL));
        intact(self.count > 0 && (self.panels.rows(), self.panels.cols()) == shape, "the stored rows and the columns")?;
        finite(self.panels.as_slice(), "the stored rows")?;
        Ok(self.count)
    }

    /// One row per query, one column per point.
    pub fn distances(&self, queries: &Matrix) -> Matrix {
        let mut distances = Matrix::zeros(queries.rows(), self.count);
        if queries.rows() <= QUERY_BLOCK {
            self.measure(queries.as_slice(), self.count, distances.as_mut_slice(), self.count);
            return distances;
        }
        parallel::map_chunks(distances.as_mut_slice(), QUERY_BLOCK * self.count, |block, out| {
            let queries =
                &queries.as_slice()[block * QUERY_BLOCK * queries.cols()..][..out.len() / self.count * queries.cols()];
            self.measure(queries, self.count, out, self.count);
        });
        distances
    }

    /// Writes each query's distances to the first `reach` points into its `stride` values of `out`.
    pub fn measure(&self, queries: &[f64], reach: usize, out: &mut [f64], stride: usize) {
        dispatch!(Level::new(), simd => self.measure_with(simd, queries, reach, out, stride));
    }

    #[inline(always)]
    fn measure_with<S: Simd>(&self, simd: S, queries: &[f64], reach: usize, out: &mut [f64], stride: usize) {
        let width = self.panels.cols() / PANEL;
        let rows = queries.len() / width;
        // Only the widest instruction set has the registers for four queries at once.
        let in_fours = if S::f64s::LEN == LANES { rows / 4 * 4 } else { 0 };
        for start in (0..width).step_by(COLUMN_BLOCK) {
            for first in (0..reach).step_by(PANEL) {
                let panel = self.panels.row(first / PANEL).as_chunks().0;
                let tile = Tile {
                    panel: &panel[start..width.min(start + COLUMN_BLOCK)],
                    points: PANEL.min(reach - first),
                    resumed: start > 0,
                    width,
                    stride,
                };
                for row in (0..in_fours).step_by(4) {
                    tile.add::<S, 4>(simd, &queries[row * width + start..], &mut out[row * stride + first..]);
                }
                for row in in_fours..rows {
                    tile.add::<S, 1>(simd, &queries[row * width + start..], &mut out[row * stride + first..]);
                }
            }
        }
    }
}

/// Some columns of one panel.
struct Tile<'a> {
    panel: &'a [[f64; PANEL]],
    points: usize,
    /// Whether the output holds the sums over earlier columns.
    resumed: bool,
    width: usize,
    stride: usize,
}

impl Tile<'_> {
    #[inline(always)]
    fn add<S: Simd, const QUERIES: usize>(&self, simd: S, queries: &[f64], out: &mut [f64]) {
        let mut sums = [[f64x8::splat(simd, 0.0); PANEL / LANES]; QUERIES];
        let mut rows = [queries; QUERIES];
        let mut buffer = [0.0; PANEL];
        for query in 0..QUERIES {
            rows[query] = &queries[query * self.width..][..self.panel.len()];
            if self.resumed {
                self.copy(&out[query * self.stride..], &mut buffer);
                for (sum, values) in sums[query].iter_mut().zip(buffer.chunks_exact(LANES)) {
                    *sum = f64x8::from_slice(simd, values);
                }
            }
        }
        for (column, points) in self.panel.iter().enumerate() {
            for query in 0..QUERIES {
                for (sum, values) in sums[query].iter_mut().zip(points.chunks_exact(LANES)) {
                    let difference = f64x8::from_slice(simd, values) - rows[query][column];
                    *sum = difference.mul_add(difference, *sum);
                }
            }
        }
        for (query, sums) in sums.iter().enumerate() {
            for (sum, values) in sums.iter().zip(buffer.chunks_exact_mut(LANES)) {
                sum.store_slice(values);
            }
            self.copy(&buffer, &mut out[query * self.stride..]);
        }
    }

    /// A full panel is copied in registers; only the last one needs a call.
    #[inline(always)]
    fn copy(&self, from: &[f64], to: &mut [f64]) {
        match (from.first_chunk::<PANEL>(), to.first_chunk_mut::<PANEL>()) {
            (Some(from), Some(to)) if self.points == PANEL => *to = *from,
            _ => to[..self.points].copy_from_slice(&from[..self.points]),
        }
    }
}
