//! The native half of the loadsift Python package.
