//! `loadsift decompose`.
