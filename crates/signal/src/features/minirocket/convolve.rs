//! The vector kernel of MiniRocket.
//!
//! The weights sum to 0, so once the mean of the nine samples under a kernel is taken from each, a third of its output
//! is just the sum of its three heavy taps. Those nine rows are made once for a block of positions and serve all 84
//! patterns.

use std::ops::Range;

use fearless_simd::{Level, dispatch, prelude::*};

use super::{Kernel, PATTERNS, TAPS};

/// The most positions in a block: nine rows of them fit in the first-level cache.
const MAX_BLOCK: usize = 768;
/// The biases compared in one pass over a block's outputs.
const GROUP: usize = 4;

/// One value for each position of a block, aligned so that no load straddles two cache lines.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Row([f32; MAX_BLOCK]);

/// For each column, the number of positions at which its kernel's output exceeds its bias.
pub(super) fn count_above(processor: Level, channels: &[Vec<f32>], bank: &[Kernel], biases: &[f32]) -> Vec<u32> {
    let mut counts = vec![0; biases.len()];
    let mut rows = vec![[Row([0.0; MAX_BLOCK]); TAPS]; channels.len()];
    for kernels in bank.chunks(PATTERNS) {
        dispatch!(processor, simd => count_at_one_dilation(simd, channels, &mut rows, kernels, biases, &mut counts));
    }
    counts
}

/// A third of a kernel's output at one position, with the same bits as the vector kernel gives. `sample` takes a
/// channel and a position, and has nothing beyond the window.
pub(super) fn output_at(kernel: &Kernel, position: usize, sample: impl Fn(usize, usize) -> Option<f32>) -> f32 {
    kernel.channels.iter().fold(0.0, |output, &channel| {
        let place = |tap: usize| (position + tap * kernel.dilation).wrapping_sub(TAPS / 2 * kernel.dilation);
        let taps: [f32; TAPS] = std::array::from_fn(|tap| sample(channel, place(tap)).unwrap_or(0.0));
        let mean = taps.iter().fold(0.0, |sum, tap| sum + tap) * (1.0 / TAPS as f32);
        let [a, b, c] = kernel.heavy.map(|tap| taps[tap] - mean);
        output + (a + b + c)
    })
}

#[inline(always)]
fn count_at_one_dilation<S: Simd>(
    simd: S,
    channels: &[Vec<f32>],
    rows: &mut [[Row; TAPS]],
    kernels: &[Kernel],
    biases: &[f32],
    counts: &mut [u32],
) {
    let (lanes, length) = (S::f32s::LEN, channels[0].len());
    let block = length.div_ceil(length.div_ceil(MAX_BLOCK)).next_multiple_of(lanes);
    let mut outputs = Row([0.0; MAX_BLOCK]);
    for start in (0..length).step_by(block) {
        for (signal, rows) in channels.iter().zip(&mut *rows) {
            fill_rows(signal, start, block, kernels[0].dilation, rows);
        }
        for kernel in kernels {
            let positions = kernel.positions(length);
            let [from, to] = [positions.start, positions.end].map(|edge| edge.saturating_sub(start).min(block));
            if from == to {
                continue;
            }
            let outputs = convolve(simd, kernel, rows, from..to, &mut outputs);
            let counts = counts[kernel.columns.clone()].chunks_mut(GROUP);
            for (counts, biases) in counts.zip(biases[kernel.columns.clone()].chunks(GROUP)) {
                match biases.len() {
                    1 => count_group::<S, 1>(simd, outputs, biases, counts),
                    2 => count_group::<S, 2>(simd, outputs, biases, counts),
                    3 => count_group::<S, 3>(simd, outputs, biases, counts),
                    _ => count_group::<S, GROUP>(simd, outputs, biases, counts),
                }
            }
        }
    }
}

/// A kernel's outputs at some positions of a block, padded to whole vectors with values that exceed no bias.
#[inline(always)]
fn convolve<'a, S: Simd>(
    simd: S,
    kernel: &Kernel,
    rows: &[[Row; TAPS]],
    wanted: Range<usize>,
    room: &'a mut Row,
) -> &'a [f32] {
    let lanes = S::f32s::LEN;
    let span = wanted.start / lanes * lanes..wanted.end.next_multiple_of(lanes);
    let outputs = &mut room.0[..span.len()];
    for (done, &channel) in kernel.channels.iter().enumerate() {
        let heavy = |tap: usize| rows[channel][kernel.heavy[tap]].0[span.clone()].chunks_exact(lanes);
        for (((output, a), b), c) in outputs.chunks_exact_mut(lanes).zip(heavy(0)).zip(heavy(1)).zip(heavy(2)) {
            let sum = S::f32s::from_slice(simd, a) + S::f32s::from_slice(simd, b) + S::f32s::from_slice(simd, c);
            if done == 0 { sum } else { S::f32s::from_slice(simd, output) + sum }.store_slice(output);
        }
    }
    for edge in [0, span.len() - lanes] {
        let place = S::f32s::from_fn(simd, |lane| lane as f32) + (span.start + edge) as f32;
        let inside = place.simd_ge(wanted.start as f32) & place.simd_lt(wanted.end as f32);
        let vector = &mut outputs[edge..edge + lanes];
        inside.select(S::f32s::from_slice(simd, vector), S::f32s::splat(simd, f32::NEG_INFINITY)).store_slice(vector);
    }
    outputs
}

