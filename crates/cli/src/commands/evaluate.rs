//! `loadsift evaluate`.

use std::path::PathBuf;

use loadsift::Model;
use serde_json::json;

use crate::args::{Labelling, Reading};
use crate::console::Console;
use crate::show;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  loadsift evaluate drum.loadsift next-week/ --sample-rate 1000")]
pub struct Args {
    /// A model file
    model: PathBuf,
    /// Labelled recordings that the model has not seen
    dataset: PathBuf,
    #[command(flatten)]
    labelling: Labelling,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(args: &Args, console: &Console) -> anyhow::Result<()> {
    let model = Model::load(&args.model)?;
    let dataset = model.open_labelled(&args.dataset, args.labelling.options(&args.reading))?;
    console.notices(&dataset.notices);
    let evaluation = model.evaluate(&dataset, console)?;
    if console.json {
        console.print_json(&json!({"task": model.about().answers.task(), "evaluation": evaluation}))?;
    } else {
        console.print(show::evaluation(&evaluation))?;
    }
    Ok(())
}
