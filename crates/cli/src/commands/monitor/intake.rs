//! The receiving side: from blocks of samples to windows in the queue.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};
use std::{io, panic, thread};

use anyhow::{Context, Result, anyhow, ensure};
use loadsift::conventions::names::quoted;
use loadsift::dataset::Options;
use loadsift::live::{Block, Event, Fault, Feed, Settings};
use loadsift::runtime::gate::Gate;
use loadsift::{About, Model, Notice, Windowing};

use super::args::{Args, Format};
use super::log::{FaultKind, Log};
use super::queue::{Job, Name, Overload, Queue};
use crate::hints;

const BACKLOG_WINDOWS: usize = 4096;
const BACKLOG_BYTES: usize = 64 << 20;

/// What every source of samples needs, and shares with the thread that judges.
pub struct Intake {
    pub about: About,
    pub format: Option<Format>,
    pub scale: f64,
    pub reading: Options,
    pub settings: Settings,
    pub timeout: Duration,
    pub queue: Queue,
    pub log: Log,
    /// Samples received, in all streams.
    pub samples: AtomicU64,
    /// Whether a message is a whole recording, and not a stretch of a longer signal.
    pub takes_recordings: bool,
    fresh: Feed,
    began: Instant,
}

/// One stream, on its way into the queue.
pub struct Inlet<'a> {
    pub intake: &'a Intake,
    name: Name,
    feed: Feed,
}

impl Intake {
    pub fn new(model: &Model, args: &Args) -> Result<Self> {
        let (about, reading, settings) = (model.about().clone(), args.reading.options(), args.settings(model.about())?);
        if args.replay.is_none() {
            ensure!(
                reading.resample.is_none() || about.resamples,
                "only a model that was trained with --resample converts a live stream"
            );
            let stated = reading.sample_rate.filter(|_| !about.resamples);
            stated.map_or(Ok(()), |rate| about.gate().check_rate(rate)).context("--sample-rate")?;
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

        let timeout = settings.timeout(&about)?;
        let fitting = BACKLOG_BYTES / (about.window.length() * about.channels.len() * size_of::<f64>());
        let backlog = args.backlog.map_or(fitting.clamp(1, BACKLOG_WINDOWS), |windows| windows as usize);
        Ok(Self {
            format: args.format,
            scale: args.scale.unwrap_or(1.0),
            reading,
            timeout,
            queue: Queue::new(backlog, if args.mqtt.subscribes() { Overload::Drop(timeout) } else { Overload::Wait }),
            log: Log::default(),
            samples: AtomicU64::new(0),
            fresh: Feed::new(&about, &settings)?,
            began: Instant::now(),
            takes_recordings: matches!(about.window, Windowing::Whole { .. }) && settings.hop.is_none(),
            settings,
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

    pub fn inlet(&self, name: Name) -> Inlet<'_> {
        Inlet { intake: self, name, feed: self.fresh.clone() }
    }

    pub fn gate(&self) -> &Gate {
        self.fresh.gate()
    }

    /// The time since the monitor began, which is the live engine's clock.
    pub fn now(&self) -> Duration {
        self.began.elapsed()
    }

    pub fn notice(&self, notice: &Notice) {
        self.log.notice(hints::explain(notice));
    }
}

impl Inlet<'_> {
    pub fn push(&mut self, block: Block) -> loadsift::runtime::Result<()> {
        let (Self { intake, name, feed }, arrived) = (self, Instant::now());
        let (before, mut has_waited) = (feed.received(), false);
        feed.push(block, intake.now(), |event| match event {
            Event::Window(frame) => {
                has_waited |= intake.queue.put(Job { stream: name.clone(), frame, arrived, dropped: 0 })
            }
            Event::Fault(fault) => {
                let (kind, count) = match fault {
                    Fault::MissingSamples { count, .. } => (FaultKind::MissingSample, count),
                    Fault::Repeat { .. } => (FaultKind::BadMessage, 1),
                    Fault::OtherRate { .. } => (FaultKind::MistimedWindow, 1),
                    _ => (FaultKind::Gap, 1),
                };
                intake.log.faults(kind, count, || of_stream(name, fault.to_string()));
            }
        })?;
        if has_waited {
            feed.was_busy_until(intake.now());
        }
        intake.samples.fetch_add(feed.received() - before, Ordering::Relaxed);
        Ok(())
    }

    /// Reports a fault in which `samples` were lost, or an unknown number if that is 0.
    pub fn lose(&mut self, samples: u64, kind: FaultKind, text: impl FnOnce() -> String) {
        self.intake.log.fault(kind, || of_stream(&self.name, text()));
        self.feed.gap(samples);
    }

    /// Says that blocks may have been lost.
    pub fn interrupt(&mut self) {
        self.feed.interrupt();
    }

    pub fn is_silent(&self) -> bool {
        self.feed.is_silent(self.intake.now())
    }
}

/// A message, with the stream that it is about if there may be several.
pub fn of_stream(name: &Name, text: String) -> String {
    match name {
        Some(name) => format!("{}: {text}", quoted(name)),
        None => text,
    }
}
