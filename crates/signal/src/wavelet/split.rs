//! The vector kernel that splits every node of a level at once.
//!
//! A level is stored as rows of time with one column per node. Once its even and odd rows are apart, filtering all
//! the nodes is one flat convolution whose taps lie a row apart, so vectors stay full however short the nodes get.
//! Interleaving the two outputs gives the next level in the same form.

use std::cell::Cell;

use fearless_simd::{Level, dispatch, prelude::*};

use super::{Extension, PacketTree, natural_index};
use crate::simd;

/// Vectors filtered together, enough to hide the latency of a multiply-add.
const UNROLL: usize = 4;
/// Buffers have room for a last step of the widest vectors to run past the end.
const STEP: usize = UNROLL * 8;
/// Values of each phase filtered at a time, so that they are still in the first-level cache.
const BLOCK: usize = 512;
/// A thread keeps its buffers up to this many values. Fresh pages cost more than the filtering itself.
const KEPT_VALUES: usize = 1 << 18;

thread_local! {
    static BUFFERS: Cell<[Vec<f64>; 4]> = const { Cell::new([const { Vec::new() }; 4]) };
}

/// All the nodes of one level.
#[derive(Clone, Copy)]
pub(crate) struct Tier<'a> {
    values: &'a [f64],
    nodes: usize,
}

impl Tier<'_> {
    /// Each node's sum of squares, in frequency order.
    pub fn energies(&self) -> Vec<f64> {
        let mut sums = vec![0.0; self.nodes.max(STEP)];
        dispatch!(simd::level(), _ => add_squares(self.values, &mut sums));
        while sums.len() > self.nodes {
            let half = sums.len() / 2;
            (0..half).for_each(|lane| sums[lane] += sums[half + lane]);
            sums.truncate(half);
        }
        (0..self.nodes).map(|node| sums[natural_index(node)]).collect()
    }

    /// The coefficients of a node, counted in frequency order.
    pub fn node(&self, node: usize) -> Vec<f64> {
        self.values[natural_index(node)..].iter().step_by(self.nodes).copied().collect()
    }

    fn length(&self) -> usize {
        self.values.len() / self.nodes
    }
}

pub(super) fn descend(processor: Level, tree: &PacketTree, signal: &[f64], mut visit: impl FnMut(usize, &Tier)) {
    let [mut parents, mut children, mut even, mut odd] = BUFFERS.take();
    let mut count = signal.len();
    for level in 1..=tree.level {
        let tier =
            Tier { values: if level == 1 { signal } else { aligned(&mut parents, count) }, nodes: 1 << (level - 1) };
        count = tree.extension.child_length(tier.length(), tree.taps()) << level;
        let children_room = aligned(&mut children, count + 2 * STEP);
        dispatch!(processor, simd => split(simd, tree, tier, [&mut even, &mut odd], children_room));
        visit(level, &Tier { values: &children_room[..count], nodes: 1 << level });
        std::mem::swap(&mut parents, &mut children);
    }
    let buffers = [parents, children, even, odd];
    if buffers.iter().all(|buffer| buffer.len() <= KEPT_VALUES) {
        BUFFERS.set(buffers);
    }
}

/// `length` values that start on a cache line. They are kept, unless the buffer has to grow.
fn aligned(buffer: &mut Vec<f64>, length: usize) -> &mut [f64] {
    const LINE: usize = 8;
    if buffer.len() < length + LINE {
        *buffer = vec![0.0; length + LINE];
    }
    let start = buffer.as_ptr().align_offset(LINE * size_of::<f64>()).min(LINE);
    &mut buffer[start..][..length]
}

#[inline(always)]
fn split<S: Simd>(simd: S, tree: &PacketTree, tier: Tier, phases: [&mut Vec<f64>; 2], children: &mut [f64]) {
    let (nodes, taps) = (tier.nodes, tree.taps());
    let rows = tree.extension.child_length(tier.length(), taps);
    // Neighbouring blocks share a filter's length of rows, so a block is never shorter than that.
    let block_rows = (BLOCK / nodes).max(taps).min(rows);
    let [even, odd] = phases.map(|phase| aligned(phase, (block_rows + taps / 2) * nodes + STEP));
    for first in (0..rows).step_by(block_rows) {
        let count = block_rows.min(rows - first);
        let start = 2 * first as isize - tree.extension.lead(taps) as isize;
        let needed = (count + taps / 2 - 1) * nodes;
        let phases = [&mut even[..needed], &mut odd[..needed]];
        // A constant width turns the copying of narrow rows into shuffles.
        match nodes {
            1 => separate_rows::<1>(tier, tree.extension, start, phases),
            2 => separate_rows::<2>(tier, tree.extension, start, phases),
            4 => separate_rows::<4>(tier, tree.extension, start, phases),
            _ => separate_rows::<8>(tier, tree.extension, start, phases),
        }
        filter(simd, &tree.wavelet.analysis, [even, odd], nodes, count * nodes, &mut children[2 * first * nodes..]);
    }
}

