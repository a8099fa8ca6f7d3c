//! The vertical acceleration of a probability screen, and the share of fine grains that it passes.
//!
//! Too weak a shake leaves the bed packed, so that fine grains never reach the mesh. Too strong a shake throws them
//! off the end in a few hops. The efficiency peaks in between.

use std::f64::consts::TAU;

use super::dynamics::{Chance, Resonance, Wander};
use super::{Rig, Run, Target, run_length};
use crate::Result;

const SAMPLE_RATE: f64 = 1000.0;
const AMPLITUDES_MM: [f64; 5] = [3.0, 4.0, 5.0, 6.0, 7.0];
const FREQUENCIES_HZ: [f64; 6] = [15.0, 20.0, 25.0, 30.0, 35.0, 40.0];
const GRAVITY: f64 = 9.81;
const APERTURE_MM: f64 = 1.0;
const GRAIN_MM: f64 = 0.6;
const WIRE_MM: f64 = 0.5;
/// The length of mesh that a grain crosses, over all decks, and its slope.
const PATH_METRES: f64 = 2.1;
const SLOPE_DEGREES: f64 = 25.0;
/// The stroke, and the acceleration beyond 1 g, that each loosen all but 1/e of a bed at the usual feed.
const LOOSENING_STROKE_MM: f64 = 1.5;
const LOOSENING_THROW: f64 = 3.0;
const SENSOR_NOISE: f64 = 1.0;

/// The size of the simulated screen data set.
#[derive(Clone, Debug, PartialEq)]
pub struct Screen {
    /// Runs in each of the 30 states.
    pub runs: usize,
    /// The length of a run.
    pub seconds: f64,
}

impl Default for Screen {
    fn default() -> Self {
        Self { runs: 1, seconds: 1.024 }
    }
}

/// How one run really goes, which is a little off what was set.
struct Motion {
    amplitude_mm: f64,
    frequency_hz: f64,
    /// As a share of the usual feed.
    feed: f64,
}

/// Simulates the screen at five amplitudes and six frequencies. The target is in per cent. The runs of one state are
/// a group.
pub fn screen(settings: &Screen, seed: u64) -> Result<Rig> {
    let states = AMPLITUDES_MM.map(|amplitude| FREQUENCIES_HZ.map(|frequency| (amplitude, frequency))).concat();
    let length = run_length(settings.seconds, SAMPLE_RATE, settings.runs, states.len())?;
    let mut runs = Vec::new();
    for (state, (amplitude_mm, frequency_hz)) in states.into_iter().enumerate() {
        let group = format!("{amplitude_mm}mm-{frequency_hz}hz");
        for run in 0..settings.runs {
            let mut chance = Chance::new(seed, state, run);
            let motion = Motion {
                amplitude_mm: amplitude_mm * chance.factor(0.02),
                frequency_hz: frequency_hz * chance.factor(0.005),
                feed: chance.factor(0.05),
            };
            let weighed_efficiency = (100.0 * motion.efficiency() + chance.normal(0.7)).clamp(0.0, 100.0);
            let (samples, clean) = motion.acceleration(length, &mut chance);
            runs.push(Run {
                name: format!("{group}-{:02}", run + 1),
                group: group.clone(),
                target: Target::Number(weighed_efficiency),
                samples,
                clean: Some(clean),
                conditions: vec![("amplitude_mm", amplitude_mm), ("frequency_hz", frequency_hz)],
            });
        }
    }
    Ok(Rig { sample_rate: SAMPLE_RATE, channel: "acceleration", unit: "m/s²", target: "efficiency", runs })
}

impl Motion {
    fn peak_speed(&self) -> f64 {
        self.amplitude_mm / 1000.0 * TAU * self.frequency_hz
    }

    fn peak_acceleration(&self) -> f64 {
        self.peak_speed() * TAU * self.frequency_hz
    }

    /// The share of the bed that is shaken loose.
    fn loosened(&self) -> f64 {
        let throw = (self.peak_acceleration() / GRAVITY - 1.0).max(0.0);
        let share = |drive: f64| 1.0 - (-drive / self.feed).exp();
        share(throw / LOOSENING_THROW) * share(self.amplitude_mm / LOOSENING_STROKE_MM)
    }

    /// A loose grain gets one chance at each landing, which is Gaudin's: that it touches no wire.
    fn efficiency(&self) -> f64 {
        let hop_metres = 2.0 * self.peak_speed().powi(2) * SLOPE_DEGREES.to_radians().tan() / GRAVITY;
        let passing = ((APERTURE_MM - GRAIN_MM) / (APERTURE_MM + WIRE_MM)).powi(2);
        self.loosened() * (1.0 - (1.0 - passing).powf(PATH_METRES / hop_metres))
    }

    /// The exciter's sine and its harmonics, and two modes of the deck that ring as clumps of the bed land.
    fn acceleration(&self, length: usize, chance: &mut Chance) -> (Vec<f64>, Vec<f64>) {
        const CLUMPS: f64 = 20.0;
        let harmonics = [(2.0, 0.04), (3.0, 0.015)].map(|(order, size)| (order, size * chance.factor(0.1)));
        let mut deck = [170.0, 330.0].map(|hz| Resonance::new(hz * chance.factor(0.02), 0.04, SAMPLE_RATE));
        let mut speed_error = Wander::new(0.002, 0.5, SAMPLE_RATE, chance);
        let mut angle = chance.angle();
        let flight_seconds = 2.0 * self.peak_speed() / GRAVITY;
        let landings_per_sample = CLUMPS * self.loosened() / flight_seconds / SAMPLE_RATE;

        chance.record(length, SAMPLE_RATE, SENSOR_NOISE, |_, chance| {
            angle += TAU * self.frequency_hz * (1.0 + speed_error.step(chance)) / SAMPLE_RATE;
            let distortion: f64 = harmonics.iter().map(|(order, size)| size * (order * angle).sin()).sum();
            // Most clumps land while the deck rises to meet them, and those land hardest.
            let closing = 1.0 - angle.cos();
            let lands = chance.between(0.0, 1.0) < landings_per_sample * closing;
            let blow = if lands { -5.0 * self.feed * self.peak_speed() * closing * chance.factor(0.5) } else { 0.0 };
            let ringing: f64 = deck.iter_mut().map(|mode| mode.step(blow)).sum();
            self.peak_acceleration() * (angle.sin() + distortion) + ringing
        })
    }
}
