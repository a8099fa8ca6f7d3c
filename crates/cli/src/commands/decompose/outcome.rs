//! The parts of a signal: as a file, a plot or a table.

use std::path::Path;

use anyhow::Result;
use clap::ValueEnum;
use loadsift::formats::{CsvWriter, write_atomically, write_npy};
use loadsift::signal::decompose::summarise;
use loadsift::{Dataset, rounded};
use loadsift_report::{Packet, Plot, Signal};
use serde::Serialize;

use super::method::{MethodName, Splitter};
use crate::show;

/// What was found. Frequencies are in Hz, or in cycles per sample where the rate is unknown.
#[derive(Serialize)]
pub struct Outcome {
    pub method: MethodName,
    pub channel: String,
    pub sample_rate: Option<f64>,
    pub length: usize,
    pub parts: Vec<Part>,
}

#[derive(Default, Serialize)]
pub struct Part {
    name: String,
    mean_frequency: f64,
    energy_share: f64,
    correlation: f64,
    /// Of a VMD mode.
    #[serde(skip_serializing_if = "Option::is_none")]
    centre: Option<f64>,
    /// Of a packet.
    #[serde(skip_serializing_if = "Option::is_none")]
    band: Option<(f64, f64)>,
    #[serde(skip)]
    samples: Vec<f64>,
}

impl Splitter {
    pub fn split(&self, signal: &[f64], rate: f64) -> Result<Vec<Part>> {
        let mut parts: Vec<Part> = match self {
            Self::Adaptive(plan) => {
                let found = plan.decompose(signal)?;
                let part = |(index, samples): (usize, &[f64])| Part {
                    name: if index < found.modes().len() { format!("mode{}", index + 1) } else { "residue".to_owned() },
                    centre: found.centres().get(index).map(|centre| centre * rate),
                    samples: samples.to_vec(),
                    ..Part::default()
                };
                found.parts().enumerate().map(part).collect()
            }
            Self::Packets(tree) => {
                let part = |(node, samples)| {
                    let band = Some(tree.band_hz(node, rate));
                    Part { name: format!("packet{}", node + 1), band, samples, ..Part::default() }
                };
                tree.parts(signal)?.into_iter().enumerate().map(part).collect()
            }
        };
        let summaries = summarise(signal, &parts.iter().map(|part| &part.samples[..]).collect::<Vec<_>>())?;
        for (part, summary) in parts.iter_mut().zip(summaries) {
            part.mean_frequency = summary.mean_frequency * rate;
            (part.energy_share, part.correlation) = (summary.energy_share, summary.correlation);
        }
        Ok(parts)
    }
}

impl Outcome {
    pub fn write(&self, path: &Path) -> Result<()> {
        Ok(write_atomically(path, |out| {
            if path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("npy")) {
                let values = self.parts.iter().flat_map(|part| &part.samples).copied();
                return write_npy(out, &[self.parts.len(), self.length], values);
            }
            let mut csv = CsvWriter::new(out);
            csv.row(self.parts.iter().map(|part| &part.name))?;
            (0..self.length).try_for_each(|index| csv.row(self.parts.iter().map(|part| part.samples[index])))
        })?)
    }

    pub fn draw(&self, dataset: &Dataset) -> Result<Plot> {
        let draw = |_, channels: &[&[f64]]| {
            let (name, unit) = (&self.channel, dataset.units[0].as_deref());
            let signal = Signal { name, unit, sample_rate: self.sample_rate, start: 0, samples: channels[0] };
            let parts = self.parts.iter();
            anyhow::Ok(if self.method == MethodName::Packets {
                let packets = parts.map(|part| Packet { share: part.energy_share, samples: &part.samples });
                Plot::packets(&signal, &packets.collect::<Vec<_>>())
            } else {
                Plot::modes(&signal, &parts.map(|part| &part.samples[..]).collect::<Vec<_>>())
            })
        };
        let method = match self.method.to_possible_value().filter(|_| self.method != MethodName::Packets) {
            Some(method) => method.get_name().to_uppercase(),
            None => "Wavelet packets".to_owned(),
        };
        Ok(dataset.map(&[0], draw)?.remove(0).titled(format!("{method} of {}", dataset.recordings[0].name)))
    }

    pub fn table(&self) -> String {
        let unit = if self.sample_rate.is_some() { "Hz" } else { "cycles/sample" };
        let (frequency, band) = (format!("mean frequency ({unit})"), format!("band ({unit})"));
        let mut header = vec!["part", &frequency, "energy share", "correlation"];
        header.extend((self.method == MethodName::Packets).then_some(&*band));
        let row = |part: &Part| {
            let (share, correlation) =
                (format!("{:.2}%", 100.0 * part.energy_share), format!("{:.3}", part.correlation));
            let band = part.band.map(|(low, high)| format!("{} to {}", rounded(low), rounded(high)));
            [part.name.clone(), rounded(part.mean_frequency), share, correlation].into_iter().chain(band)
        };
        show::table(&header, self.parts.iter().map(row))
    }
}
