//! The normal distribution that fits a table, for Mahalanobis distances.

use serde::{Deserialize, Serialize};

use crate::keys::Domain;
use crate::numeric::dense::{Cholesky, row_products};
use crate::numeric::vector::centred;
use crate::{Matrix, Result};

/// A multivariate normal distribution.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gaussian {
    /// The mean of each column.
    pub mean: Vec<f64>,
    /// The inverse of the covariance.
    pub precision: Matrix,
}

impl Gaussian {
    /// Fits the rows of `x`. The covariance divides by their count, and each variance is then raised by the share
    /// `shrinkage` of itself, and by `floor`.
    pub fn fit(x: &Matrix, shrinkage: f64, floor: f64) -> Result<Self> {
        Domain::NotNegative.check("shrinkage", shrinkage)?;
        Domain::NotNegative.check("floor", floor)?;
        x.check_training()?;
        let columns = centred(x.transposed());
        let (sums, size) = (row_products(&columns, &columns), x.cols());
        let covariance = Matrix::from_fn(size, size, |row, column| {
            let value = sums.row(row)[column] / x.rows() as f64;
            if row == column { value * (1.0 + shrinkage) } else { value }
        });
        let precision = Cholesky::new(covariance, |_| floor)?.solve(Matrix::identity(size));
        Ok(Self { mean: x.column_means(), precision })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inverts_the_raised_covariance() {
        // The covariance is [[1, 2], [2, 4]], raised to [[2, 2], [2, 6.5]].
        let fitted = Gaussian::fit(&Matrix::new(2, 2, vec![0.0, 1.0, 2.0, 5.0]), 0.5, 0.5).unwrap();
        assert_eq!(fitted.mean, [1.0, 3.0]);
        assert!(
            fitted.precision.as_slice().iter().zip([6.5, -2.0, -2.0, 2.0]).all(|(a, b)| (a - b / 9.0).abs() < 1e-14)
        );
        assert_eq!(Gaussian::fit(&Matrix::new(1, 1, vec![3.0]), 0.5, 0.25).unwrap().precision.as_slice(), [4.0]);
    }
}
