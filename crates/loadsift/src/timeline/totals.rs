//! The time spent in each state.

use loadsift_runtime::live::State;
use loadsift_runtime::{About, Answer};
use serde::Serialize;

use super::{Stretch, to_ticks};

/// A range is at least this share of the span of the numbers.
const LEAST_RANGE: f64 = 0.1;

/// The time spent in one state.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Total {
    /// A class, a range of a number such as `10 to 20`, `unfamiliar` or `no signal`.
    pub state: String,
    /// The time in it.
    pub seconds: f64,
    /// Its share of the time that all stretches cover, from 0 to 1.
    pub share: f64,
    /// How many stretches were in it.
    pub stretches: usize,
    /// The seconds of the longest of those.
    pub longest: f64,
}

/// A total for every class in its order, or for even ranges of a number, and then for the time with no answer.
pub fn totals<'a>(about: &About, stretches: impl IntoIterator<Item = &'a Stretch>) -> Vec<Total> {
    let stretches: Vec<&Stretch> = stretches.into_iter().collect();
    let covered: f64 = stretches.iter().map(|stretch| stretch.seconds).sum();
    let total = |state: String, is_in: &dyn Fn(&State) -> bool| {
        let own = stretches.iter().filter(|stretch| is_in(&stretch.state)).map(|stretch| stretch.seconds);
        let seconds = own.clone().fold(0.0, |sum, seconds| sum + seconds);
        let share = if covered > 0.0 { seconds / covered } else { 0.0 };
        Total {
            state,
            seconds: to_ticks(seconds),
            share,
            stretches: own.clone().count(),
            longest: own.fold(0.0, f64::max),
        }
    };
    let of_state = |wanted: State| total(wanted.to_string(), &|state| *state == wanted);

    let classes = about.answers.classes().iter().map(|class| State::Known(Answer::Class(class.clone())));
    let mut totals: Vec<Total> = classes.map(of_state).collect();
    let numbers: Vec<f64> = stretches.iter().filter_map(|stretch| stretch.state.number()).collect();
    for edges in edges(&numbers).windows(2) {
        let is_in = |state: &State| state.number().is_some_and(|number| (edges[0]..edges[1]).contains(&number));
        totals.push(total(format!("{} to {}", edges[0], edges[1]), &is_in));
    }
    totals.extend([State::Unfamiliar, State::NoSignal].map(of_state).into_iter().filter(|total| total.stretches > 0));
    totals
}

/// The edges of about ten ranges that hold all the numbers, in steps of 1, 2 or 5 times a power of ten.
fn edges(numbers: &[f64]) -> Vec<f64> {
    let finite = numbers.iter().copied().filter(|number| number.is_finite());
    let Some((low, high)) = finite.clone().reduce(f64::min).zip(finite.reduce(f64::max)) else { return Vec::new() };
    // Numbers that agree to six digits are one.
    let least = (LEAST_RANGE * high - LEAST_RANGE * low).max(1e-6 * low.abs().max(high.abs()));
    let least = if least.is_normal() { least } else { 1.0 };
    let power = least.log10().floor();
    let digit = [1.0, 2.0, 5.0].into_iter().find(|digit| digit * 10f64.powf(power) >= least).unwrap_or(10.0);
    // Dividing by a whole power of ten gives 0.3 where multiplying by 0.1 would give 0.30000000000000004.
    let edge = |step: i64| match step as f64 * digit {
        whole if power < 0.0 => whole / 10f64.powf(-power),
        whole => whole * 10f64.powf(power),
    };
    let steps = (low / edge(1)).floor() as i64 - 1..=(high / edge(1)).floor() as i64 + 2;
    steps.filter(|&step| edge(step + 1) > low && edge(step - 1) <= high).map(edge).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_have_round_edges_and_hold_every_number() {
        assert_eq!(edges(&[0.3, 1.0]), [0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0, 1.1]);
        assert_eq!(edges(&[-30.0, 215.0]), [-50.0, 0.0, 50.0, 100.0, 150.0, 200.0, 250.0]);
        assert_eq!(edges(&[0.0]), [0.0, 1.0]);
        assert_eq!(edges(&[71.5]), [71.5, 71.5001]);
        assert_eq!(edges(&[]), [0.0; 0]);
    }
}
