//! The filter banks, by name.
//!
//! `filters.txt` holds one wavelet a line: its name, its low-pass reconstruction filter and, for a biorthogonal
//! wavelet, a slash and its low-pass decomposition filter. The values are those of PyWavelets 1.9, and of waveslim
//! 1.8.4 for the Fejér–Korovkin filters.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::{Error, Result};

const CHOICES: &str = "one of haar, db1 to db38, sym1 to sym20, coif1 to coif17, dmey, fk4, fk6, fk8, fk14, fk22, or \
                       bior or rbio with 1.1, 1.3, 1.5, 2.2, 2.4, 2.6, 2.8, 3.1, 3.3, 3.5, 3.7, 3.9, 4.4, 5.5 or 6.8";

static WAVELETS: LazyLock<HashMap<String, Wavelet>> = LazyLock::new(|| {
    let taps = |text: &str| -> Vec<f64> {
        text.split_whitespace().map(|tap| tap.parse().expect("the table holds numbers")).collect()
    };
    let mut wavelets = HashMap::new();
    for (name, filters) in include_str!("filters.txt").lines().filter_map(|line| line.split_once(' ')) {
        let (synthesis, analysis) = match filters.split_once('/') {
            Some((synthesis, decomposition)) => (taps(synthesis), taps(decomposition).into_iter().rev().collect()),
            None => (taps(filters), taps(filters)),
        };
        if let Some(orders) = name.strip_prefix("bior") {
            wavelets.insert(format!("rbio{orders}"), Wavelet::from_low_passes(&synthesis, &analysis));
        }
        wavelets.insert(name.to_owned(), Wavelet::from_low_passes(&analysis, &synthesis));
    }
    wavelets
});

/// A two-channel filter bank. Each tap is a `[low-pass, high-pass]` pair.
#[derive(Debug, PartialEq)]
pub(super) struct Wavelet {
    /// The decomposition filters, reversed, so that they run the same way as the samples.
    pub analysis: Vec<[f64; 2]>,
    pub synthesis: Vec<[f64; 2]>,
}

impl Wavelet {
    pub fn named(name: &str) -> Result<&'static Self> {
        let key = if matches!(name, "haar" | "sym1") { "db1" } else { name };
        WAVELETS.get(key).ok_or_else(|| Error::setting("wavelet", format!("\"{name}\""), CHOICES))
    }

    /// Each high-pass filter is the other side's low-pass filter, reversed, with alternating signs.
    fn from_low_passes(analysis: &[f64], synthesis: &[f64]) -> Self {
        let bank = |own: &[f64], other: &[f64]| {
            let high = other.iter().rev().zip([1.0, -1.0].into_iter().cycle()).map(|(tap, sign)| tap * sign);
            own.iter().zip(high).map(|(&low, high)| [low, high]).collect()
        };
        Self { analysis: bank(analysis, synthesis), synthesis: bank(synthesis, analysis) }
    }
}
