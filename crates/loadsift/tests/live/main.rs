//! The streaming engine, against prediction on whole signals.

#[path = "../clips/mod.rs"]
mod clips;
mod cutting;
mod models;
mod state;
mod timeline;
