//! Whether a condition alone gives the target away.

use loadsift_conventions::names::quoted;
use loadsift_runtime::Answer;
use loadsift_runtime::window::evenly;

use crate::dataset::Dataset;

/// The moments that are looked at in a recording through which something varies.
const MOMENTS: usize = 64;
/// A condition is telling if it leaves no more than this share of the error of a guess.
const LEFT_OVER: f64 = 0.1;
/// With fewer moments, chance alone often does as well.
const FEWEST: usize = 6;

/// A line for each condition by whose nearest value the target can be told.
pub(crate) fn telling_conditions(dataset: &Dataset) -> Vec<String> {
    let Some(target) = &dataset.target else { return Vec::new() };
    let line = |name: &str| {
        let (name, target) = (quoted(name), quoted(&target.name));
        format!("the condition {name} alone tells {target}, so the score says little of what the signals hold")
    };
    let telling = dataset.conditions.iter().enumerate().filter(|(place, _)| is_telling(moments(dataset, *place)));
    telling.map(|(_, condition)| line(&condition.name)).collect()
}

/// The condition and the target, in an order that has nothing to do with either.
fn moments(dataset: &Dataset, place: usize) -> Vec<(f64, Answer)> {
    let mut moments = Vec::new();
    for (index, recording) in dataset.recordings.iter().enumerate() {
        let course = &recording.conditions[place];
        let count = if course.is_constant() { 1 } else { MOMENTS };
        for span in evenly(recording.length, count).map(|sample| sample..sample + 1) {
            moments.extend(dataset.truth(index, &span).map(|truth| (course.mean(&span, recording.length), truth)));
        }
    }
    let mut numbered: Vec<(u64, _)> = (1..).zip(moments).collect();
    numbered.sort_by_key(|(number, _)| number.wrapping_mul(0x9e37_79b9_7f4a_7c15));
    numbered.into_iter().map(|(_, moment)| moment).collect()
}

fn is_telling(mut moments: Vec<(f64, Answer)>) -> bool {
    let error = |one: &Answer, other: &Answer| match one.number().zip(other.number()) {
        Some((one, other)) => (one - other).powi(2),
        None => f64::from(u8::from(one != other)),
    };
    let of_guess: f64 = moments.windows(2).map(|pair| error(&pair[0].1, &pair[1].1)).sum();
    moments.sort_by(|a, b| a.0.total_cmp(&b.0));
    let by_nearest = |at: usize| {
        let distance = |other: &usize| (moments[*other].0 - moments[at].0).abs();
        let neighbours = [at.wrapping_sub(1), at + 1].into_iter().filter(|&other| other < moments.len());
        let nearest = neighbours.min_by(|a, b| distance(a).total_cmp(&distance(b)));
        nearest.map_or(0.0, |nearest| error(&moments[at].1, &moments[nearest].1))
    };
    moments.len() >= FEWEST && (0..moments.len()).map(by_nearest).sum::<f64>() < LEFT_OVER * of_guess
}
