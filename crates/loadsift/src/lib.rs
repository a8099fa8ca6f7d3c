//! Train, score and run models that name a machine's load state from its recordings.

pub mod dataset;
