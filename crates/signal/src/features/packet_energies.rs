//! The node energies of a wavelet packet tree.

use serde::{Deserialize, Serialize};

use super::{Column, Columns, Context, Definition, Layout, Plan, each_channel};
use crate::Result;
use crate::wavelet::{Extension, PacketTree};

/// The energy of each node of one level, in frequency order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PacketEnergies {
    /// The wavelet's name.
    pub wavelet: String,
    /// The depth of the tree, which gives 2^level columns.
    pub level: usize,
    /// How nodes continue beyond their ends.
    pub extension: Extension,
}

impl Default for PacketEnergies {
    fn default() -> Self {
        Self { wavelet: "db1".into(), level: 3, extension: Extension::Periodization }
    }
}

impl PacketEnergies {
    fn tree(&self) -> Result<PacketTree> {
        PacketTree::new(&self.wavelet, self.level, self.extension)
    }
}

impl Definition for PacketEnergies {
    fn check(&self) -> Result<()> {
        self.tree().map(drop)
    }

    fn columns<'a>(&'a self, Context { layout, .. }: Context<'a>) -> Columns<'a> {
        let tree = self.tree().expect("the settings were checked");
        let quantity = format!("{} packet energy", self.wavelet);
        Columns::per_channel(layout, tree.node_count(), move |node| {
            Column::of_band(&quantity, tree.band_hz(node, layout.sample_rate))
        })
    }

    fn work(&self, layout: &Layout) -> f64 {
        self.tree().map_or(0.0, |tree| tree.work_per_sample() * layout.samples())
    }

    fn plan(&self, _: Context) -> Result<Plan> {
        let tree = self.tree()?;
        each_channel(move |signal, row| tree.energies(signal).map(|energies| row.extend(energies)))
    }
}
