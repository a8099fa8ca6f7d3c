//! Cuts blocks of any size into windows. It holds less than one window between blocks.

use super::Settings;
use crate::{About, Error, Model, Result, Verdict, Windowing};

/// The samples of one window.
#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    /// Its first sample, counted from the start of the stream.
    pub start: u64,
    /// Its samples, for each of the model's channels.
    pub channels: Vec<Vec<f64>>,
}

impl Frame {
    /// What `model` says of this window.
    pub fn judge(&self, model: &Model) -> Result<Verdict> {
        model.predict_window(&self.channels.iter().map(Vec::as_slice).collect::<Vec<_>>())
    }

    pub(super) fn is_flat(&self) -> bool {
        self.channels.iter().all(|samples| samples.iter().all(|&sample| sample == samples[0]))
    }
}

/// Makes the windows of one stream.
#[derive(Clone, Debug)]
pub struct Cutter {
    names: Vec<String>,
    window: Windowing,
    hop: usize,
    /// The start of the next window, for each channel.
    held: Vec<Vec<f64>>,
    /// Samples to pass over before the next window, where the hop is longer than a window.
    unwanted: usize,
    position: u64,
    missing: u64,
}

impl Cutter {
    /// A cutter for the model that `about` describes. A model of whole recordings gets windows of the median length.
    pub fn new(about: &About, settings: &Settings) -> Result<Self> {
        let (names, held) = (about.channels.clone(), vec![Vec::new(); about.channels.len()]);
        Ok(Self { names, window: about.window, hop: settings.hop(about)?, held, unwanted: 0, position: 0, missing: 0 })
    }

    /// The windows that `block` completes. The block is taken as they are drawn, so draw them all.
    pub fn push<'a>(&'a mut self, block: &'a [&'a [f64]]) -> Result<impl Iterator<Item = Frame>> {
        let (length, mut taken) = (self.check(block)?, 0);
        Ok(std::iter::from_fn(move || {
            while taken < length {
                taken += self.take(block, taken);
                if self.held[0].len() == self.window.length() {
                    return Some(self.cut());
                }
            }
            None
        }))
    }

    /// A block as one window. Its samples are counted even if its length does not suit the model.
    pub fn whole(&mut self, block: &[&[f64]]) -> Result<Frame> {
        let (length, start) = (self.check(block)?, self.position);
        self.gap(length as u64);
        self.window.spans(length).map_err(|error| error.within("the block"))?;
        Ok(Frame { start, channels: block.iter().map(|samples| samples.to_vec()).collect() })
    }

    /// Abandons the window in hand, and counts `samples` as lost.
    pub fn gap(&mut self, samples: u64) {
        self.restart_at(self.position.saturating_add(samples));
    }

    /// Abandons the window in hand, and gives the next sample the number `position`.
    pub fn restart_at(&mut self, position: u64) {
        self.held.iter_mut().for_each(Vec::clear);
        (self.position, self.unwanted) = (position, 0);
    }

    /// The number of the next sample.
    pub fn position(&self) -> u64 {
        self.position
    }

    /// How many of the samples pushed were NaN or infinite in some channel.
    pub fn missing(&self) -> u64 {
        self.missing
    }

    /// The length that the channels share.
    fn check(&self, block: &[&[f64]]) -> Result<usize> {
        let lengths = || block.iter().map(|samples| samples.len());
        if block.len() == self.names.len() && lengths().all(|length| length == block[0].len()) {
            return Ok(block[0].len());
        }
        let (wanted, names) = (self.names.len(), self.names.join(", "));
        Err(Error::Unsuitable(if block.len() == wanted {
            format!("the channels ({names}) must have one length, but have {:?}", lengths().collect::<Vec<_>>())
        } else {
            format!("the model takes {wanted} channels ({names}), but got {}", block.len())
        }))
    }

    /// Takes samples up to the end of a window, a gap or the block, and says how many.
    fn take(&mut self, block: &[&[f64]], from: usize) -> usize {
        let wanted = if self.unwanted > 0 { self.unwanted } else { self.window.length() - self.held[0].len() };
        let sound = block.iter().fold(wanted.min(block[0].len() - from), |most, samples| {
            samples[from..from + most].iter().position(|sample| !sample.is_finite()).unwrap_or(most)
        });
        if sound == 0 {
            self.missing += 1;
            self.gap(1);
            return 1;
        }
        if self.unwanted > 0 {
            self.unwanted -= sound;
        } else {
            self.held.iter_mut().zip(block).for_each(|(held, samples)| held.extend(&samples[from..from + sound]));
        }
        self.position = self.position.saturating_add(sound as u64);
        sound
    }

    fn cut(&mut self) -> Frame {
        let length = self.window.length();
        let frame = Frame { start: self.position - length as u64, channels: self.held.clone() };
        self.held.iter_mut().for_each(|held| drop(held.drain(..self.hop.min(length))));
        self.unwanted = self.hop.saturating_sub(length);
        frame
    }
}