/// Deals the rows of the extended tier, from row `start`, to the two phases, `RUN` values at a time.
#[inline(always)]
fn separate_rows<const RUN: usize>(tier: Tier, extension: Extension, start: isize, phases: [&mut [f64]; 2]) {
    let runs = if RUN < 8 { 1 } else { tier.nodes / RUN };
    let (values, length) = (tier.values.as_chunks::<RUN>().0, tier.length());
    let [even, odd] = phases.map(|phase| phase.as_chunks_mut::<RUN>().0);
    let pairs = even.len() / runs;

    let inside_from = (start.min(0).unsigned_abs().div_ceil(2)).min(pairs);
    let inside_to = ((length as isize - start).max(0) as usize / 2).clamp(inside_from, pairs);
    if inside_from < inside_to {
        let source = &values[(start + 2 * inside_from as isize) as usize * runs..];
        let inside = inside_from * runs..inside_to * runs;
        deal(source, runs, &mut even[inside.clone()], &mut odd[inside]);
    }
    for pair in (0..inside_from).chain(inside_to..pairs) {
        for (phase, target) in [&mut *even, &mut *odd].into_iter().enumerate() {
            let row = extension.source(start + (2 * pair + phase) as isize, length);
            target[pair * runs..][..runs].copy_from_slice(&values[row * runs..][..runs]);
        }
    }
}

/// Copies rows of `runs` items to `even` and `odd` in turn, until those are full.
#[inline(always)]
fn deal<T: Copy>(source: &[T], runs: usize, even: &mut [T], odd: &mut [T]) {
    if runs == 1 {
        for ((even, odd), [first, second]) in even.iter_mut().zip(odd).zip(source.as_chunks().0) {
            *even = *first;
            *odd = *second;
        }
        return;
    }
    let targets = even.chunks_exact_mut(runs).zip(odd.chunks_exact_mut(runs));
    for ((even, odd), pair) in targets.zip(source.chunks_exact(2 * runs)) {
        for (((even, odd), first), second) in even.iter_mut().zip(odd).zip(pair).zip(&pair[runs..]) {
            *even = *first;
            *odd = *second;
        }
    }
}

/// Writes `count` pairs of low-pass and high-pass outputs, and anything at all in up to [`STEP`] pairs after them.
#[inline(always)]
fn filter<S: Simd>(simd: S, taps: &[[f64; 2]], phases: [&[f64]; 2], stride: usize, count: usize, output: &mut [f64]) {
    let lanes = S::f64s::LEN;
    let step = UNROLL * lanes;
    for start in (0..count).step_by(step) {
        let mut low = [S::f64s::splat(simd, 0.0); UNROLL];
        let mut high = low;
        for (row, pair) in taps.as_chunks::<2>().0.iter().enumerate() {
            for phase in 0..2 {
                let inputs = &phases[phase][start + row * stride..][..step];
                for vector in 0..UNROLL {
                    let input = S::f64s::from_slice(simd, &inputs[vector * lanes..][..lanes]);
                    low[vector] = input.mul_add(pair[phase][0], low[vector]);
                    high[vector] = input.mul_add(pair[phase][1], high[vector]);
                }
            }
        }
        let outputs = &mut output[2 * start..][..2 * step];
        for vector in 0..UNROLL {
            let (first, second) = low[vector].interleave(high[vector]);
            first.store_slice(&mut outputs[2 * vector * lanes..][..lanes]);
            second.store_slice(&mut outputs[(2 * vector + 1) * lanes..][..lanes]);
        }
    }
}

#[inline(always)]
fn add_squares(values: &[f64], sums: &mut [f64]) {
    let (runs, rest) = values.as_chunks::<STEP>();
    let sums = sums.as_chunks_mut::<STEP>().0;
    let period = sums.len();
    for (first, sums) in sums.iter_mut().enumerate() {
        let mut registers = [0.0; STEP];
        for run in runs[first..].iter().step_by(period) {
            for lane in 0..STEP {
                registers[lane] += run[lane] * run[lane];
            }
        }
        *sums = registers;
    }
    for (sum, value) in sums[0].iter_mut().zip(rest) {
        *sum += value * value;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn naive_child(tree: &PacketTree, parent: &[f64], side: usize) -> Vec<f64> {
        let lead = tree.extension.lead(tree.taps()) as isize;
        let coefficient = |i: usize| {
            let sample = |tap: usize| parent[tree.extension.source((2 * i + tap) as isize - lead, parent.len())];
            tree.wavelet.analysis.iter().enumerate().map(|(tap, pair)| pair[side] * sample(tap)).sum()
        };
        (0..tree.extension.child_length(parent.len(), tree.taps())).map(coefficient).collect()
    }

    #[test]
    fn every_instruction_set_agrees_with_a_naive_filter_bank() {
        for (wavelet, length) in [("haar", 1), ("db3", 2), ("dmey", 3), ("bior2.2", 59), ("db3", 2501), ("dmey", 4096)]
        {
            let signal: Vec<f64> = (0..length).map(|i| f64::from(i * i % 17) - 8.0).collect();
            for extension in [Extension::Periodization, Extension::Symmetric] {
                let tree = PacketTree::new(wavelet, 7, extension).unwrap();
                for processor in crate::processors() {
                    let mut expected = vec![signal.clone()];
                    descend(processor, &tree, &signal, |_, tier| {
                        let children = |parent: &Vec<f64>| [0, 1].map(|side| naive_child(&tree, parent, side));
                        expected = expected.iter().flat_map(children).collect();
                        for node in 0..tier.nodes {
                            let (found, expected) = (tier.node(node), &expected[natural_index(node)]);
                            assert_eq!(found.len(), expected.len());
                            assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-11), "{processor:?}");
                        }
                    });
                }
            }
        }
    }
}
