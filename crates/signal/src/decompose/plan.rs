//! A checked method that any number of signals and threads share.

use std::sync::atomic::AtomicBool;

use super::ceemdan::Variant;
use super::noise::Noise;
use super::units::Units;
use super::{Decomposition, Ensemble, Method, ceemdan, eemd, emd, instruction_set, vmd};
use crate::{Error, Result};

/// The most values that one decomposition may hold: 16 GiB.
const MOST_VALUES: usize = 1 << 31;

/// A method with its noise, ready for signals of any length.
///
/// Ensembles spread their trials over the ambient rayon pool.
#[derive(Debug)]
pub struct Plan {
    method: Method,
    noise: Noise,
}

impl Plan {
    /// Checks the settings. Trial i draws its noise from stream i of `seed`; EMD and VMD draw none.
    pub fn new(method: Method, seed: u64) -> Result<Self> {
        method.check()?;
        instruction_set()?;
        Ok(Self { method, noise: Noise::drawn(seed) })
    }

    /// A plan whose unit noise is given, one row for each trial. It takes only signals as long as the rows.
    pub fn with_noise(method: Method, rows: Vec<Vec<f64>>) -> Result<Self> {
        let plan = Self::new(method, 0)?;
        let trials = plan.ensemble().map_or(0, |ensemble| ensemble.trials);
        if rows.len() != trials {
            return Err(Error::setting(
                "noise",
                format!("{} rows", rows.len()),
                format!("{trials}, one for each trial"),
            ));
        }
        Ok(Self { noise: Noise::given(rows)?, ..plan })
    }

    /// Keeps the noise and its modes, up to 256 MiB, for all signals of this length, which halves the work of CEEMDAN
    /// and ICEEMDAN from the second signal on. Other lengths still work, and no result changes.
    pub fn for_length(mut self, length: usize) -> Self {
        if let Some(ensemble) = self.ensemble() {
            let noise_modes =
                if matches!(self.method, Method::Eemd(_)) { 0 } else { ensemble.emd().mode_limit(length) };
            self.noise.keep(length, ensemble.trials, noise_modes);
        }
        self
    }

    /// Decomposes one signal.
    pub fn decompose(&self, signal: &[f64]) -> Result<Decomposition> {
        self.decompose_until(signal, &AtomicBool::new(false))
    }

    /// Decomposes one signal, or fails with [`Error::Stopped`] soon after `stop` is raised.
    pub fn decompose_until(&self, signal: &[f64], stop: &AtomicBool) -> Result<Decomposition> {
        self.check_size(signal.len())?;
        Error::check_signal(signal, 1)?;
        let units = Units::of(signal, !matches!(self.method, Method::Vmd(_)))?;
        let signal = units.standardise(signal);
        let noise = &self.noise;
        let mut parts = match &self.method {
            Method::Emd(settings) => emd::decompose(signal, settings, stop),
            Method::Eemd(settings) => eemd::decompose(&signal, settings, noise, stop),
            Method::Ceemdan(settings) => ceemdan::decompose(signal, Variant::Original, settings, noise, stop),
            Method::Iceemdan(settings) => ceemdan::decompose(signal, Variant::Improved, settings, noise, stop),
            Method::Vmd(settings) => vmd::decompose(signal, settings, stop),
        }?;
        units.restore(&mut parts);
        Ok(parts)
    }

    fn ensemble(&self) -> Option<Ensemble> {
        match self.method {
            Method::Eemd(ensemble) | Method::Ceemdan(ensemble) | Method::Iceemdan(ensemble) => Some(ensemble),
            Method::Emd(_) | Method::Vmd(_) => None,
        }
    }

    fn check_size(&self, length: usize) -> Result<()> {
        self.noise.check_length(length)?;
        let (name, rows) = match &self.method {
            Method::Emd(settings) => ("max_imfs", settings.mode_limit(length)),
            Method::Eemd(settings) => ("max_imfs", eemd::mode_count(settings, length)),
            Method::Ceemdan(settings) | Method::Iceemdan(settings) => ("trials", settings.trials),
            Method::Vmd(settings) => ("modes", settings.modes),
        };
        let most = MOST_VALUES / length.max(1);
        if rows > most {
            return Err(Error::setting(name, rows, format!("at most {most} for {length} samples, to fit in 16 GiB")));
        }
        Ok(())
    }
}
