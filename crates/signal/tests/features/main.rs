//! Tests of the transforms, the feature families and the rigs.

mod oracle;
mod transforms;
mod wavelet;
