//! `loadsift monitor`.
