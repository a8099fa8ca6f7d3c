//! What a model says.

use std::fmt;

use loadsift_conventions::names::rounded;
use loadsift_learn::best_class;
use serde::{Deserialize, Serialize};

use crate::doubt::{Cause, Edge};
use crate::probabilities::Probabilities;

/// Whether a model names a class, predicts a number or raises an alarm.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Task {
    /// Name a class.
    Classify,
    /// Predict a number.
    Regress,
    /// Tell a change from the healthy recordings.
    Anomaly,
}

/// A class, as the user spelled it, or a number.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Answer {
    /// A class.
    Class(String),
    /// A number.
    Number(f64),
}

/// An answer, with the model's doubt about it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Verdict {
    /// The answer.
    pub prediction: Answer,
    /// For a class, the chance that it is right.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confidence: Option<f64>,
    /// For a class, the chance of each.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub probabilities: Option<Probabilities>,
    /// For a number, a range that holds the truth nine times in ten.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interval: Option<[f64; 2]>,
    /// Whether the signal is unlike anything in training, so that none of the above should be trusted.
    pub unfamiliar: bool,
    /// For a number at or beyond an end of the trained range, which end. The interval does not hold on that side.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub edge: Option<Edge>,
    /// For an alarm, how far the signal is from the healthy ones. Over 1 is an anomaly.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score: Option<f64>,
    /// For an anomaly, what moved most.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub causes: Vec<Cause>,
}

/// The answers that a model can give.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Answers {
    /// One of these classes.
    Classes(Vec<String>),
    /// Any number.
    Numbers,
}

impl Verdict {
    /// An answer with no doubt about it.
    pub fn of(prediction: Answer) -> Self {
        Self {
            prediction,
            confidence: None,
            probabilities: None,
            interval: None,
            unfamiliar: false,
            edge: None,
            score: None,
            causes: Vec::new(),
        }
    }

    /// What a person should be told beside the answer, if anything.
    pub fn remarks(&self) -> String {
        let unfamiliar = self.unfamiliar.then_some("unfamiliar: unlike the training data");
        let warnings = unfamiliar.into_iter().chain(self.edge.map(Edge::warning)).map(str::to_owned);
        warnings.chain(self.causes.iter().map(Cause::to_string)).collect::<Vec<_>>().join("; ")
    }
}

impl Answer {
    /// The number, if it is one.
    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Class(_) => None,
            Self::Number(number) => Some(*number),
        }
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Class(name) => out.pad(name),
            Self::Number(number) => out.pad(&rounded(*number)),
        }
    }
}

impl Answers {
    /// Those of an alarm.
    pub fn alarm() -> Self {
        Self::Classes(vec!["normal".to_owned(), "anomaly".to_owned()])
    }

    /// Whether these are classes or numbers.
    pub fn task(&self) -> Task {
        match self {
            Self::Classes(_) => Task::Classify,
            Self::Numbers => Task::Regress,
        }
    }

    /// The classes, or none for numbers.
    pub fn classes(&self) -> &[String] {
        match self {
            Self::Classes(names) => names,
            Self::Numbers => &[],
        }
    }

    /// The width of a row of outputs.
    pub fn outputs(&self) -> usize {
        self.classes().len().max(1)
    }

    /// The answer that a row of outputs stands for.
    pub fn decide(&self, outputs: &[f64]) -> Answer {
        match self {
            Self::Classes(names) => Answer::Class(names[best_class(outputs)].clone()),
            Self::Numbers => Answer::Number(outputs[0]),
        }
    }
}
