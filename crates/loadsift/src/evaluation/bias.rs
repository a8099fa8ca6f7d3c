//! A plain shift or gain in a model's errors, such as a new sensor or another mounting leaves.

use loadsift_conventions::names::rounded;

use super::Case;

/// Among fewer answers, half of the error may be a shift by chance.
const LEAST_CASES: usize = 6;
/// A shift or a gain is named if it leaves at most this share of the squared error.
const MOST_LEFT: f64 = 0.5;

/// Names whichever of the two explains more, if that is most of the error.
pub(crate) fn caveat_on_bias(cases: &[Case]) -> Option<String> {
    let pair = |case: &Case| case.truth.number().zip(case.prediction.number());
    let pairs: Vec<_> = cases.iter().map(pair).collect::<Option<_>>().filter(|_| cases.len() >= LEAST_CASES)?;
    let mean = |of: &dyn Fn(f64, f64) -> f64| {
        pairs.iter().map(|&(truth, answer)| of(truth, answer)).sum::<f64>() / pairs.len() as f64
    };
    let shift = mean(&|truth, answer| answer - truth);
    let gain = mean(&|truth, answer| answer * truth) / mean(&|truth, _| truth * truth);
    let without_shift = mean(&|truth, answer| (answer - shift - truth).powi(2));
    let without_gain = mean(&|truth, answer| (answer / gain - truth).powi(2));
    let (left, finding, kind) = if gain > 0.0 && without_gain < without_shift {
        (without_gain, format!("{} times the truth", rounded(gain)), "gain")
    } else {
        let side = if shift > 0.0 { "high" } else { "low" };
        (without_shift, format!("too {side} by {}", rounded(shift.abs())), "shift")
    };
    (left < MOST_LEFT * mean(&|truth, answer| (answer - truth).powi(2))).then(|| {
        format!(
            "The answers are {finding} on the whole; without that {kind} the RMSE would be {}. Check the sensor and \
             the reference, or train again with a few of these recordings.",
            rounded(left.sqrt())
        )
    })
}

#[cfg(test)]
mod tests {
    use loadsift_runtime::Answer;

    use super::*;

    fn caveat(answer: fn(f64) -> f64) -> String {
        let case = |at: u32| {
            let (truth, noise) = (10.0 + f64::from(at), f64::from(at % 2) * 0.2 - 0.1);
            let (truth, prediction) = (Answer::Number(truth), Answer::Number(answer(truth) + noise));
            Case { name: String::new(), group: String::new(), truth, prediction }
        };
        caveat_on_bias(&(0..20).map(case).collect::<Vec<_>>()).unwrap_or_default()
    }

    #[test]
    fn a_shift_and_a_gain_are_told_apart_and_other_errors_are_neither() {
        assert!(
            caveat(|truth| truth - 3.0)
                .contains("too low by 3 on the whole; without that shift the RMSE would be 0.1.")
        );
        assert!(caveat(|truth| truth * 1.2).contains("1.2 times the truth"));
        assert_eq!((caveat(|truth| truth), caveat(|truth| 10.0 + truth / 2.0)), (String::new(), String::new()));
    }
}
