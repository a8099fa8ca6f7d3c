//! Tests of the public API.

mod oracles;
mod tables;
