//! The orders in which the recordings may have been made.

use loadsift_conventions::names::{fold, quoted};

use super::clocks::file_start;
use crate::dataset::{Dataset, Recording};
use crate::label::natural_order;

/// One guess at the order of time.
#[derive(Clone, Debug)]
pub struct Chronology {
    /// What it goes by, such as `their names`.
    pub by: String,
    /// Each recording's place in it.
    pub ranks: Vec<usize>,
}

impl Dataset {
    /// Every distinct order that the clocks, a column of dates, the names or the listing suggest, likeliest first.
    pub fn chronologies(&self) -> Vec<Chronology> {
        let recordings = &self.recordings[..];
        let mut all = Vec::new();
        if recordings.iter().any(|one| file_start(one) * self.sample_rate > 2.0) {
            // The bits of positive numbers rise with them.
            let start = |one: &Recording| (one.clock_offset + one.clock.time(0)).max(0.0).to_bits();
            all.push(Chronology::of("their clocks", recordings, start));
        }
        let columns = recordings.first().into_iter().flat_map(|first| &first.columns).map(|(name, _)| name);
        for column in columns.filter(|name| ["time", "date"].iter().any(|word| fold(name).contains(word))) {
            let cell = |one: &Recording| {
                one.columns.iter().find(|(name, _)| name == column).map(|(_, text)| natural_order(text))
            };
            all.push(Chronology::of(&format!("the {} column", quoted(column)), recordings, cell));
        }
        let file_name = |one: &Recording| (one.file.rsplit(['/', '\\']).next().map(natural_order), one.start);
        all.extend([
            Chronology::of("their names", recordings, |one| (natural_order(&one.file), one.start)),
            Chronology::of("their names", recordings, file_name),
            Chronology::of("their groups' names", recordings, |one| natural_order(&self.groups[one.group])),
            Chronology::of("the listing", recordings, |_| ()),
        ]);
        let is_new = |&at: &usize| all[..at].iter().all(|earlier| earlier.ranks != all[at].ranks);
        (0..all.len()).filter(is_new).map(|at| all[at].clone()).collect()
    }
}

impl Chronology {
    fn of<K: Ord>(by: &str, recordings: &[Recording], key: impl Fn(&Recording) -> K) -> Self {
        let mut order: Vec<usize> = (0..recordings.len()).collect();
        order.sort_by_cached_key(|&at| key(&recordings[at]));
        let mut ranks = vec![0; order.len()];
        order.into_iter().enumerate().for_each(|(rank, recording)| ranks[recording] = rank);
        Self { by: by.to_owned(), ranks }
    }
}
