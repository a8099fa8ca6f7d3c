//! Dense linear algebra: the only calls into faer, whose generic code is slow to compile.
//!
//! faer always runs on one thread here, since the way it splits work would change the bits. Sets of vectors are rows.

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par, Side};

use crate::{Error, Matrix, Result};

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

/// Makes a square matrix symmetric from its lower triangle.
pub(crate) fn mirror_lower_triangle(matrix: &mut Matrix) {
    const TILE: usize = 16;
    let size = matrix.rows();
    let cells = matrix.as_mut_slice();
    for first in (0..size).step_by(TILE) {
        for column in first + 1..size {
            for row in first..column.min(first + TILE) {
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

/// The `count` largest eigenpairs of a symmetric matrix, of which the lower triangle is read.
pub(crate) fn eigen(matrix: &Matrix, count: usize) -> Result<Eigen> {
    let last = matrix.rows() - 1;
    let found = view(matrix)
        .self_adjoint_eigen(Side::Lower)
        .map_err(|_| Error::Data("the eigenvalues did not converge; scale the features".into()))?;
    Ok(Eigen {
        values: (0..count).map(|index| found.S()[last - index]).collect(),
        vectors: Matrix::from_fn(count, matrix.rows(), |index, entry| found.U()[(entry, last - index)]),
    })
}
