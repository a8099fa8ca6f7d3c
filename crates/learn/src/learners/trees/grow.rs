//! Grows one tree.

use fearless_simd::{Level, Simd, dispatch};
use rand_chacha::ChaCha8Rng;

use super::blocks::{Blocks, Line};
use super::split::{Cut, Entry, Rows, Rules, Split, Splitter};
use super::tree::{Node, Tree};
use crate::numeric::compact::single;

/// What the trees of one ensemble share.
pub(super) struct Grower<'a> {
    pub blocks: &'a Blocks,
    pub rules: Rules,
}

impl Grower<'_> {
    /// `entries` must be sorted by class. `numbers` holds each row's target, if it is not a class. `leaf` turns the
    /// rows of a leaf into the index of its values.
    pub fn grow(
        &self,
        entries: &mut [Entry],
        numbers: Option<&[f64]>,
        random: &mut ChaCha8Rng,
        leaf: &mut dyn FnMut(&[Entry]) -> usize,
    ) -> Tree {
        dispatch!(Level::new(), simd => self.grow_with(simd, entries, numbers, random, leaf))
    }

    #[inline(always)]
    fn grow_with<S: Simd>(
        &self,
        simd: S,
        entries: &mut [Entry],
        numbers: Option<&[f64]>,
        random: &mut ChaCha8Rng,
        leaf: &mut dyn FnMut(&[Entry]) -> usize,
    ) -> Tree {
        let mut splitter = Splitter::new(simd, self.blocks, self.rules, random);
        let (mut runs, mut spare) = (Vec::new(), entries.to_vec());
        let mut nodes = vec![Node::default()];
        let mut pending = vec![(0, entries, 0)];
        while let Some((node, entries, depth)) = pending.pop() {
            let may_split = depth < self.rules.depth && entries.len() >= self.rules.min_split;
            let rows = if may_split { summarise(entries, numbers, &mut runs) } else { None };
            let split = match rows {
                Some(rows) if rows.weight >= 2.0 * self.rules.min_leaf as f32 => {
                    splitter.find(&rows).map(|split| (split, split.fall(&rows)))
                }
                _ => None,
            };
            let Some((split, fall)) = split else {
                nodes[node] = Node::leaf(node, leaf(entries));
                continue;
            };
            let (left_count, gap_middle) = partition(entries, &mut spare, &self.blocks.lines[split.block], split);
            let threshold = if self.rules.cut == Cut::Best { gap_middle } else { split.threshold.into() };
            let (column, threshold) = self.blocks.locate(split.block, split.lane, threshold);
            let threshold = if self.rules.compact { single(threshold, self.blocks.unit(column)) } else { threshold };
            nodes[node] = Node { fall, ..Node::branch(column, threshold, nodes.len()) };
            let (left, right) = entries.split_at_mut(left_count);
            pending.extend([(nodes.len() + 1, right, depth + 1), (nodes.len(), left, depth + 1)]);
            nodes.extend([Node::default(); 2]);
        }
        nodes.shrink_to_fit();
        Tree(nodes)
    }
}

/// Readies a node for the splitter, unless all its rows have the same target.
fn summarise<'a>(
    entries: &'a mut [Entry],
    numbers: Option<&[f64]>,
    runs: &'a mut Vec<(usize, f32)>,
) -> Option<Rows<'a>> {
    runs.clear();
    let (weight, variance) = match numbers {
        Some(numbers) => {
            runs.push((entries.len(), 0.0));
            centre_values(entries, numbers)?
        }
        None => {
            let mut end = 0;
            for run in entries.chunk_by(|a, b| a.class == b.class) {
                end += run.len();
                runs.push((end, run.iter().map(|entry| entry.weight).sum()));
            }
            let weight = runs.iter().map(|run| run.1).sum();
            (runs.len() > 1).then_some((weight, 1.0))?
        }
    };
    Some(Rows { entries, runs, weight, perfect_gain: weight * (1.0 - 1e-6), variance })
}

/// Centres and scales the targets within the node, which single precision needs deep in a tree. Returns the node's
/// weight and variance.
fn centre_values(entries: &mut [Entry], numbers: &[f64]) -> Option<(f32, f64)> {
    let first = numbers[entries[0].row as usize];
    let (mut weight, mut sum, mut squares) = (0.0, 0.0, 0.0);
    for entry in entries.iter() {
        let (count, offset) = (f64::from(entry.weight), numbers[entry.row as usize] - first);
        (weight, sum, squares) = (weight + count, sum + count * offset, squares + count * offset * offset);
    }
    let mean = sum / weight;
    let variance = squares / weight - mean * mean;
    if variance <= 1e-280 {
        return None;
    }
    let scale = 1.0 / variance.sqrt();
    for entry in entries {
        entry.value = entry.weight * ((numbers[entry.row as usize] - first - mean) * scale) as f32;
    }
    Some((weight as f32, variance))
}

/// Moves the left rows to the front, keeping the order on each side. Returns their count, and the middle of the gap
/// between the sides.
fn partition(entries: &mut [Entry], spare: &mut [Entry], lines: &[Line], split: Split) -> (usize, f64) {
    let mut left = 0;
    // The least distance from the threshold on each side, as bits, which for positive numbers sort as the numbers do.
    let (mut below, mut above) = (u32::MAX, u32::MAX);
    for index in 0..entries.len() {
        let entry = entries[index];
        let value = lines[entry.row as usize].0[split.lane];
        (entries[left], spare[index - left]) = (entry, entry);
        left += usize::from(value <= split.threshold);
        let distance = (split.threshold - value + 0.0).to_bits();
        (below, above) = (below.min(distance), above.min(distance ^ (1 << 31)));
    }
    let right = entries.len() - left;
    entries[left..].copy_from_slice(&spare[..right]);
    (left, f64::from(split.threshold) + 0.5 * (f64::from(f32::from_bits(above)) - f64::from(f32::from_bits(below))))
}
