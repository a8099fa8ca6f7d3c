//! Fast adaptive decompositions, wavelet packets and features of machine signals.

pub mod decompose;
mod error;

pub use error::{Error, Result};
