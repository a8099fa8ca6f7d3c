//! Random mixes of what the channels are doing at one instant, rectified and averaged over the window.
//!
//! Power is torque times speed at each instant, and no statistic of either alone gives its mean. A linear model of
//! enough rectified mixes can come close to the mean of any such function of the channels and their recent past.

use fearless_simd::{dispatch, f32x16, prelude::*};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use super::sampling::{below, positions, uniform};
use super::{Column, Columns, Context, Definition, Layout, Plan};
use crate::moments::{Moments, ratio};
use crate::simd;
use crate::{Error, Result};

const MAX_MIXES: usize = 100_000;
/// The inputs of one mix.
const TERMS: usize = 4;
/// The longest running mean, in samples.
const LONGEST_SPAN: usize = 256;
/// The most instants of a window that are mixed, and of an example that are fitted to.
const INSTANTS: usize = 512;
const FITTED_INSTANTS: usize = 64;
/// Standard scores are cut off here, so that one spike cannot carry a window's answer off.
const LARGEST_SCORE: f64 = 4.0;
/// Each mix is scaled to this standard deviation, at which its two columns weigh about alike, unscaled.
const SPREAD: f64 = 2.0;
const LANES: usize = 16;

/// For each mix, over all channels together: the mean of its excess over a bias, and the share of the time that it has
/// one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RandomMixes {
    /// How many mixes. Each gives two columns.
    pub mixes: usize,
}

impl Default for RandomMixes {
    fn default() -> Self {
        Self { mixes: 512 }
    }
}

/// The index of each term's input, and its weight.
type Mix = [(usize, f32); TERMS];

/// A channel gives two inputs for each span of 1, 2, 4 … samples, up to a quarter of the window.
fn inputs_per_channel(layout: &Layout) -> usize {
    2 * ((layout.length / 4).clamp(1, LONGEST_SPAN).ilog2() as usize + 1)
}

/// A signal's inputs at some instants, a row each: for each span, the mean of that many latest samples, and its change
/// since the span before. Before its start, the signal holds its first value.
fn inputs(signal: &[f64], instants: &[usize], count: usize) -> Vec<f64> {
    let (first, padding) = (signal[0], 1 << (count / 2));
    let mut sums = vec![0.0; padding + signal.len()];
    let mut sum = 0.0;
    for (slot, sample) in sums[padding..].iter_mut().zip(signal) {
        sum += sample - first;
        *slot = sum;
    }
    let mut inputs = Vec::with_capacity(count * instants.len());
    for span in (0..count / 2).map(|level| 1 << level) {
        let share = 1.0 / span as f64;
        let mean_until = |end: usize| (sums[end] - sums[end - span]) * share;
        let ends = instants.iter().map(|instant| padding + instant);
        inputs.extend(ends.clone().map(|end| first + mean_until(end)));
        inputs.extend(ends.map(|end| mean_until(end) - mean_until(end - span)));
    }
    inputs
}

fn standard(value: f64, [mean, gain]: [f64; 2]) -> f32 {
    ((value - mean) * gain).clamp(-LARGEST_SCORE, LARGEST_SCORE) as f32
}

impl RandomMixes {
    fn draw(&self, Context { layout, seed, .. }: Context) -> Vec<Mix> {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let inputs = layout.channels.len() * inputs_per_channel(layout);
        let mut term = |_| (below(inputs, &mut random), (uniform(&mut random) - uniform(&mut random)) as f32);
        (0..self.mixes).map(|_| std::array::from_fn(&mut term)).collect()
    }
}

impl Definition for RandomMixes {
    fn check(&self) -> Result<()> {
        Error::check_count("mixes", self.mixes, 1..=MAX_MIXES)
    }

    fn columns<'a>(&'a self, context: Context<'a>) -> Columns<'a> {
        let (mixes, each) = (self.draw(context), inputs_per_channel(context.layout));
        let column = move |index: usize| {
            let mut channels = mixes[index / 2].map(|(input, _)| input / each).to_vec();
            channels.sort_unstable();
            channels.dedup();
            let quantity = ["mean excess", "share of time"][index % 2];
            Column::named(format!("{quantity} of mix {}", index / 2 + 1)).in_channels(context.layout, &channels)
        };
        Columns { count: 2 * self.mixes, column: Box::new(column) }
    }

    fn work(&self, layout: &Layout) -> f64 {
        let (instants, inputs) = (layout.length.min(INSTANTS), layout.channels.len() * inputs_per_channel(layout));
        layout.samples() + (2 * instants * inputs) as f64 + self.mixes as f64 * (8.0 + 0.08 * instants as f64)
    }

