//! Files whose clock runs on from one to the next, as those of a logger that starts a new file now and then.

use crate::dataset::Recording;
use crate::label::natural_order;
use crate::source::grouped;

/// A logger may lose this share of a file's length between two files.
const LONGEST_PAUSE: f64 = 0.1;

/// The seconds that one file covers.
#[derive(Clone, Copy)]
struct Period {
    recording: usize,
    from: f64,
    to: f64,
    /// How far two stamps may be off.
    slack: f64,
}

/// A recording of each file that another continues, and one of that other.
pub(super) fn continuations(recordings: &[Recording]) -> Vec<(usize, usize)> {
    let period = |members: Vec<usize>| {
        let own = || members.iter().map(|&member| &recordings[member]);
        let from = own().map(file_start).fold(f64::MAX, f64::min);
        let to = own().map(|one| one.clock_offset + one.clock.time(one.length)).fold(f64::MIN, f64::max);
        Period { recording: members[0], from, to, slack: 2.0 / recordings[members[0]].clock.rate() }
    };
    let files = grouped(recordings.iter().map(|recording| recording.locator.source));
    let mut periods: Vec<Period> = files.into_iter().map(|(_, members)| period(members)).collect();
    periods.sort_by(|a, b| a.from.total_cmp(&b.from));
    // Where several runs each start their own clock, only the names tell which file follows which.
    if periods.windows(2).any(|pair| pair[1].from < pair[0].to - pair[0].slack) {
        periods.sort_by_cached_key(|period| natural_order(&recordings[period.recording].file));
    }
    let pairs = periods.windows(2).filter(|pair| pair[0].is_continued_by(pair[1]));
    pairs.map(|pair| (pair[0].recording, pair[1].recording)).collect()
}

/// When the file of a recording begins.
pub(super) fn file_start(recording: &Recording) -> f64 {
    recording.clock_offset + recording.clock.time(0) - recording.start as f64 / recording.clock.rate()
}

impl Period {
    fn is_continued_by(self, next: Self) -> bool {
        let shorter = (self.to - self.from).min(next.to - next.from);
        next.from > self.from + self.slack && (-self.slack..=LONGEST_PAUSE * shorter).contains(&(next.from - self.to))
    }
}
