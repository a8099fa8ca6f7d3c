//! The settings of everything that is learnt from a table.

use serde::{Deserialize, Serialize};

use crate::keys::{Key, Tunable};
use crate::{Error, Learner, Pipeline, Reduce, Result, Samples, Scale, Select};

const MOST_CANDIDATES: usize = 200_000;

/// The stages between a feature table and its outputs, in the order that they run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stages {
    /// Which columns to keep.
    pub select: Option<Select>,
    /// How to scale them.
    pub scale: Option<Scale>,
    /// How to reduce them to a few.
    pub reduce: Option<Reduce>,
    /// The model.
    pub model: Learner,
}

impl Stages {
    /// Refuses a setting that is out of range, or a search that is absurdly large.
    pub fn check(&self) -> Result<()> {
        within("select", self.select.check_keys())?;
        within("scale", self.scale.as_ref().map_or(Ok(()), Scale::check))?;
        within("reduce", self.reduce.check_keys())?;
        within("model", self.model.check_keys())?;
        if self.candidate_count() > MOST_CANDIDATES {
            let sizes: Vec<_> =
                self.axes().iter().map(|axis| format!("{} of `{}`", axis.values.len(), axis.name)).collect();
            return Err(Error::TooLarge(format!(
                "the search has {} candidates ({}), but may have at most {MOST_CANDIDATES}",
                self.candidate_count(),
                sizes.join(" × ")
            )));
        }
        Ok(())
    }

    /// The number of settings that a search tries on a table of this shape. Numbers have one output.
    pub fn candidates(&self, columns: usize, outputs: usize) -> usize {
        self.resolved(columns, outputs).candidate_count()
    }

    /// Rough nanoseconds of one core for one fold of the search, with `rows` rows to learn from.
    pub fn work(&self, rows: usize, columns: usize, outputs: usize) -> f64 {
        let stages = self.resolved(columns, outputs);
        let (selected, reduced) = self.widths(columns);
        let copying = 1.5 * rows as f64 * columns as f64;
        let selecting = stages.select.as_ref().map_or(0.0, |select| select.work(rows, columns));
        let reducing = stages.reduce.as_ref().map_or(0.0, |reduce| reduce.work(rows, selected));
        let learning = stages.reduce.candidate_count() as f64 * stages.model.work(rows, reduced, outputs);
        copying + selecting + stages.select.candidate_count() as f64 * (reducing + learning)
    }

    /// Learns every stage from `samples`. A key that still holds a grid takes its middle value.
    pub fn fit(&self, samples: &Samples, seed: u64) -> Result<Pipeline> {
        self.check()?;
        samples.check()?;
        Pipeline::learn(&self.resolved(samples.x.cols(), samples.y.outputs()).middle(), samples, seed)
    }

    /// These stages with the defaults that depend on the table's shape filled in.
    pub(crate) fn resolved(&self, columns: usize, outputs: usize) -> Self {
        let mut stages = self.clone();
        stages.model.resolve(self.widths(columns).1, outputs);
        stages
    }

    /// The most columns that can leave the selection, and the reducer.
    fn widths(&self, columns: usize) -> (usize, usize) {
        let selected = self.select.as_ref().map_or(columns, |select| select.keep().largest_count().min(columns));
        (selected, self.reduce.as_ref().map_or(selected, |reduce| reduce.components().largest_count()))
    }

    /// The keys that have several values.
    pub(crate) fn axes(&self) -> Vec<crate::Axis> {
        let Self { mut select, mut reduce, mut model, .. } = self.clone();
        let mut axes = Vec::new();
        for (stage, keys) in [("select", select.keys()), ("reduce", reduce.keys()), ("model", model.keys())] {
            for Key(name, grid, _) in keys.into_iter().filter(|Key(_, grid, _)| grid.len() > 1) {
                axes.push(crate::Axis { name: format!("{stage}.{name}"), values: grid.values().to_vec() });
            }
        }
        axes
    }
}

/// Names a refused setting with its stage, as in `model.c`.
fn within(stage: &str, mut result: Result<()>) -> Result<()> {
    if let Err(Error::Setting { name, .. }) = &mut result {
        *name = format!("{stage}.{name}");
    }
    result
}

impl Tunable for Stages {
    fn keys(&mut self) -> Vec<Key<'_>> {
        [self.select.keys(), self.reduce.keys(), self.model.keys()].into_iter().flatten().collect()
    }
}

impl From<Learner> for Stages {
    fn from(model: Learner) -> Self {
        Self { select: None, scale: None, reduce: None, model }
    }
}
