//! Raw little-endian samples, with the model's channels interleaved in its order.

use std::io::Read;

use anyhow::Result;

use super::lines::{READ_BYTES, read_some};
use super::message::Message;
use crate::commands::monitor::args::Format;
use crate::commands::monitor::intake::{Inlet, Intake};
use crate::commands::monitor::log::FaultKind;

pub struct Raw {
    format: Format,
    channels: usize,
    scale: f64,
}

impl Raw {
    pub fn of(intake: &Intake) -> Option<Self> {
        let format = intake.format.filter(|format| format.is_raw())?;
        Some(Self { format, channels: intake.gate().channels.len(), scale: intake.scale })
    }

    pub fn decode(&self, bytes: &[u8]) -> Result<Message, String> {
        let step = self.bytes_per_step();
        if !bytes.len().is_multiple_of(step) {
            return Err(format!("it has {} bytes, but each sample of all channels takes {step}", bytes.len()));
        }
        let channels = match self.format {
            Format::I16 => self.split(bytes, |value| i16::from_le_bytes(value).into()),
            Format::F32 => self.split(bytes, |value| f32::from_le_bytes(value).into()),
            _ => self.split(bytes, f64::from_le_bytes),
        };
        Ok(Message::of(channels))
    }

    pub fn read(&self, mut input: impl Read, inlet: &mut Inlet) -> Result<()> {
        let (mut scratch, mut held) = (vec![0; READ_BYTES], Vec::new());
        while let new @ [_, ..] = read_some(&mut input, &mut scratch)? {
            held.extend(new);
            let whole = held.len() - held.len() % self.bytes_per_step();
            self.decode(&held[..whole]).map_err(anyhow::Error::msg)?.push(inlet, false)?;
            held.drain(..whole);
        }
        if let Err(cause) = self.decode(&held) {
            inlet.lose(0, FaultKind::MissingSample, || format!("the last sample is cut short: {cause}"));
        }
        Ok(())
    }

    fn bytes_per_step(&self) -> usize {
        self.channels
            * match self.format {
                Format::I16 => size_of::<i16>(),
                Format::F32 => size_of::<f32>(),
                _ => size_of::<f64>(),
            }
    }

    fn split<const N: usize>(&self, bytes: &[u8], value: impl Fn([u8; N]) -> f64) -> Vec<Vec<f64>> {
        let steps = || bytes.as_chunks().0.chunks_exact(self.channels);
        (0..self.channels).map(|channel| steps().map(|step| self.scale * value(step[channel])).collect()).collect()
    }
}
