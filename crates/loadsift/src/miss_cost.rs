//! What the user says that it costs to miss a class.

use std::str::FromStr;

use loadsift_conventions::names::{quoted, rounded};
use loadsift_data::place_of_class;
use loadsift_runtime::{Answer, Answers, MissCosts, Model};

use crate::error::{Error, Result};
use crate::evaluation::Case;

/// The cost of missing one class, where that of any other is 1. It is written `high=10`.
#[derive(Clone, Debug, PartialEq)]
pub struct MissCost {
    /// The class, in any of its spellings.
    pub class: String,
    /// A number above 0.
    pub cost: f64,
}

impl FromStr for MissCost {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parts = text.rsplit_once('=').and_then(|(class, cost)| Some((class.trim(), cost.trim().parse().ok()?)));
        match parts {
            Some((class, cost)) if !class.is_empty() => Ok(Self { class: class.to_owned(), cost }),
            _ => Err(format!("expected a class and its cost, such as high=10, but got {}", quoted(text))),
        }
    }
}

/// Has `model` decide by these costs, in place of all those that it was trained with.
pub fn overrule_miss_costs(model: &mut Model, given: &[MissCost]) -> Result<()> {
    Ok(model.set_miss_costs(resolve(given, &model.about().answers)?)?)
}

/// The costs by the classes' own names. A cost of 1 is the same as none.
pub(crate) fn resolve(given: &[MissCost], answers: &Answers) -> Result<MissCosts> {
    let (classes, mut costs) = (answers.classes(), MissCosts::default());
    for MissCost { class, cost } in given {
        if classes.is_empty() {
            return Err(Error::MissCostOfNumbers);
        }
        let unknown = || Error::MissCostOfNoClass { name: class.clone(), classes: classes.to_vec() };
        let class = &classes[place_of_class(classes, class).ok_or_else(unknown)?];
        if !(cost.is_finite() && *cost > 0.0) {
            return Err(Error::MissCostNotPositive { class: class.clone(), cost: *cost });
        }
        if costs.0.insert(class.clone(), *cost).is_some() {
            return Err(Error::MissCostRepeated(class.clone()));
        }
    }
    costs.0.retain(|_, cost| *cost != 1.0);
    Ok(costs)
}

/// What each cost bought, which the accuracy does not show.
pub(crate) fn caveats(costs: &MissCosts, cases: &[Case]) -> Vec<String> {
    let caveat = |(class, cost): (&String, &f64)| {
        let answer = Answer::Class(class.clone());
        let (own, others): (Vec<_>, Vec<_>) = cases.iter().partition(|case| case.truth == answer);
        let named = |cases: &[&Case]| cases.iter().filter(|case| case.prediction == answer).count();
        format!(
            "Missing {} costs {}, but the accuracy counts all mistakes alike. It was found in {} of its {} \
             recordings, and wrongly named in {} of the other {}.",
            quoted(class),
            rounded(*cost),
            named(&own),
            own.len(),
            named(&others),
            others.len()
        )
    };
    costs.0.iter().map(caveat).collect()
}
