//! The mechanics and the chance that the rigs are built from.

use std::f64::consts::TAU;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;
use realfft::num_complex::Complex64;

/// Each run is simulated for this long before it is recorded, so that it starts in a steady state.
const SETTLING_SECONDS: f64 = 1.0;

/// The random draws of one run.
pub(super) struct Chance(ChaCha8Rng);

impl Chance {
    pub fn new(seed: u64, case: usize, run: usize) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        random.set_stream(((case as u64) << 32) + run as u64);
        Self(random)
    }

    pub fn normal(&mut self, std: f64) -> f64 {
        std * self.0.sample::<f64, _>(StandardNormal)
    }

    /// A positive factor with a mean of 1 and a standard deviation of about `spread`.
    pub fn factor(&mut self, spread: f64) -> f64 {
        (self.normal(spread) - spread * spread / 2.0).exp()
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        self.0.random_range(low..high)
    }

    pub fn angle(&mut self) -> f64 {
        self.between(0.0, TAU)
    }

    /// Steps a rig through time, which is negative while it settles. Gives what a noisy sensor read, then the truth.
    pub fn record(
        &mut self,
        length: usize,
        sample_rate: f64,
        sensor_noise: f64,
        mut step: impl FnMut(f64, &mut Self) -> f64,
    ) -> (Vec<f64>, Vec<f64>) {
        let settling = (SETTLING_SECONDS * sample_rate) as usize;
        let at = |index: usize| step((index as f64 - settling as f64) / sample_rate, self);
        let clean = (0..settling + length).map(at).collect::<Vec<_>>().split_off(settling);
        (clean.iter().map(|value| value + self.normal(sensor_noise)).collect(), clean)
    }
}

/// A mass on a damped spring, with a gain of 1 at rest. It is exact for an input that holds between samples.
pub(super) struct Resonance {
    pole: Complex64,
    skew: f64,
    state: Complex64,
}

impl Resonance {
    pub fn new(frequency_hz: f64, damping: f64, sample_rate: f64) -> Self {
        let ringing = (1.0 - damping * damping).sqrt();
        let pole = (Complex64::new(-damping, ringing) * TAU * frequency_hz / sample_rate).exp();
        Self { pole, skew: damping / ringing, state: Complex64::ZERO }
    }

    pub fn step(&mut self, input: f64) -> f64 {
        self.state = input + self.pole * (self.state - input);
        self.state.re + self.skew * self.state.im
    }
}

/// A slow random wander about 0: an Ornstein–Uhlenbeck process.
pub(super) struct Wander {
    memory: f64,
    kick: f64,
    value: f64,
}

impl Wander {
    pub fn new(std: f64, seconds: f64, sample_rate: f64, chance: &mut Chance) -> Self {
        let memory = (-1.0 / (seconds * sample_rate)).exp();
        Self { memory, kick: std * (1.0 - memory * memory).sqrt(), value: chance.normal(std) }
    }

    pub fn step(&mut self, chance: &mut Chance) -> f64 {
        self.value = self.memory * self.value + chance.normal(self.kick);
        self.value
    }
}
