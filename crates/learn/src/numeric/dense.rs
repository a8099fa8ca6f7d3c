//! Dense linear algebra: the only calls into faer, whose generic code is slow to compile.
//!
//! faer always runs on one thread here, since the way it splits work would change the bits. Sets of vectors are rows.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt;
use faer::linalg::evd::tridiag;
use faer::linalg::householder;
use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::{Accum, Conj, MatMut, MatRef, Par};

use super::tridiagonal::separate_top_eigen;
use crate::{Error, Matrix, Result, parallel};

/// The share of a sum that rounding may take up, for each of its terms.
pub(crate) const ROUNDING: f64 = 4e-15;

fn view(matrix: &Matrix) -> MatRef<'_, f64> {
    MatRef::from_row_major_slice(matrix.as_slice(), matrix.rows(), matrix.cols())
}

fn view_mut(matrix: &mut Matrix) -> MatMut<'_, f64> {
    let (rows, cols) = (matrix.rows(), matrix.cols());
    MatMut::from_row_major_slice_mut(matrix.as_mut_slice(), rows, cols)
}

fn multiply(a: MatRef<f64>, b: MatRef<f64>) -> Matrix {
    let mut product = Matrix::zeros(a.nrows(), b.ncols());
    matmul(view_mut(&mut product), Accum::Replace, a, b, 1.0, Par::Seq);
    product
}

/// A·B.
pub(crate) fn product(a: &Matrix, b: &Matrix) -> Matrix {
    multiply(view(a), view(b))
}

/// A·Bᵀ: the inner product of each row of `a` with each row of `b`.
pub(crate) fn row_products(a: &Matrix, b: &Matrix) -> Matrix {
    multiply(view(a), view(b).transpose())
}

/// Which vectors of a matrix are meant.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Side {
    Rows,
    Columns,
}

/// Adds the inner products among the rows or the columns of `x` to the upper triangle of `sum`.
pub(crate) fn add_gram(sum: &mut Matrix, x: &Matrix, side: Side) {
    let vectors = if side == Side::Rows { view(x) } else { view(x).transpose() };
    let (lower, whole) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
    let sum = view_mut(sum).transpose_mut();
    triangular::matmul(sum, lower, Accum::Add, vectors, whole, vectors.transpose(), whole, 1.0, Par::Seq);
}

/// The factor of a positive definite matrix.
pub(crate) struct Cholesky(Matrix);

impl Cholesky {
    /// Factors a semidefinite matrix, of which the upper triangle is read, with `shift` added along its diagonal. A
    /// shift that rounding would swallow is raised.
    pub fn new(mut matrix: Matrix, shift: impl Fn(usize) -> f64) -> Result<Self> {
        let size = matrix.rows();
        for row in 0..size {
            // Each row has a floor of its own, or one of a huge scale would swamp the others.
            let diagonal = &mut matrix.row_mut(row)[row];
            *diagonal += shift(row).max(if *diagonal > 1e-250 { ROUNDING * size as f64 * *diagonal } else { 1e-50 });
        }
        let mut scratch =
            MemBuffer::new(llt::factor::cholesky_in_place_scratch::<f64>(size, Par::Seq, Default::default()));
        let (lower, stack) = (view_mut(&mut matrix).transpose_mut(), MemStack::new(&mut scratch));
        llt::factor::cholesky_in_place(lower, Default::default(), Par::Seq, stack, Default::default()).map_err(
            |_| Error::Data("the system is too close to singular; scale the features or regularise more".into()),
        )?;
        Ok(Self(matrix))
    }

    /// Solves for each row of `right`.
    pub fn solve(&self, mut right: Matrix) -> Matrix {
        let columns = view_mut(&mut right).transpose_mut();
        llt::solve::solve_in_place(view(&self.0).transpose(), columns, Par::Seq, MemStack::new(&mut []));
        right
    }
}

/// Solves (A + shift·I)·x = b for each shift in turn, and each row b of `right`. The upper triangle of A is read.
pub(crate) fn solve_shifted(matrix: &Matrix, shifts: &[f64], right: &Matrix) -> Result<Matrix> {
    let solve = |index: usize| Ok(Cholesky::new(matrix.clone(), |_| shifts[index])?.solve(right.clone()).into_vec());
    let solutions: Vec<_> = parallel::map(shifts.len(), solve).into_iter().collect::<Result<_>>()?;
    Ok(Matrix::new(shifts.len() * right.rows(), right.cols(), solutions.concat()))
}

/// Makes a square matrix symmetric from its upper triangle.
pub(crate) fn mirror_upper_triangle(matrix: &mut Matrix) {
    const TILE: usize = 8;
    let size = matrix.rows();
    let cells = matrix.as_mut_slice();
    for first in (0..size).step_by(TILE) {
        for column in 0..size.min(first + TILE) {
            for row in first.max(column + 1)..size.min(first + TILE) {
                cells[row * size + column] = cells[column * size + row];
            }
        }
    }
}

/// Eigenvalues in falling order, and their unit vectors as rows.
pub(crate) struct Eigen {
    pub values: Vec<f64>,
    pub vectors: Matrix,
}

/// The `count` largest eigenpairs of a symmetric matrix of at least two rows.
pub(crate) fn eigen(matrix: &Matrix, count: usize) -> Result<Eigen> {
    if let Some(found) = separate_eigen(matrix, count) {
        return Ok(found);
    }
    let last = matrix.rows() - 1;
    let found = view(matrix)
        .transpose()
        .self_adjoint_eigen(faer::Side::Lower)
        .map_err(|_| Error::Data("the eigenvalues did not converge; scale the features".into()))?;
    Ok(Eigen {
        values: (0..count).map(|index| found.S()[last - index]).collect(),
        vectors: Matrix::from_fn(count, matrix.rows(), |index, entry| found.U()[(entry, last - index)]),
    })
}

/// The quick way, for eigenvalues that are well apart.
fn separate_eigen(matrix: &Matrix, count: usize) -> Option<Eigen> {
    const BLOCK: usize = 8;
    let size = matrix.rows();
    let mut scratch =
        MemBuffer::new(tridiag::tridiag_in_place_scratch::<f64>(size, Par::Seq, Default::default()).or(
            householder::apply_block_householder_sequence_on_the_left_in_place_scratch::<f64>(size - 1, BLOCK, count),
        ));
    let stack = MemStack::new(&mut scratch);
    let (mut reduced, mut factors) = (matrix.clone(), Matrix::zeros(size - 1, BLOCK.min(size - 1)));
    let (mut reduced, mut factors) = (view_mut(&mut reduced).transpose_mut(), view_mut(&mut factors).transpose_mut());
    tridiag::tridiag_in_place(reduced.as_mut(), factors.as_mut(), Par::Seq, stack, Default::default());
    let band = |below: usize| (below..size).map(|row| reduced[(row, row - below)]).collect();
    let mut found = separate_top_eigen(band(0), band(1), count)?;
    householder::apply_block_householder_sequence_on_the_left_in_place_with_conj(
        reduced.as_ref().submatrix(1, 0, size - 1, size - 1),
        factors.as_ref(),
        Conj::No,
        view_mut(&mut found.vectors).transpose_mut().subrows_mut(1, size - 1),
        Par::Seq,
        stack,
    );
    Some(found)
}
