//! The class of a trained model. Data sets are opened for one, and its methods, in `model`, take those.

use std::sync::Arc;

use pyo3::prelude::*;

#[pyclass(frozen, module = "loadsift._native")]
pub struct Model(pub Arc<loadsift::Model>);
