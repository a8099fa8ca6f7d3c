//! The native half of the loadsift Python package.
//!
//! Each module here serves the Python module of the same name, which holds the public signatures, defaults and docs.

mod batch;
mod command;
mod data;
mod decompose;
mod exchange;
mod features;
mod hilbert;
mod job;
mod learn;
mod live;
mod model;
mod outliers;
mod recording;
mod report;
mod runtime;
mod settings;
mod timeline;
mod train;
mod trained;
mod wavelet;

#[pyo3::pymodule(name = "_native")]
mod native {
    #[pymodule_export]
    use crate::command::command;
    #[pymodule_export]
    use crate::data::{Dataset, read_file, same_column, simulate};
    #[pymodule_export]
    use crate::decompose::{emd, ensemble, instruction_set, vmd};
    #[pymodule_export]
    use crate::features::Extractor;
    #[pymodule_export]
    use crate::hilbert::{envelope_spectra, instantaneous};
    #[pymodule_export]
    use crate::job::work;
    #[pymodule_export]
    use crate::learn::{Pipeline, Reducer, embed};
    #[pymodule_export]
    use crate::live::Stream;
    #[pymodule_export]
    use crate::model::Model;
    #[pymodule_export]
    use crate::outliers::OutlierDetector;
    #[pymodule_export]
    use crate::report::Report;
    #[pymodule_export]
    use crate::timeline::Timeline;
    #[pymodule_export]
    use crate::train::{Comparison, Training, features};
    #[pymodule_export]
    use crate::wavelet::{packet_energies, packet_nodes, packet_parts, packet_reconstruct};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
