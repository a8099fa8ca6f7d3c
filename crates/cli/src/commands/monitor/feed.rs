//! The receiving side: from blocks of samples to windows in the queue, with no window across a gap.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};
use std::{io, panic, thread};

use anyhow::{Result, anyhow, ensure};
use loadsift::dataset::Options;
use loadsift::formats::names::quoted;
use loadsift::live::{Cutter, Frame};
use loadsift::{About, Model, Windowing};

use super::Args;
use super::input::Format;
use super::log::{Fault, Log};
use super::queue::{Job, Name, Overload, Queue};

const BACKLOG_WINDOWS: usize = 4096;
const BACKLOG_BYTES: usize = 64 << 20;

/// What every source of samples needs, and shares with the thread that judges.
pub struct Intake {
    pub about: About,
    pub format: Option<Format>,
    pub scale: f64,
    pub reading: Options,
    pub ignore_time: bool,
    pub timeout: Duration,
    pub queue: Queue,
    pub log: Log,
    /// Samples received, in all streams.
    pub samples: AtomicU64,
    cutter: Cutter,
    /// Whether a message is a whole recording, and not a stretch of a longer signal.
    takes_recordings: bool,
}

/// What is known of a block's place in its stream.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    /// It is taken to follow the last block, unless there was a pause or an interruption.
    Unknown,
    /// It follows the last block.
    Next,
    /// Its number, counted in blocks.
    Seq(u64),
    /// The number of its first sample.
    Start(u64),
}

/// One stream.
pub struct Feed<'a> {
    pub intake: &'a Intake,
    name: Name,
    cutter: Cutter,
    /// The place of the last block, and when the source was ready for the next.
    last: Option<(Place, Instant)>,
    interrupted: bool,
}

impl Intake {
    pub fn new(model: &Model, args: &Args) -> Result<Self> {
        let (about, reading, settings) = (model.about().clone(), args.reading.options(), args.settings());
        if args.replay.is_none() {
            ensure!(reading.resample.is_none(), "a live stream cannot be resampled; --resample is for --replay");
            reading.sample_rate.map_or(Ok(()), |rate| model.check_rate(rate))?;
        }
        let is_raw = args.format.is_some_and(Format::is_raw);
        ensure!(is_raw || args.scale.is_none(), "--scale is for the raw formats: f32, f64 and i16");
        ensure!(
            !is_raw || reading.channels.is_none(),
            "raw samples have no names for --channels; send the model's channels in its order"
        );
        ensure!(
            !(args.mqtt.subscribes() && args.format == Some(Format::Text)),
            "MQTT messages hold json, f32, f64 or i16, not text"
        );

        let timeout = args.timeout(&about)?;
        let fitting = BACKLOG_BYTES / (about.window.length() * about.channels.len() * size_of::<f64>());
        let backlog = args.backlog.map_or(fitting.clamp(1, BACKLOG_WINDOWS), |windows| windows as usize);
        Ok(Self {
            format: args.format,
            scale: args.scale.unwrap_or(1.0),
            reading,
            ignore_time: args.ignore_time,
            timeout,
            queue: Queue::new(backlog, if args.mqtt.subscribes() { Overload::Drop(timeout) } else { Overload::Wait }),
            log: Log::default(),
            samples: AtomicU64::new(0),
            cutter: Cutter::new(&about, &settings)?,
            takes_recordings: matches!(about.window, Windowing::Whole { .. }) && settings.hop.is_none(),
            about,
        })
    }

    /// Runs `source` on a thread of its own, and ends the queue with it. The thread is never joined, since a read
    /// from standard input cannot be called off.
    pub fn fill_from(self: &Arc<Self>, source: impl FnOnce(&Self) -> Result<()> + Send + 'static) -> io::Result<()> {
        let intake = self.clone();
        let fill = move || {
            let outcome = panic::catch_unwind(panic::AssertUnwindSafe(|| source(&intake)));
            intake.queue.end(outcome.unwrap_or_else(|_| Err(anyhow!("the thread that reads the input failed"))));
        };
        thread::Builder::new().spawn(fill).map(drop)
    }

    pub fn feed(&self, name: Name) -> Feed<'_> {
        Feed { intake: self, name, cutter: self.cutter.clone(), last: None, interrupted: false }
    }
}

