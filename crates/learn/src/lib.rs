//! Reducers and learners for feature tables, with searches that share their work.
