//! Plays recordings at their own speed, as a sensor would send them.

use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use loadsift::{Dataset, Model, dataset};

use super::Args;
use super::feed::{Intake, Place};
use crate::console::Console;

const SECONDS_PER_BLOCK: f64 = 0.01;

pub struct Replay {
    dataset: Dataset,
    samples_per_second: f64,
}

impl Replay {
    pub fn open(model: &Model, path: &Path, args: &Args, console: &Console) -> Result<Self> {
        let dataset = model.open(&[path.to_owned()], args.reading.options())?;
        console.notices(&dataset.notices);
        Ok(Self { samples_per_second: dataset.sample_rate * args.speed.unwrap_or(1.0), dataset })
    }

    /// Plays each recording in turn. No window spans two.
    pub fn play(&self, intake: &Intake) -> Result<()> {
        let mut feed = intake.feed(None);
        let copy = |_, channels: &[&[f64]]| Ok::<_, dataset::Error>(channels.iter().map(|all| all.to_vec()).collect());
        for (index, recording) in self.dataset.recordings.iter().enumerate() {
            let channels: Vec<Vec<f64>> = self.dataset.map(&[index], copy)?.remove(0);
            let block = (SECONDS_PER_BLOCK * self.samples_per_second).ceil() as usize;
            let block = if feed.takes_recordings() { recording.length } else { block.max(1) };
            let began = Instant::now();
            for start in (0..recording.length).step_by(block) {
                let end = recording.length.min(start.saturating_add(block));
                let due = Duration::try_from_secs_f64(end as f64 / self.samples_per_second).unwrap_or(Duration::MAX);
                thread::sleep(due.saturating_sub(began.elapsed()));
                let samples: Vec<_> = channels.iter().map(|all| &all[start..end]).collect();
                feed.interrupt();
                feed.push_message(&samples, if start == 0 { Place::Unknown } else { Place::Next })
                    .with_context(|| recording.name.clone())?;
            }
        }
        Ok(())
    }
}
