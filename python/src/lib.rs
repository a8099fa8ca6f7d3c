//! The native half of the loadsift Python package.
//!
//! Each module here serves the Python module of the same name, which holds the public signatures, defaults and docs.

mod batch;
mod decompose;
mod hilbert;
mod runtime;
mod settings;
mod wavelet;

#[pyo3::pymodule(name = "_native")]
mod native {
    #[pymodule_export]
    use crate::decompose::{emd, ensemble, instruction_set, vmd};
    #[pymodule_export]
    use crate::hilbert::{envelope_spectra, instantaneous};
    #[pymodule_export]
    use crate::wavelet::{packet_energies, packet_nodes, packet_parts, packet_reconstruct};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
