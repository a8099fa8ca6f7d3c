//! `loadsift compare`.
