//! One feature for each wavelet and level, from one tree per wavelet.

use super::{Columns, Layout, Plan, check_list, each_channel};
use crate::wavelet::{Extension, MAX_LEVEL, PacketTree, Tier};
use crate::{Error, Result};

pub(super) struct PacketGrid<'a> {
    pub wavelets: &'a [String],
    pub levels: &'a [usize],
    pub extension: Extension,
}

impl<'a> PacketGrid<'a> {
    pub fn check(&self) -> Result<()> {
        check_list("levels", self.levels, |&level| Error::check_count("levels", level, 1..=MAX_LEVEL))?;
        check_list("wavelets", self.wavelets, |wavelet| self.tree(wavelet).map(drop))
    }

    pub fn columns(&self, layout: &'a Layout, quantity: &str) -> Columns<'a> {
        let names = |wavelet| self.levels.iter().map(move |level| format!("{wavelet} level {level} {quantity}"));
        Columns::named(layout, self.wavelets.iter().flat_map(names).collect())
    }

    pub fn work(&self, layout: &Layout) -> f64 {
        let trees = self.wavelets.iter().flat_map(|wavelet| self.tree(wavelet));
        trees.map(|tree| tree.work_per_sample() * layout.samples()).sum()
    }

    pub fn plan(&self, feature: fn(&Tier) -> f64) -> Result<Plan> {
        let trees = self.wavelets.iter().map(|wavelet| self.tree(wavelet)).collect::<Result<Vec<_>>>()?;
        let levels = self.levels.to_vec();
        each_channel(move |signal, row| {
            for tree in &trees {
                let mut by_level = [0.0; MAX_LEVEL + 1];
                tree.descend(signal, |level, tier| {
                    if levels.contains(&level) {
                        by_level[level] = feature(tier);
                    }
                })?;
                row.extend(levels.iter().map(|&level| by_level[level]));
            }
            Ok(())
        })
    }

    fn tree(&self, wavelet: &str) -> Result<PacketTree> {
        PacketTree::new(wavelet, self.levels.iter().copied().max().unwrap_or(1), self.extension)
    }
}
