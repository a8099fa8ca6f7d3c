//! Kernel principal component analysis (Schölkopf, Smola and Müller 1998), with a Gaussian kernel.

use serde::{Deserialize, Serialize};

use super::{Map, Reduction};
use crate::error::finite;
use crate::keys::{Domain, Key, Tunable};
use crate::numeric::dense::Eigen;
use crate::numeric::krylov::top_eigen;
use crate::numeric::layers::{Expansion, Linear};
use crate::numeric::points::Points;
use crate::numeric::triangle::Triangle;
use crate::numeric::vector::{centre, centred, mean, multiply};
use crate::{Error, Grid, Matrix, Result};

/// The settings of KPCA. The kernel's width is given in one of three ways; the default is `gamma_per_feature = 1`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Kpca {
    /// How many components to keep. Default 2.
    pub components: Grid,
    /// The kernel is exp(−gamma·d²).
    pub gamma: Option<Grid>,
    /// Gamma is this over the number of columns.
    pub gamma_per_feature: Option<Grid>,
    /// The kernel is exp(−d²/2σ²).
    pub sigma_squared: Option<Grid>,
}

impl Default for Kpca {
    fn default() -> Self {
        Self { components: 2.0.into(), gamma: None, gamma_per_feature: None, sigma_squared: None }
    }
}

impl Kpca {
    fn gamma(&self, columns: usize) -> f64 {
        match (&self.gamma, &self.sigma_squared) {
            (Some(gamma), _) => gamma.value(),
            (_, Some(sigma_squared)) => 0.5 / sigma_squared.value(),
            _ => self.gamma_per_feature.as_ref().map_or(1.0, Grid::value) / columns as f64,
        }
    }
}

impl Tunable for Kpca {
    fn keys(&mut self) -> Vec<Key<'_>> {
        let widths = [
            ("gamma", &mut self.gamma),
            ("gamma_per_feature", &mut self.gamma_per_feature),
            ("sigma_squared", &mut self.sigma_squared),
        ];
        let given = widths.into_iter().filter_map(|(name, grid)| Some(Key(name, grid.as_mut()?, Domain::Positive)));
        given.chain([Key("components", &mut self.components, Domain::Count(1000))]).collect()
    }

    fn check_rest(&self) -> Result<()> {
        match &self.clone().keys()[..] {
            [Key(first, ..), Key(second, ..), _, ..] => {
                Err(Error::setting(second, format!("given beside `{first}`"), "left out: both set the kernel's width"))
            }
            _ => Ok(()),
        }
    }
}

impl Reduction for Kpca {
    const ROW_LIMIT: usize = 5000;

    fn learn(&self, x: &Matrix) -> Result<(Map, Matrix)> {
        let (rows, gamma) = (x.rows(), self.gamma(x.cols()));
        let centres = Points::new(x);
        let kernel = Triangle::new(&centres, x, gamma);
        // The centred kernel is H·K·H, where H subtracts the mean.
        let Eigen { values, vectors } =
            top_eigen(rows, self.components.count(), |vectors| centred(kernel.apply(&centred(vectors.clone()))))?;

        let null = (1e-10 * values[0]).max(1e-14 * rows as f64);
        let mut eigenvalues: Vec<f64> = values.into_iter().take_while(|&value| value > null).collect();
        let mut weights = centred(vectors.slice_rows(0..eigenvalues.len()));
        weights.iter_rows_mut().zip(&eigenvalues).for_each(|(weights, value)| multiply(weights, 1.0 / value.sqrt()));
        if eigenvalues.is_empty() {
            // Rows that are all alike still give the next stage a column.
            (eigenvalues, weights) = (vec![0.0], Matrix::zeros(1, rows));
        }

        // Weights that sum to zero centre a new row's kernel values, all but for a constant: the training mean.
        let mut placed = kernel.apply(&weights);
        let offsets = placed.iter_rows_mut().map(|component| -centre(component)).collect();
        let trace = rows as f64 - mean(kernel.apply(&Matrix::new(1, rows, vec![1.0; rows])).as_slice());
        let expansion = Expansion { centres, gamma, sums: Linear { weights, offsets } };
        Ok((Map::Kpca(Projection { expansion, eigenvalues, trace }), placed.transposed()))
    }

    fn work(&self, rows: f64, columns: f64) -> f64 {
        (rows + 200.0) * rows * (3.0 + 0.02 * columns + 0.3 * self.components.largest_count() as f64)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Projection {
    pub expansion: Expansion,
    pub eigenvalues: Vec<f64>,
    /// The sum of all eigenvalues, kept or not.
    trace: f64,
}

impl Projection {
    pub fn outputs(&self, columns: usize) -> Result<usize> {
        finite(self.eigenvalues.iter().chain([&self.trace]), "the eigenvalues")?;
        self.expansion.outputs(columns)
    }

    pub fn contribution_rates(&self) -> Vec<f64> {
        self.eigenvalues.iter().map(|&value| if value > 0.0 { value / self.trace } else { 0.0 }).collect()
    }
}
