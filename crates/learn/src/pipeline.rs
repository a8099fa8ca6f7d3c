//! Fitted stages.

use std::sync::atomic::AtomicBool;

use serde::{Deserialize, Serialize};

use crate::error::intact;
use crate::learners::{Model, Trial};
use crate::view::View;
use crate::{Error, Matrix, Reducer, Result, Samples, Scaler, Stages};

/// Everything that [`Stages::fit`] learnt.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pipeline {
    columns: usize,
    outputs: usize,
    selected: Option<Vec<usize>>,
    scaler: Option<Scaler>,
    reducer: Option<Reducer>,
    model: Model,
    notices: Vec<String>,
}

impl Pipeline {
    pub(crate) fn learn(stages: &Stages, samples: &Samples, seed: u64) -> Result<Self> {
        let Samples { x, y, groups } = *samples;
        let trial = Trial { x: &View::whole(x), y, groups, seed, stop: &AtomicBool::new(false) };
        let selected = stages.select.as_ref().map(|select| select.choose(&trial));
        let kept = selected.as_ref().map(|selected| x.take_columns(selected));
        let kept = kept.as_ref().unwrap_or(x);
        let scaler = stages.scale.as_ref().map(|scale| scale.learn_for(&View::whole(kept), y));
        let scaled = View::whole(kept).scaled(scaler.as_ref());
        let reduced = stages.reduce.as_ref().map(|reduce| reduce.learn(&scaled.to_matrix())).transpose()?;
        let (reducer, placed) = reduced.unzip();
        let mut notices = reducer.as_ref().map(|reducer| reducer.notices().to_vec()).unwrap_or_default();
        let model =
            stages.model.fit(&Trial { x: &placed.as_ref().map_or(scaled, View::whole), ..trial }, &mut notices)?;
        Ok(Self { columns: x.cols(), outputs: y.outputs(), selected, scaler, reducer, model, notices })
    }

    /// One row of outputs for each row of `x`: a score per class, or the number.
    pub fn predict(&self, x: &Matrix) -> Result<Matrix> {
        x.check_query(self.columns)?;
        let outputs = x.map_blocks(self.outputs, |block| self.model.predictor().predict(&self.prepare(block)));
        match outputs.as_slice().iter().position(|value| !value.is_finite()) {
            Some(index) => Err(Error::Data(format!(
                "the prediction for row {} is not a finite number: the row is out of all scale, or the model is damaged",
                index / self.outputs
            ))),
            None => Ok(outputs),
        }
    }

    /// The rows as the model sees them: selected, scaled and reduced.
    pub fn transform(&self, x: &Matrix) -> Result<Matrix> {
        x.check_query(self.columns)?;
        Ok(x.map_blocks(self.model_columns()?, |block| self.prepare(block)))
    }

    fn prepare(&self, mut x: Matrix) -> Matrix {
        if let Some(selected) = &self.selected {
            x = x.take_columns(selected);
        }
        if let Some(scaler) = &self.scaler {
            x = scaler.apply(x);
        }
        if let Some(reducer) = &self.reducer {
            x = reducer.apply(&x);
        }
        x
    }

    /// Makes sure that the shapes and indices of a decoded pipeline agree, so that it cannot panic, and that its
    /// fitted values are finite. The caller compares [`Self::columns`] and [`Self::outputs`] with what it expects.
    pub fn check(&self) -> Result<()> {
        let outputs = self.model.predictor().check(self.model_columns()?)?;
        intact(outputs == self.outputs && outputs > 0, "the model and its outputs")
    }

    /// Checks the stages before the model, and returns the number of columns that they give it.
    fn model_columns(&self) -> Result<usize> {
        let columns = self.selected.as_ref().map_or(self.columns, Vec::len);
        let known = self.selected.iter().flatten().all(|&column| column < self.columns);
        intact(columns > 0 && known, "the selection and the columns")?;
        self.scaler.as_ref().map(|scaler| scaler.check(columns)).transpose()?;
        let Some(reducer) = &self.reducer else { return Ok(columns) };
        intact(reducer.columns() == columns, "the reducer and the columns")?;
        reducer.check()
    }

    /// The number of columns that it takes.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// The number of columns that it puts out.
    pub fn outputs(&self) -> usize {
        self.outputs
    }

    /// What a user should know about the fit, such as a cap that was reached.
    pub fn notices(&self) -> Vec<String> {
        self.notices.clone()
    }

    /// The columns that the selection kept, best first.
    pub fn selected(&self) -> Option<&[usize]> {
        self.selected.as_deref()
    }

    /// With KPCA, each component's share of the variance in the kernel's space.
    pub fn contribution_rates(&self) -> Option<Vec<f64>> {
        self.reducer.as_ref()?.contribution_rates()
    }

    /// With ridge, a row of weights and an offset for each output. They apply to what [`Self::transform`] gives.
    pub fn coefficients(&self) -> Option<(&Matrix, &[f64])> {
        self.model.predictor().coefficients()
    }

    /// With trees that were just fitted, each of the model's columns' share of the fall in impurity.
    pub fn importances(&self) -> Option<Vec<f64>> {
        self.model.predictor().importances(self.model_columns().ok()?)
    }

    /// With a BP network, the epochs that training took.
    pub fn epochs(&self) -> Option<usize> {
        self.model.predictor().epochs()
    }
}
