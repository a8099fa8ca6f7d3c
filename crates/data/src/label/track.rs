//! The target at each sample of a log.

use std::ops::Range;

use loadsift_conventions::Notice;
use loadsift_conventions::names::quoted;
use loadsift_formats::{Labels, is_missing, parse_number};
use loadsift_runtime::Task;

use super::quantity::{self, Reach, Reading};
use super::target::{Label, is_no_label};
use crate::course::{Course, Step, steps_within};
use crate::error::Cause;

/// A quantity that stands in every row is bridged across this many empty ones.
const BRIDGED_ROWS: f64 = 8.0;

/// A log's target, in steps from sample 0 on.
pub(crate) enum Track {
    /// The text is empty where there is no label.
    Classes(Vec<(usize, String)>),
    /// The value is NaN where there is none.
    Numbers(Vec<Step>),
}

impl Track {
    /// That of a column beside the first `samples`.
    pub fn of_column(
        column: &Labels,
        samples: usize,
        task: Option<Task>,
        notices: &mut Vec<Notice>,
    ) -> Result<Self, Cause> {
        let ends = column.runs.iter().skip(1).map(|run| run.0).chain([samples]);
        let (mut readings, mut words) = (Vec::new(), Vec::new());
        for ((start, text), end) in column.runs.iter().zip(ends) {
            match parse_number(text, None).filter(|value| value.is_finite()) {
                Some(value) => readings.push(Reading { from: *start as f64, to: end as f64, value }),
                None if is_missing(text) || is_no_label(text) => {}
                None => words.push((start, text)),
            }
        }
        if !holds_quantity(&readings, words.len(), task) {
            let known = |text: &String| if is_no_label(text) { String::new() } else { text.clone() };
            return Ok(Self::Classes(column.runs.iter().map(|(start, text)| (*start, known(text))).collect()));
        }
        let name = quoted(&column.name);
        if let Some((sample, text)) = words.first() {
            let found = format!("expected a number in {name}, but found {} at sample {sample}", quoted(text));
            return Err(Cause::NotANumber(found.into()));
        }
        let filled: f64 = readings.iter().map(|one| one.to - one.from).sum();
        let is_sparse = filled < 1.5 * readings.len() as f64 && 2.0 * filled <= samples as f64 + 1.0;
        notices.extend(quantity::drop_sentinels(&mut readings, &name));
        let reach = if is_sparse { Reach::of_samples(&readings) } else { Reach { bridge: BRIDGED_ROWS, margin: 0.0 } };
        Ok(Self::Numbers(quantity::steps(&readings, reach, |sample| sample as usize)))
    }

    pub fn is_known_at(&self, sample: usize) -> bool {
        let here = sample..sample + 1;
        match self {
            Self::Classes(runs) => steps_within(runs, &here).iter().any(|run| !run.1.is_empty()),
            Self::Numbers(steps) => steps_within(steps, &here).iter().any(|step| !step.1.is_nan()),
        }
    }

    /// The label of a span between two of the [`edges`](Self::edges), unless it has none. `place` is for messages.
    pub fn label(&self, span: &Range<usize>, place: &str) -> Option<Label> {
        self.is_known_at(span.start).then(|| match self {
            Self::Classes(runs) => Label::of_text(&steps_within(runs, span)[0].1, place),
            Self::Numbers(steps) => {
                Label::of_course(Course::of_steps(steps_within(steps, span), span.len()), span.len())
            }
        })
    }

    /// The samples at which a recording must end: where the class changes, or the target begins or ceases.
    pub fn edges(&self) -> Vec<usize> {
        match self {
            Self::Classes(runs) => runs.chunk_by(|a, b| a.1 == b.1).map(|alike| alike[0].0).collect(),
            Self::Numbers(steps) => steps.chunk_by(|a, b| a.1.is_nan() == b.1.is_nan()).map(|run| run[0].0).collect(),
        }
    }
}

/// A quantity with a typing error is still a quantity.
pub(super) fn holds_quantity(readings: &[Reading], words: usize, task: Option<Task>) -> bool {
    task.map_or_else(|| readings.len() >= 4 * words && quantity::is_measured(readings), |task| task == Task::Regress)
}
