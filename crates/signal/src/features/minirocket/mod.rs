//! MiniRocket (Dempster, Schmidt and Webb 2021): the share of positions at which each of many small, fixed, dilated
//! convolutions exceeds a bias.
//!
//! Two things differ from the paper. Each channel is first standardised by the training windows' mean and spread, so
//! that channels in different units can be summed. And a bias is a quantile of at most 256 positions of its example.

mod convolve;

use std::ops::Range;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use super::sampling::{below, golden, positions, uniform};
use super::{Column, Columns, Context, Definition, Layout, Plan};
use crate::moments::{Moments, ratio};
use crate::simd;
use crate::{Error, Result};

/// A kernel has nine weights: three are 2 and the rest are −1.
const TAPS: usize = 9;
/// The ways to choose those three.
const PATTERNS: usize = 84;
const MAX_DILATIONS: usize = 32;
const MAX_KERNELS: usize = 1_000_000;
const BIAS_POSITIONS: usize = 256;

/// The MiniRocket transform, over all channels together.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MiniRocket {
    /// How many columns, rounded down to a multiple of 84.
    pub kernels: usize,
}

impl Default for MiniRocket {
    fn default() -> Self {
        Self { kernels: 10_000 }
    }
}

/// One convolution.
struct Kernel {
    dilation: usize,
    /// The taps that weigh 2.
    heavy: [usize; 3],
    /// Whether the positions at which it overhangs the window count too.
    padded: bool,
    /// The channels whose outputs are summed.
    channels: Vec<usize>,
    /// Its columns, one for each bias.
    columns: Range<usize>,
}

impl Kernel {
    /// The positions that count. A window shorter than the kernel is always padded.
    fn positions(&self, length: usize) -> Range<usize> {
        let reach = TAPS / 2 * self.dilation;
        if self.padded || length <= 2 * reach { 0..length } else { reach..length - reach }
    }
}

impl MiniRocket {
    fn width(&self) -> usize {
        self.kernels / PATTERNS * PATTERNS
    }

    /// Each dilation with its number of biases a pattern. They grow exponentially until a kernel spans the window.
    fn dilations(&self, length: usize) -> Vec<(usize, usize)> {
        let biases = self.kernels / PATTERNS;
        let steps = biases.min(MAX_DILATIONS);
        let widest = (length.saturating_sub(1) as f64 / (TAPS - 1) as f64).max(1.0);
        let dilation = |step: usize| widest.powf(ratio(step as f64, (steps - 1) as f64)) as usize;
        let dilations: Vec<usize> = (0..steps).map(dilation).collect();
        let mut shares: Vec<_> =
            dilations.chunk_by(usize::eq).map(|run| (run[0], run.len() * biases / steps)).collect();
        let spare = biases - shares.iter().map(|share| share.1).sum::<usize>();
        shares.iter_mut().take(spare).for_each(|share| share.1 += 1);
        shares
    }

    /// Every pattern at each dilation in turn.
    fn bank(&self, Context { layout, seed, .. }: Context) -> Vec<Kernel> {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let mut channels: Vec<usize> = (0..layout.channels.len()).collect();
        let mut bank: Vec<Kernel> = Vec::new();
        for (step, (dilation, biases)) in self.dilations(layout.length).into_iter().enumerate() {
            let patterns =
                (0..TAPS).flat_map(|a| (a + 1..TAPS).flat_map(move |b| (b + 1..TAPS).map(move |c| [a, b, c])));
            for (pattern, heavy) in patterns.enumerate() {
                let first = bank.last().map_or(0, |kernel| kernel.columns.end);
                let (padded, channels) = ((step + pattern) % 2 == 0, some_channels(&mut channels, &mut random));
                bank.push(Kernel { dilation, heavy, padded, channels, columns: first..first + biases });
            }
        }
        bank
    }
}

/// Up to nine channels, with a count that is uniform on a log scale.
fn some_channels(channels: &mut [usize], random: &mut ChaCha8Rng) -> Vec<usize> {
    let count = (channels.len().min(TAPS) as f64 + 1.0).powf(uniform(random)) as usize;
    for place in 0..count {
        channels.swap(place, place + below(channels.len() - place, random));
    }
    let mut chosen = channels[..count].to_vec();
    chosen.sort_unstable();
    chosen
}

