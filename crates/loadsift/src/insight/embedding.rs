//! Windows placed in two dimensions by their features alone.

use std::time::Instant;

use loadsift_learn::reduce::{Kpca, Lle, Tsne};
use loadsift_learn::{Matrix, Reduce, Scale};
use loadsift_runtime::window::evenly;

use super::shown::Shown;
use crate::error::Result;

/// Of a wider table, this many evenly spread columns are used. Choosing them by class would draw clusters that are
/// not there.
const MOST_COLUMNS: usize = 512;
const MOST_NEIGHBOURS: usize = 50;
/// Fewer windows than this make no picture.
const LEAST_WINDOWS: usize = 8;

/// Some windows, placed by each of several methods.
#[derive(Clone, Debug)]
pub struct Embedding {
    /// The kind of each window.
    pub kinds: Vec<usize>,
    /// KPCA, LLE and t-SNE, less any that finds no two directions in the features.
    pub maps: Vec<Map>,
}

/// One method's picture.
#[derive(Clone, Debug)]
pub struct Map {
    /// The method.
    pub method: &'static str,
    /// The place of each window.
    pub points: Vec<(f64, f64)>,
    /// The time that it took.
    pub seconds: f64,
}

impl Embedding {
    pub(super) fn new(shown: &Shown, features: &Matrix, seed: u64) -> Result<Self> {
        let mut maps = Vec::new();
        if features.rows() >= LEAST_WINDOWS {
            let narrow = features.take_columns(&evenly(features.cols(), MOST_COLUMNS).collect::<Vec<_>>());
            let scaled = Scale::Standard {}.fit(&narrow)?.transform(&narrow)?;
            // With few neighbours, clusters lose touch with one another, and LLE shrinks each to a point.
            let neighbours = (features.rows() / 4).clamp(LEAST_WINDOWS, MOST_NEIGHBOURS);
            let methods = [
                ("KPCA", Reduce::Kpca(Kpca::default())),
                ("LLE", Reduce::Lle(Lle { neighbours: (neighbours as f64).into(), ..Lle::default() })),
                ("t-SNE", Reduce::Tsne(Tsne::default())),
            ];
            for (method, reduce) in methods {
                let start = Instant::now();
                if let Some(placed) = reduce.embed(&scaled, seed).ok().filter(|placed| placed.cols() == 2) {
                    let points = placed.iter_rows().map(|row| (row[0], row[1])).collect();
                    maps.push(Map { method, points, seconds: start.elapsed().as_secs_f64() });
                }
            }
        }
        Ok(Self { kinds: shown.kinds.clone(), maps })
    }
}
