//! The loadsift command.
