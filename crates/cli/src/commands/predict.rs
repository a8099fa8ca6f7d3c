//! `loadsift predict`. A file that fails is reported, and the rest go on.

use std::path::{Path, PathBuf};

use anyhow::Result;
use loadsift::dataset::{Layout, Options, Recording};
use loadsift::insight::main_channel;
use loadsift::{Answers, Dataset, Model, Observer, Prediction, Silent, Verdict, rounded};
use loadsift_report::{Judged, Plot, Signal};
use rayon::prelude::*;
use serde::Serialize;

use crate::args::{Costs, Reading};
use crate::console::{AlreadyReported, Console};
use crate::show::{self, PlotFlag};

const EXAMPLES: &str = "\
Examples:
  loadsift predict drum.loadsift today.csv --sample-rate 1000
  loadsift predict drum.loadsift manifest.csv --windows --json
  loadsift predict drum.loadsift today.csv --sample-rate 1000 --plot today.png";

/// The most recordings in a plot.
const MOST_DRAWN: usize = 6;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A model file
    model: PathBuf,
    /// Signal files, folders of them, or manifests
    #[arg(required = true, value_name = "FILE|DATASET")]
    inputs: Vec<PathBuf>,
    /// Give a verdict for each window, not each recording
    #[arg(long)]
    windows: bool,
    /// `rows` for a table with a signal in each row
    #[arg(long, value_name = "rows|log")]
    layout: Option<Layout>,
    #[command(flatten)]
    costs: Costs,
    #[command(flatten)]
    plot: PlotFlag,
    #[command(flatten)]
    reading: Reading,
}

/// One line of output. `start` counts samples from the start of the file.
#[derive(Serialize)]
struct Line<'a> {
    file: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    start: Option<usize>,
    /// Seconds on the file's clock, for a window.
    #[serde(skip_serializing_if = "Option::is_none")]
    time: Option<f64>,
    #[serde(flatten)]
    verdict: &'a Verdict,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    simulated: bool,
    #[serde(skip)]
    name: &'a str,
}

pub fn run(args: &Args, console: &Console) -> Result<()> {
    args.plot.check(args.inputs.iter().chain([&args.model]).map(PathBuf::as_path))?;
    let model = args.costs.load(&args.model)?;
    if model.about().simulated {
        console.notice(&show::SIMULATED.into());
    }
    let options = Options { layout: args.layout, ..args.reading.options() }.for_model(model.about());
    let several = args.inputs.len() > 1;
    if several {
        console.begin("Predicting", args.inputs.len());
    }
    let predict = |input: &PathBuf| predict(&model, input, &options, console, if several { &Silent } else { console });
    let (mut predicted, mut drawn, mut failed) = (Vec::new(), Vec::new(), false);
    // A few inputs at a time keeps every core busy without holding every file in memory.
    for inputs in args.inputs.chunks(4 * rayon::current_num_threads()) {
        for outcome in inputs.par_iter().map(predict).collect::<Vec<_>>() {
            console.advance();
            match outcome {
                Ok((dataset, predictions, refusals)) => {
                    failed |= !refusals.is_empty();
                    refusals.into_iter().for_each(|refusal| console.error(&refusal.into()));
                    let is_drawn = args.plot.plot.is_some() && predicted.len() < MOST_DRAWN;
                    predicted.extend(dataset.recordings.iter().cloned().zip(predictions));
                    drawn.extend(is_drawn.then_some(dataset));
                }
                Err(error) => {
                    console.error(&error);
                    failed = true;
                }
            }
        }
    }
    let printed = print(&model, &predicted, args.windows, console);
    if !predicted.is_empty() {
        args.plot.write(console, || draw(&model, &drawn, &predicted, &args.inputs))?;
    }
    printed?;
    if failed { Err(AlreadyReported.into()) } else { Ok(()) }
}

fn predict(
    model: &Model,
    input: &Path,
    options: &Options,
    console: &Console,
    observer: &dyn Observer,
) -> Result<(Dataset, Vec<Prediction>, Vec<loadsift::Error>)> {
    let (dataset, unread) = Dataset::sifted(&[input.to_owned()], options)?;
    console.notices(&dataset.notices);
    let (dataset, unfit) = loadsift::suitable(model, &dataset);
    let predictions = loadsift::predict(model, &dataset, observer)?;
    Ok((dataset, predictions, unread.into_iter().map(Into::into).chain(unfit).collect()))
}

/// `datasets` hold the first of the recordings in `predicted`.
fn draw(
    model: &Model,
    datasets: &[Dataset],
    predicted: &[(Recording, Prediction)],
    inputs: &[PathBuf],
) -> Result<Plot> {
    let (about, mut channels) = (model.about(), Vec::new());
    let channel = main_channel(about);
    for dataset in datasets {
        let first: Vec<usize> = (0..dataset.recordings.len().min(MOST_DRAWN - channels.len())).collect();
        channels.extend(dataset.map(&first, |_, all| anyhow::Ok((all[channel].to_vec(), &dataset.units[channel])))?);
    }
    let judged = predicted.iter().zip(&channels).map(|((recording, prediction), (samples, unit))| {
        let (name, unit, sample_rate) = (&about.channels[channel], unit.as_deref(), Some(about.sample_rate));
        let signal = Signal { name, unit, sample_rate, start: recording.start, samples };
        Judged { name: &recording.name, signal, prediction }
    });
    let simulated =
        datasets.iter().any(|one| one.simulated) || inputs.iter().any(|input| loadsift::simulate::is_simulated(input));
    Ok(Plot::verdicts(about, &judged.collect::<Vec<_>>(), predicted.len()).simulated(simulated || about.simulated))
}

fn print(model: &Model, predicted: &[(Recording, Prediction)], by_window: bool, console: &Console) -> Result<()> {
    let about = model.about();
    let mut lines = Vec::new();
    for (recording, prediction) in predicted {
        let line = |start, time, verdict, name| Line {
            file: &recording.file,
            start,
            time,
            verdict,
            simulated: about.simulated,
            name,
        };
        if by_window {
            let windows = prediction.windows.iter();
            lines.extend(
                windows
                    .map(|one| line(Some(recording.start + one.start), Some(one.time), &one.verdict, &recording.file)),
            );
        } else {
            lines.push(line(
                (recording.start > 0).then_some(recording.start),
                None,
                &prediction.verdict,
                &recording.name,
            ));
        }
    }
    if console.json || lines.is_empty() {
        return Ok(lines.iter().try_for_each(|line| console.print_json(line))?);
    }
    let doubt = if about.answers == Answers::Numbers { "90% interval" } else { "confidence" };
    let header: Vec<&str> =
        ["file"].into_iter().chain(by_window.then_some("start")).chain([&*about.target, doubt, ""]).collect();
    let row = |line: &Line| {
        let Verdict { prediction, confidence, interval, unfamiliar, .. } = line.verdict;
        let interval = interval.map(|[low, high]| format!("{} to {}", rounded(low), rounded(high)));
        let doubt = confidence.map(show::percent).or(interval).unwrap_or_else(|| "-".to_owned());
        let warning = if *unfamiliar { "unfamiliar: unlike the training data" } else { "" };
        let start = line.start.filter(|_| by_window).map(|start| start.to_string());
        [line.name.to_owned()].into_iter().chain(start).chain([prediction.to_string(), doubt, warning.to_owned()])
    };
    Ok(console.print(show::table(&header, lines.iter().map(row)))?)
}
