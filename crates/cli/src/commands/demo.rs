//! `loadsift demo`: the main job from end to end, on the simulated drum.

use std::path::PathBuf;

use loadsift::simulate::{self, Drum};
use loadsift::{Dataset, Recipe};

use super::train;
use crate::console::{Console, shell_line};
use crate::show::{self, ReportFlag};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  loadsift demo\n  loadsift demo /tmp/drum --seed 7")]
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
    let report_path = args.folder.join("report.html");
    let (recipe, report) =
        (Recipe::find("ceemdan-kpca-svm")?, ReportFlag { report: Some(report_path.clone()), ..Default::default() });
    let model = train::train(&dataset, &recipe, options, &model_path, &report, console)?;
    if console.json {
        return Ok(());
    }

    let recordings = Dataset::unlabelled(std::slice::from_ref(&fresh), &Default::default())?;
    let predictions = loadsift::predict(&model, &recordings, console)?;
    let rows = unseen.runs.iter().zip(predictions).map(|(run, prediction)| {
        let verdict = prediction.verdict;
        let confidence = verdict.confidence.map_or("-".to_owned(), show::percent);
        [run.name.clone(), run.target.to_string(), verdict.prediction.to_string(), confidence]
    });
    console.print(format!(
        "\nNew simulated runs\n{}",
        show::table(&["run", "true load", "predicted", "confidence"], rows)
    ))?;

    let run = fresh.join(&recordings.recordings[0].file);
    let (model, run) = (model_path.as_os_str(), run.as_os_str());
    let plot = args.folder.join("verdicts.png");
    let predict = shell_line(["predict".as_ref(), model, run, "--windows".as_ref(), "--plot".as_ref(), plot.as_ref()]);
    let monitor = shell_line(["monitor".as_ref(), model, "--replay".as_ref(), run]);
    Ok(console.print(format!("\nOpen {} in a browser. Then try:\n  {predict}\n  {monitor}", report_path.display()))?)
}
