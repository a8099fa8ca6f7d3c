//! `loadsift features`.

use std::path::PathBuf;

use loadsift::formats::{Cell, CsvWriter, write_atomically};
use loadsift::{Answer, Dataset, Recipe, Trainer};
use serde_json::json;

use crate::args::{Fitting, Labelling, Reading};
use crate::console::Console;
use crate::output;
use crate::show::counted;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  loadsift features runs/ --recipe wpee-kpca-grnn -o features.csv")]
pub struct Args {
    /// A data set, or one signal file
    dataset: PathBuf,
    /// The CSV file to write, with a row for each window
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    /// A built-in recipe, or a TOML file
    #[arg(long, value_name = "NAME|FILE", default_value = "ceemdan-kpca-svm")]
    recipe: String,
    #[command(flatten)]
    fitting: Fitting,
    #[command(flatten)]
    labelling: Labelling,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(args: &Args, console: &Console) -> anyhow::Result<()> {
    let recipe = Recipe::find(&args.recipe)?;
    let options = args.labelling.options(&args.reading);
    // The target is a convenience here: data without a clear one still has features.
    let dataset = Dataset::labelled(&args.dataset, &options)
        .or_else(|_| Dataset::unlabelled(std::slice::from_ref(&args.dataset), &options))?;
    output::check_beside(&args.output, &args.dataset, &dataset)?;
    console.notices(&dataset.notices);
    let table = Trainer::new(&dataset, args.fitting.options(console.seed), console).features(&recipe)?;

    write_atomically(&args.output, |out| {
        let mut csv = CsvWriter::new(out);
        let named = dataset.target.iter().map(|target| &target.name).chain(&table.columns).map(String::as_str);
        csv.row(["file", "start", "group"].into_iter().chain(named))?;
        for (window, features) in table.windows.iter().zip(table.values.iter_rows()) {
            let recording = &dataset.recordings[window.recording];
            let start = recording.start + window.span.start;
            let place = [Cell::Text(&recording.file), start.into(), Cell::Text(&dataset.groups[recording.group])];
            let truth = dataset.truth(window.recording, &window.span);
            let truth = truth.as_ref().map(|truth| match truth {
                Answer::Class(name) => Cell::Text(name),
                Answer::Number(number) => Cell::Number(*number),
            });
            csv.row(place.into_iter().chain(truth).chain(features.iter().copied().map(Cell::Number)))?;
        }
        Ok(())
    })?;

    let (windows, path) = (table.windows.len(), args.output.display());
    if console.json {
        console.print_json(&json!({"output": path.to_string(), "windows": windows, "features": table.columns}))?;
    } else {
        let features = counted(table.columns.len(), "feature");
        console.print(format!("Wrote {features} of {} to {path}", counted(windows, "window")))?;
    }
    Ok(())
}
