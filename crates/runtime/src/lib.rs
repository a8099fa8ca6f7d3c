//! All that a deployed model needs. It knows nothing of file formats, data sets, recipes or training.
//!
//! From the bottom up:
//!
//! - The [`gate`] binds offered channels to those that a model takes, or refuses them.
//! - [`Windowing`] cuts each unbroken stretch into windows, and [`features`] turns a window into numbers.
//! - A [`Model`] gives a [`Verdict`] on those, with its [`doubt`]. It is saved as one checked file.
//! - The [`live`] engine does the same for samples as they arrive.
//!
//! Only [`Model::load`] and [`Model::save`] touch the operating system. The caller supplies the time.

mod about;
pub mod condition;
mod decision;
mod disk;
pub mod doubt;
mod error;
pub mod features;
mod file;
pub mod gate;
pub mod live;
mod model;
mod probabilities;
mod score;
mod verdict;
pub mod window;

pub use about::{About, Alarm, BandShare, ChannelShare, Explanation, MemberSummary};
pub use decision::{DecisionRule, MissCosts};
pub use error::{Error, Result};
pub use model::{Judgement, Member, Model, Prediction, WindowVerdict};
pub use probabilities::Probabilities;
pub use score::{ClassScore, NumberScore, Score, Standing};
pub use verdict::{Answer, Answers, Task, Verdict};
pub use window::Windowing;
