//! The search for a node's split, on sixteen columns at once.
//!
//! The gain is the fall in squared error, which for one-hot classes is the fall in Gini impurity.

use fearless_simd::{f32x16, prelude::*, u32x16};
use rand::Rng;
use rand_chacha::ChaCha8Rng;

use super::blocks::{Blocks, Line, WIDTH};

/// The most rows of a node whose values serve as thresholds.
const CANDIDATES: usize = 16;
/// Thresholds tried in one pass over a node's rows.
const BATCH: usize = 4;

/// A training row. Within a node, the rows of a class are adjacent.
#[derive(Clone, Copy, Default)]
pub(super) struct Entry {
    pub row: u32,
    pub class: u32,
    /// How many times it was drawn.
    pub weight: f32,
    /// Its weight times its target: 1 for a class, or the number less the node's mean.
    pub value: f32,
}

impl Entry {
    pub fn once(row: usize, class: usize) -> Self {
        Self { row: row as u32, class: class as u32, weight: 1.0, value: 1.0 }
    }
}

/// How thresholds are chosen.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cut {
    /// One per column, uniform between the node's extremes.
    Random,
    /// The best of the values of up to [`CANDIDATES`] rows, refined for the column that wins.
    Best,
}

#[derive(Clone, Copy)]
pub(super) struct Rules {
    pub cut: Cut,
    /// Columns tried at each node, not counting constant ones.
    pub features: usize,
    pub min_leaf: usize,
    pub depth: usize,
    /// The fewest rows in a node that is split.
    pub min_split: usize,
    /// Whether thresholds are rounded to 32 bits.
    pub compact: bool,
}

/// The rows of a node.
pub(super) struct Rows<'a> {
    pub entries: &'a [Entry],
    /// Where each class's entries end, and the sum of their values.
    pub runs: &'a [(usize, f32)],
    pub weight: f32,
    /// The gain of a split that leaves no error.
    pub perfect_gain: f32,
    /// That of the targets, which the entries hold in its units. 1 for classes.
    pub variance: f64,
}

/// Rows whose value is at most the threshold go left.
#[derive(Clone, Copy)]
pub(super) struct Split {
    pub block: usize,
    pub lane: usize,
    pub threshold: f32,
    gain: f32,
}

impl Split {
    /// The fall in squared error, in the targets' own units.
    pub fn fall(&self, rows: &Rows) -> f32 {
        let unsplit = rows.runs.iter().map(|(_, weight)| weight * weight).sum::<f32>() / rows.weight;
        (f64::from((self.gain - unsplit).max(0.0)) * rows.variance) as f32
    }
}

pub(super) struct Splitter<'a, S: Simd> {
    simd: S,
    blocks: &'a Blocks,
    rules: Rules,
    random: &'a mut ChaCha8Rng,
    /// A xorshift generator per lane: drawing every threshold from `random` would take longer than trying it.
    lane_states: u32x16<S>,
}

