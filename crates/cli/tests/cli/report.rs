//! `loadsift report`.
