//! Runs a model on samples as they arrive.
//!
//! A [`Stream`] takes blocks of any size and gives an [`Update`] for each window that they complete. Every window goes
//! through [`Model::predict_window`](crate::Model::predict_window), so a stream and a file give the same bits. No
//! window spans a gap.
//!
//! ```no_run
//! use loadsift_runtime::Model;
//! use loadsift_runtime::live::Stream;
//!
//! # fn main() -> loadsift_runtime::Result<()> {
//! # let blocks: Vec<Vec<f64>> = Vec::new();
//! let mut stream = Stream::new(Model::load("drum.loadsift")?, &Default::default())?;
//! for torque in blocks {
//!     for update in stream.push(&[&torque])? {
//!         println!("from sample {}: {}", update.start, update.state);
//!     }
//! }
//! # Ok(())
//! # }
//! ```
//!
//! A program that receives on one thread and judges on another uses the parts: a [`Feed`] makes [`Frame`]s, and a
//! [`Debouncer`] turns their verdicts into updates.

mod adapter;
mod cutter;
mod debounce;
mod fault;
mod feed;
mod hold;
mod settings;
mod stream;
mod timekeeper;

pub use self::cutter::{Event, Frame};
pub use self::debounce::{Debouncer, State, Update};
pub use self::fault::Fault;
pub use self::feed::{Block, Feed, Place, blocks_of};
pub use self::settings::{Hop, LEAST_DEFAULT_DEBOUNCE, Settings};
pub use self::stream::Stream;
pub use self::timekeeper::Stamps;
