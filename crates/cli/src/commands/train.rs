//! `loadsift train`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use loadsift::alarm::FalseAlarms;
use loadsift::dataset::Task;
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
  loadsift train runs/ --group-from 'bearing(\\d+)' -o load.loadsift
  loadsift train healthy/ --task anomaly --false-alarms 1/day -o pump.loadsift";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Class folders, a manifest, a log or a folder of logs; several are pooled, and each gets a score
    #[arg(required = true, value_name = "DATASET")]
    datasets: Vec<PathBuf>,
    /// The model file to write
    #[arg(long, short, value_name = "MODEL")]
    output: PathBuf,
    /// A built-in recipe, or a TOML file [default: auto, or anomaly for an alarm]
    #[arg(long, value_name = "NAME|FILE")]
    recipe: Option<String>,
    /// For an alarm: a share of windows (1%), or alarms in a time after debouncing (1/day) [default: 1%]
    #[arg(long, value_name = "RATE")]
    false_alarms: Option<FalseAlarms>,
    /// For an alarm on labelled recordings: the label to learn from; the rest are used only to score
    #[arg(long, value_name = "VALUE")]
    healthy: Option<String>,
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
    let mut reading = args.labelling.options(&args.reading);
    let recipe = Recipe::for_task(args.recipe.as_deref(), reading.task)?;
    reading.task = reading.task.or(recipe.is_alarm().then_some(Task::Anomaly));
    output::check_place(&args.output)?;
    Model::check_destination(&args.output)?;
    let dataset =
        if recipe.is_alarm() && args.healthy.is_none() && reading.target.is_none() && reading.label_file.is_none() {
            Dataset::unlabelled(&args.datasets, &reading)?
        } else {
            Dataset::pooling(&args.datasets, &reading)?
        };
    for given in &args.datasets {
        args.report.check(given, &dataset, args.recipe.iter().map(AsRef::as_ref).chain([&*args.output]))?;
    }
    console.notices(&dataset.notices);

    let options = loadsift::train::Options {
        evaluate: !args.no_evaluate,
        miss_costs: args.costs.given(),
        false_alarms: args.false_alarms,
        healthy: args.healthy.clone(),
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
    let insight = || (!recipe.is_alarm()).then(|| trainer.insight(recipe, &training)).transpose();
    let make = || Ok(Report::of_training(&training, insight()?.as_ref(), &dataset.notices));
    let saved = || format!("the model was saved as {}, but its report was not", path.display());
    report.write(console, make).with_context(saved)?;
    printed.map(|()| training.model)
}

fn print(training: &Training, path: &Path, console: &Console) -> Result<()> {
    let about = training.model.about();
    if console.json {
        return Ok(console.print_json(&json!({
            "task": about.task(),
            "target": about.target,
            "recipe": about.recipe,
            "model": path.to_string_lossy(),
            "window": about.window,
            "simulated": about.simulated,
            "evaluation": training.alarm.as_ref().map_or_else(|| json!(training.evaluation), |alarm| json!(alarm)),
            "account": about.account,
            "notices": training.notices.iter().map(hints::explain).collect::<Vec<_>>(),
        }))?);
    }
    let mut parts = vec![show::model(about)];
    parts.extend(training.evaluation.as_ref().map(show::evaluation));
    parts.extend(training.alarm.as_ref().map(show::alarm));
    parts.push(show::account(&about.account));
    parts.push(format!("Saved {}", path.display()));
    Ok(console.print(parts.join("\n\n"))?)
}