impl<'a, S: Simd> Splitter<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, blocks: &'a Blocks, rules: Rules, random: &'a mut ChaCha8Rng) -> Self {
        let lane_states = u32x16::load_array(simd, std::array::from_fn(|_| random.next_u32() | 1));
        Self { simd, blocks, rules, random, lane_states }
    }

    #[inline(always)]
    pub fn find(&mut self, rows: &Rows) -> Option<Split> {
        let mut best = Split { block: 0, lane: 0, threshold: 0.0, gain: -1.0 };
        let mut wanted = self.rules.features as u32;
        // A few columns come from two blocks, so that any two columns can meet.
        let quota =
            if wanted <= WIDTH as u32 && self.blocks.lines.len() > 1 { wanted.div_ceil(2) } else { WIDTH as u32 };
        let (first, phase) = (self.below(self.blocks.lines.len()), self.below(rows.entries.len()));
        let probes = probes(rows, phase, self.rules.cut);
        for block in (first..self.blocks.lines.len()).chain(0..first) {
            let lines = &self.blocks.lines[block][..];
            // Where every column is tried at its rows' values, the whole table's extremes serve as well as the node's.
            let (least, greatest) = if self.rules.cut == Cut::Best && self.rules.features == self.blocks.column_count()
            {
                let extremes = &self.blocks.extremes[block];
                (self.values::<false>(extremes, 0, 0), self.values::<false>(extremes, 0, 1))
            } else {
                self.extremes::<false>(lines, 0, rows)
            };
            let lanes = self.thin(greatest.simd_gt(least).to_bitmask(), quota.min(wanted));
            if lanes == 0 {
                continue;
            }
            if self.rules.cut == Cut::Random {
                let thresholds = [least + self.uniform() * (greatest - least)];
                let gains = self.gains::<1, false>(lines, 0, rows, thresholds);
                self.offer(&mut best, block, lanes, thresholds[0], gains[0]);
            } else {
                for probes in probes.as_chunks::<BATCH>().0.iter().take(rows.entries.len().div_ceil(BATCH)) {
                    let mut thresholds = [least; BATCH];
                    for index in 0..BATCH {
                        // The greatest value splits nothing off, and may be all that a nearly constant column shows.
                        let values = self.values::<false>(lines, 0, probes[index]);
                        thresholds[index] = values.simd_eq(greatest).select(least, values);
                    }
                    let gains = self.gains::<BATCH, false>(lines, 0, rows, thresholds);
                    for index in 0..BATCH {
                        self.offer(&mut best, block, lanes, thresholds[index], gains[index]);
                    }
                }
            }
            wanted -= lanes.count_ones();
            if (wanted == 0 && best.gain >= 0.0) || best.gain >= rows.perfect_gain {
                break;
            }
            // Go on past the count of columns until one can split.
            wanted = wanted.max(1);
        }
        if best.gain < 0.0 {
            return None;
        }
        if self.rules.cut == Cut::Best && rows.entries.len() > CANDIDATES && best.gain < rows.perfect_gain {
            self.refine(&mut best, rows, &probes);
        }
        Some(best)
    }

    /// Tries sixteen thresholds between the winner's neighbours, and then sixteen about the best of those.
    #[inline(always)]
    fn refine(&self, best: &mut Split, rows: &Rows, probes: &[u32]) {
        let (lines, lane) = (&self.blocks.lines[best.block][..], best.lane);
        let (least, greatest) = self.extremes::<true>(lines, lane, rows);
        let (mut low, mut high) = (least[0], greatest[0]);
        for value in probes.iter().map(|&row| lines[row as usize].0[lane]) {
            low = if value < best.threshold { low.max(value) } else { low };
            high = if value > best.threshold { high.min(value) } else { high };
        }
        let places = f32x16::load_array(self.simd, std::array::from_fn(|lane| lane as f32));
        for _ in 0..2 {
            let step = (high - low) / WIDTH as f32;
            let thresholds = places * step + low;
            let [gains] = self.gains::<1, true>(lines, lane, rows, [thresholds]);
            self.offer(best, best.block, u64::MAX, thresholds, gains);
            (best.lane, low, high) = (lane, best.threshold - step, best.threshold + step);
        }
    }

    #[inline(always)]
    fn offer(&self, best: &mut Split, block: usize, lanes: u64, thresholds: f32x16<S>, gains: f32x16<S>) {
        let mut better = gains.simd_gt(best.gain).to_bitmask() & lanes;
        while better != 0 {
            // Ties would always go to the first lane, so the generator's state rotates the order.
            let turn = self.lane_states[0] >> 28;
            let lane = (((better as u16).rotate_right(turn).trailing_zeros() + turn) as usize) % WIDTH;
            *best = Split { block, lane, threshold: thresholds[lane], gain: gains[lane] };
            better &= gains.simd_gt(best.gain).to_bitmask();
        }
    }

    /// The gain of each threshold in each lane, or −1 where a side would be too small.
    #[inline(always)]
    fn gains<const N: usize, const ONE_LANE: bool>(
        &self,
        lines: &[Line],
        lane: usize,
        rows: &Rows,
        thresholds: [f32x16<S>; N],
    ) -> [f32x16<S>; N] {
        let zero = f32x16::splat(self.simd, 0.0);
        let (mut weights, mut left_squares, mut right_squares) = ([zero; N], [zero; N], [zero; N]);
        let mut start = 0;
        for &(end, total) in rows.runs {
            let mut sums = [zero; N];
            for entry in &rows.entries[start..end] {
                let values = self.values::<ONE_LANE>(lines, lane, entry.row);
                for index in 0..N {
                    let left = values.simd_le(thresholds[index]);
                    sums[index] = left.select(sums[index] + entry.value, sums[index]);
                    weights[index] = left.select(weights[index] + entry.weight, weights[index]);
                }
            }
            for index in 0..N {
                left_squares[index] += sums[index] * sums[index];
                right_squares[index] += (sums[index] - total) * (sums[index] - total);
            }
            start = end;
        }
        let mut gains = [zero; N];
        for index in 0..N {
            let (left, right) = (weights[index], zero + rows.weight - weights[index]);
            let gain = (left_squares[index] * right + right_squares[index] * left) / (left * right);
            gains[index] = left.min(right).simd_ge(self.rules.min_leaf as f32).select(gain, zero - 1.0);
        }
        gains
    }

    #[inline(always)]
    fn extremes<const ONE_LANE: bool>(&self, lines: &[Line], lane: usize, rows: &Rows) -> (f32x16<S>, f32x16<S>) {
        let (mut least, mut greatest) = (f32x16::splat(self.simd, f32::MAX), f32x16::splat(self.simd, f32::MIN));
        for entry in rows.entries {
            let values = self.values::<ONE_LANE>(lines, lane, entry.row);
            (least, greatest) = (least.min(values), greatest.max(values));
        }
        (least, greatest)
    }

    /// A row's sixteen values, or one of them in every lane.
    #[inline(always)]
    fn values<const ONE_LANE: bool>(&self, lines: &[Line], lane: usize, row: u32) -> f32x16<S> {
        let line = &lines[row as usize].0;
        if ONE_LANE { f32x16::splat(self.simd, line[lane % WIDTH]) } else { f32x16::load_array_ref(self.simd, line) }
    }

    /// Drops random lanes until at most `quota` remain.
    #[inline(always)]
    fn thin(&mut self, mut lanes: u64, quota: u32) -> u64 {
        while lanes.count_ones() > quota {
            let draws = self.random.next_u32();
            for shift in (0..32).step_by(4) {
                lanes &= !(u64::from(lanes.count_ones() > quota) << (draws >> shift & 15));
            }
        }
        lanes
    }

    #[inline(always)]
    fn below(&mut self, count: usize) -> usize {
        self.uniform();
        ((u64::from(self.lane_states[1]) * count as u64) >> 32) as usize
    }

    /// Sixteen numbers from 0 up to 1.
    #[inline(always)]
    fn uniform(&mut self) -> f32x16<S> {
        self.lane_states ^= self.lane_states << 13;
        self.lane_states ^= self.lane_states >> 17;
        self.lane_states ^= self.lane_states << 5;
        f32x16::from_bits((self.lane_states >> 9) | 1.0_f32.to_bits()) - 1.0
    }
}

/// The rows whose values are tried: all of a small node's, or evenly spaced ones from a random `phase` on.
#[inline(always)]
fn probes(rows: &Rows, phase: usize, cut: Cut) -> [u32; CANDIDATES] {
    let count = rows.entries.len();
    let mut probes = [rows.entries[0].row; CANDIDATES];
    if cut == Cut::Best {
        for (index, probe) in probes.iter_mut().enumerate().take(count) {
            *probe = rows.entries[if count > CANDIDATES { (index * count + phase) / CANDIDATES } else { index }].row;
        }
    }
    probes
}
