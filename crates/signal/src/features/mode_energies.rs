//! The rotor paper's energy ratios of modes.

use serde::{Deserialize, Serialize};

use super::energy_shares::shares;
use super::modes::{MAX_MODES, decomposition_work, mode_energies};
use super::{Column, Columns, Context, Definition, Layout, Plan, each_channel};
use crate::decompose::{self, Emd, Ensemble, Method};
use crate::{Error, Result};

/// A member of the EMD family.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Sifting {
    /// Plain EMD, which uses no trials and no noise.
    Emd,
    /// Ensemble EMD.
    Eemd,
    /// Complete ensemble EMD with adaptive noise.
    Ceemdan,
    /// Improved CEEMDAN.
    Iceemdan,
}

/// The energies of the first modes, over their sum. A mode that a window lacks has the share 0.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ModeEnergies {
    /// The decomposition.
    pub method: Sifting,
    /// How many modes, and so columns.
    pub modes: usize,
    /// How many noisy copies are averaged.
    pub trials: usize,
    /// The added noise's standard deviation, as a share of the signal's.
    pub noise_std: f64,
}

impl Default for ModeEnergies {
    fn default() -> Self {
        Self { method: Sifting::Eemd, modes: 10, trials: 100, noise_std: 0.02 }
    }
}

impl ModeEnergies {
    fn decomposition(&self) -> Method {
        let max_imfs = Some(self.modes);
        let ensemble = Ensemble { max_imfs, trials: self.trials, noise_std: self.noise_std, ..Ensemble::default() };
        match self.method {
            Sifting::Emd => Method::Emd(Emd { max_imfs, ..Emd::default() }),
            Sifting::Eemd => Method::Eemd(ensemble),
            Sifting::Ceemdan => Method::Ceemdan(ensemble),
            Sifting::Iceemdan => Method::Iceemdan(ensemble),
        }
    }
}

impl Definition for ModeEnergies {
    fn check(&self) -> Result<()> {
        Error::check_count("modes", self.modes, 1..=MAX_MODES)?;
        self.decomposition().check()
    }

    fn columns<'a>(&'a self, context: Context<'a>) -> Columns<'a> {
        Columns::per_channel(context.layout, self.modes, |mode| Column {
            is_mode_energy: true,
            ..Column::named(format!("mode {} energy share", mode + 1))
        })
    }

    fn work(&self, layout: &Layout) -> f64 {
        decomposition_work(&self.decomposition(), layout)
    }

    fn plan(&self, context: Context) -> Result<Plan> {
        let plan = decompose::Plan::new(self.decomposition(), context.seed)?.for_length(context.layout.length);
        let modes = self.modes;
        each_channel(move |signal, row| {
            let mut energies = mode_energies(&plan, signal)?;
            energies.resize(modes, 0.0);
            row.extend(shares(&energies));
            Ok(())
        })
    }
}
