//! The methods and their settings.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// A decomposition, with its settings.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "method", rename_all = "kebab-case")]
pub enum Method {
    /// Empirical mode decomposition (Huang 1998), with Rilling's mirrored ends.
    Emd(Emd),
    /// Ensemble EMD (Wu and Huang 2009). The parts sum to the signal only within the noise that is left.
    Eemd(Ensemble),
    /// Complete ensemble EMD with adaptive noise (Torres 2011).
    Ceemdan(Ensemble),
    /// Improved CEEMDAN (Colominas 2014).
    Iceemdan(Ensemble),
    /// Variational mode decomposition (Dragomiretskiy and Zosso 2014).
    Vmd(Vmd),
}

/// The settings of EMD.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Emd {
    /// The most modes to take. Unset, modes are taken until the residue has at most two extrema.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_imfs: Option<usize>,
    /// Sifts a mode under the fixed rule (unset: 10), and their cap under the other rules (unset: 1,000).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sifts: Option<usize>,
    /// When a mode has been sifted enough.
    pub stop: StopRule,
}

/// The settings of EEMD, CEEMDAN and ICEEMDAN.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Ensemble {
    /// How many noisy copies are averaged.
    pub trials: usize,
    /// The added noise's standard deviation, as a share of the signal's.
    pub noise_std: f64,
    /// As [`Emd::max_imfs`], but EEMD gives exactly this many modes (unset: ⌊log₂n⌋ − 1).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_imfs: Option<usize>,
    /// As [`Emd::sifts`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sifts: Option<usize>,
    /// As [`Emd::stop`].
    pub stop: StopRule,
}

/// When a mode has been sifted enough.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(tag = "rule", rename_all = "kebab-case", deny_unknown_fields)]
pub enum StopRule {
    /// After a fixed number of sifts (Wu and Huang 2009).
    #[default]
    Fixed,
    /// Once a sift removes little: Σ mean² < `threshold` · Σ mode².
    Sd {
        /// Usually 0.2.
        threshold: f64,
    },
    /// Once the counts of extrema and zero crossings have differed by at most one, and stayed the same, after
    /// `s_number` sifts in a row (Huang 2003).
    SNumber {
        /// Usually 4.
        s_number: usize,
    },
    /// Once the envelopes' mean is under `threshold` of their amplitude on 95% of the samples, and under ten times
    /// that on all (Rilling 2003).
    Rilling {
        /// Usually 0.05.
        threshold: f64,
    },
}

/// The settings of VMD.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Vmd {
    /// How many modes to find.
    pub modes: usize,
    /// The bandwidth penalty α of the filter 1/(1 + α(f − fₖ)²), with f in cycles per sample.
    pub alpha: f64,
    /// The step of the dual ascent. At 0, noise is left in the residue.
    pub tau: f64,
    /// Iteration ends when Σₖ ‖Δuₖ‖²/‖uₖ‖² falls below this. At 0, it runs to `max_iter`.
    pub tol: f64,
    /// The most iterations.
    pub max_iter: usize,
}

impl Default for Ensemble {
    fn default() -> Self {
        Self { trials: 100, noise_std: 0.2, max_imfs: None, sifts: None, stop: StopRule::Fixed }
    }
}

impl Default for Vmd {
    fn default() -> Self {
        Self { modes: 4, alpha: 2000.0, tau: 0.0, tol: 1e-7, max_iter: 500 }
    }
}

impl Method {
    /// Refuses settings that are out of range.
    pub fn check(&self) -> Result<()> {
        match self {
            Self::Emd(emd) => emd.check(),
            Self::Eemd(ensemble) | Self::Ceemdan(ensemble) | Self::Iceemdan(ensemble) => {
                Error::check_range("trials", ensemble.trials, 1..=100_000)?;
                Error::check_range("noise_std", ensemble.noise_std, 0.0..=100.0)?;
                ensemble.emd().check()
            }
            Self::Vmd(vmd) => {
                Error::check_range("modes", vmd.modes, 1..=1000)?;
                Error::check_range("alpha", vmd.alpha, 0.0..=1e15)?;
                // The dual ascent diverges from 4 on.
                Error::check_range("tau", vmd.tau, 0.0..=3.0)?;
                Error::check_range("tol", vmd.tol, 0.0..=1.0)?;
                Error::check_range("max_iter", vmd.max_iter, 1..=10_000_000)
            }
        }
    }
}

impl Emd {
    fn check(&self) -> Result<()> {
        Error::check_range("max_imfs", self.max_imfs.unwrap_or(1), 1..=1000)?;
        Error::check_range("sifts", self.sift_limit(), 1..=100_000)?;
        match self.stop {
            StopRule::Fixed => Ok(()),
            StopRule::Sd { threshold } | StopRule::Rilling { threshold } => {
                Error::check_range("threshold", threshold, 0.0..=1.0)
            }
            StopRule::SNumber { s_number } => Error::check_range("s_number", s_number, 1..=1000),
        }
    }

    pub(super) fn sift_limit(&self) -> usize {
        self.sifts.unwrap_or(if self.stop == StopRule::Fixed { 10 } else { 1000 })
    }

    /// Each mode about halves the extrema, so twice log₂n modes only ends a residue that rounding keeps alive.
    pub(super) fn mode_limit(&self, length: usize) -> usize {
        (2 * length.max(1).ilog2() as usize + 2).min(self.max_imfs.unwrap_or(usize::MAX))
    }
}

impl Ensemble {
    /// The EMD that each trial runs.
    pub(super) fn emd(&self) -> Emd {
        Emd { max_imfs: self.max_imfs, sifts: self.sifts, stop: self.stop }
    }
}

impl StopRule {
    /// Replaces the rule's `threshold` or `s_number`, and refuses the one that it does not have.
    pub fn tuned(mut self, new_threshold: Option<f64>, new_s_number: Option<usize>) -> Result<Self> {
        match (&mut self, new_threshold) {
            (_, None) => {}
            (Self::Sd { threshold } | Self::Rilling { threshold }, Some(new)) => *threshold = new,
            (_, Some(new)) => return Err(Error::setting("threshold", new, "unset unless `stop` is sd or rilling")),
        }
        match (&mut self, new_s_number) {
            (_, None) => {}
            (Self::SNumber { s_number }, Some(new)) => *s_number = new,
            (_, Some(new)) => return Err(Error::setting("s_number", new, "unset unless `stop` is s-number")),
        }
        Ok(self)
    }
}

impl FromStr for StopRule {
    type Err = Error;

    /// The rule of that name, with its usual setting.
    fn from_str(name: &str) -> Result<Self> {
        match name {
            "fixed" => Ok(Self::Fixed),
            "sd" => Ok(Self::Sd { threshold: 0.2 }),
            "s-number" => Ok(Self::SNumber { s_number: 4 }),
            "rilling" => Ok(Self::Rilling { threshold: 0.05 }),
            _ => Err(Error::setting("stop", name, "one of fixed, sd, s-number, rilling")),
        }
    }
}
