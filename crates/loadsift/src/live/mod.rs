//! Runs a model on samples as they arrive.
//!
//! A [`Stream`] takes blocks of any size and gives an [`Update`] for each window that they complete. Every window goes
//! through [`Model::predict_window`], so a stream and a file give the same bits. No window spans a gap.
//!
//! ```no_run
//! use loadsift::Model;
//! use loadsift::live::Stream;
//!
//! # fn main() -> loadsift::Result<()> {
//! # let blocks: Vec<Vec<f64>> = Vec::new();
//! let mut stream = Stream::new(Model::load("drum.loadsift")?, &Default::default())?;
//! for torque in blocks {
//!     for update in stream.push(&[&torque])? {
//!         println!("from sample {}: {}", update.start, update.state);
//!     }
//! }
//! # Ok(())
//! # }
//! ```
//!
//! A program that receives on one thread and judges on another uses the parts: a [`Cutter`] makes [`Frame`]s, and a
//! [`Debouncer`] turns their verdicts into updates.

mod cutter;
mod settings;
mod state;

use std::sync::Arc;

use rayon::prelude::*;

pub use self::cutter::{Cutter, Frame};
pub use self::settings::{Hop, Settings};
pub use self::state::{Debouncer, State, Update};
use crate::{Model, Result};

/// Windows judged together, for each thread. This bounds the memory that a long block with a short hop takes.
const BATCH_PER_THREAD: usize = 16;

/// One sensor's samples on their way through a model.
pub struct Stream {
    model: Arc<Model>,
    cutter: Cutter,
    debouncer: Debouncer,
}

impl Stream {
    /// A stream that has seen no samples. Streams can share a model.
    pub fn new(model: impl Into<Arc<Model>>, settings: &Settings) -> Result<Self> {
        let model = model.into();
        let (cutter, debouncer) = (Cutter::new(model.about(), settings)?, Debouncer::new(model.about(), settings)?);
        Ok(Self { model, cutter, debouncer })
    }

    /// Takes the next samples, as one slice for each of the model's channels, and judges the windows that they
    /// complete, in parallel. A NaN or an infinity is a gap of one sample, and is counted in [`Self::missing`].
    pub fn push(&mut self, block: &[&[f64]]) -> Result<Vec<Update>> {
        let mut frames = self.cutter.push(block)?;
        let mut updates = Vec::new();
        loop {
            let batch: Vec<Frame> = frames.by_ref().take(BATCH_PER_THREAD * rayon::current_num_threads()).collect();
            if batch.is_empty() {
                return Ok(updates);
            }
            let verdicts: Result<Vec<_>> = batch.par_iter().map(|frame| frame.judge(&self.model)).collect();
            updates.extend(batch.iter().zip(verdicts?).map(|(frame, verdict)| self.debouncer.follow(frame, verdict)));
        }
    }

    /// Judges a block as one window, as a model of [whole recordings](crate::Windowing::Whole) needs.
    pub fn push_recording(&mut self, block: &[&[f64]]) -> Result<Update> {
        let frame = self.cutter.whole(block)?;
        Ok(self.debouncer.follow(&frame, frame.judge(&self.model)?))
    }

    /// Says that `samples` were lost here, or 0 if their number is unknown. The next window starts after them.
    pub fn gap(&mut self, samples: u64) {
        self.cutter.gap(samples);
    }

    /// Says that the sensor has fallen silent: this is a gap, and the state is [`State::NoSignal`] until the next window.
    pub fn silence(&mut self) {
        self.cutter.gap(0);
        self.debouncer.silence();
    }

    /// The debounced state.
    pub fn state(&self) -> &State {
        self.debouncer.state()
    }

    /// The number of the next sample, counted from 0. Missing samples count.
    pub fn position(&self) -> u64 {
        self.cutter.position()
    }

    /// How many of the samples pushed were NaN or infinite in some channel.
    pub fn missing(&self) -> u64 {
        self.cutter.missing()
    }
}
