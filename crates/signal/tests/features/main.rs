//! Tests of the transforms, the feature families and the rigs.

mod contract;
mod denoise;
mod families;
mod oracle;
mod resample;
mod rigs;
mod transforms;
mod wavelet;
