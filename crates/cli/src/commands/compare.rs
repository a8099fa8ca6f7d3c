//! `loadsift compare`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use loadsift::compare::{self, Comparison, NumberStyle, RecipeScore, Study, StudyTable, TableRow, Variation};
use loadsift::evaluation::Score;
use loadsift::formats::{Cell, CsvWriter, write_atomically};
use loadsift::{Dataset, Recipe, Trainer};
use loadsift_report::Report;
use serde_json::json;

use crate::args::{Fitting, Labelling, Reading};
use crate::console::Console;
use crate::output;
use crate::show::{self, ReportFlag};

const EXAMPLES: &str = "\
Examples:
  loadsift compare runs/ --study drum --report drum.html
  loadsift compare runs/ --study screen --paper-protocol --tables tables.csv
  loadsift compare runs/ --recipe auto --recipe mine.toml -o scores.csv
  loadsift compare runs/ --vary channels --vary rate=12k,3k,1k --vary window=0.1s,0.5s";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, group = clap::ArgGroup::new("pipelines").required(true).multiple(true))]
pub struct Args {
    /// A folder with one subfolder for each class, a manifest, or a folder that holds manifest.csv
    dataset: PathBuf,
    /// A paper's study (drum, rotor or screen), or a TOML file
    #[arg(long, value_name = "NAME|FILE", group = "pipelines", conflicts_with_all = ["recipe", "vary"])]
    study: Option<String>,
    /// A built-in recipe, or a TOML file; give it once for each row
    #[arg(long, value_name = "NAME|FILE", group = "pipelines")]
    recipe: Vec<String>,
    /// Find the least that one recipe (auto) needs: channels, rate=12k,3k or window=0.1s,0.5s; give it once for each
    #[arg(long, value_name = "WHAT", group = "pipelines")]
    vary: Vec<Variation>,
    /// Also run the screen paper's protocol, which tunes on the test rows, beside the honest score
    #[arg(long, conflicts_with = "vary")]
    paper_protocol: bool,
    /// Print the scores as CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    /// Also write the scores to this CSV file
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Also write the study's further tables to this CSV file, a value on each line
    #[arg(long, value_name = "FILE")]
    tables: Option<PathBuf>,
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
    anyhow::ensure!(args.vary.is_empty() || args.recipe.len() <= 1, "--vary takes one --recipe at most");
    let study = match &args.study {
        Some(name) => Study::find(name)?,
        None if args.recipe.is_empty() => Study::of(vec![Recipe::find(Recipe::DEFAULT)?])?,
        None => Study::of(args.recipe.iter().map(|name| Recipe::find(name)).collect::<Result<_, _>>()?)?,
    };
    let dataset = Dataset::labelled(&args.dataset, &args.labelling.options(&args.reading))?;
    for path in args.output.iter().chain(&args.tables) {
        output::check(path, args.recipe.iter().chain(&args.study).map(AsRef::as_ref))?;
        output::check_beside(path, &args.dataset, &dataset)?;
    }
    anyhow::ensure!(args.output.is_none() || args.output != args.tables, "--output and --tables name the same file");
    let recipe_files = args.recipe.iter().chain(&args.study).map(AsRef::as_ref);
    args.report.check(
        &args.dataset,
        &dataset,
        args.output.iter().chain(&args.tables).map(AsRef::as_ref).chain(recipe_files),
    )?;
    console.notices(&dataset.notices);

    let options = compare::Options { paper_protocol: args.paper_protocol };
    let trainer = Trainer::new(&dataset, args.fitting.options(console.seed), console);
    let comparison = match study.recipes().next().filter(|_| !args.vary.is_empty()) {
        Some(recipe) => trainer.vary(recipe, &args.vary)?,
        None => trainer.compare(&study, &options)?,
    };
    if let Some(path) = &args.output {
        write_atomically(path, |out| write_scores(&comparison.rows, out))?;
    }
    if let Some(path) = &args.tables {
        write_atomically(path, |out| write_tables(&comparison.tables, out))?;
    }
    let printed = print(&comparison, args.csv, console);
    // A study's rows are variants of one recipe, which the command line and the version name in full.
    let recipes: Vec<&Recipe> = study.recipes().filter(|_| args.study.is_none()).collect();
    args.report.write(console, || Ok(Report::of_comparison(&comparison, &dataset, &recipes, console.seed)))?;
    printed
}

fn print(comparison: &Comparison, as_csv: bool, console: &Console) -> Result<()> {
    if console.json {
        print_json(comparison, console)
    } else if as_csv {
        let mut text = Vec::new();
        write_scores(&comparison.rows, &mut text)?;
        Ok(console.print_verbatim(String::from_utf8_lossy(&text).trim_end())?)
    } else {
        let parts = [scores(&comparison.rows)].into_iter().chain(comparison.tables.iter().map(further));
        Ok(console.print(parts.collect::<Vec<_>>().join("\n\n"))?)
    }
}

