//! Locally linear embedding (Roweis and Saul 2000). Components have mean 0 and variance 1 on the training rows.

use serde::{Deserialize, Serialize};

use super::{Map, Reduction};
use crate::error::{finite, intact};
use crate::keys::{Domain, Key, Tunable};
use crate::numeric::dense::Cholesky;
use crate::numeric::krylov::top_eigen;
use crate::numeric::neighbours::{nearest, nearest_others};
use crate::numeric::points::Points;
use crate::numeric::vector::{add_scaled, centred, dot, multiply, sum};
use crate::{Grid, Matrix, Result, parallel};

/// Added along the diagonal of each neighbourhood's Gram matrix, as a share of its trace.
const REGULARISATION: f64 = 1e-3;
const MOST_NEIGHBOURS: usize = 500;

/// The settings of LLE.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Lle {
    /// How many components to keep. Default 2.
    pub components: Grid,
    /// How many rows each row is rebuilt from, or all the others if there are fewer. Default 10.
    pub neighbours: Grid,
}

impl Default for Lle {
    fn default() -> Self {
        Self { components: 2.0.into(), neighbours: 10.0.into() }
    }
}

impl Tunable for Lle {
    fn keys(&mut self) -> Vec<Key<'_>> {
        vec![
            Key("neighbours", &mut self.neighbours, Domain::Count(MOST_NEIGHBOURS)),
            Key("components", &mut self.components, Domain::Count(1000)),
        ]
    }
}

impl Reduction for Lle {
    const ROW_LIMIT: usize = 3000;

    fn learn(&self, x: &Matrix) -> Result<(Map, Matrix)> {
        let (rows, neighbours) = (x.rows(), self.neighbours.count().min(x.rows() - 1));
        let near = nearest_others(x, neighbours);
        let recipes = parallel::map(rows, |row| rebuilding_weights(x.row(row), x, &near[row]));

        // The cost of an embedding y is yᵀ(I − W)ᵀ(I − W)y.
        let mut cost = Matrix::zeros(rows, rows);
        for (row, mut terms) in recipes.into_iter().enumerate() {
            terms.push((row, -1.0));
            for &(first, weight) in &terms {
                terms.iter().for_each(|&(second, other)| cost.row_mut(first)[second] += weight * other);
            }
        }
        // Its least eigenvectors are the greatest of its inverse. Centring leaves out the constant one.
        let inverse = Cholesky::new(cost, |_| 0.0)?;
        let apply = |vectors: &Matrix| centred(inverse.solve(centred(vectors.clone())));
        let mut embedding = top_eigen(rows, self.components.count(), apply)?.vectors.transposed();
        multiply(embedding.as_mut_slice(), (rows as f64).sqrt());
        let atlas = Atlas { points: Points::new(x), rows: x.clone(), embedding: embedding.clone(), neighbours };
        Ok((Map::Lle(atlas), embedding))
    }

    fn work(&self, rows: f64, columns: f64) -> f64 {
        3000.0 * rows + rows * rows * (20.0 + 0.05 * columns + 0.008 * rows)
    }
}

/// The weights, summing to 1, with which the `near` rows of `x` best rebuild `query`.
fn rebuilding_weights(query: &[f64], x: &Matrix, near: &[(f64, usize)]) -> Vec<(usize, f64)> {
    let count = near.len();
    let offsets = Matrix::from_fn(count, x.cols(), |index, column| x.row(near[index].1)[column] - query[column]);
    let product = |a: usize, b: usize| if a <= b { dot(offsets.row(a), offsets.row(b)) } else { 0.0 };
    let gram = Matrix::from_fn(count, count, product);
    let (shift, ones) = (REGULARISATION * gram.trace(), Matrix::new(1, count, vec![1.0; count]));
    // Only a query too far out to square can fail, and equal weights serve it as well as any.
    let weights = Cholesky::new(gram, |_| shift).map_or(ones.clone(), |factor| factor.solve(ones)).into_vec();
    let total = sum(&weights);
    near.iter().zip(weights).map(|(&(_, row), weight)| (row, weight / total)).collect()
}

/// The training rows and their places. A new row goes where the same mix of its neighbours' places is.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Atlas {
    points: Points,
    rows: Matrix,
    embedding: Matrix,
    neighbours: usize,
}

impl Atlas {
    pub fn apply(&self, x: &Matrix) -> Matrix {
        let mut placed = Matrix::zeros(x.rows(), self.embedding.cols());
        for (row, distances) in self.points.distances(x).iter_rows().enumerate() {
            for (neighbour, weight) in rebuilding_weights(x.row(row), &self.rows, &nearest(distances, self.neighbours))
            {
                add_scaled(placed.row_mut(row), weight, self.embedding.row(neighbour));
            }
        }
        placed
    }

    pub fn outputs(&self, columns: usize) -> Result<usize> {
        let count = self.points.check(columns)?;
        let shapes = (self.rows.rows(), self.rows.cols(), self.embedding.rows()) == (count, columns, count);
        let sizes = self.embedding.cols() > 0 && (1..=MOST_NEIGHBOURS).contains(&self.neighbours);
        finite(self.rows.as_slice().iter().chain(self.embedding.as_slice()), "LLE's rows and their places")?;
        intact(shapes && sizes, "LLE's rows and their places").map(|()| self.embedding.cols())
    }
}
