//! The learners. Each is one file with its settings and its fitted model, and one line in `register!` below.

mod bp;
mod grnn;
mod kernel_ridge;
mod kernel_sum;
mod ls_svm;
mod rbf_network;
mod ridge;
mod svm;
mod trees;
mod trial;

use serde::{Deserialize, Serialize};

pub use bp::{Bp, Training};
pub use grnn::Grnn;
pub use kernel_ridge::KernelRidge;
pub use ls_svm::LsSvm;
pub use rbf_network::RbfNetwork;
pub use ridge::Ridge;
pub use svm::Svm;
pub use trees::{Boosting, ExtraTrees, Forest};

pub(crate) use self::trial::Trial;
use crate::keys::{Key, Tunable};
use crate::view::View;
use crate::{Matrix, Result};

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
    fn fit(&self, trial: &Trial) -> Result<Self::Model>;

    /// The outputs for the test rows, one candidate after another. Learners override this to share work.
    fn sweep(&self, trial: &Trial, test: &View) -> Result<Vec<f64>> {
        let (train, test) = (trial.x.to_matrix(), test.to_matrix());
        let trial = Trial { x: &View::whole(&train), ..*trial };
        trial.in_parallel(self.candidate_count(), |index| {
            Ok(self.candidate(index).fit(&trial)?.predict(&test).into_vec())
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

    fn importances(&self, _columns: usize) -> Option<Vec<f64>> {
        None
    }

    fn coefficients(&self) -> Option<(&Matrix, &[f64])> {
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

            fn fit_all(&self, trial: &Trial) -> Result<Model> {
                match self { $(Self::$name(settings) => settings.fit(trial).map(Model::$name),)* }
            }

            fn sweep_all(&self, trial: &Trial, test: &View) -> Result<Vec<f64>> {
                match self { $(Self::$name(settings) => settings.sweep(trial, test),)* }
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

    pub(crate) fn fit(&self, trial: &Trial, notices: &mut Vec<String>) -> Result<Model> {
        let (model, seen) = trial.thinned(self.row_limit(), |trial| (self.fit_all(trial), trial.x.rows()));
        if seen < trial.x.rows() {
            notices.push(format!("the model learnt from {seen} evenly spaced rows of {}", trial.x.rows()));
        }
        model.inspect(|model| notices.extend(model.predictor().notice()))
    }

    pub(crate) fn sweep(&self, trial: &Trial, test: &View) -> Result<Vec<f64>> {
        trial.thinned(self.row_limit(), |trial| self.sweep_all(trial, test))
    }
}
