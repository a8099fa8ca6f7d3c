//! `loadsift predict`. A file that fails is reported, and the rest go on.

mod args;
mod plot;
mod records;
mod timeline;
mod verdicts;

use std::path::{Path, PathBuf};

use anyhow::Result;
use loadsift::dataset::{Options, Recording};
use loadsift::{Dataset, Model, Notice, Observer, Prediction, Silent};
use rayon::prelude::*;

pub use self::args::Args;
use crate::console::{AlreadyReported, Console};
use crate::show;

/// What came of the inputs.
#[derive(Default)]
struct Outcome {
    predicted: Vec<(Recording, Prediction)>,
    /// The data sets of the first of those, if they are to be drawn.
    drawn: Vec<Dataset>,
    /// What was assumed, and what failed.
    notices: Vec<Notice>,
    /// Whether the model or any input is.
    simulated: bool,
    failed: bool,
}

pub fn run(args: &Args, console: &Console) -> Result<()> {
    args.check_outputs()?;
    let model = args.costs.load(&args.model)?;
    let about = model.about();
    // Settings that are wrong are refused before the work.
    loadsift::timeline(about, &[], &args.settings())?;
    if about.simulated {
        console.notice(&show::SIMULATED.into());
    }
    let outcome = predict_all(&model, args, console);
    if outcome.predicted.is_empty() {
        // No output is replaced by an empty one.
    } else if args.timeline {
        timeline::tell(about, &outcome, args, console)?;
    } else {
        let told = verdicts::tell(about, &outcome.predicted, args, console);
        args.plot.write(console, || plot::draw(about, &outcome))?;
        told?;
    }
    if outcome.failed { Err(AlreadyReported.into()) } else { Ok(()) }
}

fn predict_all(model: &Model, args: &Args, console: &Console) -> Outcome {
    let options = args.options().for_model(model.about());
    let several = args.inputs.len() > 1;
    if several {
        console.begin("Predicting", args.inputs.len());
    }
    let predict = |input: &PathBuf| predict(model, input, &options, console, if several { &Silent } else { console });
    let is_shown = args.plot.plot.is_some() || args.report.report.is_some();
    let draws_signals = args.plot.plot.is_some() && !args.timeline;
    let is_simulated = is_shown && args.inputs.iter().any(|input| loadsift::simulate::is_simulated(input));
    let mut outcome = Outcome { simulated: model.about().simulated || is_simulated, ..Outcome::default() };
    // A few inputs at a time keeps every core busy without holding every file in memory.
    for inputs in args.inputs.chunks(4 * rayon::current_num_threads()) {
        for result in inputs.par_iter().map(predict).collect::<Vec<_>>() {
            console.advance();
            match result {
                Ok((dataset, predictions, refusals)) => {
                    refusals.into_iter().for_each(|refusal| outcome.fail(&refusal.into(), console));
                    let is_drawn = draws_signals && outcome.predicted.len() < plot::MOST_DRAWN;
                    outcome.predicted.extend(dataset.recordings.iter().cloned().zip(predictions));
                    outcome.notices.extend(dataset.notices.iter().cloned());
                    outcome.simulated |= dataset.simulated;
                    outcome.drawn.extend(is_drawn.then_some(dataset));
                }
                Err(error) => outcome.fail(&error, console),
            }
        }
    }
    outcome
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

impl Outcome {
    fn fail(&mut self, error: &anyhow::Error, console: &Console) {
        console.error(error);
        self.notices.push(Notice::new(format!("left out {error}")));
        self.failed = true;
    }
}
