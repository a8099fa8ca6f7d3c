//! What lies between a stream as it is sent and the windows that its model takes: another rate, and conditions that
//! the user gave.

use loadsift_conventions::clock::same_rate;

use super::cutter::Frame;
use super::hold::Holder;
use super::settings::Settings;
use crate::about::About;
use crate::condition::{Levels, Request};
use crate::error::{Error, Result};
use crate::gate::Gate;
use crate::window::Windowing;

#[derive(Clone, Debug)]
pub(super) struct Adapter {
    /// What the stream must hold: the model's channels, and the conditions that were not given.
    pub gate: Gate,
    /// The rate of the stream, and a window at that rate.
    pub rate: f64,
    pub window: Windowing,
    signals: usize,
    model_rate: f64,
    model_window: Windowing,
    /// For each condition, its value if that was given.
    given: Vec<Option<f64>>,
}

impl Adapter {
    pub fn new(about: &About, settings: &Settings) -> Result<Self> {
        let mut gate = about.gate();
        let rate = settings.sample_rate.filter(|&rate| !settings.is_prepared && !same_rate(rate, about.sample_rate));
        let rate = rate.unwrap_or(about.sample_rate);
        if !about.resamples {
            gate.check_rate(rate)?;
        }
        let window = about.window.scaled(rate / about.sample_rate);
        // A rate that cannot be converted is refused now, and not with each window.
        loadsift_signal::resample(&[0.0], rate, about.sample_rate)?;
        gate.sample_rate = Some(rate);

        let mut given = Vec::new();
        for (condition, request) in
            about.conditions.iter().zip(Request::for_model(&about.conditions, &settings.conditions)?)
        {
            let value = request.value.filter(|_| !settings.is_prepared);
            if value.is_none() {
                if matches!(condition.levels, Levels::Categories(_)) && !settings.is_prepared {
                    return Err(Error::MissingCondition(request.name));
                }
                gate.channels.push(request.name);
                gate.units.push(None);
                gate.conditions += 1;
            }
            given.push(value.map(|text| condition.value_of(&text, text.parse().ok())).transpose()?);
        }
        let (signals, model_rate, model_window) = (about.channels.len(), about.sample_rate, about.window);
        Ok(Self { gate, rate, window, signals, model_rate, model_window, given })
    }

    /// A condition holds for as long as no other value comes.
    pub fn holder(&self, about: &About) -> Holder {
        let step = |place: usize| match place < self.signals {
            true => about.slower_rates.get(place).copied().flatten().map(|rate| self.rate / rate),
            false => Some(f64::INFINITY),
        };
        Holder::new((0..self.gate.channels.len()).map(step))
    }

    /// A number of the model's samples in those of the stream.
    pub fn in_stream_samples(&self, samples: usize) -> usize {
        ((samples as f64 * self.rate / self.model_rate).round() as usize).max(1)
    }

    /// A window of the stream as the model takes it. It keeps its place in the stream.
    pub fn convert(&self, mut frame: Frame) -> Result<Frame> {
        let conditions = frame.channels.split_off(self.signals);
        if self.rate != self.model_rate {
            for samples in &mut frame.channels {
                *samples = loadsift_signal::convert_rate(samples, self.rate, self.model_rate)?;
                if let Windowing::Fixed { length } = self.model_window {
                    samples.resize(length, samples[samples.len() - 1]);
                }
            }
        }
        let (length, mut sent) = (frame.channels[0].len(), conditions.into_iter());
        let stretched = |own: Vec<f64>| (0..length).map(|sample| own[sample * own.len() / length]).collect();
        let condition =
            |given: &Option<f64>| given.map(|value| vec![value; length]).or_else(|| sent.next().map(stretched));
        frame.channels.extend(self.given.iter().filter_map(condition));
        Ok(frame)
    }
}
