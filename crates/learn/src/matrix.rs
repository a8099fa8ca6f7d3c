//! The table type.

use std::ops::Range;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_bytes::ByteBuf;

use crate::{Error, Result, parallel};

/// Sums of squares of values up to this size cannot overflow.
pub(crate) const LARGEST_VALUE: f64 = 1e100;

/// Rows that one thread carries through a fitted model at a time.
const BLOCK_ROWS: usize = 64;

/// A row-major table of numbers.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Matrix {
    rows: usize,
    cols: usize,
    data: Vec<f64>,
}

impl Matrix {
    /// Wraps `data`, which lists one row after another.
    ///
    /// # Panics
    /// If `data` does not hold `rows × cols` values.
    pub fn new(rows: usize, cols: usize, data: Vec<f64>) -> Self {
        assert_eq!(Some(data.len()), rows.checked_mul(cols), "the data must fill {rows} rows of {cols}");
        Self { rows, cols, data }
    }

    /// A table of zeros.
    pub fn zeros(rows: usize, cols: usize) -> Self {
        Self::new(rows, cols, vec![0.0; rows * cols])
    }

    /// Copies rows of `cols` values each.
    ///
    /// # Panics
    /// If a row has another length.
    pub fn from_rows(cols: usize, rows: impl IntoIterator<Item = impl AsRef<[f64]>>) -> Self {
        let rows = rows.into_iter();
        let mut matrix = Self { rows: 0, cols, data: Vec::with_capacity(rows.size_hint().0 * cols) };
        rows.for_each(|row| matrix.push_row(row.as_ref()));
        matrix
    }

