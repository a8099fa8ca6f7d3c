//! Splits that keep related windows on one side.
//!
//! The unit of a split is a group. A class with one group has none to spare, so its windows are cut into blocks of
//! time instead, and training leaves a gap on either side of the block under test:
//!
//! ```text
//! train train train - test test test - train train
//! ```

use std::collections::BTreeMap;

use loadsift_learn::{Fold, Target};
use loadsift_runtime::window::evenly;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

/// Shuffles tried before giving up on a split that trains on every class in every fold.
const ATTEMPTS: usize = 20;
/// The fewest windows that make two blocks of time and a gap.
pub(crate) const LEAST_FOR_BLOCKS: usize = 4;

/// What a split knows of each window. Windows of a recording are adjacent and in order of time.
#[derive(Clone, Debug)]
pub(crate) struct WindowLabels {
    pub target: Target,
    pub groups: Vec<usize>,
    pub recordings: Vec<usize>,
    /// The most windows that share samples with one that follows them.
    pub overlap: usize,
    /// Whether the target varies within recordings, so that each window is judged by itself.
    pub is_by_window: bool,
}

/// What stays together in a split, and counts once in an interval.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(crate) enum SplitUnit {
    Group(usize),
    Block { class: usize, block: usize },
}

/// Folds over some [`WindowLabels`].
#[derive(Clone, Debug)]
pub(crate) struct Split {
    pub folds: Vec<Fold>,
    /// Each row's unit, or `None` for a row that is never tested.
    pub units: Vec<Option<SplitUnit>>,
    /// Classes that were cut into blocks of time.
    pub blocked: Vec<usize>,
    /// Classes with too few windows even for that, which are always trained on.
    pub untested: Vec<usize>,
}

/// No honest split exists. Holds the class at fault, which is 0 for numbers.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) struct TooFewGroups(pub usize);

impl WindowLabels {
    pub fn len(&self) -> usize {
        self.groups.len()
    }

    pub fn take(&self, rows: &[usize]) -> Self {
        let pick = |values: &[usize]| rows.iter().map(|&row| values[row]).collect();
        // Windows that were thinned lie further apart.
        let reach = |(at, row): (usize, &usize)| {
            rows[at + 1..].iter().take(self.overlap).filter(|next| next.abs_diff(*row) <= self.overlap).count()
        };
        let overlap = rows.iter().enumerate().map(reach).max().unwrap_or(0);
        let (groups, recordings) = (pick(&self.groups), pick(&self.recordings));
        Self { target: self.target.take(rows), groups, recordings, overlap, ..*self }
    }

    /// Numbers count as one class.
    fn class(&self, row: usize) -> usize {
        match &self.target {
            Target::Classes { labels, .. } => labels[row],
            Target::Numbers(_) => 0,
        }
    }

    /// At most `cap` rows, shared evenly between the groups of each class and spread evenly over time within them.
    pub fn thin(&self, cap: usize) -> Vec<usize> {
        let mut strata: Vec<_> =
            gather(0..self.len(), |row| (self.class(row), self.groups[row])).into_values().collect();
        strata.sort_by_key(Vec::len);
        let (mut kept, mut room) = (Vec::new(), cap as f64);
        let mut owed = 0.5;
        for (done, rows) in strata.iter().enumerate() {
            // Small strata come first, so that what they leave unused goes to the larger ones.
            let share = (room / (strata.len() - done) as f64).min(rows.len() as f64);
            room -= share;
            owed += share;
            kept.extend(evenly(rows.len(), owed as usize).map(|at| rows[at]));
            owed = owed.fract();
        }
        kept.sort_unstable();
        kept
    }

