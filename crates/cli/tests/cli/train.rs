//! `loadsift train`.