    /// Fills each cell from its row and column.
    pub fn from_fn(rows: usize, cols: usize, mut cell: impl FnMut(usize, usize) -> f64) -> Self {
        let mut data = Vec::with_capacity(rows * cols);
        for row in 0..rows {
            data.extend((0..cols).map(|column| cell(row, column)));
        }
        Self { rows, cols, data }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn cols(&self) -> usize {
        self.cols
    }

    /// One row.
    #[inline]
    pub fn row(&self, row: usize) -> &[f64] {
        &self.data[row * self.cols..][..self.cols]
    }

    /// One row, to change.
    #[inline]
    pub fn row_mut(&mut self, row: usize) -> &mut [f64] {
        &mut self.data[row * self.cols..][..self.cols]
    }

    /// Every row in turn.
    pub fn iter_rows(&self) -> impl ExactSizeIterator<Item = &[f64]> + DoubleEndedIterator + Clone {
        (0..self.rows).map(|row| self.row(row))
    }

    /// The values of one column.
    pub fn column(&self, column: usize) -> impl ExactSizeIterator<Item = f64> + Clone {
        self.iter_rows().map(move |row| row[column])
    }

    /// A copy of the given rows, in that order.
    pub fn take_rows(&self, rows: &[usize]) -> Self {
        Self::from_rows(self.cols, rows.iter().map(|&row| self.row(row)))
    }

    /// A copy of the given columns, in that order.
    pub fn take_columns(&self, columns: &[usize]) -> Self {
        Self::from_fn(self.rows, columns.len(), |row, column| self.row(row)[columns[column]])
    }

    /// All values, one row after another.
    pub fn as_slice(&self) -> &[f64] {
        &self.data
    }

    /// All values, to change.
    pub fn as_mut_slice(&mut self) -> &mut [f64] {
        &mut self.data
    }

    /// Gives up the values, one row after another.
    pub fn into_vec(self) -> Vec<f64> {
        self.data
    }

    pub(crate) fn identity(size: usize) -> Self {
        Self::from_fn(size, size, |row, column| f64::from(row == column))
    }

    pub(crate) fn iter_rows_mut(&mut self) -> impl Iterator<Item = &mut [f64]> {
        self.data.chunks_exact_mut(self.cols.max(1))
    }

    pub(crate) fn push_row(&mut self, row: &[f64]) {
        assert_eq!(row.len(), self.cols, "every row must have the same length");
        self.data.extend_from_slice(row);
        self.rows += 1;
    }

    pub(crate) fn slice_rows(&self, rows: Range<usize>) -> Self {
        Self::new(rows.len(), self.cols, self.data[rows.start * self.cols..rows.end * self.cols].to_vec())
    }

    pub(crate) fn first_columns(&self, count: usize) -> Self {
        Self::from_rows(count, self.iter_rows().map(|row| &row[..count]))
    }

    pub(crate) fn transposed(&self) -> Self {
        let mut data = Vec::with_capacity(self.data.len());
        for column in 0..self.cols {
            data.extend(self.data.chunks_exact(self.cols).map(|row| row[column]));
        }
        Self::new(self.cols, self.rows, data)
    }

    /// Sums about the first row lose nothing to a large offset, and are exact for a constant column.
    pub(crate) fn column_means(&self) -> Vec<f64> {
        let (first, mut sums) = (self.row(0), vec![0.0; self.cols]);
        for row in self.iter_rows() {
            sums.iter_mut().zip(row).zip(first).for_each(|((sum, value), first)| *sum += value - first);
        }
        sums.iter().zip(first).map(|(sum, first)| first + sum / self.rows as f64).collect()
    }

    pub(crate) fn trace(&self) -> f64 {
        (0..self.rows).map(|row| self.row(row)[row]).sum()
    }

    /// Maps blocks of rows to rows of `width` values, in parallel, so that scratch memory stays small.
    pub(crate) fn map_blocks(&self, width: usize, map: impl Fn(Self) -> Self + Sync) -> Self {
        if self.rows <= BLOCK_ROWS {
            return map(self.clone());
        }
        let mut mapped = Self::zeros(self.rows, width);
        parallel::map_chunks(&mut mapped.data, BLOCK_ROWS * width, |block, out| {
            let start = block * BLOCK_ROWS;
            out.copy_from_slice(&map(self.slice_rows(start..start + out.len() / width)).data);
        });
        mapped
    }

    /// Refuses a table that has no cell to learn from, or an unusable one.
    pub(crate) fn check_training(&self) -> Result<()> {
        if self.data.is_empty() {
            let Self { rows, cols, .. } = self;
            return Err(Error::Data(format!("the table has {rows} rows and {cols} columns, but needs one of each")));
        }
        self.check_query(self.cols)
    }

    /// Refuses a table that a model fitted on `columns` columns cannot take.
    pub(crate) fn check_query(&self, columns: usize) -> Result<()> {
        if self.cols != columns {
            let received = self.cols;
            return Err(Error::Data(format!(
                "the table has {received} columns, but the model was fitted on {columns}"
            )));
        }
        let usable = |value: &f64| value.abs() <= LARGEST_VALUE;
        // The fold has no early exit, so the usual, clean case is vectorised.
        if self.data.iter().fold(true, |clean, value| clean & usable(value)) {
            return Ok(());
        }
        let index = self.data.iter().take_while(|value| usable(value)).count();
        Err(Error::Value { row: index / self.cols, column: index % self.cols, value: self.data[index] })
    }
}

/// The stored form: the values are one string of little-endian floats, of 32 bits if that loses nothing, or else 64.
#[derive(Serialize, Deserialize)]
struct Stored {
    rows: usize,
    cols: usize,
    data: ByteBuf,
}

impl Serialize for Matrix {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        let bytes: Vec<u8> = if self.data.iter().all(|&value| f64::from(value as f32) == value) {
            self.data.iter().flat_map(|&value| (value as f32).to_le_bytes()).collect()
        } else {
            self.data.iter().flat_map(|value| value.to_le_bytes()).collect()
        };
        Stored { rows: self.rows, cols: self.cols, data: bytes.into() }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Matrix {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        let Stored { rows, cols, data } = Stored::deserialize(deserializer)?;
        let holds = |size: usize| rows.checked_mul(cols).and_then(|cells| cells.checked_mul(size)) == Some(data.len());
        let data = if holds(size_of::<f64>()) {
            data.as_chunks().0.iter().map(|&bytes| f64::from_le_bytes(bytes)).collect()
        } else if holds(size_of::<f32>()) {
            data.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes).into()).collect()
        } else {
            return Err(de::Error::custom(format!("a table of {rows} × {cols} numbers holds {} bytes", data.len())));
        };
        Ok(Self { rows, cols, data })
    }
}
