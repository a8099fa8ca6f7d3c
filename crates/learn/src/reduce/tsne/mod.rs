//! t-SNE (van der Maaten and Hinton 2008) in two dimensions, for pictures.

mod forces;

use rand::RngExt;
use serde::{Deserialize, Serialize};

use self::forces::{Pulls, WIDTH, attraction, repulsion};
use crate::keys::Domain;
use crate::numeric::dense::{product, row_products};
use crate::numeric::krylov::top_eigen;
use crate::numeric::neighbours::nearest_others;
use crate::numeric::random_stream;
use crate::numeric::vector::{centred, dot, gaussian, multiply, sum};
use crate::{Error, Matrix, Result, parallel};

const MOST_ROWS: usize = 10_000;
/// For the first quarter of the steps, attraction is this much stronger, so that clusters form.
const EXAGGERATION: f32 = 12.0;
/// The spread at the start, below which the layout is never let shrink.
const LEAST_SPREAD: f32 = 1e-4;

/// The settings of t-SNE.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tsne {
    /// About how many neighbours each row has. Default 30, and never more than a third of the rows.
    pub perplexity: f64,
    /// The steps of gradient descent. Default 1,000.
    pub iterations: usize,
}

impl Default for Tsne {
    fn default() -> Self {
        Self { perplexity: 30.0, iterations: 1000 }
    }
}

impl Tsne {
    pub(super) fn embed(&self, x: &Matrix, seed: u64) -> Result<Matrix> {
        Domain::Positive.check("perplexity", self.perplexity)?;
        Domain::Count(100_000).check("iterations", self.iterations as f64)?;
        let rows = x.rows();
        if !(2..=MOST_ROWS).contains(&rows) {
            return Err(Error::TooLarge(format!("t-SNE draws 2 to {MOST_ROWS} rows, but the table has {rows}")));
        }
        let pulls = affinities(x, self.perplexity.min((rows - 1) as f64 / 3.0).max(1.0));
        let mut places = start(x, seed)?;
        let rate = (rows as f32 / EXAGGERATION).max(200.0);
        let (mut steps, mut gains) = (vec![[0.0_f32; 2]; rows], vec![[1.0_f32; 2]; rows]);
        for iteration in 0..self.iterations {
            let (exaggeration, momentum) =
                if iteration < self.iterations / 4 { (EXAGGERATION, 0.5) } else { (1.0, 0.8) };
            let (pulled, [push_x, push_y, closeness]) = (attraction(&places, &pulls), repulsion(&places));
            let closeness = closeness[..rows].iter().sum::<f32>().max(1e-12);
            for (row, pull) in pulled.iter().enumerate() {
                for (axis, push) in [push_x[row], push_y[row]].into_iter().enumerate() {
                    let slope = exaggeration * pull[axis] - push / closeness;
                    let (step, gain) = (&mut steps[row][axis], &mut gains[row][axis]);
                    *gain = if slope * *step < 0.0 { *gain + 0.2 } else { (*gain * 0.8).max(0.01) };
                    *step = momentum * *step - rate * *gain * slope;
                    places[row][axis] += *step;
                }
            }
            keep_apart(&mut places, &mut steps);
        }
        Ok(Matrix::from_fn(rows, 2, |row, axis| places[row][axis].into()))
    }
}

/// Without clear clusters, exaggeration shrinks the layout until 32-bit floats merge its points for good. Forces
/// are linear at that size, so centring and enlarging it loses nothing.
fn keep_apart(places: &mut [[f32; 2]], steps: &mut [[f32; 2]]) {
    let count = places.len() as f32;
    let centre = [0, 1].map(|axis| places.iter().map(|place| place[axis]).sum::<f32>() / count);
    places.iter_mut().for_each(|place| *place = [place[0] - centre[0], place[1] - centre[1]]);
    let spread = (places.as_flattened().iter().map(|offset| offset * offset).sum::<f32>() / count).sqrt();
    if spread > 0.0 && spread < LEAST_SPREAD {
        places.iter_mut().chain(steps).flatten().for_each(|length| *length *= LEAST_SPREAD / spread);
    }
}

/// The symmetric affinities, which sum to 1.
fn affinities(x: &Matrix, perplexity: f64) -> Vec<Pulls> {
    let near = nearest_others(x, ((3.0 * perplexity) as usize + 1).min(x.rows() - 1));
    let shares = parallel::map(near.len(), |row| shares_at_perplexity(&near[row], perplexity));
    let mut links = vec![Vec::new(); x.rows()];
    for (row, (near, shares)) in near.iter().zip(shares).enumerate() {
        for (&(_, other), share) in near.iter().zip(shares) {
            let affinity = (0.5 * share / x.rows() as f64) as f32;
            links[row].push((other as u32, affinity));
            links[other].push((row as u32, affinity));
        }
    }
    let pack = |mut links: Vec<(u32, f32)>| {
        links.sort_by_key(|link| link.0);
        let merge = |same: &[(u32, f32)]| (same[0].0, same.iter().map(|link| link.1).sum());
        let mut links: Vec<(u32, f32)> = links.chunk_by(|a, b| a.0 == b.0).map(merge).collect();
        links.resize(links.len().next_multiple_of(WIDTH), (0, 0.0));
        links
            .as_chunks()
            .0
            .iter()
            .map(|block: &[_; WIDTH]| (block.map(|link| link.0), block.map(|link| link.1)))
            .collect()
    };
    links.into_iter().map(pack).collect()
}

/// Gaussian shares of the neighbours, with the width found by bisection.
fn shares_at_perplexity(near: &[(f64, usize)], perplexity: f64) -> Vec<f64> {
    let reach = (near[near.len() - 1].0 - near[0].0).max(1e-200);
    let distances: Vec<f64> = near.iter().map(|(distance, _)| (distance - near[0].0) / reach).collect();
    let mut shares = distances.clone();
    let (mut low, mut high) = (-10.0_f64, 54.0);
    for _ in 0..24 {
        let gamma = low.midpoint(high).exp();
        shares.copy_from_slice(&distances);
        gaussian(&mut shares, gamma);
        let total = sum(&shares);
        multiply(&mut shares, 1.0 / total);
        let entropy = total.ln() + gamma * dot(&shares, &distances);
        (low, high) = if entropy > perplexity.ln() { (low.midpoint(high), high) } else { (low, low.midpoint(high)) };
    }
    shares
}

/// The first two principal components, very small, with a little noise to part equal rows.
fn start(x: &Matrix, seed: u64) -> Result<Vec<[f32; 2]>> {
    let mut columns = centred(x.transposed());
    let size = dot(columns.as_slice(), columns.as_slice()).sqrt();
    multiply(columns.as_mut_slice(), 1.0 / size.max(1e-200));
    let found = top_eigen(x.rows(), 2, |vectors| product(&row_products(vectors, &columns), &columns))?;
    let mut random = random_stream(seed, 0);
    let scales = [0, 1].map(|axis| {
        f64::from(LEAST_SPREAD) * (x.rows() as f64 * found.values[axis].max(0.0) / found.values[0].max(1e-9)).sqrt()
    });
    let mut place =
        |row: usize, axis: usize| found.vectors.row(axis)[row] * scales[axis] + random.random_range(-1e-6..1e-6);
    Ok((0..x.rows()).map(|row| [0, 1].map(|axis| place(row, axis) as f32)).collect())
}
