//! Adaptive decompositions: the EMD family and VMD.
//!
//! Choose a [`Method`], make a [`Plan`] of it, and hand the plan any number of signals from any number of threads.
//!
//! ```
//! use loadsift_signal::decompose::{Ensemble, Method, Plan};
//!
//! let signal: Vec<f64> = (0..600).map(f64::from).map(|t| (0.9 * t).sin() + (0.05 * t).sin()).collect();
//! let method = Method::Ceemdan(Ensemble { max_imfs: Some(4), ..Ensemble::default() });
//! let parts = Plan::new(method, 0)?.decompose(&signal)?;
//! assert_eq!(parts.modes().len(), 4);
//! # Ok::<(), loadsift_signal::Error>(())
//! ```
//!
//! Every method keeps the length and does not depend on units. Modes run from fastest to slowest. A signal gives the
//! same bits alone, in a batch and at any thread count.

mod ceemdan;
mod decomposition;
mod eemd;
mod emd;
mod noise;
mod plan;
mod settings;
mod sift;
mod summary;
mod trials;
mod units;
mod vmd;

pub use crate::simd::instruction_set;
pub use decomposition::Decomposition;
pub use plan::Plan;
pub use settings::{Emd, Ensemble, Method, StopRule, Vmd};
pub use summary::{PartSummary, summarise};
