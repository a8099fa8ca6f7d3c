//! Reports and plots of loadsift's results. Results go in, and HTML, SVG and PNG come out; nothing is computed here.
//!
//! A [`Report`] is one HTML file with no scripts and no links to others, and stays under 5 MB for any data set. A
//! [`Plot`] is one picture. Both say so where their data is simulated, and show users' labels as text.
//!
//! ```no_run
//! use loadsift::{Dataset, Recipe, Silent, Trainer};
//! use loadsift_report::Report;
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let (runs, recipe) = (Dataset::labelled("runs".as_ref(), &Default::default())?, Recipe::find("auto")?);
//! let trainer = Trainer::new(&runs, Default::default(), &Silent);
//! let training = trainer.train(&recipe)?;
//! let insight = trainer.insight(&recipe, &training)?;
//! Report::of_training(&training, Some(&insight), &runs.notices).save("runs.html")?;
//! # Ok(())
//! # }
//! ```

mod alarm;
mod chart;
mod error;
mod page;
mod plots;
mod report;
mod sections;
mod text;

pub use chart::{Format, Plot};
pub use error::{Error, Result};
pub use plots::{Judged, Packet, Signal, Timeline, signal_parts};
pub use report::Report;
pub use sections::model::facts;
pub use sections::results::measures;
pub use sections::summary::interval;
pub use text::{clock_time, counted, duration, percent};
