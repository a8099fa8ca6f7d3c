//! loadsift turns labelled recordings of a machine into a model that names its load state or predicts a number,
//! scores that model on recordings it has never seen, and runs it live.
//!
//! Data moves one way: a [`Dataset`] is cut into windows, a [`Recipe`] turns those into features and fits a [`Model`],
//! and the model gives [`Verdict`]s.
//!
//! ```no_run
//! use loadsift::{Dataset, Recipe, Silent, Trainer};
//!
//! # fn main() -> loadsift::Result<()> {
//! let runs = Dataset::labelled("runs".as_ref(), &Default::default())?;
//! let training = Trainer::new(&runs, Default::default(), &Silent).train(&Recipe::find("auto")?)?;
//! if let Some(evaluation) = &training.evaluation {
//!     println!("{} on held-out groups, against {} for guessing", evaluation.recordings, evaluation.baseline);
//! }
//! training.model.save("drum.loadsift")?;
//! # Ok(())
//! # }
//! ```

pub mod bands;
pub mod compare;
pub mod dataset;
mod doubt;
mod error;
pub mod evaluation;
pub mod insight;
pub mod live;
mod model;
mod observer;
mod reader;
pub mod recipe;
pub mod simulate;
mod split;
pub mod train;
mod verdict;
mod window;

pub use dataset::Dataset;
pub use error::{Error, Result};
pub use evaluation::Evaluation;
pub use loadsift_formats as formats;
pub use loadsift_learn as learn;
pub use loadsift_signal as signal;
pub use model::{About, Model, Prediction, WindowVerdict};
pub use observer::{Observer, Silent};
pub use recipe::Recipe;
pub use train::{Trainer, Training};
pub use verdict::{Answer, Answers, Verdict, rounded};
pub use window::{Window, Windowing};