    /// At most `wanted` folds of whole units, each of which trains on every class.
    pub fn split(&self, wanted: usize, seed: u64) -> Result<Split, TooFewGroups> {
        let classes = gather(0..self.len(), |row| self.class(row));
        let (lone, grouped): (BTreeMap<_, _>, BTreeMap<_, _>) =
            classes.into_iter().partition(|(_, rows)| rows.iter().all(|&row| self.groups[row] == self.groups[rows[0]]));
        let apart = |rows: &Vec<usize>| rows.len() / (1 + self.overlap);
        let (blocked, untested): (BTreeMap<_, _>, BTreeMap<_, _>) =
            lone.into_iter().partition(|(_, rows)| apart(rows) >= LEAST_FOR_BLOCKS);
        let least_classes = if matches!(self.target, Target::Classes { .. }) { 2 } else { 1 };
        if grouped.len() + blocked.len() < least_classes {
            return Err(TooFewGroups(untested.into_keys().next().unwrap_or(0)));
        }

        let groups = gather(grouped.into_values().flatten(), |row| self.groups[row]);
        let most_blocks = blocked.values().map(|rows| apart(rows) / 2).max().unwrap_or(0);
        let count = wanted.min(groups.len().max(most_blocks));
        let mut units = vec![None; self.len()];
        let mut tested_in = vec![None; self.len()];
        let mut gap_in = vec![Vec::new(); self.len()];
        for ((&group, rows), fold) in groups.iter().zip(self.deal(&groups, count, seed)?) {
            for &row in rows {
                (units[row], tested_in[row]) = (Some(SplitUnit::Group(group)), Some(fold));
            }
        }
        for (&class, rows) in &blocked {
            let blocks = count.min(apart(rows) / 2);
            let gap = (rows.len() / (10 * blocks)).max(1 + self.overlap);
            for block in 0..blocks {
                let (start, end) = (block * rows.len() / blocks, (block + 1) * rows.len() / blocks);
                for &row in &rows[start..end] {
                    (units[row], tested_in[row]) = (Some(SplitUnit::Block { class, block }), Some(block));
                }
                for &row in &rows[start.saturating_sub(gap)..(end + gap).min(rows.len())] {
                    gap_in[row].push(block);
                }
            }
        }

        let fold = |fold: usize| Fold {
            train: (0..self.len())
                .filter(|&row| tested_in[row] != Some(fold) && !gap_in[row].contains(&fold))
                .collect(),
            test: (0..self.len()).filter(|&row| tested_in[row] == Some(fold)).collect(),
        };
        let folds = (0..count).map(fold).filter(|fold| !fold.test.is_empty()).collect();
        Ok(Split { folds, units, blocked: blocked.into_keys().collect(), untested: untested.into_keys().collect() })
    }

    /// A fold for each group. Only recordings are counted, so recipes with different windows get the same folds.
    fn deal(&self, groups: &BTreeMap<usize, Vec<usize>>, folds: usize, seed: u64) -> Result<Vec<usize>, TooFewGroups> {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let firsts = |rows: &Vec<usize>| {
            let recordings = gather(rows.iter().copied(), |row| self.recordings[row]);
            recordings.into_values().map(|rows| rows[0]).collect::<Vec<_>>()
        };
        let examples = |rows: &Vec<usize>| if self.is_by_window { rows.clone() } else { firsts(rows) };
        let groups: Vec<Vec<usize>> = groups.values().map(examples).collect();
        match &self.target {
            Target::Numbers(values) => {
                let mean = |rows: &Vec<usize>| rows.iter().map(|&row| values[row]).sum::<f64>() / rows.len() as f64;
                Ok(deal_by_rank(&groups.iter().map(mean).collect::<Vec<_>>(), folds, &mut random))
            }
            Target::Classes { labels, count } => {
                let tally = |rows: &Vec<usize>| {
                    gather(rows.iter().copied(), |row| labels[row])
                        .into_iter()
                        .map(|(c, rows)| (c, rows.len()))
                        .collect()
                };
                let tallies: Vec<Tally> = groups.iter().map(tally).collect();
                let mut attempt = || deal_by_class(&tallies, *count, folds, &mut random);
                (1..ATTEMPTS).fold(attempt(), |outcome, _| outcome.or_else(|_| attempt()))
            }
        }
    }
}

/// A group's classes, and how many recordings it has of each.
type Tally = Vec<(usize, usize)>;

/// Deals groups in order of their mean target, a round at a time, so that every fold spans the range.
fn deal_by_rank(means: &[f64], folds: usize, random: &mut ChaCha8Rng) -> Vec<usize> {
    let mut order: Vec<usize> = (0..means.len()).collect();
    order.shuffle(random);
    order.sort_by(|&a, &b| means[a].total_cmp(&means[b]));
    let mut fold_of = vec![0; means.len()];
    let mut seats: Vec<usize> = (0..folds).collect();
    for round in order.chunks(folds.max(1)) {
        seats.shuffle(random);
        round.iter().zip(&seats).for_each(|(&group, &fold)| fold_of[group] = fold);
    }
    fold_of
}

/// Puts each group, largest first, in the fold that so far has least of its classes.
fn deal_by_class(
    tallies: &[Tally],
    classes: usize,
    folds: usize,
    random: &mut ChaCha8Rng,
) -> Result<Vec<usize>, TooFewGroups> {
    let mut totals = vec![0; classes];
    tallies.iter().flatten().for_each(|&(class, count)| totals[class] += count);
    let mut order: Vec<usize> = (0..tallies.len()).collect();
    order.shuffle(random);
    order.sort_by_key(|&group| std::cmp::Reverse(tallies[group].iter().map(|(_, count)| count).sum::<usize>()));

    let mut held = vec![vec![0; classes]; folds];
    let mut fold_of = vec![0; tallies.len()];
    for group in order {
        let crowding = |fold: usize| {
            let overlap =
                |&(class, count): &(usize, usize)| (count * held[fold][class]) as f64 / (totals[class] as f64).powi(2);
            (tallies[group].iter().map(overlap).sum::<f64>(), held[fold].iter().sum::<usize>())
        };
        let by_crowding = |&a: &usize, &b: &usize| {
            let (a, b) = (crowding(a), crowding(b));
            a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))
        };
        let fold = (0..folds).min_by(by_crowding).unwrap_or(0);
        tallies[group].iter().for_each(|&(class, count)| held[fold][class] += count);
        fold_of[group] = fold;
    }
    let in_one_fold = |&class: &usize| totals[class] > 0 && held.iter().any(|fold| fold[class] == totals[class]);
    (0..classes).find(in_one_fold).map_or(Ok(fold_of), |class| Err(TooFewGroups(class)))
}