impl Feed<'_> {
    /// Takes a stretch of the stream, with one list of samples for each of the model's channels.
    pub fn push(&mut self, block: &[impl AsRef<[f64]>], place: Place) -> loadsift::Result<()> {
        self.take(block, place, false)
    }

    /// The same for a block that the sender marked off, which a model of whole recordings takes as one.
    pub fn push_message(&mut self, block: &[impl AsRef<[f64]>], place: Place) -> loadsift::Result<()> {
        self.take(block, place, self.takes_recordings())
    }

    pub fn takes_recordings(&self) -> bool {
        self.intake.takes_recordings
    }

    /// Reports a fault in which `samples` were lost, or an unknown number if that is 0.
    pub fn lose(&mut self, samples: u64, kind: Fault, text: impl FnOnce() -> String) {
        self.report(kind, 1, text);
        self.cutter.gap(samples);
    }

    /// Says that blocks may have been lost. Unless the next one is numbered, there is a gap before it.
    pub fn interrupt(&mut self) {
        self.interrupted = true;
    }

    pub fn is_silent(&self) -> bool {
        self.last.is_some_and(|(_, ready)| ready.elapsed() > self.intake.timeout)
    }

    fn take(&mut self, block: &[impl AsRef<[f64]>], place: Place, whole: bool) -> loadsift::Result<()> {
        let block: Vec<&[f64]> = block.iter().map(AsRef::as_ref).collect();
        if block.iter().all(|samples| samples.is_empty()) && place == Place::Unknown || !self.follows(place, whole) {
            return Ok(());
        }
        let (start, missing, arrived) = (self.cutter.position(), self.cutter.missing(), Instant::now());
        let mut ready = arrived;
        let put = |frame: Frame| {
            // Time spent waiting for room in the queue is not the sensor's silence.
            if self.intake.queue.put(Job { stream: self.name.clone(), frame, arrived, dropped: 0 }) {
                ready = Instant::now();
            }
        };
        let taken = match whole {
            true => self.cutter.whole(&block).map(put),
            false => self.cutter.push(&block).map(|frames| frames.for_each(put)),
        };
        (self.last, self.interrupted) = (Some((place, ready)), taken.is_err());
        self.intake.samples.fetch_add(self.cutter.position() - start, Ordering::Relaxed);
        if self.cutter.missing() > missing {
            self.report(Fault::MissingSample, self.cutter.missing() - missing, || {
                let first = block.iter().filter_map(|samples| samples.iter().position(|sample| !sample.is_finite()));
                format!("sample {} is NaN or infinite", start.saturating_add(first.min().unwrap_or(0) as u64))
            });
        }
        taken
    }

    /// Marks any gap before a block at `place`, and says whether the block is new.
    fn follows(&mut self, place: Place, whole: bool) -> bool {
        let (position, last) = (self.cutter.position(), self.last.map(|(place, _)| place));
        match (place, last) {
            (Place::Seq(number) | Place::Start(number), Some(last)) if place == last && !self.is_silent() => {
                self.report(Fault::BadMessage, 1, || format!("the block at {number} came twice, and is taken once"));
                return false;
            }
            (Place::Seq(number), Some(Place::Seq(last))) if number != last.wrapping_add(1) => {
                self.lose(0, Fault::Gap, || format!("a gap in the sequence: block {number} follows block {last}"));
            }
            (Place::Start(start), _) if start != position => {
                if last.is_some() {
                    self.report(Fault::Gap, 1, || format!("a gap: expected sample {position}, but got {start}"));
                }
                self.cutter.restart_at(start);
            }
            (Place::Unknown, _) if self.interrupted => self.cutter.gap(0),
            (Place::Unknown, _) if self.is_silent() && !whole => {
                self.lose(0, Fault::Gap, || format!("a gap before sample {position}, which came after a silence"));
            }
            _ => {}
        }
        true
    }

    fn report(&self, kind: Fault, count: u64, text: impl FnOnce() -> String) {
        self.intake.log.faults(kind, count, || of_stream(&self.name, text()));
    }
}

/// A message, with the stream that it is about if there may be several.
pub fn of_stream(name: &Name, text: String) -> String {
    match name {
        Some(name) => format!("{}: {text}", quoted(name)),
        None => text,
    }
}
