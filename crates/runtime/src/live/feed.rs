//! The receiving side of a stream: from blocks to windows, with none across a gap.
//!
//! A gap shows in the stamps, in a block's number, or as a silence. The caller supplies the time, from any origin.

use std::time::Duration;

use loadsift_conventions::clock::Clock;

use super::adapter::Adapter;
use super::cutter::{Cutter, Event};
use super::fault::Fault;
use super::hold::Holder;
use super::settings::Settings;
use super::timekeeper::Stamps;
use crate::about::About;
use crate::error::{Error, Result};
use crate::gate::Gate;
use crate::window::cut;

/// Some samples of a stream.
#[derive(Clone, Copy, Debug)]
pub struct Block<'a> {
    /// One slice for each of the [gate's](Feed::gate) channels. A NaN or an infinity is a gap of one sample.
    ///
    /// A slower channel or a condition may have fewer values, which are spread evenly over the block.
    pub channels: &'a [&'a [f64]],
    /// Their times, if the sender gives them.
    pub stamps: Option<Stamps<'a>>,
    /// Where the block belongs.
    pub place: Place,
    /// Whether it is one whole recording, and so one window.
    pub is_whole: bool,
}

/// What is known of a block's place in its stream.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    /// It is taken to follow the last block, unless there was a silence or an interruption.
    Unknown,
    /// It follows the last block.
    Next,
    /// It begins another recording, or another stretch of one.
    Restart,
    /// Its number, counted in blocks.
    Seq(u64),
    /// The number of its first sample.
    Start(u64),
}

/// Turns the blocks of one sensor into windows.
#[derive(Clone, Debug)]
pub struct Feed {
    adapter: Adapter,
    holder: Holder,
    cutter: Cutter,
    timeout: Duration,
    /// The place of the last block, and since when the next has been awaited.
    last: Option<(Place, Duration)>,
    interrupted: bool,
    received: u64,
}

impl<'a> Block<'a> {
    /// Samples that follow the last ones.
    pub fn next(channels: &'a [&'a [f64]]) -> Self {
        Self { channels, stamps: None, place: Place::Next, is_whole: false }
    }
}

/// Hands `each` a recording in blocks of at most `length` samples, with the first sample of each. A block that has
/// [`Place::Restart`] begins a stretch.
pub fn blocks_of<E>(
    channels: &[&[f64]],
    clock: &Clock,
    length: usize,
    mut each: impl FnMut(usize, Block) -> Result<(), E>,
) -> Result<(), E> {
    for stretch in clock.stretches(channels.first().map_or(0, |samples| samples.len())) {
        for start in stretch.clone().step_by(length.max(1)) {
            let span = start..stretch.end.min(start.saturating_add(length.max(1)));
            let times: Vec<f64> = span.clone().map(|sample| clock.time(sample)).collect();
            let stamps = Some(Stamps { values: &times, seconds: Some(1.0), are_checked: true });
            let place = if start == stretch.start { Place::Restart } else { Place::Next };
            each(start, Block { channels: &cut(channels, &span), stamps, place, is_whole: false })?;
        }
    }
    Ok(())
}

impl Feed {
    /// A feed for the model that `about` describes.
    pub fn new(about: &About, settings: &Settings) -> Result<Self> {
        let (adapter, timeout) = (Adapter::new(about, settings)?, settings.timeout(about)?);
        let hop = adapter.in_stream_samples(settings.hop(about)?);
        let cutter = Cutter::new(adapter.window, adapter.rate, adapter.gate.channels.len(), hop);
        Ok(Self {
            holder: adapter.holder(about),
            adapter,
            cutter,
            timeout,
            last: None,
            interrupted: false,
            received: 0,
        })
    }

    /// What a block's channels must be.
    pub fn gate(&self) -> &Gate {
        &self.adapter.gate
    }

