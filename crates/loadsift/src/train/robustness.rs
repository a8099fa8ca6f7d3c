//! Whether a model still works at a slightly different speed or gain, as the next machine or sensor will have.

use std::f64::consts::PI;

use loadsift_learn::best_class;
use loadsift_runtime::Score;
use loadsift_runtime::features::mean_row;
use rayon::prelude::*;

use super::probe::{Probe, TestWindow};
use crate::error::Result;
use crate::evaluation::Robustness;

/// Each change in words, with its factors of speed and of gain.
const CHANGES: [(&str, f64, f64); 4] = [
    ("1% more speed", 1.01, 1.0),
    ("1% less speed", 0.99, 1.0),
    ("5% more gain", 1.0, 1.05),
    ("5% less gain", 1.0, 0.95),
];
/// A model falls apart if it loses this share of its lead over guessing, and as much as so many guesses would lose.
const LOST_SHARE: f64 = 1.0 / 3.0;
const LEAST_LOST_WINDOWS: f64 = 4.0;
/// Samples on each side from which one between them is interpolated.
const REACH: isize = 16;

/// The result of each change on the probe's windows.
pub(super) fn try_changes(probe: &Probe) -> Result<Vec<Robustness>> {
    let (windows, has_classes) = (&probe.windows, probe.windows[0].truth.len() > 1);
    let loss = |window: &TestWindow, outputs: &[f64]| match has_classes {
        true => f64::from(best_class(outputs) != best_class(&window.truth)),
        false => (outputs[0] - window.truth[0]).powi(2),
    };
    let mean = |losses: Vec<f64>| losses.iter().sum::<f64>() / losses.len() as f64;
    let constant = mean_row(windows.iter().map(|window| &window.truth[..]));
    let guessing = mean(windows.iter().map(|window| loss(window, &constant)).collect());
    let before = mean(windows.iter().map(|window| loss(window, &window.outputs)).collect());
    let bearable = (LOST_SHARE * (guessing - before)).max(LEAST_LOST_WINDOWS * guessing / windows.len() as f64);
    let measure = |loss: f64| if has_classes { 1.0 - loss } else { loss.sqrt() };

    let trial = |(change, speed, gain): (&str, f64, f64)| {
        let changed = |input: usize, samples: &[f64]| {
            (input < probe.signals).then(|| {
                if speed == 1.0 {
                    samples.iter().map(|sample| gain * sample).collect()
                } else {
                    played_at(samples, speed)
                }
            })
        };
        let losses = windows.par_iter().map(|window| Ok(loss(window, &probe.outputs(window, changed)?)));
        let after = mean(losses.collect::<Result<_>>()?);
        Ok(Robustness {
            change: change.to_owned(),
            windows: windows.len(),
            before: measure(before),
            after: measure(after),
            falls_apart: before < guessing && after - before >= bearable,
        })
    };
    CHANGES.into_iter().map(trial).collect()
}

/// One for speed and one for gain, where the model falls apart. `score` gives the measure.
pub(super) fn caveats(trials: &[Robustness], score: &Score) -> Vec<String> {
    let advice = [
        "Hold the speed, or train on the speeds that it will meet.",
        "Keep this sensor and its calibration, or train on several.",
    ];
    let caveat = |(both_ways, advice): (&[Robustness], &str)| {
        let harm = |trial: &&Robustness| (trial.after - trial.before).abs();
        let worst = both_ways.iter().filter(|trial| trial.falls_apart).max_by(|a, b| harm(a).total_cmp(&harm(b)))?;
        let Robustness { change, windows, before, after, .. } = worst;
        let (measure, before, after) = (score.measure(), score.format(*before), score.format(*after));
        Some(format!(
            "The model falls apart at {change}: on {windows} held-out windows, its {measure} goes from {before} to {after}. {advice}"
        ))
    };
    trials.chunks(2).zip(advice).filter_map(caveat).collect()
}

/// As many samples, as if the machine ran `speed` times as fast, about the middle and with the ends mirrored.
///
/// Unlike resampling, this filters nothing away: a model would notice an empty top band, which no machine leaves.
fn played_at(samples: &[f64], speed: f64) -> Vec<f64> {
    let (count, middle) = (samples.len() as isize, (samples.len() / 2) as f64);
    let mirrored = |at: isize| {
        let at = if (0..count).contains(&at) { at } else { at.rem_euclid(2 * count) };
        samples[at.min(2 * count - 1 - at) as usize]
    };
    let sample = |at: isize| {
        let place = middle + (at as f64 - middle) * speed;
        let (whole, part) = (place.floor() as isize, place - place.floor());
        if (PI * part).sin() < 1e-9 {
            return mirrored(place.round() as isize);
        }
        // The sines of a sinc's taps differ only in sign, so they cancel in the division.
        let (mut sum, mut weights) = (0.0, 0.0);
        for tap in 1 - REACH..=REACH {
            let distance = tap as f64 - part;
            let taper = (1.0 - (distance / REACH as f64).powi(2)).powi(3);
            let weight = if tap % 2 == 0 { taper / distance } else { -taper / distance };
            (sum, weights) = (sum + weight * (mirrored(whole + tap) - mirrored(whole)), weights + weight);
        }
        mirrored(whole) + sum / weights
    };
    (0..count).map(sample).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tone_that_is_played_faster_rises_by_as_much() {
        let tone = |step: f64| (0..1000).map(|at| 50.0 + (step * f64::from(at - 500)).sin()).collect::<Vec<_>>();
        let (found, expected) = (played_at(&tone(2.0), 1.01), tone(2.02));
        assert!((30..970).all(|at| (found[at] - expected[at]).abs() < 1e-3));
    }
}
