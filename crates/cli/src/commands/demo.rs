//! `loadsift demo`: the main job from end to end, on the simulated drum.

use std::path::PathBuf;

use loadsift::simulate::{self, Drum};
use loadsift::{Dataset, Recipe, Trainer};

use super::train;
use crate::console::Console;
use crate::show;

#[derive(clap::Args)]
pub struct Args {
    /// A new or empty folder for the recordings, the model and the report
    #[arg(default_value = "loadsift-demo", value_name = "DIR")]
    folder: PathBuf,
}

pub fn run(args: &Args, console: &Console) -> anyhow::Result<()> {
    let (fresh, model_path) = (args.folder.join("new"), args.folder.join("drum.loadsift"));
    simulate::write(&simulate::drum(&Drum::default(), console.seed)?, &args.folder)?;
    let unseen = simulate::drum(&Drum { runs: 2, ..Drum::default() }, console.seed.wrapping_add(1))?;
    simulate::write(&unseen, &fresh)?;

    let dataset = Dataset::labelled(&args.folder, &Default::default())?;
    let options = loadsift::train::Options { seed: console.seed, ..Default::default() };
    let training = Trainer::new(&dataset, options, console).train(&Recipe::find("ceemdan-kpca-svm")?)?;
    training.model.save(&model_path)?;
    train::print(&training, &model_path, console)?;
    if console.json {
        return Ok(());
    }

    let recordings = training.model.open(std::slice::from_ref(&fresh), Default::default())?;
    let predictions = training.model.predict(&recordings, console)?;
    let rows = unseen.runs.iter().zip(predictions).map(|(run, prediction)| {
        let verdict = prediction.verdict;
        let confidence = verdict.confidence.map_or("-".to_owned(), show::percent);
        [run.name.clone(), run.target.to_string(), verdict.prediction.to_string(), confidence]
    });
    console.print(format!(
        "\nNew simulated runs\n{}",
        show::table(&["run", "true load", "predicted", "confidence"], rows)
    ))?;

    let (model, run) = (model_path.display(), fresh.join(&recordings.recordings[0].file));
    console.print(format!("\nTry next:\n  loadsift predict {model} {} --windows", run.display()))?;
    Ok(())
}
