//! Several recipes on the same folds.
