//! Denoising by the drum paper's rule: decompose, and keep the parts that resemble the signal and carry its variance.

use serde::{Deserialize, Serialize};

use super::Layout;
use super::modes::{MAX_MODES, decomposition_work};
use crate::decompose::{Emd, Ensemble, Method, Plan, Vmd};
use crate::moments::{Moments, correlation, mean, position_of_greatest, ratio};
use crate::{Error, Result};

const MODES: usize = 4;
const MIN_CORRELATION: f64 = 0.4;
const MIN_VARIANCE_SHARE: f64 = 0.1;

/// A decomposition into modes and a residue, and the rule that picks among those parts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "method", rename_all = "kebab-case")]
pub enum Denoise {
    /// Plain EMD.
    Emd(EmdDenoise),
    /// Ensemble EMD.
    Eemd(EnsembleDenoise),
    /// CEEMDAN, as in the drum paper.
    Ceemdan(EnsembleDenoise),
    /// Improved CEEMDAN.
    Iceemdan(EnsembleDenoise),
    /// Variational mode decomposition.
    Vmd(VmdDenoise),
}

/// Declares the settings of a denoiser: its own, between those that all share. Serde cannot both flatten a shared
/// struct and refuse unknown keys.
macro_rules! settings {
    ($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty = $default:expr,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct $name {
            /// How many modes to take, beside the residue.
            pub modes: usize,
            $($(#[$field_doc])* pub $field: $type,)*
            /// A part is kept only if its correlation with the signal exceeds this.
            pub min_correlation: f64,
            /// A part is kept only if its variance exceeds this share of the signal's.
            pub min_variance_share: f64,
        }

        impl Default for $name {
            fn default() -> Self {
                Self {
                    modes: MODES,
                    $($field: $default,)*
                    min_correlation: MIN_CORRELATION,
                    min_variance_share: MIN_VARIANCE_SHARE,
                }
            }
        }

        impl $name {
            fn rule(&self) -> Rule {
                let Self { modes, min_correlation, min_variance_share, .. } = *self;
                Rule { modes, min_correlation, min_variance_share }
            }
        }
    };
}

settings! {
    /// The settings of denoising by EMD.
    EmdDenoise {}
}

settings! {
    /// The settings of denoising by EEMD, CEEMDAN or ICEEMDAN.
    EnsembleDenoise {
        /// How many noisy copies are averaged.
        trials: usize = Ensemble::default().trials,
        /// The added noise's standard deviation, as a share of the signal's.
        noise_std: f64 = Ensemble::default().noise_std,
    }
}

settings! {
    /// The settings of denoising by VMD.
    VmdDenoise {
        /// The bandwidth penalty.
        alpha: f64 = Vmd::default().alpha,
    }
}

#[derive(Clone, Copy, Debug)]
struct Rule {
    modes: usize,
    min_correlation: f64,
    min_variance_share: f64,
}

impl Denoise {
    /// Refuses settings that are out of range.
    pub fn check(&self) -> Result<()> {
        let (method, rule) = self.method_and_rule();
        Error::check_count("modes", rule.modes, 1..=MAX_MODES)
            .and(Error::check_share("min_correlation", rule.min_correlation))
            .and(Error::check_share("min_variance_share", rule.min_variance_share))
            .and(method.check())
            .map_err(|error| error.within("denoise".into()))
    }

    pub(super) fn work(&self, layout: &Layout) -> f64 {
        decomposition_work(&self.method_and_rule().0, layout)
    }

    fn method_and_rule(&self) -> (Method, Rule) {
        let ensemble = |&EnsembleDenoise { modes, trials, noise_std, .. }| Ensemble {
            max_imfs: Some(modes),
            trials,
            noise_std,
            ..Ensemble::default()
        };
        match self {
            Self::Emd(emd) => (Method::Emd(Emd { max_imfs: Some(emd.modes), ..Emd::default() }), emd.rule()),
            Self::Eemd(settings) => (Method::Eemd(ensemble(settings)), settings.rule()),
            Self::Ceemdan(settings) => (Method::Ceemdan(ensemble(settings)), settings.rule()),
            Self::Iceemdan(settings) => (Method::Iceemdan(ensemble(settings)), settings.rule()),
            Self::Vmd(vmd) => (Method::Vmd(Vmd { modes: vmd.modes, alpha: vmd.alpha, ..Vmd::default() }), vmd.rule()),
        }
    }
}

/// Denoises signals of any length, from any number of threads.
#[derive(Debug)]
pub struct Denoiser {
    plan: Plan,
    rule: Rule,
}

/// A signal after denoising, and how it came about.
#[derive(Clone, Debug, PartialEq)]
pub struct Denoised {
    /// The modes, fastest first, then the residue. A smooth signal may have fewer modes than were asked for.
    pub parts: Vec<Part>,
    /// The sum of the kept parts, moved to the mean of the signal.
    pub rebuilt: Vec<f64>,
}

/// A mode or the residue, and the rule's verdict on it.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    /// As long as the signal.
    pub samples: Vec<f64>,
    /// Pearson's correlation with the signal.
    pub correlation: f64,
    /// Its variance over the signal's.
    pub variance_share: f64,
    /// Whether it passed the rule or, where none did, is the best correlated.
    pub kept: bool,
}

impl Denoiser {
    /// Signals of `usual_length` share the work on their noise. It changes no result.
    pub fn new(settings: &Denoise, usual_length: usize, seed: u64) -> Result<Self> {
        settings.check()?;
        let (method, rule) = settings.method_and_rule();
        Ok(Self { plan: Plan::new(method, seed)?.for_length(usual_length), rule })
    }

    /// Decomposes a signal and rebuilds it from the parts that are kept.
    pub fn apply(&self, signal: &[f64]) -> Result<Denoised> {
        let decomposition = self.plan.decompose(signal)?;
        let whole = Moments::of(signal);
        let judge = |samples: &[f64]| {
            let correlation = correlation(samples, signal);
            let variance_share = ratio(Moments::of(samples).variance, whole.variance);
            let kept = correlation > self.rule.min_correlation && variance_share > self.rule.min_variance_share;
            Part { samples: samples.to_vec(), correlation, variance_share, kept }
        };
        let mut parts: Vec<Part> = decomposition.parts().map(judge).collect();
        if !parts.iter().any(|part| part.kept) {
            let best = position_of_greatest(parts.iter().map(|part| part.correlation));
            parts[best].kept = true;
        }

        // A steady torque's mean is its load, so it stays even where the residue goes.
        let mut rebuilt = vec![whole.mean; signal.len()];
        for part in parts.iter().filter(|part| part.kept) {
            let centre = mean(&part.samples);
            rebuilt.iter_mut().zip(&part.samples).for_each(|(sum, sample)| *sum += sample - centre);
        }
        Ok(Denoised { parts, rebuilt })
    }
}
