//! Signals beside their spectra.

use loadsift::formats::Channel;
use loadsift::insight::{Samples, Trace};

use super::keys;
use crate::chart::style::{self, Colour};
use crate::chart::{Axis, Mark, Panel, Plot, Row, extent};
use crate::page::WIDE;

/// The most signals in one plot.
pub(super) const MOST_ROWS: usize = 32;

/// One channel, to be drawn.
#[derive(Clone, Copy, Debug)]
pub struct Signal<'a> {
    /// Its name.
    pub name: &'a str,
    /// Its unit, if known.
    pub unit: Option<&'a str>,
    /// Its sample rate in Hz. Without one, time is counted in samples.
    pub sample_rate: Option<f64>,
    /// The place of its first sample within its file.
    pub start: usize,
    /// Its values.
    pub samples: &'a [f64],
}

impl<'a> From<&'a Channel> for Signal<'a> {
    fn from(Channel { name, unit, sample_rate, samples, .. }: &'a Channel) -> Self {
        Self { name, unit: unit.as_deref(), sample_rate: *sample_rate, start: 0, samples }
    }
}

impl Signal<'_> {
    pub(super) fn rate(&self) -> f64 {
        self.sample_rate.unwrap_or(1.0)
    }

    /// The time of one of its samples.
    pub(super) fn time(&self, sample: usize) -> f64 {
        (self.start + sample) as f64 / self.rate()
    }

    pub(super) fn time_axis(&self) -> Axis {
        let label = if self.sample_rate.is_some() { "time (s)" } else { "sample" };
        Axis::linear(label).spanning(self.time(0), self.time(self.samples.len()))
    }

    /// From 0 to `top`.
    pub(super) fn frequency_axis(&self, top: f64) -> Axis {
        Axis::linear(if self.sample_rate.is_some() { "frequency (Hz)" } else { "cycles per sample" }).spanning(0.0, top)
    }

    pub(super) fn waveform(&self, colour: Colour, is_last: bool) -> Panel {
        let trace = Mark::trace(&Trace::new(self.samples, self.time(0), 1.0 / self.rate()), colour);
        let y = Axis::linear(self.unit.unwrap_or_default());
        Panel::new(self.time_axis().labelled_if(is_last), y, [trace]).titled(self.name)
    }

    /// Its waveform and its amplitude spectrum. The last row of a stack labels the axes for all.
    pub(super) fn row(&self, height: f64, colour: Colour, is_last: bool) -> Row {
        let spectrum = Trace::amplitude_spectrum(self.samples, self.rate());
        let x = self.frequency_axis(self.rate() / 2.0).labelled_if(is_last);
        let marks = spectrum.iter().map(|trace| Mark::trace(trace, colour));
        let title = if spectrum.is_ok() { "amplitude spectrum" } else { "no spectrum: values are missing" };
        let spectrum = Panel::new(x, Axis::linear(self.unit.unwrap_or_default()).including([0.0]), marks).titled(title);
        Row { height, panels: vec![(0.62, self.waveform(colour, is_last)), (0.38, spectrum)] }
    }
}

impl Plot {
    /// Each of the first 32 channels beside its amplitude spectrum.
    pub fn signals(channels: &[Signal]) -> Self {
        let height = if channels.len() > 3 { 80.0 } else { 160.0 };
        let rows = channels.iter().take(MOST_ROWS).map(|channel| channel.row(height, style::BLUE, true));
        Self::new(WIDE, rows.collect()).showing(MOST_ROWS, channels.len(), "channels")
    }

    /// A recording of each class beside its power spectrum.
    pub fn samples(samples: &Samples) -> Self {
        let row =
            |[signal, spectrum]: [Panel; 2]| Row { height: 100.0, panels: vec![(0.58, signal), (0.42, spectrum)] };
        let (rows, shown) = (sample_panels(samples).map(row).collect(), samples.windows.len());
        Self::new(WIDE, rows).titled(&samples.channel).showing(shown, shown + samples.kinds.left_out, "classes")
    }
}

/// An axis from 0 to the end of `trace`.
pub fn along(label: &str, trace: &Trace) -> Axis {
    Axis::linear(label).spanning(0.0, trace.points.last().map_or(0.0, |(place, _)| *place))
}

/// The waveform and the spectrum of each sample.
pub fn sample_panels(samples: &Samples) -> impl Iterator<Item = [Panel; 2]> {
    let densities = samples.windows.iter().flat_map(|sample| &sample.spectrum.points).map(|(_, density)| *density);
    let (least, greatest) = extent(densities.filter(|density| *density > 0.0)).unwrap_or_default();
    let unit = samples.unit.as_deref();
    let density = density_axis(unit);
    samples.windows.iter().zip(keys(&samples.kinds)).map(move |(sample, key)| {
        let panel = |x, y, trace| Panel::new(along(x, trace), y, [Mark::trace(trace, key.colour)]).titled(&key.name);
        [
            panel("time (s)", Axis::linear(unit.unwrap_or(&samples.channel)), &sample.signal).noting(&sample.recording),
            panel("frequency (Hz)", density.clone().including([least, greatest]), &sample.spectrum).noting("spectrum"),
        ]
    })
}

/// The mean spectrum of each kind, on one pair of axes.
pub fn overlaid_spectra(samples: &Samples) -> Panel {
    let marks =
        samples.mean_spectra.iter().zip(keys(&samples.kinds)).map(|(trace, key)| Mark::trace(trace, key.colour));
    let x = along("frequency (Hz)", samples.mean_spectra.first().unwrap_or(&Trace::default()));
    Panel::new(x, density_axis(samples.unit.as_deref()), marks).titled(&samples.channel)
}

fn density_axis(unit: Option<&str>) -> Axis {
    Axis::logarithmic(&unit.map_or("power / Hz".to_owned(), |unit| format!("({unit})²/Hz")))
}
