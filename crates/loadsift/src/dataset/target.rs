//! What is to be predicted.

use loadsift_formats::names::{fold, listed, quoted, same_column};
use loadsift_formats::parse_number;
use serde::{Deserialize, Serialize};

use super::options::Purpose;
use super::spelling::Spellings;
use super::{Error, Options, Result};

/// Numbers with more distinct values than this are never taken for classes.
pub(super) const MOST_NUMBERED_CLASSES: usize = 10;

/// Whether a model names a class or predicts a number.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Task {
    /// Name a class.
    Classify,
    /// Predict a number.
    Regress,
}

/// The target of every recording.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Target {
    /// The name of its column.
    pub name: String,
    /// One for each recording.
    pub values: Values,
}

/// The values of a [`Target`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Values {
    /// Classes.
    Classes {
        /// As the user spelled them, in natural order.
        names: Vec<String>,
        /// For each recording, an index into `names`.
        labels: Vec<usize>,
    },
    /// Quantities.
    Numbers(Vec<f64>),
}

impl Values {
    /// Classes from one label for each recording. Spellings that differ only in case or spaces are one class.
    pub fn classes(labels: &[impl AsRef<str>]) -> Self {
        let Spellings { names, indices, .. } =
            Spellings::of(&labels.iter().map(AsRef::as_ref).collect::<Vec<_>>(), "class");
        Self::Classes { names, labels: indices }
    }

    /// The task that these values set.
    pub fn task(&self) -> Task {
        match self {
            Self::Classes { .. } => Task::Classify,
            Self::Numbers(_) => Task::Regress,
        }
    }

    /// The values of some recordings. Classes keep their indices.
    pub(super) fn subset(&self, which: &[usize]) -> Self {
        match self {
            Self::Classes { names, labels } => {
                Self::Classes { names: names.clone(), labels: which.iter().map(|&index| labels[index]).collect() }
            }
            Self::Numbers(numbers) => Self::Numbers(which.iter().map(|&index| numbers[index]).collect()),
        }
    }

    /// The value of one recording, for a message.
    pub(super) fn describe(&self, recording: usize) -> String {
        match self {
            Self::Classes { names, labels } => quoted(&names[labels[recording]]),
            Self::Numbers(numbers) => numbers[recording].to_string(),
        }
    }
}

/// The target of one recording, before it is known whether that is a class or a number.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Label {
    pub text: String,
    /// Its value, or where it stands and why it has none.
    pub number: Result<f64, (String, String)>,
}

impl Label {
    /// The name of a folder is a class even if it is a number, unless the task says otherwise.
    pub fn of_folder(name: &str, place: &str, task: Option<Task>) -> Self {
        let label = Self::of_text(name, place);
        if task == Some(Task::Regress) { label } else { Self { number: Err(Default::default()), ..label } }
    }

    pub fn of_text(text: &str, place: &str) -> Self {
        let no_number = || (place.to_owned(), format!("expected a number as the target, but found {}", quoted(text)));
        Self { text: text.to_owned(), number: parse_number(text, None).filter(|n| n.is_finite()).ok_or_else(no_number) }
    }
}

/// Which of the `candidates` is the target, if one is needed or named.
pub(super) fn choose(candidates: &[String], options: &Options, purpose: Purpose) -> Result<Option<usize>, String> {
    match (&options.target, purpose, candidates) {
        (Some(name), ..) => {
            let exact = candidates.iter().position(|column| fold(column) == fold(name));
            let found = exact.or_else(|| candidates.iter().position(|column| same_column(name, column)));
            let missing =
                || format!("there is no target {}; the possible targets are {}", quoted(name), listed(candidates));
            found.map(Some).ok_or_else(missing)
        }
        (None, Purpose::Apply, _) => Ok(None),
        (None, _, [_]) => Ok(Some(0)),
        (None, Purpose::Inspect, _) => Ok(None),
        (None, Purpose::Study, []) => Err("there is no column of labels; add one, or name it with --target".to_owned()),
        (None, Purpose::Study, _) => Err(format!("say which column to predict with --target: {}", listed(candidates))),
    }
}

impl Target {
    /// A target from one label for each recording. Without a `task`, one is inferred as it is for a manifest.
    pub fn from_texts(name: String, texts: &[String], task: Option<Task>, notices: &mut Vec<String>) -> Result<Self> {
        let label = |(index, text): (usize, &String)| Label::of_text(text.trim(), &format!("recording {index}"));
        let labels: Vec<_> = texts.iter().enumerate().map(label).collect();
        Self::of(name, &labels.iter().collect::<Vec<_>>(), task, notices)
    }

    pub(super) fn of(name: String, labels: &[&Label], task: Option<Task>, notices: &mut Vec<String>) -> Result<Self> {
        let classes = Spellings::of(&labels.iter().map(|label| label.text.as_str()).collect::<Vec<_>>(), "class");
        let task = task.unwrap_or_else(|| {
            let (task, count) = (infer(labels, classes.names.len()), classes.names.len());
            let numeric = labels.iter().all(|label| label.number.is_ok());
            let said = match task {
                Task::Classify if numeric => format!("{count} classes; give --task regress if it is a quantity"),
                Task::Classify => format!("{count} classes"),
                Task::Regress => "a quantity; give --task classify if its values are classes".to_owned(),
            };
            notices.push(format!("the target {} was taken for {said}", quoted(&name)));
            task
        });
        let values = match task {
            Task::Classify => {
                notices.extend(classes.notices);
                Values::Classes { names: classes.names, labels: classes.indices }
            }
            Task::Regress => {
                let number = |label: &&Label| label.number.clone().map_err(|(place, cause)| Error::unfit(place, cause));
                Values::Numbers(labels.iter().map(number).collect::<Result<_>>()?)
            }
        };
        Ok(Self { name, values })
    }

    /// Refuses a target that a caller put together wrongly.
    pub(super) fn check(&self, recordings: usize) -> Result<()> {
        let (count, unsound, expected) = match &self.values {
            Values::Classes { names, labels } => {
                (labels.len(), labels.iter().position(|&label| label >= names.len()), "a known class")
            }
            Values::Numbers(numbers) => {
                (numbers.len(), numbers.iter().position(|number| !number.is_finite()), "a finite number")
            }
        };
        let cause = match unsound {
            _ if count != recordings => format!("expected one value for each of {recordings} recordings, got {count}"),
            Some(index) => format!("expected {expected} for recording {index}"),
            None => return Ok(()),
        };
        Err(Error::unfit(format!("the target {}", quoted(&self.name)), cause))
    }

    /// Why nothing can be learnt, if the target is the same throughout.
    pub(super) fn sameness(&self) -> Option<String> {
        let (same, need) = match &self.values {
            Values::Classes { labels, .. } => (labels.iter().all(|label| *label == labels[0]), "two classes"),
            Values::Numbers(numbers) => (numbers.iter().all(|number| *number == numbers[0]), "two different values"),
        };
        let (name, value) = (quoted(&self.name), self.values.describe(0));
        same.then(|| format!("{name} is {value} for every recording, and a model needs at least {need}"))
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
    if mostly_numbers && !few { Task::Regress } else { Task::Classify }
}
