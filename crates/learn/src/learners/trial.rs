//! What a learner is given, and the splits that it may make for itself.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};

use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use crate::samples::take;
use crate::view::View;
use crate::{Error, Fold, Result, Target, parallel};

/// Rows to learn from, and what goes with them.
#[derive(Clone, Copy)]
pub(crate) struct Trial<'a> {
    pub x: &'a View<'a>,
    pub y: &'a Target,
    pub groups: &'a [usize],
    pub seed: u64,
    pub stop: &'a AtomicBool,
}

impl Trial<'_> {
    pub fn go_on(&self) -> Result<()> {
        if self.stop.load(Ordering::Relaxed) { Err(Error::Stopped) } else { Ok(()) }
    }

    /// Runs `count` tasks, and joins their results in order.
    pub fn in_parallel<T: Send>(&self, count: usize, task: impl Fn(usize) -> Result<Vec<T>> + Sync) -> Result<Vec<T>> {
        let mut parts = parallel::map(count, |index| self.go_on().and_then(|()| task(index))).into_iter();
        let mut joined = parts.next().transpose()?.unwrap_or_default();
        for part in parts {
            joined.append(&mut part?);
        }
        Ok(joined)
    }

    /// Holds out about a fifth of each class's groups, unless most classes have fewer than three, or one would be lost.
    pub fn hold_out_groups(&self, random: &mut ChaCha8Rng) -> Option<Fold> {
        let mut strata = self.y.strata();
        strata.retain(|rows| !rows.is_empty());
        let mut held = BTreeSet::new();
        for rows in &strata {
            let mut groups = Vec::from_iter(BTreeSet::from_iter(take(self.groups, rows)));
            groups.shuffle(random);
            // A group may hold several classes, and so be held out already.
            groups.sort_by_key(|group| !held.contains(group));
            held.extend(groups[..(groups.len() + 2) / 5].iter().copied());
        }
        let is_held = |row: &usize| held.contains(&self.groups[*row]);
        let split = strata.iter().filter(|rows| rows.iter().any(is_held)).count();
        let (test, train) = (0..self.groups.len()).partition(is_held);
        (2 * split > strata.len() && !strata.iter().any(|rows| rows.iter().all(is_held)))
            .then_some(Fold { train, test })
    }

    /// Each row's group, but with a class of only one group cut into blocks of consecutive rows, so that holding one
    /// unit out never removes a class.
    pub fn units_to_hold_out(&self) -> Vec<(usize, usize)> {
        const BLOCKS: usize = 4;
        let mut units: Vec<_> = self.groups.iter().map(|&group| (group, 0)).collect();
        for rows in self.y.strata() {
            if rows.iter().all(|&row| self.groups[row] == self.groups[rows[0]]) {
                rows.iter().enumerate().for_each(|(place, &row)| units[row].1 = place * BLOCKS / rows.len());
            }
        }
        units
    }

    /// Runs `task` on these rows, or on an even subsample of more than `limit`.
    pub fn thinned<T>(&self, limit: usize, task: impl FnOnce(&Trial) -> T) -> T {
        if self.x.rows() <= limit {
            return task(self);
        }
        let rows = self.y.even_subsample(limit);
        let groups = &take(self.groups, &rows);
        task(&Trial { x: &self.x.take_rows(&rows), y: &self.y.take(&rows), groups, ..*self })
    }
}
