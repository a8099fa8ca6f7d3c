//! Reducers and learners for feature tables, with searches that share their work.
//!
//! [`Stages`] holds the settings: selection, scaling, a reducer and a learner. [`search()`] picks one value from each
//! of their grids on given folds, and [`Stages::fit`] turns settings into a fitted [`Pipeline`].
//!
//! Outputs have one column per class, on the scale of a one-hot target, and the largest is the label; or one column,
//! in the target's units. A row's outputs have the same bits alone or in a batch, and at any thread count.
//!
//! ```
//! use loadsift_learn::{Learner, Matrix, Samples, Stages, Target, best_class};
//!
//! let x = Matrix::new(4, 1, vec![0.0, 0.1, 2.0, 2.1]);
//! let y = Target::Classes { labels: vec![0, 0, 1, 1], count: 2 };
//! let stages = Stages::from(Learner::Svm(Default::default()));
//! let pipeline = stages.fit(&Samples { x: &x, y: &y, groups: &[0, 1, 2, 3] }, 0)?;
//! assert_eq!(best_class(pipeline.predict(&Matrix::new(1, 1, vec![1.9]))?.row(0)), 1);
//! # Ok::<(), loadsift_learn::Error>(())
//! ```

pub mod bands;
mod cloud;
mod error;
mod gaussian;
mod grid;
mod keys;
pub mod learners;
mod matrix;
mod numeric;
mod parallel;
mod pipeline;
pub mod reduce;
mod relevance;
mod samples;
mod scale;
mod search;
mod select;
mod stages;
mod view;

pub use cloud::{Cloud, CloudSettings, Departure};
pub use error::{Error, Result};
pub use gaussian::Gaussian;
pub use grid::Grid;
pub use learners::Learner;
pub use matrix::Matrix;
pub use pipeline::Pipeline;
pub use reduce::{Reduce, Reducer};
pub use relevance::relevance;
pub use samples::{Fold, Samples, Target, best_class};
pub use scale::{Scale, Scaler};
pub use search::{Axis, Loss, Search, SearchPlan, Surface, search};
pub use select::Select;
pub use stages::Stages;