    /// Takes a block that arrived at `now`, and tells `each` of its windows and faults.
    pub fn push(&mut self, block: Block, now: Duration, mut each: impl FnMut(Event)) -> Result<()> {
        let filled = self.holder.fill(block.channels);
        let block = Block { channels: &filled.iter().map(|samples| &samples[..]).collect::<Vec<_>>(), ..block };
        let length = self.check(&block).inspect_err(|_| self.interrupt())?;
        if length == 0 && block.place == Place::Unknown {
            return Ok(());
        }
        if let Some(fault) = self.follow(&block, now) {
            let is_repeat = matches!(fault, Fault::Repeat { .. });
            each(Event::Fault(fault));
            if is_repeat {
                return Ok(());
            }
        }
        (self.last, self.interrupted) = (Some((block.place, now)), false);
        self.received += length as u64;
        let mut outcome = Ok(());
        let mut pass_on = |event| match event {
            Event::Window(frame) => match self.adapter.convert(frame) {
                Ok(frame) => each(Event::Window(frame)),
                Err(error) => outcome = Err(error),
            },
            fault => each(fault),
        };
        match block.is_whole {
            true => self.cutter.push_whole(block.channels, block.stamps, &mut pass_on)?,
            false => self.cutter.push(block.channels, block.stamps, &mut pass_on),
        }
        outcome
    }

    /// Says that the receiver was busy until `now`, which is not the sensor's silence.
    pub fn was_busy_until(&mut self, now: Duration) {
        if let Some((_, since)) = &mut self.last {
            *since = now;
        }
    }

    /// Says that `samples` were lost here, or 0 if their number is unknown. The next window starts after them.
    pub fn gap(&mut self, samples: u64) {
        self.cutter.gap(samples);
    }

    /// Says that blocks may have been lost. Unless the next one is numbered, there is a gap before it.
    pub fn interrupt(&mut self) {
        self.interrupted = true;
    }

    /// Whether the last block is longer ago than the timeout.
    pub fn is_silent(&self, now: Duration) -> bool {
        self.last.is_some_and(|(_, since)| now.saturating_sub(since) > self.timeout)
    }

    /// The number of the next sample, counted from 0. Missing samples count.
    pub fn position(&self) -> u64 {
        self.cutter.position()
    }

    /// How many samples have been pushed, but for those of a block that came twice.
    pub fn received(&self) -> u64 {
        self.received
    }

    /// How many of the samples pushed were NaN or infinite in some channel.
    pub fn missing(&self) -> u64 {
        self.cutter.missing()
    }

    fn check(&self, block: &Block) -> Result<usize> {
        let length = self.gate().check_block(block.channels)?;
        match block.stamps.map(|stamps| stamps.values.len()) {
            Some(stamps) if stamps != length => Err(Error::UnevenChannels {
                names: vec!["time".to_owned(), self.gate().channels[0].clone()],
                lengths: vec![stamps, length],
            }),
            _ => Ok(length),
        }
    }

    /// Marks any gap before a block.
    fn follow(&mut self, block: &Block, now: Duration) -> Option<Fault> {
        let (position, last) = (self.position(), self.last.map(|(place, _)| place));
        match (block.place, last) {
            (Place::Seq(number) | Place::Start(number), Some(last)) if block.place == last && !self.is_silent(now) => {
                Some(Fault::Repeat { number })
            }
            (Place::Seq(number), Some(Place::Seq(last))) if number != last.wrapping_add(1) => {
                self.gap(0);
                Some(Fault::SequenceJump { number, last })
            }
            (Place::Start(start), _) if start != position => {
                self.cutter.restart_at(start);
                last.map(|_| Fault::StartJump { start, expected: position })
            }
            (Place::Restart, _) => {
                self.gap(0);
                None
            }
            // The stamps tell whether anything was lost.
            (Place::Unknown, _) if block.stamps.is_some() => None,
            (Place::Unknown, _) if self.interrupted => {
                self.gap(0);
                None
            }
            (Place::Unknown, _) if self.is_silent(now) && !block.is_whole => {
                self.gap(0);
                Some(Fault::Silence { sample: position })
            }
            _ => None,
        }
    }
}
