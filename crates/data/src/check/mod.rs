//! What spoils a study.

mod landmarks;
mod sensor;
mod shared;
mod telling;
mod units;

use loadsift_conventions::clock::Clock;
use loadsift_conventions::names::quoted;
use loadsift_formats::{Channel, SignalFile, Timing};
use rayon::prelude::*;

pub(crate) use self::landmarks::{Landmarks, near_copies};
pub(crate) use self::sensor::SensorFault;
pub(crate) use self::shared::{copies, overlaps};
pub(crate) use self::telling::telling_conditions;
pub(crate) use self::units::{common_units, same_target_unit};
use crate::finding::{Finding, FindingKind};

/// Steps in time that vary by more than this share of their mean smear a spectrum.
const TOLERATED_JITTER: f64 = 0.02;

/// What is wrong with the channels and the clock of one file.
pub fn check_file(file: &SignalFile) -> Vec<Finding> {
    let of_channel = |channel: &Channel| match channel.first_flaw(0..channel.samples.len()) {
        Some(flaw) => Some((FindingKind::MissingValue, flaw)),
        None => Some(SensorFault::of(&channel.samples)?.case(&channel.name)),
    };
    let mut cases: Vec<_> = file.channels.par_iter().filter_map(of_channel).collect();
    cases
        .extend(file.timing.iter().chain(&file.other_timings).flat_map(|timing| clock_cases(timing, &timing.clock, 0)));
    Finding::of_cases(cases)
}

/// What is wrong with the `clock` of a recording that begins at sample `start` of a file with this `timing`.
pub(crate) fn clock_cases(timing: &Timing, clock: &Clock, start: usize) -> Vec<(FindingKind, String)> {
    let (column, mut cases) = (quoted(&timing.column), Vec::new());
    if let gaps @ [first, ..] = clock.gaps() {
        let count = if gaps.len() == 1 { "a gap".to_owned() } else { format!("{} gaps, the first", gaps.len()) };
        let (sample, step) = (start + first, clock.step_to(*first) as f32);
        cases.push((FindingKind::Gap, format!("{column} has {count} at sample {sample}, where it steps by {step} s")));
    }
    if timing.jitter > TOLERATED_JITTER {
        let share = 100.0 * timing.jitter;
        cases.push((FindingKind::Jitter, format!("{column} has jitter: its steps vary by {share:.0}%")));
    }
    cases
}
