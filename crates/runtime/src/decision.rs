//! From a row of outputs to a verdict. Models and their scores both decide here.

use std::collections::BTreeMap;
use std::sync::Arc;

use loadsift_learn::best_class;
use serde::{Deserialize, Serialize};

use crate::doubt::Calibration;
use crate::probabilities::Probabilities;
use crate::verdict::{Answer, Answers, Verdict};

/// What it costs to miss each class, by the model's name for it. A class that is not listed costs 1.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub struct MissCosts(pub BTreeMap<String, f64>);

impl MissCosts {
    /// The cost of missing a class.
    pub fn of(&self, class: &str) -> f64 {
        self.0.get(class).copied().unwrap_or(1.0)
    }

    /// Whether none is listed.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether each is a cost above 0 of one of these classes.
    pub(crate) fn suit(&self, answers: &Answers) -> bool {
        self.0.iter().all(|(class, cost)| answers.classes().contains(class) && cost.is_finite() && *cost > 0.0)
    }
}

/// Gives the answer of least expected cost: the class whose chance times its miss cost is greatest.
#[derive(Clone, Debug)]
pub struct DecisionRule<'a> {
    answers: &'a Answers,
    classes: Arc<[String]>,
    costs: &'a MissCosts,
    calibration: Option<Calibration>,
}

impl<'a> DecisionRule<'a> {
    /// Without a calibration there are no chances, and so the greatest output decides.
    pub fn new(answers: &'a Answers, costs: &'a MissCosts, calibration: Option<Calibration>) -> Self {
        Self { answers, classes: answers.classes().into(), costs, calibration }
    }

    /// The verdict that a row of outputs stands for.
    pub fn verdict(&self, outputs: &[f64], unfamiliar: bool) -> Verdict {
        let chances = self.calibration.and_then(|calibration| calibration.probabilities(outputs));
        let chosen = chances.as_ref().map(|chances| (self.choose(outputs, chances), chances));
        let prediction = match chosen {
            Some((class, _)) => Answer::Class(self.classes[class].clone()),
            None => self.answers.decide(outputs),
        };
        Verdict {
            confidence: chosen.map(|(class, chances)| chances[class]),
            probabilities: chances.map(|chances| Probabilities::new(self.classes.clone(), chances)),
            interval: self.calibration.and_then(|calibration| calibration.interval(outputs)),
            unfamiliar,
            ..Verdict::of(prediction)
        }
    }

    fn choose(&self, outputs: &[f64], chances: &[f64]) -> usize {
        // Chances can round to a tie where outputs do not.
        if self.costs.is_empty() {
            return best_class(outputs);
        }
        let risks = self.classes.iter().zip(chances).map(|(class, chance)| chance * self.costs.of(class));
        best_class(&risks.collect::<Vec<_>>())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_class_that_costs_nine_to_miss_is_named_from_a_chance_of_one_in_ten() {
        let answers = Answers::Classes(vec!["low".into(), "high".into()]);
        let costs = MissCosts([("high".to_owned(), 9.0)].into());
        let rule = DecisionRule::new(&answers, &costs, Some(Calibration::InverseTemperature(1.0)));
        let at = |chance: f64| rule.verdict(&[(1.0 - chance).ln(), chance.ln()], false);
        assert_eq!([0.09, 0.11].map(|chance| at(chance).prediction.to_string()), ["low", "high"]);
        assert!((at(0.11).confidence.unwrap() - 0.11).abs() < 1e-12);
        assert_eq!(at(0.11).probabilities.unwrap().of("high"), at(0.11).confidence);
    }
}
