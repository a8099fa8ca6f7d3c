//! The verdicts on each window, drawn above the signal.

use anyhow::Result;
use loadsift::About;
use loadsift::insight::main_channel;
use loadsift_report::{Judged, Plot, Signal};

use super::Outcome;

/// The most recordings in a plot.
pub const MOST_DRAWN: usize = 6;

pub fn draw(about: &About, Outcome { predicted, drawn, simulated, .. }: &Outcome) -> Result<Plot> {
    let (channel, mut channels) = (main_channel(about), Vec::new());
    for dataset in drawn {
        let first: Vec<usize> = (0..dataset.recordings.len().min(MOST_DRAWN - channels.len())).collect();
        channels.extend(dataset.map(&first, |_, all| anyhow::Ok((all[channel].to_vec(), &dataset.units[channel])))?);
    }
    let judged = predicted.iter().zip(&channels).map(|((recording, prediction), (samples, unit))| {
        let (name, unit, sample_rate) = (&about.channels[channel], unit.as_deref(), Some(about.sample_rate));
        let signal = Signal { name, unit, sample_rate, start: recording.start, samples };
        Judged { name: &recording.name, signal, prediction }
    });
    Ok(Plot::verdicts(about, &judged.collect::<Vec<_>>(), predicted.len()).simulated(*simulated))
}
