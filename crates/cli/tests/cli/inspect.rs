//! `loadsift inspect`.
