//! The numerical kernels under the reducers and learners.
//!
//! Fitting may use [`dense`]. Prediction uses only [`layers`], [`points`] and [`vector`], which treat every row alike
//! whatever the batch.

pub(crate) mod compact;
pub(crate) mod dense;
pub(crate) mod krylov;
pub(crate) mod layers;
pub(crate) mod neighbours;
pub(crate) mod points;
pub(crate) mod triangle;
mod tridiagonal;
pub(crate) mod vector;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

/// One of the independent random streams of a seed.
pub(crate) fn random_stream(seed: u64, stream: usize) -> ChaCha8Rng {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    random.set_stream(stream as u64);
    random
}
