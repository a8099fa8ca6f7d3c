//! What is to be predicted.

use loadsift_conventions::names::quoted;
use loadsift_conventions::{Notice, Setting};
use loadsift_formats::parse_number;
use loadsift_runtime::{Answer, Answers, Task};
use serde::{Deserialize, Serialize};

use super::spelling::Spellings;
use crate::course::Course;
use crate::error::{Cause, Error, Result};

/// Numbers with more distinct values than this are never taken for classes.
pub(crate) const MOST_NUMBERED_CLASSES: usize = 10;

/// The target of every recording.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Target {
    /// The name of its column.
    pub name: String,
    /// One for each recording. Where it varies through one, this is its mean: see [`Dataset::truth`](crate::Dataset::truth).
    pub values: Values,
}

/// The values of a [`Target`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Values {
    /// Classes.
    Classes {
        /// As the user spelled them, in the order that was given, or else by value or in natural order.
        names: Vec<String>,
        /// For each recording, an index into `names`.
        labels: Vec<usize>,
    },
    /// Quantities.
    Numbers(Vec<f64>),
}

impl Values {
    /// The answers that a model of these values gives.
    pub fn answers(&self) -> Answers {
        match self {
            Self::Classes { names, .. } => Answers::Classes(names.clone()),
            Self::Numbers(_) => Answers::Numbers,
        }
    }

    /// The target of one recording.
    pub fn truth(&self, recording: usize) -> Answer {
        match self {
            Self::Classes { names, labels } => Answer::Class(names[labels[recording]].clone()),
            Self::Numbers(numbers) => Answer::Number(numbers[recording]),
        }
    }

    /// The task that these values set.
    pub fn task(&self) -> Task {
        match self {
            Self::Classes { .. } => Task::Classify,
            Self::Numbers(_) => Task::Regress,
        }
    }

    /// The values of some recordings. Classes keep their indices.
    pub(crate) fn subset(&self, which: &[usize]) -> Self {
        match self {
            Self::Classes { names, labels } => {
                Self::Classes { names: names.clone(), labels: which.iter().map(|&index| labels[index]).collect() }
            }
            Self::Numbers(numbers) => Self::Numbers(which.iter().map(|&index| numbers[index]).collect()),
        }
    }

    /// The value of one recording, for a message.
    pub(crate) fn describe(&self, recording: usize) -> String {
        match self {
            Self::Classes { names, labels } => quoted(&names[labels[recording]]),
            Self::Numbers(numbers) => numbers[recording].to_string(),
        }
    }
}

/// The target of one recording, before it is known whether that is a class or a number.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Label {
    pub text: String,
    /// Its value, or where it stands and why it has none.
    pub number: Result<f64, (String, Notice)>,
    /// Where it varies, its course. The number is then its mean.
    pub course: Option<Course>,
}

impl Label {
    /// The name of a folder is a class even if it is a number, unless the task says otherwise.
    pub fn of_folder(name: &str, place: &str, task: Option<Task>) -> Self {
        let label = Self::of_text(name, place);
        if task == Some(Task::Regress) {
            label
        } else {
            Self { number: Err((place.to_owned(), Notice::new("it is the name of a folder"))), ..label }
        }
    }

    pub fn of_text(text: &str, place: &str) -> Self {
        let no_number =
            || (place.to_owned(), format!("expected a number as the target, but found {}", quoted(text)).into());
        Self {
            text: text.to_owned(),
            number: parse_number(text, None).filter(|n| n.is_finite()).ok_or_else(no_number),
            course: None,
        }
    }

    pub fn of_course(course: Course, length: usize) -> Self {
        let mean = course.mean(&(0..length), length);
        Self { text: mean.to_string(), number: Ok(mean), course: (!course.is_constant()).then_some(course) }
    }
}

/// Whether a cell says that it has no label. `none` and `-` may well be classes.
pub(crate) fn is_no_label(text: &str) -> bool {
    ["", "n/a", "#n/a", "nan"].iter().any(|word| text.eq_ignore_ascii_case(word))
}

impl Target {
    pub(crate) fn of(name: String, labels: &[&Label], task: Option<Task>, notices: &mut Vec<Notice>) -> Result<Self> {
        let classes = Spellings::of(&labels.iter().map(|label| label.text.as_str()).collect::<Vec<_>>(), "class");
        let task = task.unwrap_or_else(|| {
            let (task, count) = (infer(labels, classes.names.len()), classes.names.len());
            let numeric = labels.iter().all(|label| label.number.is_ok());
            let taken = |what: &str| Notice::new(format!("the target {} was taken for {what}", quoted(&name)));
            let classes = taken(&format!("{count} classes"));
            notices.extend(match task {
                Task::Classify if numeric => {
                    Some(classes.with(Setting::Task.hint_of("regress", "if it is a quantity")))
                }
                Task::Classify | Task::Anomaly => None,
                Task::Regress => {
                    Some(taken("a quantity").with(Setting::Task.hint_of("classify", "if its values are classes")))
                }
            });
            task
        });
        let values = match task {
            Task::Classify | Task::Anomaly => {
                notices.extend(classes.notices);
                Values::Classes { names: classes.names, labels: classes.indices }
            }
            Task::Regress => {
                let number = |label: &&Label| {
                    label.number.clone().map_err(|(place, cause)| Error::unfit(place, Cause::NotANumber(cause)))
                };
                Values::Numbers(labels.iter().map(number).collect::<Result<_>>()?)
            }
        };
        Ok(Self { name, values })
    }

    /// Why nothing can be learnt, if the target is the same throughout.
    pub(crate) fn sameness(&self) -> Option<Cause> {
        let (same, needed) = match &self.values {
            Values::Classes { labels, .. } => (labels.iter().all(|label| *label == labels[0]), "two classes"),
            Values::Numbers(numbers) => (numbers.iter().all(|number| *number == numbers[0]), "two different values"),
        };
        same.then(|| Cause::ConstantTarget { name: self.name.clone(), value: self.values.describe(0), needed })
    }
}

/// A few numbers that recur are codes for classes. A quantity with a typing error is still a quantity.
fn infer(labels: &[&Label], distinct: usize) -> Task {
    let numbers: Vec<f64> = labels.iter().filter_map(|label| label.number.as_ref().ok().copied()).collect();
    let is_code = |number: &f64| number.fract() == 0.0 && (0.0..=distinct as f64).contains(number);
    let recur = labels.len() >= distinct * if numbers.iter().all(is_code) { 1 } else { 3 };
    let whole = numbers.iter().all(|number| number.fract() == 0.0);
    let few = distinct <= 2 || (distinct <= MOST_NUMBERED_CLASSES && recur && whole);
    let mostly_numbers = 5 * numbers.len() >= 4 * labels.len();
    if (mostly_numbers && !few) || labels.iter().any(|label| label.course.is_some()) {
        Task::Regress
    } else {
        Task::Classify
    }
}
