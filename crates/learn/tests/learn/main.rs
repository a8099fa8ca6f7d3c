//! Tests of the public API.

mod bands;
mod contract;
mod growth;
mod oracles;
mod pitfalls;
mod relevance;
mod searches;
mod settings;
mod solves;
mod storage;
mod tables;