    fn plan(&self, context: Context) -> Result<Plan> {
        let (mixes, each) = (self.draw(context), inputs_per_channel(context.layout));
        let (scales, thresholds) = context.fitted.as_chunks::<2>().0.split_at(context.layout.channels.len() * each);
        let (scales, thresholds) = (scales.to_vec(), thresholds.to_vec());
        Ok(Box::new(move |window, row| {
            let instants: Vec<usize> = positions(window[0].len(), INSTANTS).collect();
            // Rows are filled up to whole vectors with NaN, which exceeds no bias.
            let stride = instants.len().next_multiple_of(LANES);
            let mut scores = vec![f32::NAN; scales.len() * stride];
            let mut rows = scores.chunks_exact_mut(stride).zip(&scales);
            for signal in window {
                for (input, (scores, &scale)) in inputs(signal, &instants, each).chunks(instants.len()).zip(&mut rows) {
                    scores.iter_mut().zip(input).for_each(|(score, &value)| *score = standard(value, scale));
                }
            }
            let share = 1.0 / instants.len() as f64;
            dispatch!(simd::level(), simd => {
                for (mix, &[bias, gain]) in mixes.iter().zip(&thresholds) {
                    let [excess, count] = rectified_sums(simd, &scores, stride, mix, bias as f32).map(f64::from);
                    row.extend([gain * share * excess, share * count]);
                }
            });
            Ok(())
        }))
    }

    fn is_fitted(&self) -> bool {
        true
    }

    /// The mean and the gain of each input, then each mix's bias, which is its value at a random instant of the
    /// examples, and its gain.
    fn fit(&self, context: Context, examples: &[Vec<&[f64]>]) -> Vec<f64> {
        let each = inputs_per_channel(context.layout);
        let mut seen = vec![Vec::new(); context.layout.channels.len() * each];
        for example in examples {
            let instants: Vec<usize> = positions(example[0].len(), FITTED_INSTANTS).collect();
            let inputs: Vec<f64> = example.iter().flat_map(|signal| inputs(signal, &instants, each)).collect();
            seen.iter_mut().zip(inputs.chunks(instants.len())).for_each(|(seen, input)| seen.extend_from_slice(input));
        }
        let moments = seen.iter().map(|values| Moments::of(values));
        let scales: Vec<[f64; 2]> = moments.map(|moments| [moments.mean, ratio(1.0, moments.std())]).collect();
        let mut random = ChaCha8Rng::seed_from_u64(context.seed);
        random.set_stream(1);
        let scores = |(values, &scale): (&Vec<f64>, _)| values.iter().map(|&value| standard(value, scale)).collect();
        let scores: Vec<Vec<f32>> = seen.iter().zip(&scales).map(scores).collect();
        let threshold = |mix: Mix| {
            let mut values = vec![0.0; scores[0].len()];
            for (input, weight) in mix {
                values.iter_mut().zip(&scores[input]).for_each(|(value, score)| *value += weight * score);
            }
            let values: Vec<f64> = values.into_iter().map(f64::from).collect();
            [values[below(values.len(), &mut random)], ratio(SPREAD, Moments::of(&values).std())]
        };
        scales.into_iter().chain(self.draw(context).into_iter().map(threshold)).flatten().collect()
    }

    fn fitted_count(&self, layout: &Layout) -> usize {
        2 * (layout.channels.len() * inputs_per_channel(layout) + self.mixes)
    }
}

/// The sum of a mix's excess over its bias, and the count of instants at which it has one.
#[inline(always)]
fn rectified_sums<S: Simd>(simd: S, scores: &[f32], stride: usize, mix: &Mix, bias: f32) -> [f32; 2] {
    let [a, b, c, d] = mix.map(|(input, _)| scores[input * stride..][..stride].as_chunks::<LANES>().0);
    let zero = f32x16::splat(simd, 0.0);
    let (mut sums, mut counts) = (zero, zero);
    for (((a, b), c), d) in a.iter().zip(b).zip(c).zip(d) {
        let excess = f32x16::load_array_ref(simd, a) * mix[0].1
            + f32x16::load_array_ref(simd, b) * mix[1].1
            + f32x16::load_array_ref(simd, c) * mix[2].1
            + f32x16::load_array_ref(simd, d) * mix[3].1
            - bias;
        let above = excess.simd_gt(zero);
        (sums, counts) = (above.select(sums + excess, sums), above.select(counts + 1.0, counts));
    }
    [sums.reduce_sum(), counts.reduce_sum()]
}
