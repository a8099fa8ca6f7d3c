//! What spoils a study.

use loadsift_formats::Timing;
use loadsift_formats::names::quoted;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::health::Fault;
use super::survey::Seen;

/// Steps in time that vary by more than this share of their mean smear a spectrum.
const TOLERATED_JITTER: f64 = 0.02;

/// A kind of thing that spoils a study.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Spoiler {
    /// A NaN, an infinity or an empty cell.
    MissingValue,
    /// A channel that never changes.
    Dead,
    /// A channel that meets a limit again and again.
    Clipped,
    /// Time jumps ahead or back.
    Gap,
    /// Samples are unevenly spaced.
    Jitter,
    /// Recordings have several rates, or none.
    SampleRate,
    /// Stretches of a file overlap across groups.
    Overlap,
    /// One signal is in two groups.
    Duplicate,
    /// One signal has two labels.
    ConflictingLabels,
    /// The target is the same throughout.
    ConstantTarget,
}

/// Every case of one kind of [`Spoiler`]. It prints as the first, and a count of the others.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    /// What was found.
    pub kind: Spoiler,
    /// Each names its place.
    pub cases: Vec<String>,
}

impl Finding {
    pub(super) fn of(kind: Spoiler, cases: Vec<String>) -> Option<Self> {
        (!cases.is_empty()).then_some(Self { kind, cases })
    }
}

impl std::fmt::Display for Finding {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.cases[..] {
            [] => Ok(()),
            [only] => f.write_str(only),
            [first, others @ ..] => write!(f, "{first} (and {} more like it)", others.len()),
        }
    }
}

/// What is wrong with single recordings.
pub(super) fn of_recordings(seen: &[Seen]) -> Vec<Finding> {
    let cases: Vec<_> = seen
        .iter()
        .flat_map(|seen| {
            let of_channels =
                seen.channels.iter().zip(&seen.faults).filter_map(|(name, fault)| Some(of_channel(name, (*fault)?)));
            let flaw = seen.flaw.clone().map(|flaw| (Spoiler::MissingValue, flaw));
            let all = flaw.into_iter().chain(of_channels).chain(seen.timing.iter().flat_map(of_timing));
            all.map(|(kind, what)| (kind, format!("{}: {what}", seen.recording.name)))
        })
        .collect();
    by_kind(&cases)
}

/// What is wrong with the channels of one file.
pub fn check_file(file: &loadsift_formats::SignalFile) -> Vec<Finding> {
    let of_channels =
        file.channels.par_iter().filter_map(|channel| match channel.first_flaw(0..channel.samples.len()) {
            Some(flaw) => Some((Spoiler::MissingValue, flaw)),
            None => Some(of_channel(&channel.name, Fault::of(&channel.samples)?)),
        });
    let mut cases: Vec<_> = of_channels.collect();
    cases.extend(file.timing.iter().flat_map(of_timing));
    by_kind(&cases)
}

fn by_kind(cases: &[(Spoiler, String)]) -> Vec<Finding> {
    let of_kind =
        |kind| Finding::of(kind, cases.iter().filter(|case| case.0 == kind).map(|case| case.1.clone()).collect());
    [Spoiler::MissingValue, Spoiler::Dead, Spoiler::Clipped, Spoiler::Gap, Spoiler::Jitter]
        .into_iter()
        .filter_map(of_kind)
        .collect()
}

fn of_channel(name: &str, fault: Fault) -> (Spoiler, String) {
    let kind = if matches!(fault, Fault::Dead(_)) { Spoiler::Dead } else { Spoiler::Clipped };
    (kind, format!("channel {} {fault}", quoted(name)))
}

fn of_timing(timing: &Timing) -> impl Iterator<Item = (Spoiler, String)> + use<> {
    let column = quoted(&timing.column);
    let gaps = timing.gaps.first().map(|(sample, jump)| {
        let count =
            if timing.gaps.len() == 1 { "a gap".to_owned() } else { format!("{} gaps, the first", timing.gaps.len()) };
        let step = if jump.is_nan() { "has no value".to_owned() } else { format!("steps by {} s", *jump as f32) };
        (Spoiler::Gap, format!("{column} has {count} at sample {sample}, where it {step}"))
    });
    let jitter = format!("{column} has jitter: its steps vary by {:.0}%", 100.0 * timing.jitter);
    gaps.into_iter().chain((timing.jitter > TOLERATED_JITTER).then_some((Spoiler::Jitter, jitter)))
}
