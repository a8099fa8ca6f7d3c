//! The screen paper's energy entropy of variational modes.

use serde::{Deserialize, Serialize};

use super::energy_shares::entropy;
use super::modes::{MAX_MODES, decomposition_work, mode_energies};
use super::{Columns, Context, Definition, Layout, Plan, check_list, each_channel};
use crate::decompose::{self, Method, Vmd};
use crate::{Error, Result};

/// The entropy of the relative energies of the VMD modes, for each mode count and each alpha.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct VmdEntropy {
    /// How many modes to find.
    pub mode_counts: Vec<usize>,
    /// The bandwidth penalties.
    pub alphas: Vec<f64>,
}

impl Default for VmdEntropy {
    fn default() -> Self {
        Self { mode_counts: (1..=15).collect(), alphas: vec![99.0] }
    }
}

impl VmdEntropy {
    fn grid(&self) -> impl Iterator<Item = Vmd> {
        let with_count = |&modes| self.alphas.iter().map(move |&alpha| Vmd { modes, alpha, ..Vmd::default() });
        self.mode_counts.iter().flat_map(with_count)
    }
}

impl Definition for VmdEntropy {
    fn check(&self) -> Result<()> {
        check_list("mode_counts", &self.mode_counts, |&modes| Error::check_count("mode_counts", modes, 1..=MAX_MODES))?;
        check_list("alphas", &self.alphas, |&alpha| Method::Vmd(Vmd { alpha, ..Vmd::default() }).check())
    }

    fn columns<'a>(&'a self, context: Context<'a>) -> Columns<'a> {
        let name = |vmd: Vmd| format!("vmd entropy with {} modes and alpha {}", vmd.modes, vmd.alpha);
        Columns::named(context.layout, self.grid().map(name).collect())
    }

    fn work(&self, layout: &Layout) -> f64 {
        self.grid().map(|vmd| decomposition_work(&Method::Vmd(vmd), layout)).sum()
    }

    fn plan(&self, context: Context) -> Result<Plan> {
        let plans = self.grid().map(|vmd| decompose::Plan::new(Method::Vmd(vmd), context.seed));
        let plans = plans.collect::<Result<Vec<_>>>()?;
        each_channel(move |signal, row| {
            plans.iter().try_for_each(|plan| mode_energies(plan, signal).map(|energies| row.push(entropy(&energies))))
        })
    }
}
