//! Simulated rigs, written as data sets.
//!
//! ```text
//! manifest.csv      each run with its target and group, marked as simulated
//! conditions.csv    how the rig was set for each run
//! runs/NAME.csv     time and the sensor's reading
//! clean/NAME.csv    the same without the sensor's noise
//! SIMULATED.txt
//! ```

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use loadsift_formats::{Cell, CsvWriter, Problem, write_atomically};
pub use loadsift_signal::rigs::{Drum, Rig, Rotor, Screen, drum, rotor, screen};
use loadsift_signal::rigs::{Run, Target};
use rayon::prelude::*;

use crate::error::{Error, Result};

const MARK: &str = "SIMULATED.txt";
/// The first line of each recording.
const TITLE: &str = "# Simulated by loadsift";
const NOTE: &str = "These recordings were simulated by loadsift. A score on them says nothing about a real machine.\n";

/// Writes `rig` into `folder`, which must be new, empty, or an earlier simulation.
pub fn write(rig: &Rig, folder: &Path) -> Result<()> {
    prepare(folder, &["runs", "clean"])?;
    rig.runs.par_iter().try_for_each(|run| {
        let path = folder.join(file_of(run));
        run.clean.iter().try_for_each(|clean| write_signal(rig, clean, &clean_twin(&path)))?;
        write_signal(rig, &run.samples, &path)
    })?;
    write_atomically(folder.join("conditions.csv"), |out| {
        let mut csv = CsvWriter::new(out);
        let names = rig.runs.iter().take(1).flat_map(|run| &run.conditions).map(|(name, _)| *name);
        csv.row(["run"].into_iter().chain(names))?;
        rig.runs.iter().try_for_each(|run| {
            csv.row(
                [Cell::Text(&run.name)].into_iter().chain(run.conditions.iter().map(|(_, value)| Cell::Number(*value))),
            )
        })
    })?;
    Ok(write_atomically(folder.join("manifest.csv"), |out| {
        let mut csv = CsvWriter::new(out);
        csv.row(["file", "sample_rate", "group", "simulated", rig.target])?;
        rig.runs.iter().try_for_each(|run| {
            let target = target_of(run);
            csv.row([Cell::Text(&file_of(run)), rig.sample_rate.into(), Cell::Text(&run.group), "yes".into(), target])
        })
    })?)
}

/// Writes the runs of `rig` one after another as `log.csv`, in a mixed order, and their targets by time as `notes.csv`.
pub fn write_log(rig: &Rig, folder: &Path) -> Result<()> {
    prepare(folder, &[""])?;
    let mut runs: Vec<(u64, &Run)> = (1..).zip(&rig.runs).collect();
    runs.sort_by_key(|(number, _)| number.wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let samples: Vec<f64> = runs.iter().flat_map(|(_, run)| &run.samples).copied().collect();
    write_signal(rig, &samples, &folder.join("log.csv"))?;
    Ok(write_atomically(folder.join("notes.csv"), |out| {
        let (mut csv, mut start) = (CsvWriter::new(out), 0.0);
        csv.row(["start (s)", "end (s)", rig.target])?;
        runs.iter().try_for_each(|(_, run)| {
            let end = start + run.samples.len() as f64 / rig.sample_rate;
            csv.row([std::mem::replace(&mut start, end).into(), end.into(), target_of(run)])
        })
    })?)
}

fn prepare(folder: &Path, parts: &[&str]) -> Result<()> {
    let is_in_use = folder.read_dir().is_ok_and(|mut entries| entries.next().is_some());
    if is_in_use && !folder.join(MARK).exists() {
        return Err(Error::FolderInUse(folder.to_owned()));
    }
    for part in parts {
        std::fs::create_dir_all(folder.join(part)).map_err(|error| Problem::Io(error).at(folder))?;
    }
    Ok(write_atomically(folder.join(MARK), |out| out.write_all(NOTE.as_bytes()))?)
}

fn target_of(run: &Run) -> Cell<'_> {
    match run.target {
        Target::Label(label) => Cell::Text(label),
        Target::Number(number) => Cell::Number(number),
    }
}

/// Where the noise-free version of a simulated run is kept.
pub fn clean_twin(run: &Path) -> PathBuf {
    let folder = run.parent().and_then(Path::parent).unwrap_or(Path::new(""));
    folder.join("clean").join(run.file_name().unwrap_or_default())
}

/// Whether `path` is a recording of a simulated rig. A pipe can be read only once, so it is not probed.
pub fn is_simulated(path: &Path) -> bool {
    let mut start = [0; TITLE.len()];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == TITLE.as_bytes()
}

fn file_of(run: &Run) -> String {
    format!("runs/{}.csv", run.name)
}

fn write_signal(rig: &Rig, samples: &[f64], path: &Path) -> Result<()> {
    Ok(write_atomically(path, |out| {
        writeln!(out, "{TITLE}\ntime (s),{} ({})", rig.channel, rig.unit)?;
        let line =
            |(index, sample): (usize, &f64)| writeln!(out, "{},{}", index as f64 / rig.sample_rate, *sample as f32);
        samples.iter().enumerate().try_for_each(line)
    })?)
}
