//! How energy is shared among modes or nodes.

use crate::moments::ratio;

/// Each energy over their sum, or zeros for a silent signal.
pub(super) fn shares(energies: &[f64]) -> impl Iterator<Item = f64> {
    let total: f64 = energies.iter().sum();
    energies.iter().map(move |&energy| ratio(energy, total))
}

/// The screen paper's energy entropy: −Σ p·log₁₀p over the shares.
pub(super) fn entropy(energies: &[f64]) -> f64 {
    shares(energies).filter(|&share| share != 0.0).fold(0.0, |sum, share| sum - share * share.log10())
}
