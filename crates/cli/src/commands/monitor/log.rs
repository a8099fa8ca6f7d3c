//! Faults and notices, on their way from any thread to standard error.
//!
//! Every fault is counted. The first few of a kind are told, and then one a second, so a flood cannot fill a disk.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::show::counted;

const ALWAYS_TOLD: u64 = 20;
const THEN_EVERY: Duration = Duration::from_secs(1);
const MOST_WAITING: usize = 1000;

#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
pub enum FaultKind {
    BadLine,
    BadMessage,
    MissingSample,
    Gap,
    MistimedWindow,
    FailedWindow,
    DroppedWindow,
    RefusedMessage,
    FailedConnection,
    UnsentVerdict,
    UnprintedLine,
}

impl FaultKind {
    /// Each kind, with its name in the summary.
    const NOUNS: [(Self, &str); 11] = [
        (Self::BadLine, "bad line"),
        (Self::BadMessage, "bad message"),
        (Self::MissingSample, "missing sample"),
        (Self::Gap, "gap"),
        (Self::MistimedWindow, "mistimed window"),
        (Self::FailedWindow, "failed window"),
        (Self::DroppedWindow, "dropped window"),
        (Self::RefusedMessage, "refused message"),
        (Self::FailedConnection, "failed connection"),
        (Self::UnsentVerdict, "unsent verdict"),
        (Self::UnprintedLine, "unprinted line"),
    ];
}

pub enum Entry {
    Notice(String),
    Fault(String),
}

#[derive(Default)]
pub struct Log(Mutex<Book>);

#[derive(Default)]
struct Book {
    waiting: Vec<Entry>,
    tallies: BTreeMap<FaultKind, Tally>,
}

#[derive(Default)]
struct Tally {
    count: u64,
    reports: u64,
    last_told: Option<Instant>,
}

impl Log {
    pub fn notice(&self, text: impl Into<String>) {
        self.book().add(Entry::Notice(text.into()));
    }

    pub fn fault(&self, kind: FaultKind, text: impl FnOnce() -> String) {
        self.faults(kind, 1, text);
    }

    /// Counts several faults under one report.
    pub fn faults(&self, kind: FaultKind, count: u64, text: impl FnOnce() -> String) {
        let mut book = self.book();
        let tally = book.tallies.entry(kind).or_default();
        (tally.count, tally.reports) = (tally.count + count, tally.reports + 1);
        let text = match tally.last_told {
            _ if tally.reports <= ALWAYS_TOLD => text(),
            Some(then) if then.elapsed() < THEN_EVERY => return,
            _ => format!("{} ({} so far)", text(), tally.count),
        };
        tally.last_told = Some(Instant::now());
        book.add(Entry::Fault(text));
    }

    /// What has not been told yet.
    pub fn take(&self) -> Vec<Entry> {
        std::mem::take(&mut self.book().waiting)
    }

    /// How many faults of a kind there have been.
    pub fn count(&self, kind: FaultKind) -> u64 {
        self.book().tallies.get(&kind).map_or(0, |tally| tally.count)
    }

    /// The name and the count of every kind of fault.
    pub fn counts(&self) -> Vec<(&'static str, u64)> {
        FaultKind::NOUNS.iter().map(|(kind, noun)| (*noun, self.count(*kind))).collect()
    }

    fn book(&self) -> MutexGuard<'_, Book> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Book {
    fn add(&mut self, entry: Entry) {
        if self.waiting.len() < MOST_WAITING {
            self.waiting.push(entry);
        }
    }
}

/// `2 bad lines, 1 gap`, from [`Log::counts`].
pub fn in_words(counts: &[(&str, u64)]) -> String {
    let seen = counts.iter().filter(|(_, count)| *count > 0);
    let seen: Vec<_> = seen.map(|(noun, count)| counted(*count as usize, noun)).collect();
    if seen.is_empty() { "no faults".to_owned() } else { seen.join(", ") }
}
