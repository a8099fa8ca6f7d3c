//! The screen paper's wavelet packet energy entropy.

use serde::{Deserialize, Serialize};

use super::energy_shares::entropy;
use super::packet_grid::PacketGrid;
use super::{Columns, Context, Definition, Layout, Plan};
use crate::Result;
use crate::wavelet::Extension;

const PAPER_WAVELETS: &str = "db1 db2 db3 db4 db5 sym1 sym2 sym3 sym4 sym5 coif1 coif2 coif3 coif4 coif5 \
                              bior1.3 bior1.5 bior2.2 rbio1.3 rbio1.5 rbio2.2 fk4 fk6 fk8 fk14 dmey";

/// The entropy of a level's relative node energies, for each wavelet and level. The defaults give the paper's 156.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PacketEntropy {
    /// The wavelets' names.
    pub wavelets: Vec<String>,
    /// The levels taken from each tree.
    pub levels: Vec<usize>,
    /// How nodes continue beyond their ends.
    pub extension: Extension,
}

impl Default for PacketEntropy {
    fn default() -> Self {
        let wavelets = PAPER_WAVELETS.split(' ').map(String::from).collect();
        Self { wavelets, levels: (1..=6).collect(), extension: Extension::Symmetric }
    }
}

impl PacketEntropy {
    fn grid(&self) -> PacketGrid<'_> {
        PacketGrid { wavelets: &self.wavelets, levels: &self.levels, extension: self.extension }
    }
}

impl Definition for PacketEntropy {
    fn check(&self) -> Result<()> {
        self.grid().check()
    }

    fn columns<'a>(&'a self, context: Context<'a>) -> Columns<'a> {
        self.grid().columns(context.layout, "packet entropy")
    }

    fn work(&self, layout: &Layout) -> f64 {
        self.grid().work(layout)
    }

    fn plan(&self, _: Context) -> Result<Plan> {
        self.grid().plan(|tier| entropy(&tier.energies()))
    }
}
