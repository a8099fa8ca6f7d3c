//! One bridge to every learner and reducer. Settings come as the JSON form of a recipe's tables.

use loadsift::learn::{self, Fold, Loss, Matrix, Reduce, Samples, SearchPlan, Stages, Target};
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use serde_json::json;

use crate::exchange::{Pickled, Rows, Table, from_json, pickle, to_json, to_matrix, to_table, unpickle};
use crate::runtime;
use crate::settings::{Argument, Threads, value_error};

type Indices<'py> = PyReadonlyArray1<'py, usize>;

/// The features; the numbers, or the class indices; the count of classes, if any; and the groups.
#[derive(FromPyObject)]
pub struct Given<'py>(Rows<'py>, PyReadonlyArray1<'py, f64>, Option<usize>, Option<Indices<'py>>);

impl Given<'_> {
    fn copied(&self) -> PyResult<(Matrix, Target, Vec<usize>)> {
        let Self(x, y, classes, groups) = self;
        let (x, y) = (to_matrix(x)?, y.as_array());
        let y = match *classes {
            Some(count) => Target::Classes { labels: y.iter().map(|&label| label as usize).collect(), count },
            None => Target::Numbers(y.to_vec()),
        };
        let groups = groups.as_ref().map_or_else(|| (0..x.rows()).collect(), |groups| groups.as_array().to_vec());
        Ok((x, y, groups))
    }
}

#[pyclass(frozen, module = "loadsift._native")]
pub struct Pipeline(learn::Pipeline);

#[pymethods]
impl Pipeline {
    #[new]
    fn unpickle(bytes: &[u8]) -> PyResult<Self> {
        let pipeline: learn::Pipeline = unpickle(bytes)?;
        pipeline.check().map(|()| Self(pipeline)).map_err(value_error)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Pickled<'py>> {
        pickle::<Self>(py, &self.0)
    }

    #[staticmethod]
    fn fit(stages: &str, samples: Given, seed: u64, threads: Argument) -> PyResult<Self> {
        let (stages, (x, y, groups)): (Stages, _) = (from_json(stages)?, samples.copied()?);
        in_pool(threads, || stages.fit(&Samples { x: &x, y: &y, groups: &groups }, seed)).map(Self)
    }

    /// The best stages, fitted on all rows, what the search found, and its loss at every point.
    #[staticmethod]
    fn search<'py>(
        stages: &str,
        samples: Given,
        folds: Vec<(Indices, Indices)>,
        seed: u64,
        threads: Argument<'_, 'py>,
    ) -> PyResult<(Self, String, Bound<'py, PyArray1<f64>>)> {
        let (stages, (x, y, groups)): (Stages, _) = (from_json(stages)?, samples.copied()?);
        let fold = |(train, test): &(Indices, Indices)| Fold {
            train: train.as_array().to_vec(),
            test: test.as_array().to_vec(),
        };
        let folds: Vec<Fold> = folds.iter().map(fold).collect();
        let loss = if matches!(y, Target::Classes { .. }) { Loss::Errors } else { Loss::Squared };
        let outcome = runtime::run(threads.py(), Threads::read(threads)?, |stop| {
            let samples = Samples { x: &x, y: &y, groups: &groups };
            let found = learn::search(&stages, &samples, &SearchPlan { folds: &folds, loss, pools: None, seed, stop })?;
            learn::Result::Ok((found.best.fit(&samples, seed)?, found))
        });
        let (pipeline, found) = outcome?.map_err(value_error)?;
        let summary = to_json(&json!({"best": found.best, "loss": found.loss, "axes": found.surface.axes}))?;
        let losses = found.surface.losses.iter().map(|loss| loss.unwrap_or(f64::NAN));
        Ok((Self(pipeline), summary, PyArray1::from_iter(threads.py(), losses)))
    }

    fn predict<'py>(&self, x: Rows<'py>, threads: Argument) -> PyResult<Table<'py>> {
        apply(&x, threads, |x| self.0.predict(x))
    }

    fn notices(&self) -> Vec<String> {
        self.0.notices()
    }

    fn epochs(&self) -> Option<usize> {
        self.0.epochs()
    }

    fn coefficients<'py>(&self, py: Python<'py>) -> PyResult<Option<(Table<'py>, Vec<f64>)>> {
        let parts = |(weights, offsets): (&Matrix, &[f64])| Ok((to_table(py, weights.clone())?, offsets.to_vec()));
        self.0.coefficients().map(parts).transpose()
    }

    fn importances(&self) -> Option<Vec<f64>> {
        self.0.importances()
    }
}

#[pyclass(frozen, module = "loadsift._native")]
pub struct Reducer(learn::Reducer);

#[pymethods]
impl Reducer {
    #[new]
    fn unpickle(bytes: &[u8]) -> PyResult<Self> {
        let reducer: learn::Reducer = unpickle(bytes)?;
        reducer.check().map(|_| Self(reducer)).map_err(value_error)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Pickled<'py>> {
        pickle::<Self>(py, &self.0)
    }

    #[staticmethod]
    fn fit<'py>(reduce: &str, x: Rows<'py>, threads: Argument) -> PyResult<(Self, Table<'py>)> {
        let (reduce, rows): (Reduce, _) = (from_json(reduce)?, to_matrix(&x)?);
        let (reducer, placed) = in_pool(threads, || reduce.fit_transform(&rows))?;
        Ok((Self(reducer), to_table(x.py(), placed)?))
    }

    fn transform<'py>(&self, x: Rows<'py>, threads: Argument) -> PyResult<Table<'py>> {
        apply(&x, threads, |x| self.0.transform(x))
    }

    fn notices(&self) -> Vec<String> {
        self.0.notices().to_vec()
    }

    /// For KPCA, the eigenvalues and the contribution rates.
    fn spectrum(&self) -> (Option<Vec<f64>>, Option<Vec<f64>>) {
        (self.0.eigenvalues().map(<[_]>::to_vec), self.0.contribution_rates())
    }
}

#[pyfunction]
pub fn embed<'py>(reduce: &str, x: Rows<'py>, seed: u64, threads: Argument) -> PyResult<Table<'py>> {
    let (reduce, rows): (Reduce, _) = (from_json(reduce)?, to_matrix(&x)?);
    to_table(x.py(), in_pool(threads, || reduce.embed(&rows, seed))?)
}

fn in_pool<T: Send>(threads: Argument, job: impl FnOnce() -> learn::Result<T> + Send) -> PyResult<T> {
    runtime::run(threads.py(), Threads::read(threads)?, |_| job())?.map_err(value_error)
}

/// One row gives rayon nothing to share out, and waking a thread would take longer than the row does.
fn apply<'py>(
    x: &Rows<'py>,
    threads: Argument,
    map: impl Fn(&Matrix) -> learn::Result<Matrix> + Sync,
) -> PyResult<Table<'py>> {
    let rows = to_matrix(x)?;
    let mapped = if rows.rows() == 1 { map(&rows).map_err(value_error) } else { in_pool(threads, || map(&rows)) };
    to_table(x.py(), mapped?)
}