/// Every line is a pipeline, so the tables of the whole study ride on the last.
fn print_json(Comparison { rows, tables, cheapest, .. }: &Comparison, console: &Console) -> Result<()> {
    for (index, row) in rows.iter().enumerate() {
        let mut line = serde_json::to_value(row)?;
        if index + 1 == rows.len() && !tables.is_empty() {
            line["tables"] = json!(tables);
            if let Some(cheapest) = cheapest {
                line["cheapest"] = json!(cheapest);
            }
        }
        console.print_json(&line)?;
    }
    Ok(())
}

fn scores(rows: &[RecipeScore]) -> String {
    let first = &rows[0].evaluation;
    let cells = |name: &str, score: &Score| {
        vec![name.to_owned(), score.format(score.value()), show::interval(score).unwrap_or_else(|| "-".to_owned())]
    };
    let line = |row: &RecipeScore| {
        let (score, windows) = (&row.evaluation.recordings, &row.evaluation.windows);
        let others = [windows.value(), row.training_score].map(|value| score.format(value));
        let times = [row.train_seconds, row.predict_seconds].map(|seconds| NumberStyle::Seconds.format(Some(seconds)));
        [&cells(&row.recipe, score)[..], &others, &times, &[row.evaluation.standing.to_string()]].concat()
    };
    let header = [
        "recipe",
        first.recordings.measure(),
        "95% interval",
        "windows",
        "training",
        "train s",
        "predict s",
        "against guessing",
    ];
    let table = show::table(&header, rows.iter().map(line).chain([cells("baseline", &first.baseline)]));
    let (groups, folds) = (show::counted(first.groups.len(), "group"), first.folds.unwrap_or_default());
    let title = match first.time_blocks {
        true => format!("Scores on held-out blocks of time (the same {folds} nested folds)"),
        false => {
            format!("Scores on held-out groups (the same {folds} nested folds of {groups}, by {})", first.grouping)
        }
    };
    let notes = [compare::TIMES].into_iter().chain(first.caveats.iter().map(String::as_str));
    format!("{title}\n{table}\n{}", notes.collect::<Vec<_>>().join("\n"))
}

fn further(table: &StudyTable) -> String {
    let header: Vec<&str> = [&*table.corner].into_iter().chain(table.columns.iter().map(|one| &*one.name)).collect();
    let cells = |line: &TableRow| {
        let values = table.columns.iter().zip(&line.values).map(|(column, value)| column.unit.format(*value));
        [line.name.clone()].into_iter().chain(values).collect::<Vec<_>>()
    };
    let body = show::table(&header, table.rows.iter().chain(&table.footer).map(cells));
    format!("{}\n{body}\n{}", table.title, table.note).trim_end().to_owned()
}

fn write_scores(rows: &[RecipeScore], out: &mut dyn Write) -> io::Result<()> {
    let mut csv = CsvWriter::new(out);
    for (index, row) in rows.iter().enumerate() {
        let (evaluation, score) = (&row.evaluation, &row.evaluation.recordings);
        let end = |at: usize| cell(score.interval().map(|ends| ends[at]));
        let cells = [
            ("recipe", Cell::Text(&row.recipe)),
            ("measure", score.measure().into()),
            ("score", score.value().into()),
            ("low", end(0)),
            ("high", end(1)),
            ("windows", evaluation.windows.value().into()),
            ("baseline", evaluation.baseline.value().into()),
            ("training_score", row.training_score.into()),
            ("feature_seconds", row.feature_seconds.into()),
            ("train_seconds", row.train_seconds.into()),
            ("predict_seconds", row.predict_seconds.into()),
            ("simulated", if evaluation.simulated { "yes" } else { "no" }.into()),
        ];
        if index == 0 {
            csv.row(cells.iter().map(|(name, _)| *name))?;
        }
        csv.row(cells.map(|(_, cell)| cell))?;
    }
    Ok(())
}

fn write_tables(tables: &[StudyTable], out: &mut dyn Write) -> io::Result<()> {
    let mut csv = CsvWriter::new(out);
    csv.row(["table", "row", "column", "value"])?;
    for table in tables {
        for line in table.rows.iter().chain(&table.footer) {
            for (column, value) in table.columns.iter().zip(&line.values) {
                csv.row([Cell::Text(&table.id), Cell::Text(&line.name), Cell::Text(&column.name), cell(*value)])?;
            }
        }
    }
    Ok(())
}

fn cell(value: Option<f64>) -> Cell<'static> {
    value.map_or(Cell::Text(""), Cell::Number)
}
