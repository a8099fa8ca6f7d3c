//! Labelled recordings, wherever they are stored.
