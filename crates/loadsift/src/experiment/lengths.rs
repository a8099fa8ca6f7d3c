//! What the uneven lengths of recordings mean.
//!
//! A tightening curve is as long as its cycle, and is taken whole. A steady signal is as long as someone chose to
//! record it, and a model that saw that length would learn the habit, not the machine.

use loadsift_data::{Dataset, Values};
use loadsift_runtime::window::evenly;
use loadsift_signal::Moments;

use crate::error::{Error, Result};
use crate::split::gather;

/// Recordings this many times shorter than the rest of their class were cut off,
const CUT_OFF_RATIO: usize = 3;
/// as were those this many times shorter than its median,
const FAR_SHORT_RATIO: usize = 8;
/// if they hold no more than this share of its samples.
const CUT_OFF_SHARE: f64 = 0.05;
/// Recordings that are looked at for a course, and the parts into which each is cut.
const EXAMPLES: usize = 64;
const PARTS: usize = 8;
/// The least share of the variance that a shared course, or the length, must explain.
const TELLING_SHARE: f64 = 0.05;

/// The recordings of each class. Numbers are one class.
pub(super) fn by_class(dataset: &Dataset) -> impl Iterator<Item = Vec<usize>> {
    let class_of = |index: usize| match dataset.target.as_ref().map(|target| &target.values) {
        Some(Values::Classes { labels, .. }) => labels[index],
        _ => 0,
    };
    gather(0..dataset.recordings.len(), class_of).into_values()
}

/// The recordings that were not cut off, shortest first.
pub(super) fn sound_recordings(dataset: &Dataset) -> Vec<usize> {
    let lengths: Vec<usize> = dataset.recordings.iter().map(|recording| recording.unbroken_length()).collect();
    let length = |&index: &usize| lengths[index];
    let of_class = |mut members: Vec<usize>| {
        members.sort_by_key(length);
        let mut spare = CUT_OFF_SHARE * members.iter().map(length).sum::<usize>() as f64;
        let may_go = members.windows(2).take_while(|pair| {
            spare -= length(&pair[0]) as f64;
            spare >= 0.0
        });
        let median = members.get(members.len() / 2).map_or(0, length);
        let is_short = |pair: &[usize]| {
            CUT_OFF_RATIO * length(&pair[0]) <= length(&pair[1]) || FAR_SHORT_RATIO * length(&pair[0]) <= median
        };
        let gaps = may_go.zip(1..).filter(|(pair, _)| is_short(pair));
        // Where most are short, it is the long ones that are odd.
        let first_sound = gaps.map(|(_, next)| next).filter(|&next| 2 * next < members.len()).last();
        members.split_off(first_sound.unwrap_or(0))
    };
    // A slip of the hand in a log's label is a class of one short stretch.
    let of_all = if dataset.is_log { of_class((0..lengths.len()).collect()) } else { Vec::new() };
    let is_slip = |class: &Vec<usize>| dataset.is_log && matches!(class[..], [only] if !of_all.contains(&only));
    let mut sound: Vec<usize> = by_class(dataset).filter(|class| !is_slip(class)).flat_map(of_class).collect();
    sound.sort_by_key(length);
    sound
}

/// Whether the recordings are cycles: in some channel, the level or the spread takes the same course through them.
pub(super) fn are_cycles(dataset: &Dataset, sound: &[usize]) -> Result<bool> {
    let examples: Vec<usize> = evenly(sound.len(), EXAMPLES).map(|at| sound[at]).collect();
    let courses =
        dataset.map(&examples, |_, channels| Ok::<_, Error>(channels.iter().map(course).collect::<Vec<_>>()))?;
    let count = courses.len() as f64;
    let is_shared = |channel: usize| {
        let values = |at: usize| courses.iter().map(move |courses| courses[channel][at]);
        let own = (0..2 * PARTS).flat_map(values).map(|value| value * value).sum::<f64>() / count;
        let of_mean = (0..2 * PARTS).map(|at| (values(at).sum::<f64>() / count).powi(2)).sum::<f64>();
        // Courses that only wander leave about own / count in their mean.
        of_mean > TELLING_SHARE * PARTS as f64 + own * (4.0 / count).min(0.8)
    };
    Ok((0..dataset.channels.len()).any(is_shared))
}

/// How each part's mean, and then its spread, departs from that of the others, in standard deviations of the whole.
fn course(samples: &&[f64]) -> Vec<f64> {
    let part = |at: usize| mean_and_spread(&samples[at * samples.len() / PARTS..(at + 1) * samples.len() / PARTS]);
    let (means, spreads): (Vec<f64>, Vec<f64>) = (0..PARTS).map(part).unzip();
    let unit = mean_and_spread(samples).1.max(f64::MIN_POSITIVE);
    let departures = |values: Vec<f64>| {
        let usual = mean_and_spread(&values).0;
        values.into_iter().map(move |value| (value - usual) / unit)
    };
    departures(means).chain(departures(spreads)).collect()
}

/// The share of the variance in length that goes with the target, if that is more than chance would give.
pub(super) fn tie_to_target(dataset: &Dataset) -> Option<f64> {
    let lengths: Vec<f64> = dataset.recordings.iter().map(|recording| (recording.length as f64).ln()).collect();
    let ((mean, spread), count) = (mean_and_spread(&lengths), lengths.len() as f64);
    let standard = |index: usize| (lengths[index] - mean) / spread;
    let (share, freedom) = match &dataset.target.as_ref()?.values {
        Values::Classes { names, .. } => {
            let between =
                |class: Vec<usize>| class.iter().copied().map(standard).sum::<f64>().powi(2) / class.len() as f64;
            (by_class(dataset).map(between).sum::<f64>() / count, names.len() - 1)
        }
        Values::Numbers(values) => {
            let (middle, size) = mean_and_spread(values);
            let products = values.iter().enumerate().map(|(index, value)| standard(index) * (value - middle) / size);
            ((products.sum::<f64>() / count).powi(2), 1)
        }
    };
    let by_chance = (freedom as f64 + 3.0 * (freedom as f64).sqrt()) / count;
    (share > TELLING_SHARE + by_chance.min(0.8)).then_some(share)
}

fn mean_and_spread(values: &[f64]) -> (f64, f64) {
    let moments = Moments::of(values);
    (moments.mean, moments.std())
}
