//! A feed, a model and a debouncer on one thread.

use std::sync::Arc;
use std::time::Duration;

use loadsift_conventions::clock::{Clock, same_rate};
use rayon::prelude::*;

use super::cutter::{Event, Frame};
use super::debounce::{Debouncer, State, Update};
use super::fault::Fault;
use super::feed::{Block, Feed, blocks_of};
use super::settings::Settings;
use crate::error::{Error, Result};
use crate::gate::Gate;
use crate::model::Model;

/// Windows judged together, for each thread. This bounds the memory that a long block with a short hop takes.
const BATCH_PER_THREAD: usize = 16;
/// A stream has no clock of its own, so its caller declares the silences.
const NOW: Duration = Duration::ZERO;

/// One sensor's samples on their way through a model.
#[derive(Debug)]
pub struct Stream {
    model: Arc<Model>,
    feed: Feed,
    debouncer: Debouncer,
    faults: Vec<Fault>,
}

impl Stream {
    /// A stream that has seen no samples. Streams can share a model.
    pub fn new(model: impl Into<Arc<Model>>, settings: &Settings) -> Result<Self> {
        let model = model.into();
        let (feed, debouncer) = (Feed::new(model.about(), settings)?, Debouncer::new(model.about(), settings)?);
        Ok(Self { model, feed, debouncer, faults: Vec::new() })
    }

    /// What named channels must pass before they are pushed.
    pub fn gate(&self) -> &Gate {
        self.feed.gate()
    }

    /// Takes the next samples, as one slice for each of the model's channels, and judges the windows that they
    /// complete, in parallel. A NaN or an infinity is a gap of one sample, and is counted in [`Self::missing`].
    pub fn push(&mut self, channels: &[&[f64]]) -> Result<Vec<Update>> {
        self.push_block(Block::next(channels))
    }

    /// Judges a block as one window, as a model of [whole recordings](crate::Windowing::Whole) needs.
    pub fn push_recording(&mut self, channels: &[&[f64]]) -> Result<Update> {
        // Only stamps could keep a whole block from its verdict.
        Ok(self.push_block(Block { is_whole: true, ..Block::next(channels) })?.remove(0))
    }

    /// [`Self::push`] for a block with stamps or a number, or for one that is a whole recording.
    ///
    /// A block whose stamps show another rate than the model's is refused.
    pub fn push_block(&mut self, block: Block) -> Result<Vec<Update>> {
        let Self { model, feed, debouncer, faults } = self;
        let (mut frames, mut updates, mut outcome) = (Vec::new(), Vec::new(), Ok(()));
        let mut judge = |frames: Vec<Frame>| -> Result<()> {
            let verdicts = frames.par_iter().map(|frame| frame.judge(model)).collect::<Result<Vec<_>>>()?;
            updates.extend(frames.iter().zip(verdicts).map(|(frame, verdict)| debouncer.follow(frame, verdict, NOW)));
            Ok(())
        };
        faults.clear();
        feed.push(block, NOW, |event| match event {
            _ if outcome.is_err() => {}
            Event::Fault(Fault::OtherRate { start, rate, wanted }) => {
                outcome = Err(Error::OtherTimedRate { start, rate, wanted });
            }
            Event::Fault(fault) => faults.push(fault),
            Event::Window(frame) => {
                frames.push(frame);
                if frames.len() == BATCH_PER_THREAD * rayon::current_num_threads() {
                    outcome = judge(std::mem::take(&mut frames));
                }
            }
        })?;
        outcome.and_then(|()| judge(frames))?;
        Ok(updates)
    }

    /// [`Self::push`] for a recording with a clock of its own. No window reaches into it from before.
    pub fn push_timed(&mut self, channels: &[&[f64]], clock: &Clock, is_whole: bool) -> Result<Vec<Update>> {
        let length = self.gate().check_block(channels)?;
        self.gate().check_rate(clock.rate())?;
        if same_rate(clock.rate(), self.model.about().sample_rate) {
            self.model.check_clock(length, clock)?;
        }
        let mut updates = Vec::new();
        blocks_of(channels, clock, usize::MAX, |_, block| {
            self.push_block(Block { is_whole, ..block }).map(|more| updates.extend(more))
        })?;
        Ok(updates)
    }

    /// What the last block lost, and where.
    pub fn faults(&self) -> &[Fault] {
        &self.faults
    }

    /// Says that `samples` were lost here, or 0 if their number is unknown. The next window starts after them.
    pub fn gap(&mut self, samples: u64) {
        self.feed.gap(samples);
    }

    /// Says that the sensor has fallen silent: this is a gap, and the state is [`State::NoSignal`] until the next window.
    pub fn silence(&mut self) {
        self.feed.gap(0);
        self.debouncer.silence();
    }

    /// The debounced state.
    pub fn state(&self) -> &State {
        self.debouncer.state()
    }

    /// The number of the next sample, counted from 0. Missing samples count.
    pub fn position(&self) -> u64 {
        self.feed.position()
    }

    /// How many of the samples pushed were NaN or infinite in some channel.
    pub fn missing(&self) -> u64 {
        self.feed.missing()
    }
}