#[inline(always)]
fn count_group<S: Simd, const BIASES: usize>(simd: S, outputs: &[f32], biases: &[f32], counts: &mut [u32]) {
    // A count goes in both halves of its lane. Adding 1 would be compiled as two instructions, not one masked add.
    const ONE_IN_EACH_HALF: u32 = 0x1_0001;
    let (biases, counts) = (&biases[..BIASES], &mut counts[..BIASES]);
    let mut above = [S::u32s::splat(simd, 0); BIASES];
    for outputs in outputs.chunks_exact(S::f32s::LEN) {
        let outputs = S::f32s::from_slice(simd, outputs);
        for (above, &bias) in above.iter_mut().zip(biases) {
            *above = outputs.simd_gt(bias).select(*above + ONE_IN_EACH_HALF, *above);
        }
    }
    // Two counts, one in each half, share a sum across the lanes.
    for first in (0..BIASES).step_by(2) {
        let second = (first + 1).min(BIASES - 1);
        let both = ((above[first] & 0xffff) | (above[second] & 0xffff_0000)).reduce_sum();
        counts[first] += both & 0xffff;
        if second > first {
            counts[second] += both >> 16;
        }
    }
}

/// The sample under each tap, less the mean of the nine, for `block` positions from `start`.
#[inline(always)]
fn fill_rows(signal: &[f32], start: usize, block: usize, dilation: usize, rows: &mut [Row; TAPS]) {
    let mut sums = [0.0; MAX_BLOCK];
    for (tap, Row(row)) in rows.iter_mut().enumerate() {
        let (shifted, reach) = (start + tap * dilation, TAPS / 2 * dilation);
        let (before, first) =
            (reach.saturating_sub(shifted).min(block), shifted.saturating_sub(reach).min(signal.len()));
        let inside = (block - before).min(signal.len() - first);
        if inside < block {
            row[..block].fill(0.0);
        }
        row[before..before + inside].copy_from_slice(&signal[first..first + inside]);
        sums.iter_mut().zip(&row[..block]).for_each(|(sum, sample)| *sum += sample);
    }
    for Row(row) in rows {
        row[..block].iter_mut().zip(&sums).for_each(|(sample, sum)| *sample -= sum * (1.0 / TAPS as f32));
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Context, Layout, MiniRocket};
    use super::*;

    #[test]
    fn every_instruction_set_counts_what_a_plain_convolution_does() {
        let layout = Layout { channels: vec![String::new(); 3], sample_rate: 1.0, length: 300 };
        let bank = MiniRocket { kernels: 3024 }.bank(Context { layout: &layout, seed: 1, fitted: &[] });
        // Samples are whole numbers, so no output lies within rounding of a bias.
        let biases: Vec<f32> = (0..3024).map(|column| (column % 31) as f32 - 15.5).collect();
        let thirds: Vec<f32> = biases.iter().map(|bias| bias / 3.0).collect();
        for length in [1, 40, 300, 900] {
            let signal = |channel: usize| (0..length).map(|i| ((i * i + channel * i) % 13) as f32 - 6.0).collect();
            let channels: Vec<Vec<f32>> = (0..3).map(signal).collect();
            let sample = |channel: usize, position: usize| channels[channel].get(position).copied();
            let mut expected = vec![0; biases.len()];
            for (kernel, position) in bank.iter().flat_map(|k| k.positions(length).map(move |position| (k, position))) {
                let weighted = |channel: usize, tap: usize| {
                    let value = sample(channel, (position + tap * kernel.dilation).wrapping_sub(4 * kernel.dilation));
                    value.unwrap_or(0.0) * if kernel.heavy.contains(&tap) { 2.0 } else { -1.0 }
                };
                let output: f32 =
                    kernel.channels.iter().flat_map(|&c| (0..TAPS).map(move |tap| weighted(c, tap))).sum();
                assert!((3.0 * output_at(kernel, position, sample) - output).abs() < 1e-3);
                kernel.columns.clone().for_each(|column| expected[column] += u32::from(output > biases[column]));
            }
            for processor in crate::processors() {
                assert_eq!(count_above(processor, &channels, &bank, &thirds), expected, "{processor:?}");
            }
        }
    }
}
