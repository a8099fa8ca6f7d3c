//! A signal above its modes or its wavelet packets.

use loadsift::insight::HilbertSpectrum;
use loadsift::rounded;

use super::signals::{MOST_ROWS, Signal};
use crate::chart::style;
use crate::chart::{Axis, Mark, Panel, Plot, Row};
use crate::page::WIDE;

const PART_HEIGHT: f64 = 60.0;
/// The range of the Hilbert spectrum's colours.
const DECIBELS: f64 = 40.0;
/// Of more packet bands than this, the strongest are drawn as signals.
const MOST_BANDS: usize = 8;
/// Of more than this, neighbours share a bar.
const MOST_BARS: usize = 512;

/// One node of a wavelet packet tree, to be drawn.
#[derive(Clone, Copy, Debug)]
pub struct Packet<'a> {
    /// Its share of the energy of its level.
    pub share: f64,
    /// The part of the signal that it holds.
    pub samples: &'a [f64],
}

/// The name of one of `count` parts, the last of which is the residue.
pub fn part_name(index: usize, count: usize) -> String {
    if index + 1 == count { "residue".to_owned() } else { format!("mode {}", index + 1) }
}

impl Plot {
    /// A signal and its `parts`, which are its modes and then its residue, each beside its spectrum; and below them
    /// the Hilbert spectrum of the modes.
    pub fn modes(signal: &Signal, parts: &[&[f64]]) -> Self {
        let names = (0..parts.len()).map(|index| part_name(index, parts.len()));
        let mut rows = stack(signal, names.zip(parts.iter().copied()).take(MOST_ROWS).collect());
        let modes = &parts[..parts.len().saturating_sub(1)];
        let spectrum = HilbertSpectrum::new(modes, signal.rate()).ok().filter(|_| !modes.is_empty());
        rows.extend(spectrum.map(|spectrum| hilbert_row(signal, &spectrum)));
        Self::new(WIDE, rows).showing(MOST_ROWS, parts.len(), "parts")
    }

    /// A signal and its strongest `packets`, which are in frequency order; and below them the energy of every band.
    pub fn packets(signal: &Signal, packets: &[Packet]) -> Self {
        let edge = |node: usize| signal.rate() / 2.0 * node as f64 / packets.len() as f64;
        let mut strongest: Vec<usize> = (0..packets.len()).collect();
        strongest.sort_by(|&a, &b| packets[b].share.total_cmp(&packets[a].share));
        strongest.truncate(MOST_BANDS);
        strongest.sort_unstable();
        let unit = if signal.sample_rate.is_some() { "Hz" } else { "cycles per sample" };
        let part = |node: usize| {
            let (low, high, share) =
                (rounded(edge(node)), rounded(edge(node + 1)), rounded(100.0 * packets[node].share));
            (format!("{low} to {high} {unit}, {share}% of the energy"), packets[node].samples)
        };
        let mut rows = stack(signal, strongest.into_iter().map(part).collect());

        let merged = packets.len().div_ceil(MOST_BARS).max(1);
        let bar = |(at, few): (usize, &[Packet])| {
            let (low, high) = (edge(at * merged), edge(at * merged + few.len()));
            let gap = if packets.len() <= 64 { 0.06 * (high - low) } else { 0.0 };
            Mark::Area {
                x: (low + gap, high - gap),
                y: (0.0, few.iter().map(|one| one.share).sum()),
                colour: style::BLUE,
            }
        };
        // The scale is logarithmic, since a signal's mean often puts nearly all of its energy in the first band.
        let x = signal.frequency_axis(edge(packets.len()));
        let energies =
            Panel::new(x, Axis::logarithmic("share of the energy"), packets.chunks(merged).enumerate().map(bar));
        rows.push(Row::of(140.0, energies.titled("energy in each band")));
        Self::new(WIDE, rows).showing(MOST_BANDS, packets.len(), "bands as signals, the strongest")
    }
}

fn stack(signal: &Signal, parts: Vec<(String, &[f64])>) -> Vec<Row> {
    let mut rows = vec![signal.row(1.4 * PART_HEIGHT, style::INK, parts.is_empty())];
    for (index, (name, samples)) in parts.iter().enumerate() {
        let mut row = Signal { name, samples, ..*signal }.row(PART_HEIGHT, style::BLUE, index + 1 == parts.len());
        row.panels[1].1.title.clear();
        rows.push(row);
    }
    rows
}

fn hilbert_row(signal: &Signal, spectrum: &HilbertSpectrum) -> Row {
    let greatest = spectrum.energies.iter().flatten().copied().fold(f64::MIN_POSITIVE, f64::max);
    let (start, end) = (signal.time(0), signal.time(signal.samples.len()));
    let time = |at: usize| start + (end - start) * at as f64 / spectrum.energies.len() as f64;
    let mut marks = vec![Mark::Area { x: (start, end), y: (0.0, spectrum.top_hz), colour: style::heat(0.0) }];
    for (at, bands) in spectrum.energies.iter().enumerate() {
        let hz = |band: usize| spectrum.top_hz * band as f64 / bands.len() as f64;
        let cells = bands.iter().map(|energy| 1.0 + 10.0 * (energy / greatest).log10() / DECIBELS).enumerate();
        marks.extend(cells.filter(|(_, level)| *level > 0.0).map(|(band, level)| Mark::Area {
            x: (time(at), time(at + 1)),
            y: (hz(band), hz(band + 1)),
            colour: style::heat(level),
        }));
    }
    let map = Panel::new(signal.time_axis(), signal.frequency_axis(spectrum.top_hz), marks).titled("Hilbert spectrum");
    Row {
        height: 220.0,
        panels: vec![(0.88, map), (0.12, Panel::colour_bar("energy (dB from the peak)", -DECIBELS, 0.0))],
    }
}
