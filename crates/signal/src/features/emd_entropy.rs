//! The screen paper's energy entropy of empirical modes.

use serde::{Deserialize, Serialize};

use super::energy_shares::entropy;
use super::modes::{MAX_MODES, decomposition_work, mode_energies};
use super::{Columns, Context, Definition, Layout, Plan, each_channel};
use crate::decompose::{self, Emd, Method};
use crate::{Error, Result};

/// The entropy of the relative energies of the EMD modes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct EmdEntropy {
    /// The most modes to take; all of them by default.
    pub modes: Option<usize>,
}

impl EmdEntropy {
    fn decomposition(&self) -> Method {
        Method::Emd(Emd { max_imfs: self.modes, ..Emd::default() })
    }
}

impl Definition for EmdEntropy {
    fn check(&self) -> Result<()> {
        self.modes.map_or(Ok(()), |modes| Error::check_count("modes", modes, 1..=MAX_MODES))
    }

    fn columns<'a>(&'a self, context: Context<'a>) -> Columns<'a> {
        Columns::named(context.layout, vec!["emd entropy"])
    }

    fn work(&self, layout: &Layout) -> f64 {
        decomposition_work(&self.decomposition(), layout)
    }

    fn plan(&self, context: Context) -> Result<Plan> {
        let plan = decompose::Plan::new(self.decomposition(), context.seed)?;
        each_channel(move |signal, row| mode_energies(&plan, signal).map(|energies| row.push(entropy(&energies))))
    }
}
