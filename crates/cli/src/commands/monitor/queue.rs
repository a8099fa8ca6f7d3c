//! The bounded queue of windows that wait to be judged.
//!
//! Streams take turns, and windows are dropped from the longest line, so one flooding sensor cannot starve the rest.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;
use loadsift::live::Frame;

/// The topic of a stream, or nothing for standard input and replays.
pub type Name = Option<Arc<str>>;

pub struct Job {
    pub stream: Name,
    pub frame: Frame,
    pub arrived: Instant,
    /// How many of the stream's windows were dropped just before this one.
    pub dropped: u64,
}

/// What happens when windows come faster than they are judged.
#[derive(Clone, Copy)]
pub enum Overload {
    /// The source waits.
    Wait,
    /// The oldest windows go, as do any that have waited this long. A stream's newest window always stays.
    Drop(Duration),
}

pub struct Queue {
    capacity: usize,
    overload: Overload,
    state: Mutex<State>,
    filled: Condvar,
    emptied: Condvar,
}

#[derive(Default)]
struct State {
    /// One for each stream that has windows waiting, in the order of their turns.
    lanes: VecDeque<VecDeque<Job>>,
    waiting: usize,
    dropped: u64,
    end: Option<Result<()>>,
}

impl Queue {
    pub fn new(capacity: usize, overload: Overload) -> Self {
        Self { capacity, overload, state: Mutex::default(), filled: Condvar::new(), emptied: Condvar::new() }
    }

    /// Says whether it had to wait for room.
    pub fn put(&self, job: Job) -> bool {
        let mut state = self.state();
        let waits = matches!(self.overload, Overload::Wait) && state.waiting >= self.capacity;
        if waits {
            let is_full = |state: &mut State| state.waiting >= self.capacity;
            state = self.emptied.wait_while(state, is_full).unwrap_or_else(PoisonError::into_inner);
        }
        match state.lanes.iter_mut().find(|lane| lane[0].stream == job.stream) {
            Some(lane) => lane.push_back(job),
            None => state.lanes.push_back(VecDeque::from([job])),
        }
        state.waiting += 1;
        if state.waiting > self.capacity {
            let longest = (0..state.lanes.len()).max_by_key(|&lane| state.lanes[lane].len());
            state.drop_oldest(longest.unwrap_or(0));
        }
        if state.waiting == 1 {
            drop(state);
            self.filled.notify_one();
        }
        waits
    }

    /// Up to `most` windows, or none if none comes within `patience`.
    pub fn take(&self, most: usize, patience: Duration) -> Vec<Job> {
        let is_idle = |state: &mut State| state.waiting == 0 && state.end.is_none();
        let waited = self.filled.wait_timeout_while(self.state(), patience, is_idle);
        let (mut state, _) = waited.unwrap_or_else(PoisonError::into_inner);
        if let Overload::Drop(stale) = self.overload {
            for lane in 0..state.lanes.len() {
                while state.lanes[lane][0].arrived.elapsed() > stale && state.drop_oldest(lane) {}
            }
        }
        let jobs = std::iter::from_fn(|| state.next_in_turn()).take(most).collect();
        drop(state);
        self.emptied.notify_one();
        jobs
    }

    pub fn holds(&self, stream: &Name) -> bool {
        self.state().lanes.iter().any(|lane| lane[0].stream == *stream)
    }

    /// How many windows were dropped since this was last asked.
    pub fn take_dropped(&self) -> u64 {
        std::mem::take(&mut self.state().dropped)
    }

    /// Says that no more windows will come, and why.
    pub fn end(&self, outcome: Result<()>) {
        self.state().end.get_or_insert(outcome);
        self.filled.notify_one();
    }

    /// Why the input ended, once its last window has been taken.
    pub fn take_end(&self) -> Option<Result<()>> {
        let mut state = self.state();
        let is_drained = state.waiting == 0;
        state.end.take_if(|outcome| is_drained || matches!((outcome, self.overload), (Err(_), Overload::Drop(_))))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn next_in_turn(&mut self) -> Option<Job> {
        let mut lane = self.lanes.pop_front()?;
        let job = lane.pop_front();
        self.lanes.extend((!lane.is_empty()).then_some(lane));
        self.waiting -= 1;
        job
    }

    /// Says whether the lane had a window to spare.
    fn drop_oldest(&mut self, lane: usize) -> bool {
        let lane = &mut self.lanes[lane];
        if lane.len() < 2 {
            return false;
        }
        lane[1].dropped += lane[0].dropped + 1;
        lane.pop_front();
        (self.waiting, self.dropped) = (self.waiting - 1, self.dropped + 1);
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn put(queue: &Queue, stream: &str, starts: std::ops::Range<u64>) {
        for start in starts {
            let frame = Frame { start, time: 0.0, channels: Vec::new() };
            queue.put(Job { stream: Some(stream.into()), frame, arrived: Instant::now(), dropped: 0 });
        }
    }

    fn take(queue: &Queue) -> Vec<(u64, u64)> {
        queue.take(100, Duration::ZERO).iter().map(|job| (job.frame.start, job.dropped)).collect()
    }

    #[test]
    fn a_flood_loses_its_own_oldest_windows_and_streams_take_turns() {
        let queue = Queue::new(5, Overload::Drop(Duration::MAX));
        put(&queue, "quiet", 100..102);
        put(&queue, "flood", 0..10);
        assert_eq!(take(&queue), [(100, 0), (7, 7), (101, 0), (8, 0), (9, 0)]);
        assert_eq!(queue.take_dropped(), 7);
    }

    #[test]
    fn stale_windows_go_but_the_newest_stays() {
        let queue = Queue::new(100, Overload::Drop(Duration::ZERO));
        put(&queue, "a", 0..4);
        std::thread::sleep(Duration::from_millis(1));
        assert_eq!(take(&queue), [(3, 3)]);
    }
}
