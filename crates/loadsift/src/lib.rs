//! loadsift turns labelled recordings of a machine into a model that names its load state or predicts a number,
//! scores that model on recordings it has never seen, and runs it live.
//!
//! ```
//! # fn main() -> loadsift::Result<()> {
//! # let hum = |run: usize| (0..512).map(|at| (f64::from(at) * (0.3 + 0.5 * (run % 2) as f64) + run as f64).sin()).collect();
//! # let (signals, today): (Vec<Vec<f64>>, Vec<f64>) = ((0..12).map(hum).collect(), hum(13));
//! # let labels = ["low", "high"].repeat(6);
//! let runs = loadsift::Dataset::from_slices(&signals, &labels, 1000.0)?;
//! let training = loadsift::train(&runs)?;
//! let verdict = training.model.predict_samples(&[&today], 1000.0)?.verdict;
//! assert_eq!(verdict.prediction.to_string(), "high");
//! # Ok(())
//! # }
//! ```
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

pub mod alarm;
mod apply;
pub mod bands;
pub mod compare;
mod detector;
mod doubt;
mod drift;
mod error;
pub mod evaluation;
mod experiment;
mod extraction;
mod false_alarms;
pub mod insight;
mod miss_cost;
mod observer;
pub mod recipe;
pub mod simulate;
mod split;
pub mod timeline;
pub mod train;
mod trainer;

pub use apply::{evaluate, predict, suitable};
pub use error::{Error, Result};
pub use evaluation::Evaluation;
pub use extraction::Window;
pub use loadsift_conventions as conventions;
pub use loadsift_conventions::names::rounded;
pub use loadsift_conventions::{Advice, Hint, Notice, Setting};
pub use loadsift_data as dataset;
pub use loadsift_data::{Clip, Dataset};
pub use loadsift_formats as formats;
pub use loadsift_learn as learn;
pub use loadsift_runtime as runtime;
pub use loadsift_runtime::{
    About, Answer, Answers, Model, Prediction, Probabilities, Standing, Verdict, WindowVerdict, Windowing, live,
};
pub use loadsift_signal as signal;
pub use miss_cost::{MissCost, overrule_miss_costs};
pub use observer::{Observer, Silent};
pub use recipe::Recipe;
pub use timeline::timeline;
pub use train::{Training, train};
pub use trainer::Trainer;
