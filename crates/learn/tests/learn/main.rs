//! Tests of the public API.

mod bands;
mod contract;
mod growth;
mod oracles;
mod pitfalls;
mod searches;
mod settings;
mod solves;
mod tables;
