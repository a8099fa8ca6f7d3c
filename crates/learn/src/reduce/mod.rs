//! Reducers: maps from many columns to a few.

mod kpca;
mod lle;
mod tsne;

use serde::{Deserialize, Serialize};

pub use kpca::Kpca;
pub use lle::Lle;
pub use tsne::Tsne;

use crate::keys::{Key, Tunable};
use crate::samples::evenly_spaced;
use crate::{Error, Grid, Matrix, Result};

/// How to reduce the columns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "method", rename_all = "kebab-case")]
pub enum Reduce {
    /// Kernel principal components.
    Kpca(Kpca),
    /// Locally linear embedding.
    Lle(Lle),
    /// t-SNE, which only [`Reduce::embed`] takes.
    #[serde(rename = "t-sne", alias = "tsne")]
    Tsne(Tsne),
}

/// A reducer's settings, whose last key is the number of components. Fewer components are the first of more.
trait Reduction: Tunable {
    /// Past this many rows, the map is learnt from an even subsample.
    const ROW_LIMIT: usize;

    /// Learns the map, and places the rows of `x`.
    fn learn(&self, x: &Matrix) -> Result<(Map, Matrix)>;

    /// Rough nanoseconds to learn one map.
    fn work(&self, rows: f64, columns: f64) -> f64;
}

impl Reduce {
    /// Learns a map that can place new rows. A key that holds a grid takes its middle value.
    pub fn fit(&self, x: &Matrix) -> Result<Reducer> {
        Ok(self.fit_transform(x)?.0)
    }

    /// Learns a map, and places the rows that it was learnt from.
    pub fn fit_transform(&self, x: &Matrix) -> Result<(Reducer, Matrix)> {
        self.check_keys()?;
        x.check_training()?;
        self.learn(x)
    }

    /// Places the rows of `x`, as for a picture.
    pub fn embed(&self, x: &Matrix, seed: u64) -> Result<Matrix> {
        match self {
            Self::Tsne(tsne) => x.check_training().and_then(|()| tsne.embed(x, seed)),
            _ => Ok(self.fit_transform(x)?.1),
        }
    }

    /// The numbers of components to try.
    pub(crate) fn components(&self) -> Grid {
        match self {
            Self::Kpca(Kpca { components, .. }) | Self::Lle(Lle { components, .. }) => components.clone(),
            Self::Tsne(_) => 2.0.into(),
        }
    }

    /// The most components that `rows` rows can give.
    pub(crate) fn most_components(rows: usize) -> usize {
        rows - 1
    }

    pub(crate) fn learn(&self, x: &Matrix) -> Result<(Reducer, Matrix)> {
        let components = self.components().count();
        let most = Self::most_components(x.rows());
        if components > most {
            return Err(Error::setting("components", components, format!("at most {most}, with {} rows", x.rows())));
        }
        let (mut reducer, placed) = match self {
            Self::Kpca(kpca) => learn_within_limit(kpca, x)?,
            Self::Lle(lle) => learn_within_limit(lle, x)?,
            Self::Tsne(_) => return Err(pictures_only()),
        };
        if placed.cols() < components {
            let found = placed.cols();
            reducer.notices.push(format!("the rows vary along only {found} of the {components} components asked for"));
        }
        Ok((reducer, placed))
    }

    pub(crate) fn work(&self, rows: usize, columns: usize) -> f64 {
        let maps = self.candidate_count() / self.components().len();
        let one_map = match self {
            Self::Kpca(kpca) => kpca.work(rows.min(Kpca::ROW_LIMIT) as f64, columns as f64),
            Self::Lle(lle) => lle.work(rows.min(Lle::ROW_LIMIT) as f64, columns as f64),
            Self::Tsne(_) => 0.0,
        };
        maps as f64 * one_map
    }
}

fn pictures_only() -> Error {
    Error::setting(
        "method",
        "\"t-sne\"",
        "\"kpca\" or \"lle\": t-SNE cannot place new rows, so it serves only for pictures",
    )
}

fn learn_within_limit<R: Reduction>(settings: &R, x: &Matrix) -> Result<(Reducer, Matrix)> {
    let reducer = |map, notices| Reducer { columns: x.cols(), map, notices };
    if x.rows() <= R::ROW_LIMIT {
        return settings.learn(x).map(|(map, placed)| (reducer(map, Vec::new()), placed));
    }
    let (map, _) = settings.learn(&x.take_rows(&evenly_spaced(x.rows(), R::ROW_LIMIT)))?;
    let notice = format!("the reducer learnt from {} evenly spaced rows of {}", R::ROW_LIMIT, x.rows());
    let reducer = reducer(map, vec![notice]);
    let placed = reducer.place(x)?;
    Ok((reducer, placed))
}

impl Tunable for Reduce {
    fn keys(&mut self) -> Vec<Key<'_>> {
        match self {
            Self::Kpca(kpca) => kpca.keys(),
            Self::Lle(lle) => lle.keys(),
            Self::Tsne(_) => Vec::new(),
        }
    }

    fn check_rest(&self) -> Result<()> {
        match self {
            Self::Kpca(kpca) => kpca.check_rest(),
            Self::Lle(lle) => lle.check_rest(),
            Self::Tsne(_) => Err(pictures_only()),
        }
    }
}

/// A fitted reducer.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reducer {
    columns: usize,
    map: Map,
    notices: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Map {
    Kpca(kpca::Projection),
    Lle(lle::Atlas),
}

impl Reducer {
    /// Places new rows.
    pub fn transform(&self, x: &Matrix) -> Result<Matrix> {
        x.check_query(self.columns)?;
        self.place(x)
    }

    /// Checks a decoded reducer, and returns its number of components.
    pub fn check(&self) -> Result<usize> {
        crate::error::intact(self.columns > 0, "the reducer and the columns")?;
        match &self.map {
            Map::Kpca(projection) => projection.outputs(self.columns),
            Map::Lle(atlas) => atlas.outputs(self.columns),
        }
    }

    /// The number of columns that it takes.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// What a user should know about the fit.
    pub fn notices(&self) -> &[String] {
        &self.notices
    }

    /// For KPCA, the eigenvalues of the centred kernel matrix, largest first.
    pub fn eigenvalues(&self) -> Option<&[f64]> {
        self.projection().map(|projection| &projection.eigenvalues[..])
    }

    /// For KPCA, each component's share of the variance in the kernel's space.
    pub fn contribution_rates(&self) -> Option<Vec<f64>> {
        self.projection().map(kpca::Projection::contribution_rates)
    }

    fn projection(&self) -> Option<&kpca::Projection> {
        match &self.map {
            Map::Kpca(projection) => Some(projection),
            Map::Lle(_) => None,
        }
    }

    pub(crate) fn place(&self, x: &Matrix) -> Result<Matrix> {
        Ok(x.map_blocks(self.check()?, |block| self.apply(&block)))
    }

    pub(crate) fn apply(&self, x: &Matrix) -> Matrix {
        match &self.map {
            Map::Kpca(projection) => projection.expansion.apply(x),
            Map::Lle(atlas) => atlas.apply(x),
        }
    }
}