impl Split {
    /// No folds, and every row to be scored in its own group.
    pub fn unsplit(rows: &WindowLabels) -> Self {
        let units = rows.groups.iter().map(|&group| Some(SplitUnit::Group(group))).collect();
        Self { folds: Vec::new(), units, blocked: Vec::new(), untested: Vec::new() }
    }

    /// The rows that are judged together: those of one recording, or of one block of it, or else each alone.
    pub fn cases(&self, rows: &WindowLabels) -> Vec<(SplitUnit, Vec<usize>)> {
        let cases =
            gather(0..rows.len(), |row| (rows.recordings[row], self.units[row], rows.is_by_window.then_some(row)));
        cases.into_iter().filter_map(|((_, unit, _), rows)| Some((unit?, rows))).collect()
    }
}

/// The indices that share each key, in their given order.
pub(crate) fn gather<K: Ord>(
    indices: impl Iterator<Item = usize>,
    key: impl Fn(usize) -> K,
) -> BTreeMap<K, Vec<usize>> {
    let mut gathered: BTreeMap<K, Vec<usize>> = BTreeMap::new();
    indices.for_each(|index| gathered.entry(key(index)).or_default().push(index));
    gathered
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// WindowLabels from `(class, group, windows)` for each recording.
    fn rows(recordings: &[(usize, usize, usize)]) -> WindowLabels {
        let each = |value: &dyn Fn(usize) -> usize| {
            (0..recordings.len()).flat_map(|at| std::iter::repeat_n(value(at), recordings[at].2)).collect::<Vec<_>>()
        };
        let target = Target::Classes { labels: each(&|at| recordings[at].0), count: 4 };
        WindowLabels {
            target,
            groups: each(&|at| recordings[at].1),
            recordings: each(&|at| at),
            overlap: 0,
            is_by_window: false,
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn groups_stay_whole_and_every_fold_trains_on_every_class(
            recordings in prop::collection::vec((0..4usize, 0..8usize, 1..9usize), 2..30),
            seed in 0..100u64,
            overlap in 0..3usize,
        ) {
            let rows = WindowLabels { overlap, ..rows(&recordings) };
            let Ok(split) = rows.split(5, seed) else { return Ok(()) };
            let classes = |among: &[usize]| among.iter().map(|&row| rows.class(row)).collect::<BTreeSet<_>>();
            let mut times_tested = vec![0; rows.len()];
            for fold in &split.folds {
                prop_assert_eq!(classes(&fold.train), classes(&(0..rows.len()).collect::<Vec<_>>()));
                for &row in &fold.test {
                    times_tested[row] += 1;
                    prop_assert!(fold.train.iter().all(|&other| split.units[other] != split.units[row]));
                }
            }
            for (row, times) in times_tested.into_iter().enumerate() {
                prop_assert_eq!(times, usize::from(!split.untested.contains(&rows.class(row))));
            }
        }

        #[test]
        fn thinning_meets_its_cap(
            recordings in prop::collection::vec((0..4usize, 0..8usize, 1..40usize), 1..30),
            cap in 1..200usize,
        ) {
            let rows = rows(&recordings);
            let kept = rows.thin(cap);
            prop_assert_eq!(kept.len(), cap.min(rows.len()));
            prop_assert!(kept.is_sorted_by(|a, b| a < b));
        }
    }

    #[test]
    fn one_recording_a_class_is_split_into_blocks_with_gaps() {
        let rows = rows(&[(0, 0, 20), (1, 1, 20)]);
        let split = rows.split(5, 0).unwrap();
        assert_eq!((split.folds.len(), &split.blocked[..]), (5, &[0, 1][..]));
        for fold in &split.folds {
            for &tested in &fold.test {
                let touches = |&row: &usize| rows.class(row) == rows.class(tested) && row.abs_diff(tested) < 2;
                assert!(!fold.train.iter().any(touches));
            }
        }
    }

    #[test]
    fn six_rows_of_three_classes_in_four_groups_get_fewer_folds() {
        let rows = rows(&[(0, 0, 1), (1, 0, 1), (0, 1, 1), (2, 1, 1), (1, 2, 1), (2, 3, 1)]);
        assert!((2..=4).contains(&rows.split(5, 0).unwrap().folds.len()));
    }

    #[test]
    fn a_class_that_cannot_be_split_is_named() {
        assert_eq!(rows(&[(0, 0, 9), (3, 1, 1)]).split(5, 0).unwrap_err(), TooFewGroups(3));
    }
}
