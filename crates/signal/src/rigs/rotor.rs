//! The horizontal displacement of a rotor's disc while a brake applies a torque profile.
//!
//! The disc sits on a flexible shaft and whirls with its unbalance. A slightly misaligned coupling turns some of the
//! torque into a side force, with a steady part and one at twice the speed. The motor slips as the torque rises.

use std::f64::consts::TAU;

use super::dynamics::{Chance, Resonance, Wander};
use super::{Rig, Run, Target, run_length};
use crate::{Error, Result};

const SAMPLE_RATE: f64 = 500.0;
const SPEED_RPM: f64 = 1480.0;
/// The 55 kW motor slips by 20 rpm at its rated 355 N·m.
const SLIP_RPM_PER_NM: f64 = 20.0 / 355.0;
const BRAKE_LAG_SECONDS: f64 = 0.03;
/// The disc's deflection by the coupling, in µm for each N·m.
const STEADY_DEFLECTION: f64 = 0.25;
const TWICE_A_TURN_DEFLECTION: f64 = 0.08;
const SENSOR_NOISE: f64 = 0.5;
const TRANSIENT_SECONDS: f64 = 3.0;
const IMPACT_SECONDS: f64 = 0.5;

/// The paper's Table 2, in N·m and seconds.
const LEVELS: [f64; 8] = [40.0, 50.0, 55.0, 60.0, 65.0, 70.0, 75.0, 80.0];
/// Each is a slope and a level.
const RAMPS: [(f64, f64); 8] =
    [(0.1, 40.0), (0.1, 50.0), (0.2, 40.0), (0.2, 50.0), (0.5, 50.0), (1.0, 30.0), (1.0, 40.0), (1.0, 50.0)];
/// Each is a swing, a frequency and a level.
const WAVES: [(f64, f64, f64); 8] = [
    (1.0, 2.0, 40.0),
    (1.0, 2.0, 60.0),
    (1.0, 5.0, 40.0),
    (10.0, 2.0, 40.0),
    (10.0, 2.0, 60.0),
    (10.0, 5.0, 40.0),
    (20.0, 2.0, 60.0),
    (20.0, 5.0, 60.0),
];

/// The size of the simulated rotor data set.
#[derive(Clone, Debug, PartialEq)]
pub struct Rotor {
    /// Runs of each of the 40 torque profiles.
    pub runs: usize,
    /// The length of a run, which must hold a transient of 3 s.
    pub seconds: f64,
}

impl Default for Rotor {
    fn default() -> Self {
        Self { runs: 3, seconds: 10.0 }
    }
}

#[derive(Clone, Copy, Default)]
struct Profile {
    level: f64,
    slope: f64,
    swing: f64,
    swing_hz: f64,
    /// How long the torque lasts, if not for the whole run.
    pulse_seconds: Option<f64>,
}

impl Profile {
    fn torque(&self, time: f64, onset: f64) -> f64 {
        if self.pulse_seconds.is_some_and(|seconds| !(onset..onset + seconds).contains(&time)) {
            return 0.0;
        }
        self.level + self.slope * time + self.swing * (TAU * self.swing_hz * (time - onset)).sin()
    }
}

/// Simulates the rotor at 1,480 rpm under impact, steady, linear, sinusoidal and transient torques. The runs of one
/// profile are a group, so a score is for profiles that the model has not seen.
pub fn rotor(settings: &Rotor, seed: u64) -> Result<Rig> {
    let none = Profile::default();
    let held = |pulse_seconds| LEVELS.map(|level| Profile { level, pulse_seconds, ..none });
    let types = [
        ("impact", held(Some(IMPACT_SECONDS))),
        ("steady", held(None)),
        ("linear", RAMPS.map(|(slope, level)| Profile { slope, level, ..none })),
        ("sinusoidal", WAVES.map(|(swing, swing_hz, level)| Profile { swing, swing_hz, level, ..none })),
        ("transient", held(Some(TRANSIENT_SECONDS))),
    ];
    let length = run_length(settings.seconds, SAMPLE_RATE, settings.runs, types.len() * LEVELS.len())?;
    if settings.seconds < TRANSIENT_SECONDS + 1.0 {
        return Err(Error::setting("seconds", settings.seconds, "at least 4, to hold a transient of 3 s"));
    }
    let mut runs = Vec::new();
    for (case, (label, profile)) in types.iter().flat_map(|(label, all)| all.map(|one| (*label, one))).enumerate() {
        let group = format!("{label}-{}", case % LEVELS.len() + 1);
        for run in 0..settings.runs {
            let mut chance = Chance::new(seed, case, run);
            let onset = (settings.seconds - profile.pulse_seconds.unwrap_or(0.0)) * chance.between(0.1, 0.9);
            let (samples, clean) = displacement(|time| profile.torque(time, onset), length, &mut chance);
            runs.push(Run {
                name: format!("{group}-{:02}", run + 1),
                group: group.clone(),
                target: Target::Label(label),
                samples,
                clean: Some(clean),
                conditions: vec![
                    ("torque_nm", profile.level),
                    ("slope_nm_s", profile.slope),
                    ("swing_nm", profile.swing),
                    ("swing_hz", profile.swing_hz),
                ],
            });
        }
    }
    Ok(Rig { sample_rate: SAMPLE_RATE, channel: "displacement", unit: "µm", target: "load_type", runs })
}

fn displacement(demand: impl Fn(f64) -> f64, length: usize, chance: &mut Chance) -> (Vec<f64>, Vec<f64>) {
    let (unbalance, misalignment) = (15.0 * chance.factor(0.05), chance.factor(0.05));
    let (idle_rpm, gap_error) = (SPEED_RPM + chance.normal(1.0), chance.normal(2.0));
    let mut torsion = Resonance::new(18.0 * chance.factor(0.02), 0.08, SAMPLE_RATE);
    let mut bending = Resonance::new(75.0 * chance.factor(0.02), 0.05, SAMPLE_RATE);
    let mut powder_chatter = Wander::new(0.02, 0.01, SAMPLE_RATE, chance);
    let mut thermal_drift = Wander::new(0.3, 20.0, SAMPLE_RATE, chance);
    let (mut angle, mut brake) = (chance.angle(), 0.0);
    let brake_response = 1.0 - (-1.0 / (BRAKE_LAG_SECONDS * SAMPLE_RATE)).exp();

    chance.record(length, SAMPLE_RATE, SENSOR_NOISE, |time, chance| {
        brake += brake_response * (demand(time) - brake);
        let torque = torsion.step(brake * (1.0 + powder_chatter.step(chance)));
        let rpm = idle_rpm - SLIP_RPM_PER_NM * torque;
        angle += TAU * rpm / 60.0 / SAMPLE_RATE;
        let whirl = unbalance * (rpm / SPEED_RPM).powi(2) * angle.cos();
        let coupling = misalignment * torque * (STEADY_DEFLECTION + TWICE_A_TURN_DEFLECTION * (2.0 * angle).sin());
        // The probe also sees that the disc is not quite round.
        let runout = 0.8 * (3.0 * angle).sin() + 0.4 * (5.0 * angle).cos();
        bending.step(whirl + coupling) + runout + gap_error + thermal_drift.step(chance)
    })
}
