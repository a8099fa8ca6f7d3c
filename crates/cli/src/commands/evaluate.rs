//! `loadsift evaluate`.

use std::path::PathBuf;

use loadsift::Dataset;
use loadsift::insight::Samples;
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
