//! What every layer of loadsift agrees on.
//!
//! File readers and the runtime know nothing of one another, but a file and a stream must be read alike. So the rules
//! that both need stand here: when two [`names`] or [`units`] are the same, and where a [`clock`] has a gap. So do the
//! [`Notice`] and the [`Hint`], which reach the user through any front end, and the one way of [`saving`] a file.

pub mod clock;
pub mod names;
mod notice;
pub mod saving;
pub mod units;

pub use notice::{Advice, Hint, Notice, Setting};
