//! The shaft torque of a pepper harvester's elastic-tooth drum.
//!
//! The crop drags on the drum, and each row of teeth adds a blow as it combs through. Those, the drum's unbalance and
//! the chain drive reach the sensor through the shaft's first torsional mode.

use std::f64::consts::{PI, TAU};

use super::dynamics::{Chance, Resonance, Wander};
use super::{Rig, Run, Target, run_length};
use crate::Result;

const SAMPLE_RATE: f64 = 1000.0;
const SPEED_RPM: f64 = 160.0;
/// The paper's classes, with their intakes in kg/s.
const CLASSES: [(&str, f64, f64); 4] =
    [("no", 0.0, 0.0), ("low", 0.15, 0.658), ("normal", 0.658, 1.725), ("high", 1.725, 2.2)];
/// The crop's mean torque is this many N·m times a power of the intake. The two figures put the middle of each class
/// near the paper's mean for it.
const TORQUE_AT_UNIT_INTAKE: f64 = 67.0;
const INTAKE_EXPONENT: f64 = 0.54;
const TOOTH_ROWS: f64 = 12.0;
/// Three neighbouring rows are staggered, so they meet different shares of the plants.
const STAGGER: [f64; 3] = [1.2, 1.0, 0.8];
/// The share of the crop's torque that comes in blows, and the share of a row's passage that a blow lasts.
const BLOW_SHARE: f64 = 0.06;
const BLOW_LENGTH: f64 = 0.5;
const SPROCKET_TEETH: f64 = 19.0;
/// 0.1% of the sensor's range of 2,000 N·m.
const SENSOR_NOISE: f64 = 2.0;

/// The size of the simulated drum data set.
#[derive(Clone, Debug, PartialEq)]
pub struct Drum {
    /// Runs in each of the four classes.
    pub runs: usize,
    /// The length of a run.
    pub seconds: f64,
}

impl Default for Drum {
    fn default() -> Self {
        Self { runs: 10, seconds: 3.0 }
    }
}

/// Simulates the drum at 160 rpm under no, low, normal and high load. A class's intakes are spread over its whole
/// range, so the classes touch. Each run is a group.
pub fn drum(settings: &Drum, seed: u64) -> Result<Rig> {
    let length = run_length(settings.seconds, SAMPLE_RATE, settings.runs, CLASSES.len())?;
    let mut runs = Vec::new();
    for (class, (label, least, most)) in CLASSES.into_iter().enumerate() {
        for run in 0..settings.runs {
            let mut chance = Chance::new(seed, class, run);
            let intake = least + (most - least) * (run as f64 + chance.between(0.0, 1.0)) / settings.runs as f64;
            let speed_rpm = SPEED_RPM * chance.factor(0.01);
            let (samples, clean) = torque(intake, speed_rpm, length, &mut chance);
            let name = format!("{label}-{:02}", run + 1);
            let conditions = vec![("intake_kg_s", intake), ("speed_rpm", speed_rpm)];
            let target = Target::Label(label);
            runs.push(Run { group: name.clone(), name, target, samples, clean: Some(clean), conditions });
        }
    }
    Ok(Rig { sample_rate: SAMPLE_RATE, channel: "torque", unit: "N·m", target: "load", runs })
}

fn torque(intake: f64, speed_rpm: f64, length: usize, chance: &mut Chance) -> (Vec<f64>, Vec<f64>) {
    let toughness = chance.factor(0.03);
    let (unbalance, chain_ripple) = (4.5 * chance.factor(0.1), 1.0 * chance.factor(0.1));
    let zero_error = 0.3 + chance.normal(0.5);
    let mut shaft = Resonance::new(70.0 * chance.factor(0.03), 0.2, SAMPLE_RATE);
    let mut crop_density = Wander::new(0.15, 0.2, SAMPLE_RATE, chance);
    // Starting many turns on keeps the count of rows positive while the rig settles.
    let first_turn = chance.between(10.0, 11.0);
    let (mut row_in_crop, mut blow_strength) = (0, 0.0);

    chance.record(length, SAMPLE_RATE, SENSOR_NOISE, |time, chance| {
        let turns = first_turn + time * speed_rpm / 60.0;
        let rows = turns * TOOTH_ROWS;
        if rows as usize != row_in_crop {
            row_in_crop = rows as usize;
            blow_strength = STAGGER[row_in_crop % STAGGER.len()] * chance.factor(0.3);
        }
        // A half sine, scaled to a mean of 1 over the row's passage.
        let blow = blow_strength * PI / (2.0 * BLOW_LENGTH) * (PI * (rows.fract() / BLOW_LENGTH).min(1.0)).sin();
        let local_intake = intake * crop_density.step(chance).exp();
        let crop = toughness * TORQUE_AT_UNIT_INTAKE * local_intake.powf(INTAKE_EXPONENT);
        let idle = unbalance * (TAU * turns).sin() + chain_ripple * (TAU * turns * SPROCKET_TEETH).sin();
        zero_error + shaft.step(idle + crop * (1.0 - BLOW_SHARE + BLOW_SHARE * blow))
    })
}
