//! `loadsift evaluate`.

use std::path::PathBuf;

use loadsift::insight::Samples;
use loadsift::{Dataset, Model};
use loadsift_report::Report;
use serde_json::json;

use crate::args::{Costs, Labelling, Reading};
use crate::console::Console;
use crate::show::{self, ReportFlag};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  loadsift evaluate drum.loadsift next-week/ --sample-rate 1000 --report test.html")]
pub struct Args {
    /// A model file
    model: PathBuf,
    /// Labelled recordings that the model has not seen
    dataset: PathBuf,
    /// For an alarm: the label of the healthy recordings [default: the one in training, or normal or healthy]
    #[arg(long, value_name = "VALUE")]
    healthy: Option<String>,
    #[command(flatten)]
    costs: Costs,
    #[command(flatten)]
    report: ReportFlag,
    #[command(flatten)]
    labelling: Labelling,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(args: &Args, console: &Console) -> anyhow::Result<()> {
    let model = args.costs.load(&args.model)?;
    let dataset = Dataset::labelled(&args.dataset, &args.labelling.options(&args.reading).for_model(model.about()))?;
    args.report.check(&args.dataset, &dataset, [&*args.model])?;
    console.notices(&dataset.notices);
    if model.about().alarm.is_some() || args.healthy.is_some() {
        return of_alarm(&model, &dataset, args, console);
    }
    let (evaluation, about) = (loadsift::evaluate(&model, &dataset, console)?, model.about());
    let printed = if console.json {
        console.print_json(&json!({"task": about.answers.task(), "evaluation": evaluation}))
    } else {
        console.print(show::evaluation(&evaluation))
    };
    let make =
        || Ok(Report::of_evaluation(about, &evaluation, &Samples::for_model(&dataset, about)?, &dataset.notices));
    args.report.write(console, make)?;
    Ok(printed?)
}

fn of_alarm(model: &Model, dataset: &Dataset, args: &Args, console: &Console) -> anyhow::Result<()> {
    let evaluation = loadsift::alarm::evaluate(model, dataset, args.healthy.as_deref(), console)?;
    let printed = if console.json {
        console.print_json(&json!({"task": model.about().task(), "evaluation": evaluation}))
    } else {
        console.print(show::alarm(&evaluation))
    };
    args.report.write(console, || Ok(Report::of_alarm(model.about(), &evaluation, &dataset.notices)))?;
    Ok(printed?)
}
