//! Signal files, and data sets of files or of arrays.

use std::path::PathBuf;
use std::sync::Arc;

use loadsift::Observer;
use loadsift::dataset::{self, Options, Task};
use loadsift::formats::{self, Channel, ReadOptions};
use loadsift::simulate::{Drum, Rotor, Screen, drum, rotor, screen, write};
use loadsift::train::open_on;
use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::batch::Flat;
use crate::job::{self, Link, exception, explain};
use crate::recording::Clocks;
use crate::recording::Recording;
use crate::runtime;
use crate::settings::{Argument, Threads, keyword, parsed, read, value_error};
use crate::trained::Model;

/// Keyword arguments, with the names of the command line's flags.
pub type Keywords<'a, 'py> = &'a Bound<'py, PyDict>;
/// A channel's name, unit, rate and samples.
type ChannelParts<'py> = (String, Option<String>, Option<f64>, Flat<'py>);

/// The format, the channels, the timing as bytes, and the notices.
type FileParts<'py> = (&'static str, Vec<ChannelParts<'py>>, Vec<u8>, Vec<String>);

#[pyfunction]
pub fn read_file<'py>(path: PathBuf, keywords: Keywords<'_, 'py>) -> PyResult<FileParts<'py>> {
    let py = keywords.py();
    let signals_in_rows = parsed(keywords, "layout")?.map(|layout: dataset::Layout| layout == dataset::Layout::Rows);
    let options = ReadOptions { channels: keyword(keywords, "channels")?, signals_in_rows, ..read_options(keywords)? };
    let mut file = runtime::run(py, Threads::All, |_| formats::read(&path, &options))?.map_err(exception)?;
    if signals_in_rows == Some(true) {
        dataset::rows_as_channels(&mut file);
    }
    let parts = |one: Channel| (one.name, one.unit, one.sample_rate, PyArray1::from_vec(py, one.samples));
    let clocks: Clocks =
        file.channels.iter().filter_map(|one| Some((one.name.clone(), one.time_column.clone()?))).collect();
    let timing = rmp_serde::to_vec_named(&(&file.timing, &file.other_timings, clocks)).map_err(value_error)?;
    Ok((
        file.format,
        file.channels.into_iter().map(parts).collect(),
        timing,
        file.notices.iter().map(explain).collect(),
    ))
}

#[pyfunction]
pub fn same_column(a: &str, b: &str) -> bool {
    loadsift::conventions::names::same_column(a, b)
}

#[pyfunction]
pub fn simulate(rig: &str, folder: PathBuf, size: Keywords, seed: Argument) -> PyResult<()> {
    let (runs, seconds, seed) = (keyword(size, "runs")?, keyword(size, "seconds")?, read("seed", seed)?);
    macro_rules! sized {
        ($rig:ident) => {{
            let usual = $rig::default();
            $rig { runs: runs.unwrap_or(usual.runs), seconds: seconds.unwrap_or(usual.seconds) }
        }};
    }
    let written = runtime::run(size.py(), Threads::All, |_| {
        let rig = match rig {
            "drum" => drum(&sized!(Drum), seed),
            "rotor" => rotor(&sized!(Rotor), seed),
            "screen" => screen(&sized!(Screen), seed),
            _ => Err(loadsift_signal::Error::setting("rig", rig, "drum, rotor or screen")),
        };
        write(&rig?, &folder)
    });
    written?.map_err(exception)
}

#[pyclass(frozen, module = "loadsift._native")]
pub struct Dataset(pub Arc<dataset::Dataset>);

#[pymethods]
impl Dataset {
    /// Opens a data set to train on, or to score `model` on.
    #[staticmethod]
    fn labelled(paths: Vec<PathBuf>, keywords: Keywords, model: Option<&Model>, job: Argument) -> PyResult<Self> {
        Self::of_paths(paths, true, &options_for(keywords, model)?, job)
    }

    #[staticmethod]
    fn unlabelled(paths: Vec<PathBuf>, keywords: Keywords, model: Option<&Model>, job: Argument) -> PyResult<Self> {
        Self::of_paths(paths, false, &options_for(keywords, model)?, job)
    }

