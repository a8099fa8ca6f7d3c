//! Fast adaptive decompositions, wavelet packets and features of machine signals.

pub mod decompose;
mod error;
pub mod features;
mod fft;
pub mod hilbert;
mod moments;
mod resample;
pub mod rigs;
mod simd;
pub mod spectrum;
pub mod wavelet;

pub use error::{Error, Result};
pub use moments::Moments;
pub use resample::{convert_rate, resample};

/// The instruction sets that a test can compare on this processor.
#[cfg(test)]
fn processors() -> Vec<fearless_simd::Level> {
    use fearless_simd::Level;
    let mut levels = vec![Level::new(), Level::baseline()];
    #[cfg(target_arch = "x86_64")]
    levels.extend(Level::new().as_avx2().map(Level::Avx2));
    levels
}
