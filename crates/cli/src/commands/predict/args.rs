//! The flags of `predict`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use loadsift::conventions::saving::would_replace_another_kind;
use loadsift::dataset::{Layout, Options, listed_files};
use loadsift::live::Settings;
use loadsift_report::Report;

use crate::args::{Costs, Reading};
use crate::output;
use crate::show::{PlotFlag, ReportFlag};

const EXAMPLES: &str = "\
Examples:
  loadsift predict drum.loadsift today.csv --sample-rate 1000
  loadsift predict drum.loadsift manifest.csv --windows --json
  loadsift predict drum.loadsift today.csv --timeline -o events.csv --report today.html
  loadsift predict drum.loadsift today.csv --sample-rate 1000 --plot today.png";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_arg("report", |report| report.requires("timeline")))]
pub struct Args {
    /// A model file
    pub model: PathBuf,
    /// Signal files, folders of them, or manifests
    #[arg(required = true, value_name = "FILE|DATASET")]
    pub inputs: Vec<PathBuf>,
    /// Give a verdict for each window, not each recording
    #[arg(long)]
    pub windows: bool,
    /// Give each stretch of time in one debounced state, and the time spent in each state
    #[arg(long, conflicts_with = "windows")]
    pub timeline: bool,
    /// Of the timeline, give only the time spent in each state
    #[arg(long, requires = "timeline")]
    pub totals: bool,
    /// Windows that the timeline's state is drawn from [default: 3]
    #[arg(long, value_name = "N", requires = "timeline")]
    debounce: Option<usize>,
    /// How far a number must move to begin a new stretch [default: a quarter of its interval]
    #[arg(long, value_name = "X", requires = "timeline")]
    deadband: Option<f64>,
    /// Write the results to a file: CSV, or JSON lines if it ends in .json or .jsonl
    #[arg(long, short, value_name = "FILE.csv")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub report: ReportFlag,
    #[command(flatten)]
    pub plot: PlotFlag,
    #[command(flatten)]
    pub costs: Costs,
    /// `rows` for a table with a signal in each row
    #[arg(long, value_name = "rows|log")]
    layout: Option<Layout>,
    #[command(flatten)]
    reading: Reading,
}

impl Args {
    pub fn options(&self) -> Options {
        Options { layout: self.layout, ..self.reading.options() }
    }

    pub fn settings(&self) -> Settings {
        Settings { debounce: self.debounce, deadband: self.deadband, ..Settings::default() }
    }

    /// Refuses an output that cannot be written, or that would replace an input or another output.
    pub fn check_outputs(&self) -> Result<()> {
        let outputs: Vec<&Path> =
            [&self.output, &self.report.report, &self.plot.plot].into_iter().flatten().map(PathBuf::as_path).collect();
        let mut inputs = self.inputs.clone();
        if outputs.iter().any(|output| output.exists()) {
            for input in &self.inputs {
                // An input that cannot be listed is reported when its turn comes.
                inputs.extend(listed_files(input, &self.options()).unwrap_or_default());
                inputs.extend(["manifest.csv", "manifest.xlsx"].map(|name| input.join(name)));
            }
        }
        for (at, output) in outputs.iter().enumerate() {
            output::check(output, inputs.iter().map(PathBuf::as_path))?;
            output::check_apart(output, outputs[..at].iter().copied())?;
        }
        if let Some(path) = &self.report.report {
            Report::check_destination(path)?;
        }
        match &self.output {
            Some(path) if would_replace_another_kind(path, &["csv", "txt", "json", "jsonl"]) => {
                bail!("{}: exists and is no CSV or JSON file, so it will not be overwritten", path.display())
            }
            _ => Ok(()),
        }
    }
}
