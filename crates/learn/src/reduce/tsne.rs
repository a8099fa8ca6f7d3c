//! t-SNE (van der Maaten and Hinton 2008) in two dimensions, for pictures.
//!
//! Attraction comes from each row's nearest neighbours. Repulsion is summed over all pairs, sixteen at a time, which at
//! the size of a picture is faster than a tree.

use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use rand::RngExt;
use serde::{Deserialize, Serialize};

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
const ROWS_PER_TASK: usize = 256;
const WIDTH: usize = 16;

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

/// A row's neighbours, and how strongly each attracts it, in whole vectors.
type Pulls = Vec<([u32; WIDTH], [f32; WIDTH])>;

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
        let mut forces = vec![Forces::default(); rows];
        for iteration in 0..self.iterations {
            let (exaggeration, momentum) =
                if iteration < self.iterations / 4 { (EXAGGERATION, 0.5) } else { (1.0, 0.8) };
            let layout = Layout::new(&places);
            parallel::map_chunks(&mut forces, ROWS_PER_TASK, |chunk, forces| {
                dispatch!(Level::new(), simd => {
                    for (row, forces) in (chunk * ROWS_PER_TASK..).zip(forces) {
                        *forces = layout.forces(simd, &places, places[row], &pulls[row]);
                    }
                });
            });
            // Each row is at distance zero from itself, which adds 1.
            let closeness = (forces.iter().map(|forces| forces.closeness - 1.0).sum::<f32>()).max(1e-12);
            for (row, forces) in forces.iter().enumerate() {
                for axis in 0..2 {
                    let slope = exaggeration * forces.pull[axis] - forces.push[axis] / closeness;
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

#[derive(Clone, Copy, Default)]
struct Forces {
    pull: [f32; 2],
    push: [f32; 2],
    /// The sum of 1 / (1 + d²) over all rows.
    closeness: f32,
}

/// The places, one axis after the other, padded with points too far away to matter.
struct Layout([Vec<f32>; 2]);

impl Layout {
    fn new(places: &[[f32; 2]]) -> Self {
        let padding = std::iter::repeat_n(1e9, places.len().next_multiple_of(WIDTH) - places.len());
        Self([0, 1].map(|axis| places.iter().map(|place| place[axis]).chain(padding.clone()).collect()))
    }

    #[inline(always)]
    fn forces<S: Simd>(&self, simd: S, places: &[[f32; 2]], place: [f32; 2], pulls: &Pulls) -> Forces {
        let ([xs, ys], zero) = (&self.0, f32x16::splat(simd, 0.0));
        let (mut pull, mut push, mut closeness) = ([zero; 2], [zero; 2], zero);
        for (x, y) in xs.as_chunks().0.iter().zip(ys.as_chunks().0) {
            let (dx, dy, close) = separation(simd, place, x, y);
            push = [(close * close).mul_add(dx, push[0]), (close * close).mul_add(dy, push[1])];
            closeness += close;
        }
        for (others, strengths) in pulls {
            // Fetching both axes of a place at once halves the scattered loads.
            let mut fetched = [[0.0; 2]; WIDTH];
            for (fetched, &other) in fetched.iter_mut().zip(others) {
                *fetched = places[(other as usize).min(places.len() - 1)];
            }
            let (first, second) = fetched.as_flattened().split_at(WIDTH);
            let (x, y) = f32x16::from_slice(simd, first).deinterleave(f32x16::from_slice(simd, second));
            let (dx, dy, close) = separation(simd, place, &x, &y);
            let strength = close * f32x16::load_array_ref(simd, strengths);
            pull = [strength.mul_add(dx, pull[0]), strength.mul_add(dy, pull[1])];
        }
        Forces {
            pull: [pull[0].reduce_sum(), pull[1].reduce_sum()],
            push: [push[0].reduce_sum(), push[1].reduce_sum()],
            closeness: closeness.reduce_sum(),
        }
    }
}

/// The offsets of `place` from sixteen others, and 1 / (1 + d²) to the few digits that a picture needs.
#[inline(always)]
fn separation<S: Simd>(
    simd: S,
    place: [f32; 2],
    x: &[f32; WIDTH],
    y: &[f32; WIDTH],
) -> (f32x16<S>, f32x16<S>, f32x16<S>) {
    let dx = f32x16::splat(simd, place[0]) - f32x16::load_array_ref(simd, x);
    let dy = f32x16::splat(simd, place[1]) - f32x16::load_array_ref(simd, y);
    (dx, dy, dx.mul_add(dx, dy.mul_add(dy, 1.0)).approximate_recip())
}
