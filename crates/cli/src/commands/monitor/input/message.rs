//! A block of samples that its sender marked off: a line of JSON, or an MQTT message.

use loadsift::live::{Block, Place, Stamps};

use crate::commands::monitor::intake::Inlet;

/// The most bytes in a line or a message.
pub const MOST_BYTES: usize = 8 << 20;

/// Refuses a line or a message that is past the limit.
pub fn check_size(bytes: &[u8]) -> Result<(), String> {
    if bytes.len() > MOST_BYTES {
        return Err(format!("it has {} bytes, and the limit is {} MiB", bytes.len(), MOST_BYTES >> 20));
    }
    Ok(())
}

pub struct Message {
    /// For each of the model's channels.
    pub channels: Vec<Vec<f64>>,
    /// The time of each sample, and the seconds in its unit where that is known.
    pub stamps: Option<(Vec<f64>, Option<f64>)>,
    pub place: Place,
}

impl Message {
    pub fn of(channels: Vec<Vec<f64>>) -> Self {
        Self { channels, stamps: None, place: Place::Unknown }
    }

    /// If it `is_whole`, it is one window.
    pub fn push(&self, inlet: &mut Inlet, is_whole: bool) -> loadsift::runtime::Result<()> {
        let channels: Vec<&[f64]> = self.channels.iter().map(Vec::as_slice).collect();
        let stamps = self.stamps.as_ref().map(|(values, seconds)| Stamps::new(values, *seconds));
        inlet.push(Block { channels: &channels, stamps, place: self.place, is_whole })
    }
}
