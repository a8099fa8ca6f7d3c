//! Plays recordings at their own speed, as a sensor would send them.

use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use loadsift::live::{Block, blocks_of};
use loadsift::{Dataset, Model, dataset};

use super::args::Args;
use super::intake::Intake;
use crate::console::Console;

const SECONDS_PER_BLOCK: f64 = 0.01;

pub struct Replay {
    dataset: Dataset,
    samples_per_second: f64,
}

impl Replay {
    pub fn open(model: &Model, path: &Path, args: &Args, console: &Console) -> Result<Self> {
        let dataset = Dataset::unlabelled(&[path.to_owned()], &args.reading.options().for_model(model.about()))?;
        console.notices(&dataset.notices);
        for recording in &dataset.recordings {
            model.check_clock(recording.length, &recording.clock).with_context(|| recording.name.clone())?;
        }
        Ok(Self { samples_per_second: dataset.sample_rate * args.speed.unwrap_or(1.0), dataset })
    }

    /// Plays each recording in turn. No window spans two, or a gap in one.
    pub fn play(&self, intake: &Intake) -> Result<()> {
        let mut inlet = intake.inlet(None);
        let copy = |_, channels: &[&[f64]]| Ok::<_, dataset::Error>(channels.iter().map(|all| all.to_vec()).collect());
        for (index, recording) in self.dataset.recordings.iter().enumerate() {
            let channels: Vec<Vec<f64>> = self.dataset.map(&[index], copy)?.remove(0);
            let block = if intake.takes_recordings {
                usize::MAX
            } else {
                (SECONDS_PER_BLOCK * self.samples_per_second).ceil() as usize
            };
            let began = Instant::now();
            let channels: Vec<&[f64]> = channels.iter().map(Vec::as_slice).collect();
            let play = |start: usize, block: Block| {
                let due =
                    Duration::try_from_secs_f64((start + block.channels[0].len()) as f64 / self.samples_per_second);
                thread::sleep(due.unwrap_or(Duration::MAX).saturating_sub(began.elapsed()));
                inlet.push(Block { is_whole: intake.takes_recordings, ..block })
            };
            blocks_of(&channels, &recording.clock, block, play).with_context(|| recording.name.clone())?;
        }
        Ok(())
    }
}
