//! `loadsift train`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use loadsift::{Dataset, Model, Recipe, Trainer, Training};
use loadsift_report::Report;
use serde_json::json;

use crate::args::{Costs, Fitting, Labelling, Reading};
use crate::console::Console;
use crate::show::{self, ReportFlag};
use crate::{hints, output};

const EXAMPLES: &str = "\
Examples:
  loadsift train runs/ --sample-rate 1000 -o drum.loadsift --report drum.html
  loadsift train manifest.csv --target efficiency --recipe wpee-kpca-grnn -o screen.loadsift
  loadsift train monday.csv --labels scale.csv --target flow --window 2s -o flow.loadsift
  loadsift train runs/ --columns-from '(?<speed>\\d+)rpm_(?<load>\\d+)pct' --conditions speed -o m.loadsift
  loadsift train runs/ --group-from 'bearing(\\d+)' -o load.loadsift";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Class folders, a manifest, a log or a folder of logs; several are pooled, and each gets a score
    #[arg(required = true, value_name = "DATASET")]
    datasets: Vec<PathBuf>,
    /// The model file to write
    #[arg(long, short, value_name = "MODEL")]
    output: PathBuf,
    /// A built-in recipe, or a TOML file
    #[arg(long, value_name = "NAME|FILE", default_value = Recipe::DEFAULT)]
    recipe: String,
    /// Skip the score, which takes most of the time
    #[arg(long)]
    no_evaluate: bool,
    #[command(flatten)]
    costs: Costs,
    #[command(flatten)]
    report: ReportFlag,
    #[command(flatten)]
    fitting: Fitting,
    #[command(flatten)]
    labelling: Labelling,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(args: &Args, console: &Console) -> Result<()> {
    let recipe = Recipe::find(&args.recipe)?;
    output::check_place(&args.output)?;
    Model::check_destination(&args.output)?;
    let dataset = Dataset::pooling(&args.datasets, &args.labelling.options(&args.reading))?;
    for given in &args.datasets {
        args.report.check(given, &dataset, [&*args.output, args.recipe.as_ref()])?;
    }
    console.notices(&dataset.notices);

    let options = loadsift::train::Options {
        evaluate: !args.no_evaluate,
        miss_costs: args.costs.given(),
        ..args.fitting.options(console.seed)
    };
    train(&dataset, &recipe, options, &args.output, &args.report, console).map(drop)
}

/// Trains, saves, prints and reports, in an order in which no later failure costs the model.
pub fn train(
    dataset: &Dataset,
    recipe: &Recipe,
    options: loadsift::train::Options,
    path: &Path,
    report: &ReportFlag,
    console: &Console,
) -> Result<Model> {
    let trainer = Trainer::new(dataset, options, console);
    let training = trainer.train(recipe)?;
    training.model.save(path)?;
    let printed = print(&training, path, console);
    let make = || Ok(Report::of_training(&training, Some(&trainer.insight(recipe, &training)?), &dataset.notices));
    let saved = || format!("the model was saved as {}, but its report was not", path.display());
    report.write(console, make).with_context(saved)?;
    printed.map(|()| training.model)
}

fn print(training: &Training, path: &Path, console: &Console) -> Result<()> {
    let about = training.model.about();
    if console.json {
        return Ok(console.print_json(&json!({
            "task": about.answers.task(),
            "target": about.target,
            "recipe": about.recipe,
            "model": path.to_string_lossy(),
            "window": about.window,
            "simulated": about.simulated,
            "evaluation": training.evaluation,
            "account": about.account,
            "notices": training.notices.iter().map(hints::explain).collect::<Vec<_>>(),
        }))?);
    }
    let mut parts = vec![show::model(about), show::account(&about.account)];
    parts.extend(training.evaluation.as_ref().map(show::evaluation));
    parts.push(format!("Saved {}", path.display()));
    Ok(console.print(parts.join("\n\n"))?)
}
