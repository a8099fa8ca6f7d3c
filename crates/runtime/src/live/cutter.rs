//! Cuts blocks of any size into windows. It holds less than one window between blocks.

use super::fault::Fault;
use super::timekeeper::{Stamps, Timekeeper};
use crate::error::Result;
use crate::model::Model;
use crate::verdict::Verdict;
use crate::window::Windowing;

/// The samples of one window.
#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    /// Its first sample, counted from the start of the stream.
    pub start: u64,
    /// The time of that sample in seconds: by its stamp, or else from the start of the stream.
    pub time: f64,
    /// Its samples, for each of the model's channels.
    pub channels: Vec<Vec<f64>>,
}

/// What comes of a block.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// A window is complete.
    Window(Frame),
    /// Something was lost.
    Fault(Fault),
}

impl Frame {
    /// What `model` says of this window.
    pub fn judge(&self, model: &Model) -> Result<Verdict> {
        model.predict_window(&self.channels.iter().map(Vec::as_slice).collect::<Vec<_>>())
    }

    pub(super) fn is_flat(&self) -> bool {
        crate::window::is_flat(&self.channels)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Cutter {
    window: Windowing,
    rate: f64,
    hop: usize,
    /// The start of the next window, for each channel.
    held: Vec<Vec<f64>>,
    timekeeper: Timekeeper,
    /// Samples to pass over before the next window, where the hop is longer than a window.
    unwanted: usize,
    position: u64,
    missing: u64,
}

impl Cutter {
    /// A model of whole recordings gets windows of the median length.
    pub fn new(window: Windowing, rate: f64, channels: usize, hop: usize) -> Self {
        let (held, timekeeper) = (vec![Vec::new(); channels], Timekeeper::new(rate, window.shortest()));
        Self { window, rate, hop, held, timekeeper, unwanted: 0, position: 0, missing: 0 }
    }

    /// Takes a block whose channels are the model's, and have one length.
    pub fn push(&mut self, block: &[&[f64]], stamps: Option<Stamps>, each: &mut dyn FnMut(Event)) {
        let (mut from, missing_before, mut first_missing) = (0, self.missing, None);
        while from < block[0].len() {
            let sound = self.sound_samples(block, from);
            if sound == 0 {
                first_missing.get_or_insert(self.position);
                self.missing += 1;
                self.gap(1);
                from += 1;
                continue;
            }
            let span = from..from + sound;
            if self.unwanted > 0 {
                self.unwanted -= sound;
            } else {
                self.held.iter_mut().zip(block).for_each(|(held, samples)| held.extend(&samples[span.clone()]));
            }
            from = span.end;
            self.position = self.position.saturating_add(sound as u64);
            self.timekeeper.extend(stamps.map(|stamps| Stamps { values: &stamps.values[span], ..stamps }));
            self.cut_at_gaps(each);
            if self.held[0].len() == self.window.length() {
                each(self.complete(self.held.clone()));
                self.keep_last(self.window.length().saturating_sub(self.hop));
                self.unwanted = self.hop.saturating_sub(self.window.length());
            }
            // One stamp more than the samples shows a gap between two windows.
            self.timekeeper.keep_last(self.held[0].len() + 1);
        }
        if let Some(first) = first_missing {
            each(Event::Fault(Fault::MissingSamples { first, count: self.missing - missing_before }));
        }
    }

    /// Takes a block as one window. Its samples are counted even if its length does not suit the model.
    pub fn push_whole(&mut self, block: &[&[f64]], stamps: Option<Stamps>, each: &mut dyn FnMut(Event)) -> Result<()> {
        let length = block[0].len();
        self.gap(length as u64);
        if self.window.count(length) == 0 {
            return Err(self.window.refusal(length, false));
        }
        self.timekeeper.extend(stamps);
        if !self.cut_at_gaps(each) {
            each(self.complete(block.iter().map(|samples| samples.to_vec()).collect()));
        }
        self.gap(0);
        Ok(())
    }

    /// Abandons the window in hand, and counts `samples` as lost.
    pub fn gap(&mut self, samples: u64) {
        self.restart_at(self.position.saturating_add(samples));
    }

    /// Abandons the window in hand, and gives the next sample the number `position`.
    pub fn restart_at(&mut self, position: u64) {
        self.keep_last(0);
        self.timekeeper.keep_last(0);
        (self.position, self.unwanted) = (position, 0);
    }

    pub fn position(&self) -> u64 {
        self.position
    }

    pub fn missing(&self) -> u64 {
        self.missing
    }

    /// How many samples lie before the end of the window, the end of the block, or one that is not finite.
    fn sound_samples(&self, block: &[&[f64]], from: usize) -> usize {
        let wanted = if self.unwanted > 0 { self.unwanted } else { self.window.length() - self.held[0].len() };
        block.iter().fold(wanted.min(block[0].len() - from), |most, samples| {
            samples[from..from + most].iter().position(|sample| !sample.is_finite()).unwrap_or(most)
        })
    }

    /// Lets go of what came before a jump in time, and says whether there was one.
    fn cut_at_gaps(&mut self, each: &mut dyn FnMut(Event)) -> bool {
        let mut found = false;
        while let Some(jump) = self.timekeeper.next_gap() {
            let sample = self.position - jump.samples_after as u64;
            each(Event::Fault(Fault::TimeJump { sample, seconds: jump.seconds }));
            self.keep_last(jump.samples_after);
            (self.unwanted, found) = (0, true);
        }
        found
    }

    /// The window that ends at the latest sample, unless it was not sampled at the model's rate.
    fn complete(&self, channels: Vec<Vec<f64>>) -> Event {
        let length = channels[0].len();
        let start = self.position.saturating_sub(length as u64);
        match self.timekeeper.other_rate(length) {
            Some(rate) => Event::Fault(Fault::OtherRate { start, rate, wanted: self.rate }),
            None => {
                let time = self.timekeeper.time_of_first(length).unwrap_or(start as f64 / self.rate);
                Event::Window(Frame { start, time, channels })
            }
        }
    }

    fn keep_last(&mut self, samples: usize) {
        for held in &mut self.held {
            held.drain(..held.len().saturating_sub(samples));
        }
    }
}
