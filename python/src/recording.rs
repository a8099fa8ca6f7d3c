//! One recording as Python hands it over. Nothing is matched here: that is the gate's job.

use std::path::PathBuf;

use std::collections::HashMap;

use loadsift::Clip;
use loadsift::formats::{Channel, ReadOptions, SignalFile, Timing, time_column};
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

use crate::exchange::{Rows, unpickle};

type Column<'py> = (String, PyReadonlyArray1<'py, f64>);
/// A name, a unit, a rate and the samples.
type FileChannel<'py> = (String, Option<String>, Option<f64>, PyReadonlyArray1<'py, f64>);

/// As `_channels.contents_of` makes it.
#[derive(FromPyObject)]
pub enum Recording<'py> {
    /// One channel a row.
    Array(Rows<'py>),
    /// The columns of a table, and its index if that may be the time.
    Columns(Vec<Column<'py>>, Option<Column<'py>>),
    /// What `read` gave, with its timing as [`crate::data::read_file`] wrote that.
    Signals(Vec<FileChannel<'py>>, Option<Vec<u8>>),
    File(PathBuf),
}

impl Recording<'_> {
    pub fn into_clip(self) -> PyResult<Clip> {
        Ok(match self {
            Self::Array(rows) => Clip::of_array(copy_rows(&rows)),
            Self::Columns(columns, index) => Clip::of_columns(copy_columns(columns, index)),
            Self::Signals(channels, timing) => Clip::of_signals(signal_file(channels, timing)?),
            Self::File(path) => Clip::of_file(path),
        })
    }
}

pub fn copy_rows(rows: &Rows) -> Vec<Vec<f64>> {
    rows.as_array().outer_iter().map(|channel| channel.to_vec()).collect()
}

pub fn copy_columns(columns: Vec<Column>, index: Option<Column>) -> Vec<Channel> {
    let copy = |(name, samples): Column| Channel::new(name, samples.as_array().to_vec());
    let is_time = |index: &Channel| time_column(std::slice::from_ref(index), &ReadOptions::default()).is_some();
    index.map(copy).filter(is_time).into_iter().chain(columns.into_iter().map(copy)).collect()
}

/// The time column of each channel that has one.
pub type Clocks = HashMap<String, String>;

pub fn signal_file(channels: Vec<FileChannel>, timing: Option<Vec<u8>>) -> PyResult<SignalFile> {
    let timings = timing.map(|bytes| unpickle::<(Option<Timing>, Vec<Timing>, Clocks)>(&bytes)).transpose()?;
    let (timing, other_timings, mut clocks) = timings.unwrap_or_default();
    let copy = |(name, unit, sample_rate, samples): FileChannel| {
        let mut channel = Channel::new(name, samples.as_array().to_vec());
        (channel.unit, channel.sample_rate, channel.time_column) = (unit, sample_rate, clocks.remove(&channel.name));
        channel
    };
    Ok(SignalFile {
        channels: channels.into_iter().map(copy).collect(),
        timing,
        other_timings,
        ..SignalFile::default()
    })
}
