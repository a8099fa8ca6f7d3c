//! `loadsift decompose`.

mod method;
mod outcome;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use loadsift::conventions::names::listed;
use loadsift::dataset::{self, Dataset, FindingKind};

use self::method::MethodFlags;
use self::outcome::Outcome;
use crate::args::Reading;
use crate::console::Console;
use crate::output;
use crate::show::{PlotFlag, counted};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  loadsift decompose run1.csv --method ceemdan --max-imfs 4 -o modes.csv --plot modes.svg\n  \
    loadsift decompose run1.tdms --channel torque --method packets --wavelet sym4 -o bands.npy"
)]
pub struct Args {
    /// A signal file; give --channel if it has several
    file: PathBuf,
    /// Where to write the parts: as CSV with a column for each, or as .npy with a row for each
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    plot: PlotFlag,
    #[command(flatten)]
    method: MethodFlags,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(args: &Args, console: &Console) -> Result<()> {
    let splitter = args.method.splitter(console.seed)?;
    if let Some(path) = &args.output {
        output::check(path, [args.file.as_path()])?;
    }
    args.plot.check(args.output.iter().chain([&args.file]).map(PathBuf::as_path))?;
    let dataset = open(&args.file, &args.reading.options(), console)?;
    let sample_rate = Some(dataset.sample_rate).filter(|rate| rate.is_finite());
    let split = |_, channels: &[&[f64]]| {
        splitter.split(channels[0], sample_rate.unwrap_or(1.0)).with_context(|| args.file.display().to_string())
    };
    let parts = dataset.map(&[0], split)?.remove(0);
    let (channel, length) = (dataset.channels[0].clone(), dataset.recordings[0].length);
    let outcome = Outcome { method: args.method.method, channel, sample_rate, length, parts };

    if let Some(path) = &args.output {
        outcome.write(path)?;
    }
    args.plot.write(console, || Ok(outcome.draw(&dataset)?.simulated(loadsift::simulate::is_simulated(&args.file))))?;
    if console.json {
        return Ok(console.print_json(&outcome)?);
    }
    console.print(outcome.table())?;
    if let Some(path) = &args.output {
        let (parts, samples) = (counted(outcome.parts.len(), "part"), counted(length, "sample"));
        console.print(format!("\nWrote {parts} of {samples} to {}", path.display()))?;
    }
    Ok(())
}

/// One channel of one recording. Unlike a model, a decomposition can do without a sample rate.
fn open(path: &Path, options: &dataset::Options, console: &Console) -> Result<Dataset> {
    let shown = path.display();
    if dataset::lists_recordings(path, options) {
        bail!("{shown}: is a data set; give one of its files");
    }
    let dataset = Dataset::inspected(path, options)?;
    let is_fatal =
        |kind| kind == FindingKind::MissingValue || (kind == FindingKind::SampleRate && options.resample.is_some());
    if let Some(finding) = dataset.findings.iter().find(|finding| is_fatal(finding.kind)) {
        bail!(crate::hints::explain(finding));
    }
    if dataset.recordings.len() > 1 {
        bail!("{shown}: it holds {} recordings, but one is needed", dataset.recordings.len());
    }
    if dataset.channels.len() > 1 {
        bail!("{shown}: it has the channels {}; choose one with --channel", listed(&dataset.channels));
    }
    console.notices(dataset.assumptions());
    let faults = dataset.findings.iter().filter(|finding| finding.kind != FindingKind::SampleRate);
    console.notices(&faults.map(|finding| finding.to_string().into()).collect::<Vec<_>>());
    Ok(dataset)
}
