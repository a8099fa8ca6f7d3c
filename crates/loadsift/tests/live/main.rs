//! The streaming engine, against prediction on whole signals.

mod cutting;
mod models;
mod state;