impl Definition for MiniRocket {
    fn check(&self) -> Result<()> {
        Error::check_count("kernels", self.kernels, PATTERNS..=MAX_KERNELS)
    }

    fn columns<'a>(&'a self, context: Context<'a>) -> Columns<'a> {
        let bank = self.bank(context);
        let column = move |index: usize| {
            let kernel = &bank[bank.partition_point(|kernel| kernel.columns.end <= index)];
            let ([a, b, c], bias) = (kernel.heavy.map(|tap| tap + 1), index - kernel.columns.start + 1);
            Column::named(format!("minirocket taps {a}{b}{c} dilation {} bias {bias}", kernel.dilation))
                .in_channels(context.layout, &kernel.channels)
        };
        Columns { count: self.width(), column: Box::new(column) }
    }

    fn work(&self, layout: &Layout) -> f64 {
        let convolutions = (self.dilations(layout.length).len() * PATTERNS) as f64;
        let summed_channels = (layout.channels.len().min(TAPS) as f64).sqrt();
        (layout.length as f64 + 64.0) * (0.04 * convolutions * summed_channels + 0.013 * self.width() as f64)
    }

    fn plan(&self, context: Context) -> Result<Plan> {
        let bank = self.bank(context);
        let (scales, biases) = context.fitted.split_at(2 * context.layout.channels.len());
        let scales = scales.as_chunks::<2>().0.to_vec();
        let biases: Vec<f32> = biases.iter().map(|&bias| bias as f32).collect();
        Ok(Box::new(move |window, row| {
            let standardise = |(signal, &scale): (&&[f64], _)| signal.iter().map(|&x| standard(x, scale)).collect();
            let channels: Vec<Vec<f32>> = window.iter().zip(&scales).map(standardise).collect();
            let counts = convolve::count_above(simd::level(), &channels, &bank, &biases);
            for kernel in &bank {
                let positions = kernel.positions(window[0].len()).len() as f64;
                row.extend(counts[kernel.columns.clone()].iter().map(|&count| f64::from(count) / positions));
            }
            Ok(())
        }))
    }

    fn is_fitted(&self) -> bool {
        true
    }

    /// The mean and the gain of each channel, then the biases.
    fn fit(&self, context: Context, examples: &[Vec<&[f64]>]) -> Vec<f64> {
        let scales: Vec<_> = (0..context.layout.channels.len()).map(|channel| scale(examples, channel)).collect();
        let mut random = ChaCha8Rng::seed_from_u64(context.seed);
        random.set_stream(1);
        let mut fitted = scales.concat();
        for kernel in self.bank(context) {
            let example = &examples[below(examples.len(), &mut random)];
            let sample =
                |channel: usize, position| example[channel].get(position).map(|&x| standard(x, scales[channel]));
            let output = |position: usize| convolve::output_at(&kernel, position, sample);
            let mut outputs: Vec<f32> = positions(example[0].len(), BIAS_POSITIONS).map(output).collect();
            fitted.extend(kernel.columns.clone().map(|column| {
                let rank = golden(column + 1, outputs.len());
                f64::from(*outputs.select_nth_unstable_by(rank, f32::total_cmp).1)
            }));
        }
        fitted
    }

    fn fitted_count(&self, layout: &Layout) -> usize {
        2 * layout.channels.len() + self.width()
    }
}

/// A channel's mean, and the gain that gives it unit spread within a window.
fn scale(examples: &[Vec<&[f64]>], channel: usize) -> [f64; 2] {
    let moments: Vec<_> = examples.iter().map(|example| Moments::of(example[channel])).collect();
    let average = |value: fn(&Moments) -> f64| moments.iter().map(value).sum::<f64>() / moments.len() as f64;
    [average(|moments| moments.mean), ratio(1.0, average(|moments| moments.std()))]
}

fn standard(sample: f64, [mean, gain]: [f64; 2]) -> f32 {
    ((sample - mean) * gain) as f32
}
