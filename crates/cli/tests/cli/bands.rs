//! `loadsift bands`.
