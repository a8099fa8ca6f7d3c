//! Training, scoring and prediction through the library, on generated signals.

mod alarm;
mod answers;
mod auto;
#[path = "../clips/mod.rs"]
mod clips;
mod doubt;
mod explanations;
mod field;
mod honesty;
mod machines;
mod model_file;
mod recipes;
mod standing;
mod stored;
mod vary;
mod windows;
