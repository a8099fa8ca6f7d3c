//! A window of each kind of recording, and how one of them is denoised.

use std::ops::Range;

use loadsift_data::{Dataset, Recording};
use loadsift_runtime::features::mean_row;
use loadsift_runtime::{About, Windowing};
use loadsift_signal::features::Denoiser;
use loadsift_signal::spectrum::welch;

use super::kinds::Kinds;
use super::trace::Trace;
use crate::error::{Error, Result};

/// A kind's mean spectrum is of so many recordings, and of at most so many segments of each, of at most this length.
const SPECTRA: usize = 8;
const MOST_SEGMENTS: usize = 32;
const LONGEST_SEGMENT: usize = 1024;

/// One channel of one window of each kind.
#[derive(Clone, Debug)]
pub struct Samples {
    /// The kinds.
    pub kinds: Kinds,
    /// The channel's name.
    pub channel: String,
    /// Its unit, if the files give one.
    pub unit: Option<String>,
    /// One for each kind.
    pub windows: Vec<Sample>,
    /// For each kind, the mean power spectral density of a few recordings. Only a model's samples have these.
    pub mean_spectra: Vec<Trace>,
    channel_index: usize,
}

/// One window.
#[derive(Clone, Debug)]
pub struct Sample {
    /// The name of its recording.
    pub recording: String,
    /// Its values, against seconds from its start.
    pub signal: Trace,
    /// Its power spectral density, against Hz.
    pub spectrum: Trace,
    place: (usize, Range<usize>),
}

/// One window before and after denoising.
#[derive(Clone, Debug)]
pub struct Denoising {
    /// Its index in [`Samples::windows`].
    pub sample: usize,
    /// Its modes, fastest first, and then its residue.
    pub parts: Vec<Part>,
    /// The window as recorded.
    pub before: Trace,
    /// The sum of the parts that were kept, at the window's mean.
    pub after: Trace,
}

/// A mode or the residue, and the verdict on it.
#[derive(Clone, Debug)]
pub struct Part {
    /// Its values, against seconds.
    pub signal: Trace,
    /// Its correlation with the window.
    pub correlation: f64,
    /// Its share of the window's variance.
    pub variance_share: f64,
    /// Whether it was kept.
    pub kept: bool,
}

/// The index of the channel that a model relies on most.
pub fn main_channel(about: &About) -> usize {
    let shares = about.account.channels.iter().take(about.channels.len()).enumerate().rev();
    shares.max_by(|a, b| a.1.share.total_cmp(&b.1.share)).map_or(0, |(channel, _)| channel)
}

impl Samples {
    /// The first channel of one whole recording of each kind.
    pub fn of(dataset: &Dataset) -> Result<Self> {
        Self::new(dataset, 0, None)
    }

    /// Windows as a model takes them, in the channel that it relies on most.
    pub fn for_model(dataset: &Dataset, about: &About) -> Result<Self> {
        let samples = Self::new(dataset, main_channel(about), Some(about.window))?;
        let (rate, segment) = (dataset.sample_rate, about.window.shortest().clamp(2, LONGEST_SEGMENT));
        let mean_spectrum = |recordings: &Vec<usize>| {
            let span = |&index: &usize| {
                let Recording { length, clock, .. } = &dataset.recordings[index];
                let longest = clock.stretches(*length).max_by_key(Range::len).unwrap_or_default();
                (index, longest.start..longest.end.min(longest.start + MOST_SEGMENTS * segment))
            };
            let mut densities =
                dataset.map_spans(&recordings.iter().map(span).collect::<Vec<_>>(), |_, channels| {
                    let signal = channels[samples.channel_index];
                    Ok::<_, Error>(if signal.len() < segment { Vec::new() } else { welch(signal, rate, segment)? })
                })?;
            densities.retain(|density| !density.is_empty());
            let (mean, step) = (mean_row(densities.iter().map(|density| &density[1..])), rate / segment as f64);
            Ok(Trace::new(&mean, step, step))
        };
        let mean_spectra = samples.kinds.examples(SPECTRA).iter().map(mean_spectrum).collect::<Result<_>>()?;
        Ok(Self { mean_spectra, ..samples })
    }

    fn new(dataset: &Dataset, channel: usize, windowing: Option<Windowing>) -> Result<Self> {
        let (kinds, rate) = (Kinds::of(dataset), dataset.sample_rate);
        let middle = |index: usize| {
            let Recording { length, clock, .. } = &dataset.recordings[index];
            let spans = windowing.and_then(|windowing| windowing.spans(*length, clock).ok());
            (index, spans.map_or(0..*length, |spans| spans[spans.len() / 2].clone()))
        };
        let spans: Vec<_> = kinds.examples(1).concat().into_iter().map(middle).collect();
        let windows = dataset.map_spans(&spans, |place, channels| {
            let ((recording, span), window) = (spans[place].clone(), channels[channel]);
            Ok::<_, Error>(Sample {
                recording: dataset.recordings[recording].name.clone(),
                signal: Trace::new(window, 0.0, 1.0 / rate),
                spectrum: Trace::power_spectrum(window, rate)?,
                place: (recording, span),
            })
        })?;
        let (name, unit) = (dataset.channels[channel].clone(), dataset.units[channel].clone());
        Ok(Self { kinds, channel: name, unit, windows, mean_spectra: Vec::new(), channel_index: channel })
    }
}

impl Denoising {
    pub(super) fn new(dataset: &Dataset, samples: &Samples, denoiser: &Denoiser) -> Result<Self> {
        let sample = 0;
        let (recording, span) = &samples.windows[sample].place;
        let trace = |values: &[f64]| Trace::new(values, 0.0, 1.0 / dataset.sample_rate);
        let mut found = dataset.map_spans(&[(*recording, span.clone())], |_, channels| {
            let window = channels[samples.channel_index];
            let denoised = denoiser.apply(window)?;
            let parts = denoised.parts.iter().map(|part| Part {
                signal: trace(&part.samples),
                correlation: part.correlation,
                variance_share: part.variance_share,
                kept: part.kept,
            });
            Ok::<_, Error>(Self {
                sample,
                parts: parts.collect(),
                before: trace(window),
                after: trace(&denoised.rebuilt),
            })
        })?;
        Ok(found.remove(0))
    }
}
