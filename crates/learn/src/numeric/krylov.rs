//! The largest eigenpairs of a symmetric operator, by block Lanczos with full reorthogonalisation.
//!
//! A block is as wide as the number of pairs asked for, so a repeated eigenvalue is found as often as it is needed.
//! Where the space closes early, as on an identity matrix, random directions carry it on.

use rand::RngExt;

use super::dense::{Eigen, eigen, product, row_products};
use super::random_stream;
use super::vector::{add_scaled, centre, dot, multiply};
use crate::{Matrix, Result};

/// A pair has converged when its residual is this share of the largest eigenvalue.
const TOLERANCE: f64 = 1e-10;
/// Pairs still moving after this many blocks lie in a cluster, where any vector serves as well as another.
const MOST_BLOCKS: usize = 80;

/// `apply` multiplies each row of its argument by the operator, which is `size` square. Each vector's entry of largest
/// size is positive.
pub(crate) fn top_eigen(size: usize, count: usize, apply: impl Fn(&Matrix) -> Matrix) -> Result<Eigen> {
    let mut found = if size <= 24 + 6 * count {
        eigen(&apply(&Matrix::identity(size)), count)?
    } else {
        lanczos(size, count, apply)?
    };
    for vector in found.vectors.iter_rows_mut() {
        let largest = vector.iter().fold(0.0_f64, |best, &entry| if entry.abs() > best.abs() { entry } else { best });
        multiply(vector, largest.signum());
    }
    Ok(found)
}

/// Subtracts each row's mean. On both sides of an operator, this leaves out the constant vector.
pub(crate) fn centred(mut vectors: Matrix) -> Matrix {
    vectors.iter_rows_mut().for_each(|vector| _ = centre(vector));
    vectors
}

fn lanczos(size: usize, count: usize, apply: impl Fn(&Matrix) -> Matrix) -> Result<Eigen> {
    let mut basis = Matrix::zeros(0, size);
    // Row i holds the products of basis vector i's image with the basis up to its own block.
    let mut projected: Vec<Vec<f64>> = Vec::new();
    let mut remainders = Matrix::zeros(count, size);
    let (mut blocks, mut next_check) = (0, 4);
    loop {
        let first = basis.rows();
        extend(&mut basis, remainders);
        remainders = apply(&basis.slice_rows(first..basis.rows()));
        projected.extend(remove_span(&mut remainders, &basis).iter_rows().map(<[f64]>::to_vec));
        blocks += 1;
        let full = basis.rows() == size || blocks == MOST_BLOCKS;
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
        next_check = blocks + (shortfall.log10().ceil() as usize).clamp(1, blocks).max(blocks / 4);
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
}
