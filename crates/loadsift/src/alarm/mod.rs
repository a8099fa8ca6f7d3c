//! An alarm from healthy recordings alone.
//!
//! ```no_run
//! use loadsift::dataset::{Options, Task};
//! use loadsift::{Dataset, Recipe, Silent, Trainer};
//!
//! # fn main() -> loadsift::Result<()> {
//! let healthy = Dataset::unlabelled(&["healthy".into()], &Options { task: Some(Task::Anomaly), ..Default::default() })?;
//! let training = Trainer::new(&healthy, Default::default(), &Silent).train(&Recipe::find(Recipe::ALARM)?)?;
//! training.model.save("pump.loadsift")?;
//! # Ok(())
//! # }
//! ```

mod evaluation;
mod labels;
mod outliers;
mod train;

pub use self::evaluation::{AlarmEvaluation, Delay, Rate, Suspect, Trend, evaluate};
pub use self::outliers::OutlierDetector;
pub(crate) use self::train::train;
pub use crate::false_alarms::FalseAlarms;
