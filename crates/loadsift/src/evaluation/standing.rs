//! How a score stands against guessing.

use loadsift_runtime::{Score, Standing};

/// By the score's interval alone, stretched by `caution`. What could explain a lead away is weighed later.
pub(super) fn of(score: &Score, baseline: &Score, caution: f64) -> Standing {
    let beats = |value: f64| match score {
        Score::Classes(_) => value > baseline.value(),
        Score::Numbers(_) => value < baseline.value(),
    };
    if !beats(score.value()) {
        Standing::NoBetter
    } else if score
        .interval()
        .is_some_and(|ends| ends.into_iter().all(|end| beats(end + (caution - 1.0) * (end - score.value()))))
    {
        Standing::ClearlyBetter
    } else {
        Standing::PerhapsBetter
    }
}

/// The share of the baseline's wrong classes, or of its squared error, that a score does away with.
pub(super) fn skill(score: &Score, baseline: &Score) -> f64 {
    match score {
        Score::Classes(_) => 1.0 - (1.0 - score.value()) / (1.0 - baseline.value()),
        Score::Numbers(_) => 1.0 - (score.value() / baseline.value()).powi(2),
    }
}
