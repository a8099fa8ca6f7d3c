//! Wavelet packets.

use loadsift_signal::wavelet::PacketTree;
use numpy::{PyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::batch::{self, Flat, Signals, Work};
use crate::settings::{Argument, read, value_error};

/// `wavelet`, `level` and `mode`.
type Tree<'py> = [Bound<'py, PyAny>; 3];

#[pyfunction]
pub fn packet_energies<'py>(signals: Signals<'py>, tree: Tree, threads: Argument) -> PyResult<Flat<'py>> {
    let tree = read_tree(tree)?;
    batch::map_flat(&signals, threads, splitting(&tree), |signal| tree.energies(signal))
}

#[pyfunction]
pub fn packet_nodes<'py>(signals: Signals<'py>, tree: Tree, threads: Argument) -> PyResult<Flat<'py>> {
    let tree = read_tree(tree)?;
    batch::map_flat(&signals, threads, splitting(&tree), |signal| Ok(tree.nodes(signal)?.concat()))
}

#[pyfunction]
pub fn packet_parts<'py>(signals: Signals<'py>, tree: Tree, threads: Argument) -> PyResult<Flat<'py>> {
    let tree = read_tree(tree)?;
    batch::map_flat(&signals, threads, Work::Parallel, |signal| Ok(tree.parts(signal)?.concat()))
}

#[pyfunction]
pub fn packet_reconstruct<'py>(nodes: PyReadonlyArray2<'py, f64>, tree: Tree, length: Argument) -> PyResult<Flat<'py>> {
    let (py, tree, length) = (nodes.py(), read_tree(tree)?, read("length", length)?);
    let nodes: Vec<Vec<f64>> = nodes.as_array().outer_iter().map(|node| node.to_vec()).collect();
    let signal = py.detach(|| tree.reconstruct(&nodes, length)).map_err(value_error)?;
    Ok(PyArray1::from_vec(py, signal))
}

fn read_tree([wavelet, level, mode]: Tree) -> PyResult<PacketTree> {
    let extension = read::<String>("mode", &mode)?.parse().map_err(value_error)?;
    PacketTree::new(&read::<String>("wavelet", &wavelet)?, read("level", &level)?, extension).map_err(value_error)
}

fn splitting(tree: &PacketTree) -> Work {
    Work::Serial { nanoseconds: tree.node_count().ilog2() as usize * tree.taps().div_ceil(8) }
}
