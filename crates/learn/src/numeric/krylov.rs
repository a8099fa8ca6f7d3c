//! The largest eigenpairs of a symmetric operator, by block Lanczos with full reorthogonalisation.
//!
//! Narrow blocks converge with the least work, but find an eigenvalue only as many times as they are wide. So where one
//! turns up that often, the search starts again with a block as wide as the number of pairs.
//! Where the space closes early, as on an identity matrix, random directions carry it on.

use rand::RngExt;

use super::dense::{Eigen, eigen, product, row_products};
use super::random_stream;
use super::vector::{add_scaled, dot, multiply};
use crate::{Matrix, Result};

/// A pair has converged when its residual is this share of the largest eigenvalue.
const TOLERANCE: f64 = 1e-10;
const NARROW_BLOCK: usize = 4;

/// `apply` multiplies each row of its argument by the operator, which is `size` square. Each vector's entry of largest
/// size is positive.
pub(crate) fn top_eigen(size: usize, count: usize, apply: impl Fn(&Matrix) -> Matrix) -> Result<Eigen> {
    let mut found = if size <= 24 + 4 * count {
        eigen(&apply(&Matrix::identity(size)), count)?
    } else {
        let found = lanczos(size, count, count.min(NARROW_BLOCK), &apply)?;
        let repeats =
            |run: &[f64]| run[0] - run[NARROW_BLOCK - 1] <= 1e-6 * run[0] + 10.0 * TOLERANCE * found.values[0];
        if found.values[..count - 1].windows(NARROW_BLOCK).any(repeats) {
            lanczos(size, count, count, &apply)?
        } else {
            found
        }
    };
    for vector in found.vectors.iter_rows_mut() {
        let largest = vector.iter().fold(0.0_f64, |best, &entry| if entry.abs() > best.abs() { entry } else { best });
        multiply(vector, largest.signum());
    }
    Ok(found)
}

fn lanczos(size: usize, count: usize, block: usize, apply: &dyn Fn(&Matrix) -> Matrix) -> Result<Eigen> {
    let mut basis = Matrix::zeros(0, size);
    // Row i holds the products of basis vector i's image with the basis up to its own block.
    let mut projected: Vec<Vec<f64>> = Vec::new();
    let mut remainders = Matrix::zeros(block, size);
    // Pairs still moving at this size lie in a cluster, where any vector serves as well as another.
    let most_vectors = size.min(60 * block + 10 * count);
    let (mut blocks, mut next_check) = (0, 8 + (2 * count).div_ceil(block));
    loop {
        let first = basis.rows();
        extend(&mut basis, remainders);
        remainders = apply(&basis.slice_rows(first..basis.rows()));
        projected.extend(remove_span(&mut remainders, &basis).iter_rows().map(<[f64]>::to_vec));
        blocks += 1;
        let full = basis.rows() >= most_vectors;
        if blocks < next_check && !full {
            continue;
        }
        let cell = |row: usize, column: usize| projected[row.max(column)][row.min(column)];
        let ritz = eigen(&Matrix::from_fn(basis.rows(), basis.rows(), cell), count)?;
        let last_block = Matrix::from_rows(remainders.rows(), ritz.vectors.iter_rows().map(|vector| &vector[first..]));
        let worst = product(&last_block, &remainders).iter_rows().map(|row| dot(row, row)).fold(0.0, f64::max).sqrt();
        let shortfall = worst / (TOLERANCE * ritz.values[0].abs().max(f64::MIN_POSITIVE));
        if full || shortfall <= 1.0 {
            return Ok(Eigen { vectors: product(&ritz.vectors, &basis), values: ritz.values });
        }
        // A check costs more than a block, and a block seldom gains more than a digit.
        next_check = blocks + (shortfall.log10().ceil() as usize).clamp(1 + blocks / 8, blocks);
    }
}

/// Makes `vectors` orthogonal to the orthonormal `basis`, and returns the products that it removed.
fn remove_span(vectors: &mut Matrix, basis: &Matrix) -> Matrix {
    let products = row_products(vectors, basis);
    add_scaled(vectors.as_mut_slice(), -1.0, product(&products, basis).as_slice());
    products
}

/// Appends one orthonormal vector for each of `directions`, as far as there is room.
fn extend(basis: &mut Matrix, mut directions: Matrix) {
    let (first, size) = (basis.rows(), basis.cols());
    directions.iter_rows_mut().for_each(|direction| _ = normalise(direction));
    remove_span(&mut directions, basis);
    for direction in directions.iter_rows_mut().take(size - first) {
        let mut against = first;
        let mut random = None;
        // A direction that shrinks much is mostly rounding error, which must be cleared from the whole basis again.
        loop {
            for vector in basis.iter_rows().skip(against) {
                add_scaled(direction, -dot(direction, vector), vector);
            }
            let length = normalise(direction);
            if length > 0.1 {
                break;
            }
            if length < 1e-12 {
                let random = random.get_or_insert_with(|| random_stream(0, basis.rows()));
                direction.fill_with(|| random.random::<f64>() - 0.5);
                normalise(direction);
            }
            against = 0;
        }
        basis.push_row(direction);
    }
}

/// Scales a vector to unit length, or to zero if it has no direction, and returns the length it had.
fn normalise(vector: &mut [f64]) -> f64 {
    let length = dot(vector, vector).sqrt();
    if length > 1e-140 && length.is_finite() {
        multiply(vector, 1.0 / length);
        return length;
    }
    vector.fill(0.0);
    0.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_repeated_null_and_close_eigenvalues() {
        let spectra: [fn(usize) -> f64; 5] = [
            |_| 1.0,
            |_| 0.0,
            |index| [2.0, 1.0, 0.5][usize::from(index > 0) + usize::from(index > 40)],
            |index| f64::from(index < 2),
            |index| 1.0 / (1.0 + 0.01 * index as f64),
        ];
        for spectrum in spectra {
            let apply = |x: &Matrix| Matrix::from_fn(x.rows(), 150, |row, index| x.row(row)[index] * spectrum(index));
            let Eigen { values, vectors } = top_eigen(150, 6, apply).unwrap();
            let (images, overlaps) = (apply(&vectors), row_products(&vectors, &vectors));
            for (index, value) in values.iter().enumerate() {
                assert!((value - spectrum(index)).abs() < 1e-9, "{values:?}");
                assert!(images.row(index).iter().zip(vectors.row(index)).all(|(a, b)| (a - value * b).abs() < 1e-9));
                assert!((0..6).all(|other| (overlaps.row(index)[other] - f64::from(other == index)).abs() < 1e-12));
            }
        }
    }

    #[test]
    fn small_matrices_with_many_zeros_give_true_pairs() {
        let mut random = random_stream(1, 0);
        for trial in 0..2000 {
            let size = 2 + trial % 13;
            let cells = Matrix::from_fn(size, size, |_, _| (random.random_range(-3..=3) / 3).into());
            let matrix = Matrix::from_fn(size, size, |row, column| cells.row(row.max(column))[row.min(column)]);
            let Eigen { values, vectors } = eigen(&matrix, size).unwrap();
            let rebuilt = Matrix::from_fn(size, size, |row, column| {
                vectors.iter_rows().zip(&values).map(|(vector, value)| value * vector[row] * vector[column]).sum()
            });
            assert!(values.is_sorted_by(|a, b| a >= b), "{matrix:?}");
            assert!(rebuilt.as_slice().iter().zip(matrix.as_slice()).all(|(a, b)| (a - b).abs() < 1e-10), "{matrix:?}");
        }
    }
}
