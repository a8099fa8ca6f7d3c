//! The `loadsift` command.

use std::ffi::OsString;
use std::io::Write;

use pyo3::prelude::*;

#[pyfunction]
pub fn command(py: Python, arguments: Vec<OsString>) -> u8 {
    let status = py.detach(|| loadsift_cli::run(arguments));
    // Rust flushes when its own `main` returns, and here there is none. A closed pipe is a quiet exit.
    let _ = std::io::stdout().flush();
    status
}