    /// Labels come as text, as they would from a manifest. There is one, and a group, for each recording or for none.
    #[staticmethod]
    fn of_recordings(
        recordings: Vec<Recording>,
        labels: Option<Vec<String>>,
        groups: Option<Vec<String>>,
        columns: Vec<Vec<(String, String)>>,
        keywords: Keywords,
        model: Option<&Model>,
        job: Argument,
    ) -> PyResult<Self> {
        let mut clips = recordings.into_iter().map(Recording::into_clip).collect::<PyResult<Vec<_>>>()?;
        clips.iter_mut().zip(labels.into_iter().flatten()).for_each(|(clip, label)| clip.label = Some(label));
        clips.iter_mut().zip(groups.into_iter().flatten()).for_each(|(clip, group)| clip.group = Some(group));
        clips.iter_mut().zip(columns).for_each(|(clip, columns)| clip.columns = columns);
        let options = options_for(keywords, model)?;
        Self::made(job, |_| Ok(dataset::Dataset::from_clips(clips, &options)?))
    }

    /// Each recording's file, first sample within that, and group.
    fn recordings(&self) -> Vec<(&str, usize, &str)> {
        let recordings = self.0.recordings.iter();
        recordings.map(|one| (&*one.file, one.start, &*self.0.groups[one.group])).collect()
    }
}

impl Dataset {
    fn of_paths(paths: Vec<PathBuf>, is_labelled: bool, options: &Options, job: Argument) -> PyResult<Self> {
        Self::made(job, |link| match link.executor() {
            Some(executor) => open_on(executor, &paths, options, is_labelled),
            None if is_labelled => Ok(dataset::Dataset::pooling(&paths, options)?),
            None => Ok(dataset::Dataset::unlabelled(&paths, options)?),
        })
    }

    fn made(job: Argument, make: impl FnOnce(&Link) -> loadsift::Result<dataset::Dataset> + Send) -> PyResult<Self> {
        job::run(job, |link| {
            link.begin("Reading", 0);
            let dataset = make(link)?;
            dataset.notices.iter().for_each(|notice| link.notice(notice));
            Ok(Self(dataset.into()))
        })
    }
}

fn options_for(keywords: Keywords, model: Option<&Model>) -> PyResult<Options> {
    let options = options(keywords)?;
    Ok(match model {
        Some(model) => options.for_model(model.0.about()),
        None => options,
    })
}

pub fn options(keywords: Keywords) -> PyResult<Options> {
    let task = |name: String| match &*name {
        "classify" => Ok(Task::Classify),
        "regress" => Ok(Task::Regress),
        "anomaly" => Ok(Task::Anomaly),
        _ => Err(value_error(loadsift_signal::Error::setting("task", name, "classify, regress or anomaly"))),
    };
    Ok(Options {
        target: keyword(keywords, "target")?,
        task: keyword(keywords, "task")?.map(task).transpose()?,
        order: keyword(keywords, "order")?,
        channels: keyword(keywords, "channels")?,
        sample_rate: keyword(keywords, "sample_rate")?,
        group_from: keyword(keywords, "group_from")?,
        group_by: keyword(keywords, "group_by")?,
        resample: keyword(keywords, "resample")?,
        ignore_time: keyword(keywords, "ignore_time")?.unwrap_or(false),
        label_file: keyword(keywords, "label_file")?,
        label_offset: keyword(keywords, "label_offset")?.unwrap_or(0.0),
        columns_from: keyword(keywords, "columns_from")?,
        conditions: keyword(keywords, "conditions")?.unwrap_or_default(),
        companions: keyword(keywords, "companions")?.unwrap_or_default(),
        start_from: parsed(keywords, "start_from")?,
        layout: parsed(keywords, "layout")?,
        read: read_options(keywords)?,
        ..Options::default()
    })
}

fn read_options(keywords: Keywords) -> PyResult<ReadOptions> {
    Ok(ReadOptions {
        decimal: parsed(keywords, "decimal")?,
        time: keyword(keywords, "time")?,
        time_unit: parsed(keywords, "time_unit")?,
        encoding: keyword(keywords, "encoding")?,
        skip_lines: keyword(keywords, "skip_lines")?.unwrap_or(0),
        header_line: keyword(keywords, "header_line")?,
        sheet: keyword(keywords, "sheet")?,
        ..ReadOptions::default()
    })
}
