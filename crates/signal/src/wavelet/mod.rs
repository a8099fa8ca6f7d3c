//! Wavelet packets, with the names, filters and boundary rules of PyWavelets.
//!
//! Nodes always come in frequency order, from the lowest band up.
//!
//! ```
//! use loadsift_signal::wavelet::{Extension, PacketTree};
//!
//! let tone: Vec<f64> = (0..1024).map(|i| (std::f64::consts::TAU * 310.0 * f64::from(i) / 1000.0).sin()).collect();
//! let tree = PacketTree::new("db8", 2, Extension::Periodization)?;
//! let energies = tree.energies(&tone)?;
//! assert_eq!(tree.band_hz(2, 1000.0), (250.0, 375.0));
//! assert!(energies[2] > 0.9 * energies.iter().sum::<f64>());
//! # Ok::<(), loadsift_signal::Error>(())
//! ```

mod filters;
mod split;

use std::str::FromStr;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::filters::Wavelet;
pub(crate) use self::split::Tier;
use crate::simd;
use crate::{Error, Result};

/// The deepest tree: 4,096 nodes.
pub const MAX_LEVEL: usize = 12;
/// The most values that [`PacketTree::parts`] returns, which is 4 GiB.
const MAX_PART_VALUES: usize = 1 << 29;

/// How a node continues beyond its ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Extension {
    /// `3 3 | 1 2 3 3 | 1 2`: an odd node repeats its last value, then wraps around. With an orthogonal wavelet this
    /// conserves energy when 2^level divides the length.
    #[default]
    Periodization,
    /// `2 1 | 1 2 3 | 3 2`, as in MATLAB. Nodes grow by the filter's length, which inflates their energy.
    Symmetric,
}

impl FromStr for Extension {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name {
            "periodization" => Ok(Self::Periodization),
            "symmetric" => Ok(Self::Symmetric),
            _ => Err(Error::setting("mode", format!("\"{name}\""), "periodization or symmetric")),
        }
    }
}

impl Extension {
    /// The length of each child of a node.
    fn child_length(self, length: usize, taps: usize) -> usize {
        match self {
            Self::Periodization => length.div_ceil(2),
            Self::Symmetric => (length + taps - 1) / 2,
        }
    }

    /// How many values before the start of a node its first coefficient sees.
    fn lead(self, taps: usize) -> usize {
        match self {
            Self::Periodization => taps / 2 - 1,
            Self::Symmetric => taps - 2,
        }
    }

    /// The index of the value that stands at `position`, which may lie beyond either end.
    pub(crate) fn source(self, position: isize, length: usize) -> usize {
        match self {
            Self::Periodization => (position.rem_euclid(length.next_multiple_of(2) as isize) as usize).min(length - 1),
            Self::Symmetric => {
                let folded = position.rem_euclid(2 * length as isize) as usize;
                folded.min(2 * length - 1 - folded)
            }
        }
    }
}

/// A full wavelet packet tree of a given depth. It is cheap to make and serves signals of any length.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PacketTree {
    wavelet: &'static Wavelet,
    level: usize,
    extension: Extension,
}

impl PacketTree {
    /// Refuses an unknown wavelet, and a level outside 1 to [`MAX_LEVEL`].
    pub fn new(wavelet: &str, level: usize, extension: Extension) -> Result<Self> {
        Error::check_count("level", level, 1..=MAX_LEVEL)?;
        Ok(Self { wavelet: Wavelet::named(wavelet)?, level, extension })
    }

    /// The number of nodes at the deepest level.
    pub fn node_count(&self) -> usize {
        1 << self.level
    }

    /// The length of the wavelet's filters.
    pub fn taps(&self) -> usize {
        self.wavelet.analysis.len()
    }

    /// The nominal band of a node of the deepest level.
    pub fn band_hz(&self, node: usize, sample_rate: f64) -> (f64, f64) {
        let width = sample_rate / 2.0 / self.node_count() as f64;
        (node as f64 * width, (node + 1) as f64 * width)
    }

    /// The sum of squared coefficients of each node of the deepest level.
    pub fn energies(&self, signal: &[f64]) -> Result<Vec<f64>> {
        let mut energies = Vec::new();
        self.descend(signal, |level, tier| {
            if level == self.level {
                energies = tier.energies();
            }
        })?;
        Ok(energies)
    }

    /// The node energies of every level from 1 down, from one pass over the tree.
    pub fn level_energies(&self, signal: &[f64]) -> Result<Vec<Vec<f64>>> {
        let mut levels = Vec::with_capacity(self.level);
        self.descend(signal, |_, tier| levels.push(tier.energies()))?;
        Ok(levels)
    }

