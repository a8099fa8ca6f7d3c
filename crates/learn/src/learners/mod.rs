//! The learners. Each is one file with its settings and its fitted model, and one line in `register!` below.

mod bp;
pub(crate) mod grnn;
mod kernel_ridge;
mod kernel_sum;
mod ls_svm;
mod rbf_network;
mod ridge;
mod svm;
mod trees;

use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use bp::{Bp, Training};
pub use grnn::Grnn;
pub use kernel_ridge::KernelRidge;
pub use ls_svm::LsSvm;
pub use rbf_network::RbfNetwork;
pub use ridge::Ridge;
pub use svm::Svm;
pub use trees::{Boosting, ExtraTrees, Forest};

use crate::keys::{Key, Tunable};
use crate::samples::Subset;
use crate::{Error, Matrix, Result, Samples};

/// A learner's settings.
pub(crate) trait Method: Tunable + Sync {
    type Model: Predictor;

    /// Past this many rows, the learner sees an even subsample.
    const ROW_LIMIT: usize = usize::MAX;

    /// Fills in what depends on the shape of the table.
    fn resolve(&mut self, _columns: usize, _outputs: usize) {}

    /// Rough nanoseconds for [`Self::sweep`].
    fn work(&self, size: Size) -> f64;

    /// Fits settings that have one value per key.
    fn fit(&self, samples: &Samples, seed: u64) -> Result<Self::Model>;

    /// The outputs for the test rows, one candidate after another. Learners override this to share work.
    fn sweep(&self, trial: &Trial) -> Result<Vec<f64>> {
        trial.in_parallel(self.candidate_count(), |index| {
            Ok(self.candidate(index).fit(&trial.train, trial.seed)?.predict(trial.test).into_vec())
        })
    }
}

/// A fitted model.
pub(crate) trait Predictor {
    fn predict(&self, x: &Matrix) -> Matrix;

    /// Makes sure that `predict` cannot panic on rows of this width, and returns the number of outputs.
    fn check(&self, columns: usize) -> Result<usize>;

    fn notice(&self) -> Option<String> {
        None
    }

    fn epochs(&self) -> Option<usize> {
        None
    }
}

/// The size of a job, for estimates of work.
#[derive(Clone, Copy)]
pub(crate) struct Size {
    pub rows: f64,
    pub columns: f64,
    pub outputs: f64,
}

/// One fold, as a learner sees it.
#[derive(Clone, Copy)]
pub(crate) struct Trial<'a> {
    pub train: Samples<'a>,
    pub test: &'a Matrix,
    pub seed: u64,
    pub stop: &'a AtomicBool,
}

impl Trial<'_> {
    pub fn go_on(&self) -> Result<()> {
        if self.stop.load(Ordering::Relaxed) { Err(Error::Stopped) } else { Ok(()) }
    }

    /// Runs `count` tasks, and joins their results in order.
    pub fn in_parallel<T: Send>(&self, count: usize, task: impl Fn(usize) -> Result<Vec<T>> + Sync) -> Result<Vec<T>> {
        let parts: Vec<_> = (0..count).into_par_iter().map(|index| self.go_on().and_then(|()| task(index))).collect();
        let mut parts = parts.into_iter();
        let mut joined = parts.next().transpose()?.unwrap_or_default();
        for part in parts {
            joined.append(&mut part?);
        }
        Ok(joined)
    }
}

/// The even subsample that takes the place of more than `limit` rows.
fn thinned(samples: &Samples, limit: usize) -> Option<Subset> {
    (samples.x.rows() > limit).then(|| samples.take(&samples.y.even_subsample(limit)))
}

macro_rules! register {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// The model that turns features into outputs.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(tag = "method", rename_all = "kebab-case")]
        pub enum Learner {
            $($(#[$doc])* $name($name),)*
        }

        #[derive(Clone, Debug, Serialize, Deserialize)]
        #[serde(rename_all = "kebab-case")]
        pub(crate) enum Model {
            $($name(<$name as Method>::Model),)*
        }

        impl Model {
            pub fn predictor(&self) -> &dyn Predictor {
                match self { $(Self::$name(model) => model,)* }
            }
        }

        impl Tunable for Learner {
            fn keys(&mut self) -> Vec<Key<'_>> {
                match self { $(Self::$name(settings) => settings.keys(),)* }
            }

            fn check_rest(&self) -> Result<()> {
                match self { $(Self::$name(settings) => settings.check_rest(),)* }
            }
        }

        impl Learner {
            pub(crate) fn resolve(&mut self, columns: usize, outputs: usize) {
                match self { $(Self::$name(settings) => settings.resolve(columns, outputs),)* }
            }

            fn row_limit(&self) -> usize {
                match self { $(Self::$name(_) => $name::ROW_LIMIT,)* }
            }

            fn work_on_all(&self, size: Size) -> f64 {
                match self { $(Self::$name(settings) => settings.work(size),)* }
            }

            fn fit_all(&self, samples: &Samples, seed: u64) -> Result<Model> {
                match self { $(Self::$name(settings) => settings.fit(samples, seed).map(Model::$name),)* }
            }

            fn sweep_all(&self, trial: &Trial) -> Result<Vec<f64>> {
                match self { $(Self::$name(settings) => settings.sweep(trial),)* }
            }
        }
    };
}

register! {
    /// A support vector machine.
    Svm,
    /// A general regression neural network.
    Grnn,
    /// A back-propagation network.
    Bp,
    /// A least-squares support vector machine.
    LsSvm,
    /// A radial basis function network.
    RbfNetwork,
    /// Ridge regression.
    Ridge,
    /// Kernel ridge regression.
    KernelRidge,
    /// A random forest.
    Forest,
    /// Extremely randomised trees.
    ExtraTrees,
    /// Gradient boosting.
    Boosting,
}

impl Learner {
    pub(crate) fn work(&self, rows: usize, columns: usize, outputs: usize) -> f64 {
        self.work_on_all(Size {
            rows: rows.min(self.row_limit()) as f64,
            columns: columns as f64,
            outputs: outputs as f64,
        })
    }

    pub(crate) fn fit(&self, samples: &Samples, seed: u64, notices: &mut Vec<String>) -> Result<Model> {
        let subset = thinned(samples, self.row_limit());
        if let Some(Subset { x, .. }) = &subset {
            notices.push(format!("the model learnt from {} evenly spaced rows of {}", x.rows(), samples.x.rows()));
        }
        let model = self.fit_all(&subset.as_ref().map_or(*samples, Subset::samples), seed)?;
        notices.extend(model.predictor().notice());
        Ok(model)
    }

    pub(crate) fn sweep(&self, trial: &Trial) -> Result<Vec<f64>> {
        let subset = thinned(&trial.train, self.row_limit());
        self.sweep_all(&Trial { train: subset.as_ref().map_or(trial.train, Subset::samples), ..*trial })
    }
}
