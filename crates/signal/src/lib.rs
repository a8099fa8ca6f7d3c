//! Fast adaptive decompositions, wavelet packets and features of machine signals.

pub mod decompose;
mod error;
mod fft;
pub mod hilbert;
mod moments;
pub mod spectrum;
pub mod wavelet;

pub use error::{Error, Result};
