//! Signal files, and data sets of files or of arrays.

use std::path::PathBuf;
use std::sync::Arc;

use loadsift::Observer;
use loadsift::dataset::{self, Options, Target, Task};
use loadsift::formats::{self, Channel, ReadOptions, SignalFile};
use loadsift::simulate::{Drum, Rotor, Screen, drum, rotor, screen, write};
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::batch::Flat;
use crate::exchange::Rows;
use crate::job::{self, Link, exception};
use crate::model::Model;
use crate::runtime;
use crate::settings::{Argument, Threads, keyword, parsed, read, value_error};

/// Keyword arguments, with the names of the command line's flags.
pub type Keywords<'a, 'py> = &'a Bound<'py, PyDict>;
/// A channel's name, unit, rate and samples.
type ChannelParts<'py> = (String, Option<String>, Option<f64>, Flat<'py>);

/// The format, the channels and the notices.
#[pyfunction]
pub fn read_file<'py>(
    path: PathBuf,
    keywords: Keywords<'_, 'py>,
) -> PyResult<(&'static str, Vec<ChannelParts<'py>>, Vec<String>)> {
    let py = keywords.py();
    let options = ReadOptions { channels: keyword(keywords, "channels")?, ..read_options(keywords)? };
    let file = runtime::run(py, Threads::All, |_| formats::read(&path, &options))?.map_err(exception)?;
    let parts = |one: Channel| (one.name, one.unit, one.sample_rate, PyArray1::from_vec(py, one.samples));
    Ok((file.format, file.channels.into_iter().map(parts).collect(), file.notices))
}

/// Which of these named columns are signals, and the rate that a time column among the others gives.
#[pyfunction]
pub fn signal_columns(
    columns: Vec<(String, PyReadonlyArray1<f64>)>,
    target: Option<String>,
) -> (Vec<String>, Option<f64>) {
    let columns = columns.into_iter().map(|(name, samples)| Channel::new(name, samples.as_array().to_vec()));
    let options = ReadOptions { label_columns: Vec::from_iter(target), ..ReadOptions::default() };
    let file = SignalFile::of_columns(columns.collect(), &options);
    let rate = file.timing.filter(|timing| !timing.doubtful).map(|timing| timing.sample_rate);
    (file.channels.into_iter().map(|channel| channel.name).collect(), rate)
}

#[pyfunction]
pub fn same_column(a: &str, b: &str) -> bool {
    formats::names::same_column(a, b)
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
    fn labelled(path: PathBuf, keywords: Keywords, model: Option<&Model>, job: Argument) -> PyResult<Self> {
        let options = options(keywords)?;
        Self::made(job, |link| match (model, link.executor()) {
            (Some(model), _) => model.0.open_labelled(&path, options),
            (_, Some(executor)) => dataset::Dataset::labelled_on(executor, &path, &options),
            _ => Ok(dataset::Dataset::labelled(&path, &options)?),
        })
    }

    #[staticmethod]
    fn unlabelled(paths: Vec<PathBuf>, keywords: Keywords, model: Option<&Model>, job: Argument) -> PyResult<Self> {
        let options = options(keywords)?;
        Self::made(job, |link| match (model, link.executor()) {
            (Some(model), _) => model.0.open(&paths, options),
            (_, Some(executor)) => dataset::Dataset::unlabelled_on(executor, &paths, &options),
            _ => Ok(dataset::Dataset::unlabelled(&paths, &options)?),
        })
    }

    /// Each recording has one channel a row. Some may state a rate. Labels come as text, as they would from a manifest.
    #[staticmethod]
    fn of_arrays(
        recordings: Vec<Rows>,
        stated_rates: Vec<f64>,
        labels: Option<Vec<String>>,
        groups: Option<Vec<String>>,
        keywords: Keywords,
        job: Argument,
    ) -> PyResult<Self> {
        let copy = |rows: &Rows| rows.as_array().outer_iter().map(|channel| channel.to_vec()).collect();
        let recordings = recordings.iter().map(copy).collect();
        let Options { channels, sample_rate, target, task, .. } = options(keywords)?;
        let sample_rate = sample_rate.or(stated_rates.first().copied());
        let sample_rate = sample_rate.ok_or_else(|| value_error("arrays state no sample rate; give `sample_rate`"))?;
        if let Some(other) = stated_rates.iter().find(|&&stated| !dataset::same_rate(stated, sample_rate)) {
            return Err(value_error(format!("a recording is sampled at {other} Hz, but {sample_rate} Hz is expected")));
        }
        Self::made(job, |link| {
            let (name, mut notices) = (target.unwrap_or_else(|| "label".to_owned()), Vec::new());
            let target = labels.map(|labels| Target::from_texts(name, &labels, task, &mut notices)).transpose()?;
            notices.iter().for_each(|notice| link.notice(notice));
            Ok(dataset::Dataset::from_memory(recordings, channels.unwrap_or_default(), sample_rate, target, groups)?)
        })
    }

    /// Each recording's file, first sample within that, and group.
    fn recordings(&self) -> Vec<(&str, usize, &str)> {
        let recordings = self.0.recordings.iter();
        recordings.map(|one| (&*one.file, one.start, &*self.0.groups[one.group])).collect()
    }
}

impl Dataset {
    fn made(job: Argument, make: impl FnOnce(&Link) -> loadsift::Result<dataset::Dataset> + Send) -> PyResult<Self> {
        job::run(job, |link| {
            link.begin("Reading", 0);
            let dataset = make(link)?;
            dataset.notices.iter().for_each(|notice| link.notice(notice));
            Ok(Self(dataset.into()))
        })
    }
}

fn options(keywords: Keywords) -> PyResult<Options> {
    let task = |name: String| match &*name {
        "classify" => Ok(Task::Classify),
        "regress" => Ok(Task::Regress),
        _ => Err(value_error(loadsift_signal::Error::setting("task", name, "classify or regress"))),
    };
    Ok(Options {
        target: keyword(keywords, "target")?,
        task: keyword(keywords, "task")?.map(task).transpose()?,
        channels: keyword(keywords, "channels")?,
        sample_rate: keyword(keywords, "sample_rate")?,
        group_from: keyword(keywords, "group_from")?,
        group_by: keyword(keywords, "group_by")?,
        resample: keyword(keywords, "resample")?,
        layout: parsed(keywords, "layout")?,
        read: read_options(keywords)?,
        ..Options::default()
    })
}

fn read_options(keywords: Keywords) -> PyResult<ReadOptions> {
    Ok(ReadOptions {
        decimal: parsed(keywords, "decimal")?,
        time_unit: parsed(keywords, "time_unit")?,
        encoding: keyword(keywords, "encoding")?,
        skip_lines: keyword(keywords, "skip_lines")?.unwrap_or(0),
        sheet: keyword(keywords, "sheet")?,
        ..ReadOptions::default()
    })
}
