//! Finds recordings that share samples, even where a copy was trimmed, scaled, shifted or rounded.
//!
//! Each recording keeps a few short stretches around its sharpest bends, which fall on the same samples in any copy.
//! Sorting by the signs of their bends brings those of copies side by side. Two then match if they differ by far less
//! than the recordings' noise, which no two separate runs do, however steady the machine.

use loadsift_runtime::window::evenly;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// Samples in a landmark, and how many of them come before its bend.
const LENGTH: usize = 26;
const LEAD: usize = LENGTH / 2;
/// A landmark is the sharpest bend within this share of its recording on either side, or this many samples.
const REACH_SHARE: usize = 32;
const LEAST_REACH: usize = 32;
/// A stretch of a coarsely digitised signal has bends of fewer sizes than this, and so recurs by chance.
const LEAST_BEND_SIZES: usize = 6;
const MOST_CHANNELS: usize = 2;
/// Each landmark is compared with this many that follow it in sorted order.
const NEIGHBOURS: usize = 8;
/// Copies differ by less than this share of the noise. Separate runs differ by √2 times it.
const TOLERANCE: f32 = 0.25;
/// Among many recordings, one landmark may come that close by chance. Alone, it must come this close.
const LONE_TOLERANCE: f32 = 0.05;
/// Noise is what is left of this many samples after predicting each from so many before it.
const NOISE_SAMPLES: usize = 256;
const NOISE_ORDER: usize = 32;

/// What is kept of a recording to know its copies by.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Landmarks(Vec<Landmark>);

#[derive(Debug, Serialize, Deserialize)]
struct Landmark {
    /// A bit for the direction of each bend in the first channel.
    signs: u32,
    shapes: Vec<Shape>,
}

/// One channel of a landmark, less its mean and scaled to a mean square of 1.
#[derive(Debug, Serialize, Deserialize)]
struct Shape {
    values: [f32; LENGTH],
    /// The channel's noise, on that scale.
    noise: f32,
}

impl Landmarks {
    /// Of a recording whose samples are all finite.
    pub fn of<'a>(channels: impl Iterator<Item = &'a [f64]>) -> Self {
        let live: Vec<&[f64]> =
            channels.filter(|one| one.len() >= LENGTH && one.iter().any(|x| *x != one[0])).collect();
        let noisy = evenly(live.len(), 2 * MOST_CHANNELS).map(|at| (live[at], noise(live[at])));
        let chosen: Vec<_> = noisy.filter(|(_, noise)| *noise > 0.0).take(MOST_CHANNELS).collect();
        let Some(&(first, _)) = chosen.first() else { return Self::default() };
        let landmark = |start: usize| {
            let bends = first[start..start + LENGTH].windows(3).map(bend);
            if distinct_sizes(bends.clone()) < LEAST_BEND_SIZES {
                return None;
            }
            let direction = bend(&first[start + LEAD - 1..]).signum();
            let signs = bends.fold(0, |signs, bend| signs << 1 | u32::from(bend * direction > 0.0));
            let shapes = chosen.iter().map(|(samples, noise)| Shape::of(&samples[start..start + LENGTH], *noise));
            Some(Landmark { signs, shapes: shapes.collect() })
        };
        Self(sharpest_bends(first).into_iter().filter_map(landmark).collect())
    }
}

/// Pairs of recordings, the earlier first, that link all that share samples.
pub(crate) fn near_copies<'a>(recordings: impl Iterator<Item = &'a Landmarks>) -> Vec<(usize, usize)> {
    let mut all: Vec<(u32, f32, usize, &Landmark)> = Vec::new();
    for (recording, landmarks) in recordings.enumerate() {
        all.extend(landmarks.0.iter().map(|one| (one.signs, one.shapes[0].values[LEAD].abs(), recording, one)));
    }
    all.par_sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    let next_match = |at: usize| {
        let (signs, _, recording, landmark) = all[at];
        let alike = all[at + 1..].iter().take(NEIGHBOURS).take_while(|other| other.0 == signs);
        let mut distances =
            alike.filter(|other| other.2 != recording).map(|other| (other.2, landmark.distance(other.3)));
        let (other, distance) = distances.find(|(_, distance)| *distance < TOLERANCE)?;
        Some(((recording.min(other), recording.max(other)), distance < LONE_TOLERANCE))
    };
    let mut matches: Vec<_> = (0..all.len()).into_par_iter().filter_map(next_match).collect();
    matches.sort_unstable();
    let by_pair = matches.chunk_by(|a, b| a.0 == b.0);
    by_pair.filter(|own| own.len() > 1 || own[0].1).map(|own| own[0].0).collect()
}

