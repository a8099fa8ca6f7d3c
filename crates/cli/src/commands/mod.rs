//! One module for each command. Each has its `Args` and a `run`.

mod bands;
mod compare;
mod completions;
mod decompose;
mod demo;
mod evaluate;
mod features;
mod inspect;
mod monitor;
mod predict;
mod recipes;
mod simulate;
mod train;

use clap::Parser;

use crate::args::Shared;
use crate::console::Console;

const EXAMPLES: &str = "\
Examples:
  loadsift demo
  loadsift train runs/ --sample-rate 1000 -o drum.loadsift --report drum.html
  loadsift predict drum.loadsift today.csv --sample-rate 1000";

/// Names a machine's load state, or predicts its efficiency, from vibration, torque or current recordings.
#[derive(Parser)]
#[command(name = "loadsift", bin_name = "loadsift", version, after_help = EXAMPLES, max_term_width = 110)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(clap::Subcommand)]
pub enum Command {
    /// Simulate the drum rig, train on it, predict, and write the report
    Demo(demo::Args),
    /// Write the recordings of a simulated rig
    Simulate(simulate::Args),
    /// Describe a signal file, a data set or a model
    Inspect(inspect::Args),
    /// Split a signal into modes or wavelet packets
    Decompose(decompose::Args),
    /// Write a recipe's features as a table
    Features(features::Args),
    /// Fit a model, and score it on held-out groups
    Train(train::Args),
    /// Score several recipes, or a paper's study, on the same folds
    Compare(compare::Args),
    /// Score a saved model on new, labelled recordings
    Evaluate(evaluate::Args),
    /// Give a model's verdict on recordings
    Predict(predict::Args),
    /// Run a model live, on standard input or MQTT
    Monitor(monitor::Args),
    /// Find load classes from trials and quality limits
    Bands(bands::Args),
    /// List the built-in recipes, or print one as TOML
    Recipes(recipes::Args),
    /// Print a completion script for a shell
    Completions(completions::Args),
}

impl Command {
    pub fn run(&self, console: &Console) -> anyhow::Result<()> {
        match self {
            Self::Demo(args) => demo::run(args, console),
            Self::Simulate(args) => simulate::run(args, console),
            Self::Inspect(args) => inspect::run(args, console),
            Self::Decompose(args) => decompose::run(args, console),
            Self::Features(args) => features::run(args, console),
            Self::Train(args) => train::run(args, console),
            Self::Compare(args) => compare::run(args, console),
            Self::Evaluate(args) => evaluate::run(args, console),
            Self::Predict(args) => predict::run(args, console),
            Self::Monitor(args) => monitor::run(args, console),
            Self::Bands(args) => bands::run(args, console),
            Self::Recipes(args) => recipes::run(args, console),
            Self::Completions(args) => completions::run(args, console),
        }
    }
}