    /// The coefficients of each node of the deepest level.
    pub fn nodes(&self, signal: &[f64]) -> Result<Vec<Vec<f64>>> {
        let mut nodes = Vec::new();
        self.descend(signal, |level, tier| {
            if level == self.level {
                nodes = (0..self.node_count()).map(|node| tier.node(node)).collect();
            }
        })?;
        Ok(nodes)
    }

    /// The signal of `length` samples that has these [`nodes`](Self::nodes).
    pub fn reconstruct(&self, nodes: &[Vec<f64>], length: usize) -> Result<Vec<f64>> {
        let lengths = self.lengths(length);
        if nodes.len() != self.node_count() {
            return Err(Error::setting("nodes", format!("a list of {}", nodes.len()), self.node_count()));
        }
        if let Some(node) = nodes.iter().find(|node| node.len() != lengths[self.level]) {
            let expected = format!("{} long for a signal of {length} samples", lengths[self.level]);
            return Err(Error::setting("nodes", format!("{} long", node.len()), expected));
        }
        let mut tier = nodes.to_vec();
        for &length in lengths[..self.level].iter().rev() {
            let mut parents = vec![vec![0.0; length]; tier.len() / 2];
            for (node, child) in tier.iter().enumerate() {
                self.add_to_parent(node, child, &mut parents[node / 2]);
            }
            tier = parents;
        }
        Ok(tier.swap_remove(0))
    }

    /// Each node of the deepest level, reconstructed alone. The parts have the signal's length and sum to it, as
    /// closely as the filters allow: dmey is only an approximate filter bank.
    pub fn parts(&self, signal: &[f64]) -> Result<Vec<Vec<f64>>> {
        if signal.len() > MAX_PART_VALUES >> self.level {
            let expected = format!("low enough that 2^level × {} samples is at most {MAX_PART_VALUES}", signal.len());
            return Err(Error::setting("level", self.level, expected));
        }
        let lengths = self.lengths(signal.len());
        let part = |(node, coefficients): (usize, Vec<f64>)| {
            lengths[..self.level].iter().rev().enumerate().fold(coefficients, |child, (height, &length)| {
                let mut parent = vec![0.0; length];
                self.add_to_parent(node >> height, &child, &mut parent);
                parent
            })
        };
        Ok(self.nodes(signal)?.into_par_iter().enumerate().map(part).collect())
    }

    /// About how many nanoseconds the tree takes for each sample.
    pub(crate) fn work_per_sample(&self) -> f64 {
        self.level as f64 * (0.3 + 0.03 * self.taps() as f64)
    }

    /// Shows `visit` each level in turn, from 1.
    pub(crate) fn descend(&self, signal: &[f64], visit: impl FnMut(usize, &Tier)) -> Result<()> {
        Error::check_signal(signal, 1)?;
        split::descend(simd::level(), self, signal, visit);
        Ok(())
    }

    /// The length of a node at each level, from 0.
    fn lengths(&self, length: usize) -> Vec<usize> {
        let child = |&length: &usize| Some(self.extension.child_length(length, self.taps()));
        std::iter::successors(Some(length), child).take(self.level + 1).collect()
    }

    fn add_to_parent(&self, node: usize, child: &[f64], parent: &mut [f64]) {
        let side = natural_index(node) % 2;
        let mut extended = vec![0.0; 2 * child.len() + self.taps()];
        for (offset, tap) in self.wavelet.synthesis.iter().enumerate() {
            for (pair, coefficient) in extended[offset..].chunks_exact_mut(2).zip(child) {
                pair[0] += tap[side] * coefficient;
            }
        }
        let lead = self.extension.lead(self.taps());
        for (value, addition) in parent.iter_mut().zip(&extended[lead..]) {
            *value += addition;
        }
        if self.extension == Extension::Periodization && !child.is_empty() {
            let period = 2 * child.len();
            for position in (0..lead).chain(lead + period..extended.len()) {
                let wrapped = self.extension.source(position as isize - lead as isize, period);
                if let Some(value) = parent.get_mut(wrapped) {
                    *value += extended[position];
                }
            }
        }
    }
}

/// Where a node stands in the order of filtering. Decimating a high-pass output mirrors its spectrum, which makes
/// this the Gray code of the node's place in frequency.
fn natural_index(node: usize) -> usize {
    node ^ (node >> 1)
}