impl Landmark {
    /// In the channel where it is greatest.
    fn distance(&self, other: &Self) -> f32 {
        self.shapes.iter().zip(&other.shapes).map(|(own, other)| own.distance(other)).fold(0.0, f32::max)
    }
}

impl Shape {
    fn of(samples: &[f64], noise: f64) -> Self {
        let moments = loadsift_signal::Moments::of(samples);
        let scale = if moments.std() > 0.0 { moments.std() } else { noise };
        Self {
            values: std::array::from_fn(|at| ((samples[at] - moments.mean) / scale) as f32),
            noise: (noise / scale) as f32,
        }
    }

    /// The root mean square of the difference, either way up, as a share of the noise.
    fn distance(&self, other: &Self) -> f32 {
        let squares =
            |sign: f32| self.values.iter().zip(&other.values).map(|(a, b)| (a - sign * b).powi(2)).sum::<f32>();
        // The noise of a whole recording may be more than all that happens in a quiet part of it.
        (squares(1.0).min(squares(-1.0)) / LENGTH as f32).sqrt() / self.noise.min(other.noise).min(1.0)
    }
}

fn bend(samples: &[f64]) -> f64 {
    (samples[0] - samples[1]) + (samples[2] - samples[1])
}

fn distinct_sizes(bends: impl Iterator<Item = f64>) -> usize {
    let mut sizes: Vec<f64> = bends.map(f64::abs).collect();
    sizes.sort_by(f64::total_cmp);
    let rounding = 1e-4 * sizes[sizes.len() - 1];
    sizes.chunk_by(|smaller, larger| larger - smaller <= rounding).count()
}

/// The start of each landmark. Those of a long recording are also landmarks of any shorter part of it.
fn sharpest_bends(samples: &[f64]) -> Vec<usize> {
    let sharpness = |start: usize| bend(&samples[start + LEAD - 1..]).abs();
    let (starts, reach) = (samples.len() - LENGTH + 1, (samples.len() / REACH_SHARE).max(LEAST_REACH));
    let sharpest = |from: usize| {
        let sharper = |best: (usize, f64), at: usize| if sharpness(at) > best.1 { (at, sharpness(at)) } else { best };
        (from..starts.min(from + reach)).fold((from, 0.0), sharper)
    };
    let stands_out = |&(at, own): &(usize, f64)| {
        (at.saturating_sub(reach)..starts.min(at + reach)).all(|other| sharpness(other) <= own)
    };
    (0..starts).step_by(reach).map(sharpest).filter(stands_out).map(|(at, _)| at).collect()
}

/// The spread of what linear prediction (Burg's) leaves of the middle of a signal. Tones and trends are not in it, and
/// by taking the median, neither are steps and impacts.
fn noise(samples: &[f64]) -> f64 {
    /// The median size of a standard normal variable.
    const NORMAL_MEDIAN: f64 = 0.6745;
    let middle = &samples[samples.len().saturating_sub(NOISE_SAMPLES) / 2..];
    let mut forward: Vec<f64> = middle.windows(2).take(NOISE_SAMPLES).map(|pair| pair[1] - pair[0]).collect();
    let mut backward = forward.clone();
    let median = |errors: &[f64]| {
        let mut sizes: Vec<f64> = errors.iter().map(|error| error.abs()).collect();
        *sizes.select_nth_unstable_by(errors.len() / 2, f64::total_cmp).1
    };
    // Prediction smears a step over its neighbours, so it may leave more than the plain differences do.
    let (unpredicted, order) = (median(&forward), NOISE_ORDER.min(forward.len() / 4));
    for lag in 1..=order {
        let pairs = forward[lag..].iter().zip(&backward);
        let (cross, power) = pairs.fold((0.0, 0.0), |(cross, power), (f, b)| (cross + f * b, power + f * f + b * b));
        let reflection = if power > 0.0 { 2.0 * cross / power } else { 0.0 };
        for (f, b) in forward[lag..].iter_mut().zip(&mut backward) {
            (*f, *b) = (*f - reflection * *b, *b - reflection * *f);
        }
    }
    median(&forward[order..]).min(unpredicted) / NORMAL_MEDIAN
}
