//! Windows of samples in, rows of named features out.
//!
//! An [`Extractor`] joins an optional [`Denoise`] step to a list of feature families. Its rows are finite, have one
//! width for windows of any length, and depend on nothing but the window.
//!
//! ```
//! use loadsift_signal::features::{Extractor, Family, Layout, Time};
//!
//! let layout = Layout { channels: vec!["torque".into()], sample_rate: 1000.0, length: 4 };
//! let extractor = Extractor::new(&layout, None, &[Family::Time(Time {})], 0, &[])?;
//! assert_eq!(extractor.columns()[0].name, "torque: mean");
//! assert_eq!(extractor.extract(&[&[1.0, 2.0, 3.0, 6.0]])?[0], 3.0);
//! # Ok::<(), loadsift_signal::Error>(())
//! ```
//!
//! A new family is a file with a type that implements `Definition`, named in the `families!` list below.

mod bands;
mod columns;
mod denoise;
mod energy_shares;
mod extractor;
mod logarithm;
mod modes;
mod packet_grid;
mod sampling;

use serde::{Deserialize, Serialize};

pub use self::bands::Spacing;
use self::columns::Columns;
pub use self::columns::{Column, Quantity};
pub use self::denoise::{Denoise, Denoised, Denoiser, EmdDenoise, EnsembleDenoise, Part, VmdDenoise};
pub use self::extractor::{Extractor, work};
pub use self::mode_energies::Sifting;
use crate::{Error, Result};

// rustfmt does not follow a module that is declared inside a macro.
mod band_energies;
mod box_dimension;
mod channel_relations;
mod emd_entropy;
mod envelope_spectrum;
mod frequency;
mod levels;
mod log_levels;
mod log_spectrum;
mod minirocket;
mod mode_energies;
mod packet_box_dimension;
mod packet_energies;
mod packet_entropy;
mod random_mixes;
mod root_spectrum;
mod scattering;
mod shape;
mod spectral_peaks;
mod statistics;
mod time;
mod tonality;
mod vmd_entropy;

macro_rules! families {
    ($($name:literal => $module:ident::$settings:ident,)*) => {
        $(pub use self::$module::$settings;)*

        /// A feature family and its settings.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(tag = "family")]
        pub enum Family {
            $(#[doc = concat!("See [`", stringify!($settings), "`].")] #[serde(rename = $name)] $settings($settings),)*
        }

        impl Family {
            /// Every family, with its default settings.
            pub fn all() -> Vec<Self> {
                vec![$(Self::$settings($settings::default()),)*]
            }

            /// The name that a recipe gives.
            pub fn name(&self) -> &'static str {
                match self { $(Self::$settings(_) => $name,)* }
            }

            fn definition(&self) -> &dyn Definition {
                match self { $(Self::$settings(settings) => settings,)* }
            }
        }
    };
}

families! {
    "time" => time::Time,
    "frequency" => frequency::Frequency,
    "packet-energies" => packet_energies::PacketEnergies,
    "mode-energies" => mode_energies::ModeEnergies,
    "emd-entropy" => emd_entropy::EmdEntropy,
    "vmd-entropy" => vmd_entropy::VmdEntropy,
    "packet-entropy" => packet_entropy::PacketEntropy,
    "box-dimension" => box_dimension::BoxDimension,
    "packet-box-dimension" => packet_box_dimension::PacketBoxDimension,
    "log-spectrum" => log_spectrum::LogSpectrum,
    "spectral-peaks" => spectral_peaks::SpectralPeaks,
    "band-energies" => band_energies::BandEnergies,
    "envelope-spectrum" => envelope_spectrum::EnvelopeSpectrum,
    "statistics" => statistics::Statistics,
    "channel-relations" => channel_relations::ChannelRelations,
    "shape" => shape::Shape,
    "minirocket" => minirocket::MiniRocket,
    "levels" => levels::Levels,
    "log-levels" => log_levels::LogLevels,
    "root-spectrum" => root_spectrum::RootSpectrum,
    "tonality" => tonality::Tonality,
    "scattering" => scattering::Scattering,
    "random-mixes" => random_mixes::RandomMixes,
}

impl Family {
    /// Whether it learns from training windows, and so must be fitted inside each fold.
    pub fn is_fitted(&self) -> bool {
        self.definition().is_fitted()
    }

    /// Refuses settings that are out of range.
    pub fn check(&self) -> Result<()> {
        self.definition().check().map_err(|error| self.blame(error))
    }

    fn blame(&self, error: Error) -> Error {
        error.within(format!("feature family `{}`", self.name()))
    }
}

/// What the windows hold.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Layout {
    /// The channels' names, in the order of a window's slices.
    pub channels: Vec<String>,
    /// Samples a second.
    pub sample_rate: f64,
    /// Samples in a window, or in the median one where they are uneven.
    pub length: usize,
}

impl Layout {
    /// The samples in a window, over all channels.
    fn samples(&self) -> f64 {
        self.channels.len() as f64 * self.length as f64
    }
}

/// One slice per channel. Those that reach a family are finite, of one length, and not empty.
type Window<'a> = [&'a [f64]];

/// Appends a window's features to a row.
type Plan = Box<dyn Fn(&Window, &mut Vec<f64>) -> Result<()> + Send + Sync>;

/// A plan that treats the channels one after another.
fn each_channel(features: impl Fn(&[f64], &mut Vec<f64>) -> Result<()> + Send + Sync + 'static) -> Result<Plan> {
    Ok(Box::new(move |window, row| window.iter().try_for_each(|signal| features(signal, row))))
}

/// What a family's features depend on, beside its settings and the window.
#[derive(Clone, Copy)]
struct Context<'a> {
    layout: &'a Layout,
    seed: u64,
    fitted: &'a [f64],
}

/// What the settings of a family provide. The other methods are called only once `check` has passed.
trait Definition {
    fn check(&self) -> Result<()> {
        Ok(())
    }

    fn columns<'a>(&'a self, context: Context<'a>) -> Columns<'a>;

    /// About how many nanoseconds a window takes.
    fn work(&self, layout: &Layout) -> f64;

    /// Called once, on first use.
    fn plan(&self, context: Context) -> Result<Plan>;

    fn is_fitted(&self) -> bool {
        false
    }

    /// The values that later come back in [`Context::fitted`]. There is at least one example.
    fn fit(&self, _context: Context, _examples: &[Vec<&[f64]>]) -> Vec<f64> {
        Vec::new()
    }

    /// How many values `fit` gives.
    fn fitted_count(&self, _layout: &Layout) -> usize {
        0
    }
}

/// The longest list of settings whose columns stand side by side.
const MAX_LIST: usize = 256;

/// Refuses an empty or overlong list, and any item that `check` refuses.
fn check_list<T>(name: &'static str, items: &[T], check: impl FnMut(&T) -> Result<()>) -> Result<()> {
    if items.is_empty() || items.len() > MAX_LIST {
        return Err(Error::setting(name, format!("a list of {}", items.len()), format!("a list of 1 to {MAX_LIST}")));
    }
    items.iter().try_for_each(check)
}
