//! Load classes from trials and quality limits.
