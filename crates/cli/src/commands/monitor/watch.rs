//! The judging side: from queued windows to verdicts and states, and to "no signal" when they stop coming.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use anyhow::Result;
use loadsift::live::{Debouncer, State};
use loadsift::{Model, Verdict};
use rayon::prelude::*;

use super::intake::{Intake, of_stream};
use super::line::{Event, Line};
use super::log::FaultKind;
use super::mqtt::Link;
use super::queue::{Job, Name};
use super::screen::Screen;
use super::stop::Stop;
use crate::show::counted;

/// How often silence, signals and the broker are looked at.
const TICK: Duration = Duration::from_millis(50);
/// Waiting windows are judged in batches of about this much work, which keeps the threads busy and verdicts prompt.
const BATCH_TIME: Duration = Duration::from_millis(10);
const OVERLOAD_TOLD_EVERY: Duration = Duration::from_secs(1);

pub struct Watch<'a> {
    model: &'a Model,
    intake: &'a Intake,
    screen: Screen<'a>,
    fresh: Debouncer,
    /// The streams that have given a window lately.
    streams: BTreeMap<Name, Debouncer>,
    windows: u64,
}

impl<'a> Watch<'a> {
    pub fn new(model: &'a Model, intake: &'a Intake, screen: Screen<'a>) -> Result<Self> {
        let fresh = Debouncer::new(model.about(), &intake.settings)?;
        Ok(Self { model, intake, screen, fresh, streams: BTreeMap::new(), windows: 0 })
    }

    /// Goes on until the input ends, the output closes or a signal comes.
    pub fn run(&mut self, stop: &Stop, mut link: Option<&mut Link>) -> Result<()> {
        let (queue, threads) = (&self.intake.queue, rayon::current_num_threads());
        let (mut batch, mut overload_told) = (threads, Instant::now());
        let mut first_awaited = Some(Instant::now());
        while !stop.is_asked() {
            let jobs = queue.take(batch, TICK);
            let began = Instant::now();
            let verdicts: Vec<_> = jobs.par_iter().map(|job| job.frame.judge(self.model)).collect();
            if !jobs.is_empty() {
                let rounds = jobs.len().div_ceil(threads) as f64 * BATCH_TIME.div_duration_f64(began.elapsed());
                batch = threads * (rounds as usize).clamp(1, 1024);
                first_awaited = None;
            }
            for (job, verdict) in jobs.into_iter().zip(verdicts) {
                self.follow(job, verdict, link.as_deref_mut())?;
            }
            self.notice_silence(link.as_deref_mut())?;
            if let Some(since) = first_awaited.take_if(|since| since.elapsed() > self.intake.timeout) {
                self.intake.log.notice(format!("no signal: no whole window in {} s", since.elapsed().as_secs()));
            }
            if overload_told.elapsed() > OVERLOAD_TOLD_EVERY {
                overload_told = Instant::now();
                self.count_dropped();
            }
            link.iter_mut().for_each(|link| link.attend());
            self.screen.flush(&self.intake.log)?;
            if let Some(outcome) = queue.take_end() {
                return outcome;
            }
        }
        Ok(())
    }

    /// Whether there was input, but none that the model could take.
    pub fn was_all_refused(&self) -> bool {
        let (log, samples) = (&self.intake.log, self.intake.samples.load(Ordering::Relaxed));
        let refused = log.count(FaultKind::BadLine) + log.count(FaultKind::BadMessage);
        self.windows == 0 && (log.count(FaultKind::MistimedWindow) > 0 || (samples == 0 && refused > 0))
    }

    /// Tells what is still untold, and the totals unless a failure came before any window.
    pub fn summarise(mut self, ended_well: bool) -> std::io::Result<()> {
        self.count_dropped();
        let (samples, window) = (self.intake.samples.load(Ordering::Relaxed), self.model.about().window.length());
        if self.was_all_refused() {
            self.intake.log.notice("no verdict: all of the input was refused");
        } else if self.windows == 0 && ended_well {
            self.intake.log.notice(format!("no verdict: the model needs {window} samples in a row"));
        }
        let written = self.screen.close(&self.intake.log);
        if self.windows > 0 || ended_well {
            self.screen.summary(self.windows, samples, &self.intake.log);
        }
        written
    }

    fn follow(&mut self, job: Job, verdict: loadsift::runtime::Result<Verdict>, link: Option<&mut Link>) -> Result<()> {
        let Job { stream: name, frame, arrived, dropped } = job;
        let verdict = match verdict {
            Ok(verdict) => verdict,
            Err(error) => {
                let text = || of_stream(&name, format!("the window at sample {}: {error}", frame.start));
                self.intake.log.fault(FaultKind::FailedWindow, text);
                return Ok(());
            }
        };
        let (heard, debouncer) =
            (Instant::now(), self.streams.entry(name.clone()).or_insert_with(|| self.fresh.clone()));
        let update = debouncer.follow(&frame, verdict, self.intake.now());
        self.windows += 1;
        self.screen.signal(frame);
        let latency_ms = (heard - arrived).as_micros() as f64 / 1000.0;
        self.tell(&name, Event::Window { update, latency_ms, dropped }, link)
    }

    fn notice_silence(&mut self, mut link: Option<&mut Link>) -> Result<()> {
        let (queue, now) = (&self.intake.queue, self.intake.now());
        let is_silent = |name: &Name, stream: &mut Debouncer| stream.silent_from(now).is_some() && !queue.holds(name);
        for (name, stream) in self.streams.extract_if(.., is_silent).collect::<Vec<_>>() {
            if let Some(position) = stream.silent_from(now).filter(|_| *stream.state() != State::NoSignal) {
                self.tell(&name, Event::silence(position), link.as_deref_mut())?;
            }
        }
        Ok(())
    }

    fn tell(&mut self, name: &Name, event: Event, link: Option<&mut Link>) -> Result<()> {
        let line = Line { stream: name.as_deref(), event, simulated: self.model.about().simulated };
        link.map_or(Ok(()), |link| link.publish(&line))?;
        Ok(self.screen.show(&line)?)
    }

    fn count_dropped(&self) {
        let dropped = self.intake.queue.take_dropped();
        if dropped > 0 {
            let text = || format!("overloaded: dropped {}, oldest first", counted(dropped as usize, "window"));
            self.intake.log.faults(FaultKind::DroppedWindow, dropped, text);
        }
    }
}
