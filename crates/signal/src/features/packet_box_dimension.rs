//! The box dimension of wavelet packets.

use serde::{Deserialize, Serialize};

use super::box_dimension::{BoxDimension, box_dimension};
use super::packet_grid::PacketGrid;
use super::{Columns, Context, Definition, Layout, Plan};
use crate::Result;
use crate::moments::position_of_greatest;
use crate::wavelet::Extension;

/// The box dimension of the coefficients of a level's strongest node, for each wavelet and level.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PacketBoxDimension {
    /// The wavelets' names.
    pub wavelets: Vec<String>,
    /// The levels whose strongest node is measured.
    pub levels: Vec<usize>,
    /// How nodes continue beyond their ends.
    pub extension: Extension,
}

impl Default for PacketBoxDimension {
    fn default() -> Self {
        Self { wavelets: vec!["db3".into()], levels: (1..=6).collect(), extension: Extension::Symmetric }
    }
}

impl PacketBoxDimension {
    fn grid(&self) -> PacketGrid<'_> {
        PacketGrid { wavelets: &self.wavelets, levels: &self.levels, extension: self.extension }
    }
}

impl Definition for PacketBoxDimension {
    fn check(&self) -> Result<()> {
        self.grid().check()
    }

    fn columns<'a>(&'a self, context: Context<'a>) -> Columns<'a> {
        self.grid().columns(context.layout, "packet box dimension")
    }

    fn work(&self, layout: &Layout) -> f64 {
        self.grid().work(layout) + self.wavelets.len() as f64 * BoxDimension {}.work(layout)
    }

    fn plan(&self, _: Context) -> Result<Plan> {
        self.grid().plan(|tier| box_dimension(&tier.node(position_of_greatest(tier.energies()))))
    }
}
