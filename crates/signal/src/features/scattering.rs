//! Wavelet scattering (Mallat 2012) to the second order, with Haar wavelets: how large the changes are at each scale,
//! and how that size itself changes. It tells bursts and beats from a steady signal with the same spectrum.

use fearless_simd::dispatch;
use serde::{Deserialize, Serialize};

use super::logarithm::log_power;
use super::{Columns, Context, Definition, Layout, Plan, each_channel};
use crate::Result;
use crate::moments::{Moments, mean_by, ratio};
use crate::simd;

/// The longest scales, in samples: of a change, and of a change in its size.
const LONGEST_CHANGE: usize = 256;
const LONGEST_MODULATION: usize = 512;

/// For scales of 1, 2, 4 … samples, the log of the mean size of the signal's changes; and for each of those, the log of
/// how much that size is modulated at each slower scale.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scattering {}

/// The scales of change that a window of `length` has room for, each with its scales of modulation.
fn scales(length: usize) -> Vec<(usize, Vec<usize>)> {
    let doubling = |first: usize, last: usize| {
        std::iter::successors(Some(first), |scale| Some(2 * scale)).take_while(move |&scale| scale <= last)
    };
    let modulations = |change: usize| doubling((change / 2).max(1), LONGEST_MODULATION.min(length / 8)).collect();
    doubling(1, (length / 4).clamp(1, LONGEST_CHANGE)).map(|change| (change, modulations(change))).collect()
}

impl Definition for Scattering {
    fn columns<'a>(&'a self, Context { layout, .. }: Context<'a>) -> Columns<'a> {
        let mut names = Vec::new();
        for (change, modulations) in scales(layout.length) {
            names.push(format!("log change over {change} samples"));
            names
                .extend(modulations.iter().map(|scale| format!("log modulation over {scale} of change over {change}")));
        }
        Columns::named(layout, names)
    }

    fn work(&self, layout: &Layout) -> f64 {
        4.0 * layout.samples() + 2000.0 * layout.channels.len() as f64
    }

    fn plan(&self, context: Context) -> Result<Plan> {
        let scales = scales(context.layout.length);
        each_channel(move |signal, row| {
            let variance = Moments::of(signal).variance;
            let (mut first_order, mut second_order) = (Cascade::default(), Cascade::default());
            first_order.start(signal);
            for (_, modulations) in &scales {
                let changes = first_order.next_scale();
                let size = mean_by(changes, |change| change);
                row.push(0.5 * log_power(size * size, variance));
                second_order.start(changes);
                for _ in modulations {
                    let depth = ratio(mean_by(second_order.next_scale(), |change| change), size);
                    row.push(0.5 * log_power(depth * depth, 1.0));
                }
            }
            Ok(())
        })
    }
}

/// Running means of doubling length. From a length of 4 on, they are kept at steps of half their length.
#[derive(Default)]
struct Cascade {
    means: Vec<f64>,
    spare: Vec<f64>,
    changes: Vec<f64>,
    scales_done: usize,
}

impl Cascade {
    fn start(&mut self, values: &[f64]) {
        self.means.clear();
        self.means.extend_from_slice(values);
        self.changes.clear();
        self.scales_done = 0;
    }

    /// The sizes of the differences between means that follow one another. A signal that has no room for this scale
    /// repeats the last.
    fn next_scale(&mut self) -> &[f64] {
        let Self { means, spare, changes, scales_done } = self;
        let lag = if *scales_done == 0 { 1 } else { 2 };
        *scales_done += 1;
        if means.len() > lag {
            changes.clear();
            spare.clear();
            dispatch!(simd::level(), _ => {
                changes.extend(means.iter().zip(&means[lag..]).map(|(before, after)| (after - before).abs()));
                if lag == 1 {
                    spare.extend(means.iter().zip(&means[1..]).map(|(before, after)| 0.5 * (before + after)));
                } else {
                    let (pairs, rest) = means.as_chunks::<2>();
                    spare.extend(pairs.iter().zip(&pairs[1..]).map(|([before, _], [after, _])| 0.5 * (before + after)));
                    spare.extend(rest.iter().map(|after| 0.5 * (means[means.len() - 3] + after)));
                }
            });
            std::mem::swap(means, spare);
        }
        changes
    }
}
