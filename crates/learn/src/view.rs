//! Some rows of a table, scaled as they are read. A fold of a wide table costs more to copy than to learn from.

use std::borrow::Cow;
use std::ops::Range;

use fearless_simd::{Level, dispatch};

use crate::numeric::dense::{Side, add_gram, mirror_upper_triangle, product};
use crate::numeric::vector::add_scaled;
use crate::samples::take;
use crate::{Matrix, Scaler};

/// Rows or columns that are read at a time, so that they stay in the cache.
const SLICE: usize = 192;

#[derive(Clone)]
pub(crate) struct View<'a> {
    table: &'a Matrix,
    rows: Cow<'a, [usize]>,
    scaler: Option<Cow<'a, Scaler>>,
    /// The inner products among all the table's unscaled rows, about some origin, if they are known.
    products: Option<&'a Matrix>,
}

impl<'a> View<'a> {
    pub fn new(table: &'a Matrix, rows: &'a [usize]) -> Self {
        Self { table, rows: rows.into(), scaler: None, products: None }
    }

    pub fn whole(table: &'a Matrix) -> Self {
        Self { table, rows: (0..table.rows()).collect(), scaler: None, products: None }
    }

    pub fn scaled(self, scaler: Option<&'a Scaler>) -> Self {
        Self { scaler: scaler.map(Cow::Borrowed), ..self }
    }

    pub fn with_products(self, products: Option<&'a Matrix>) -> Self {
        Self { products, ..self }
    }

    /// The inner product of each row with each of `other`'s, which are of the same table, if they are known.
    pub fn known_products(&self, other: &Self) -> Option<Matrix> {
        let products = self.products.filter(|_| self.scaler.is_none())?;
        let mut cells = Vec::with_capacity(self.rows() * other.rows());
        for products in self.rows.iter().map(|&row| products.row(row)) {
            cells.extend(other.rows.iter().map(|&row| products[row]));
        }
        Some(Matrix::new(self.rows(), other.rows(), cells))
    }

    /// The same rows less the first, so that their products lose nothing to a large offset.
    pub fn less_first_row(&self) -> Self {
        let scaler = Scaler::with_origins(self.scaler.as_deref(), self.table.row(self.rows[0]));
        Self { table: self.table, rows: self.rows.clone(), scaler: Some(Cow::Owned(scaler)), products: None }
    }

    pub fn take_rows(&self, rows: &[usize]) -> Self {
        Self { table: self.table, rows: take(&self.rows, rows).into(), scaler: self.scaler.clone(), ..*self }
    }

    /// These rows and then those of `other`, if both are read from one table.
    pub fn followed_by(&self, other: &Self) -> Option<Self> {
        let rows = || [&self.rows[..], &other.rows[..]].concat().into();
        std::ptr::eq(self.table, other.table).then(|| Self { rows: rows(), ..self.clone() })
    }

    pub fn rows(&self) -> usize {
        self.rows.len()
    }

    pub fn cols(&self) -> usize {
        self.table.cols()
    }

    /// The rows before scaling.
    pub fn unscaled_rows(&self) -> impl Iterator<Item = &[f64]> + Clone {
        self.rows.iter().map(|&row| self.table.row(row))
    }

    pub fn to_matrix(&self) -> Cow<'a, Matrix> {
        if self.scaler.is_none() && self.rows.iter().copied().eq(0..self.table.rows()) {
            return Cow::Borrowed(self.table);
        }
        Cow::Owned(self.slice(0..self.rows(), 0..self.cols()))
    }

    pub fn slice(&self, rows: Range<usize>, columns: Range<usize>) -> Matrix {
        let mut cells = Vec::with_capacity(rows.len() * columns.len());
        dispatch!(Level::new(), _simd => {
            for &row in &self.rows[rows.clone()] {
                let start = cells.len();
                cells.extend_from_slice(&self.table.row(row)[columns.clone()]);
                if let Some(scaler) = &self.scaler {
                    scaler.apply_from(columns.start, &mut cells[start..]);
                }
            }
        });
        Matrix::new(rows.len(), columns.len(), cells)
    }

    /// The inner products among the rows or among the columns.
    pub fn gram(&self, side: Side) -> Matrix {
        let mut gram = self.upper_gram(side, 0..if side == Side::Rows { self.cols() } else { self.rows() });
        mirror_upper_triangle(&mut gram);
        gram
    }

    /// Sums over `span` of the other side. The halving is fixed, and so are the bits.
    fn upper_gram(&self, side: Side, span: Range<usize>) -> Matrix {
        if span.len() > 16 * SLICE {
            let middle = span.start.midpoint(span.end);
            let half = |span| self.upper_gram(side, span);
            let (mut sum, rest) = rayon::join(|| half(span.start..middle), || half(middle..span.end));
            add_scaled(sum.as_mut_slice(), 1.0, rest.as_slice());
            return sum;
        }
        let size = if side == Side::Rows { self.rows() } else { self.cols() };
        let mut sum = Matrix::zeros(size, size);
        for part in slices(span, SLICE) {
            let slice = if side == Side::Rows { self.slice(0..size, part) } else { self.slice(part, 0..size) };
            add_gram(&mut sum, &slice, side);
        }
        sum
    }

    /// Sums of the rows, with one row of `weights` for each sum.
    pub fn weighted_sums(&self, weights: &Matrix) -> Matrix {
        let mut sums = Matrix::zeros(weights.rows(), self.cols());
        for rows in slices(0..self.rows(), 64) {
            let weights = Matrix::from_rows(rows.len(), weights.iter_rows().map(|weights| &weights[rows.clone()]));
            for columns in slices(0..self.cols(), 1024) {
                let part = product(&weights, &self.slice(rows.clone(), columns.clone()));
                for (sums, part) in sums.iter_rows_mut().zip(part.iter_rows()) {
                    add_scaled(&mut sums[columns.clone()], 1.0, part);
                }
            }
        }
        sums
    }
}

/// Cuts `span` into pieces of at most `length`.
pub(crate) fn slices(span: Range<usize>, length: usize) -> impl Iterator<Item = Range<usize>> {
    span.clone().step_by(length).map(move |start| start..span.end.min(start + length))
}
