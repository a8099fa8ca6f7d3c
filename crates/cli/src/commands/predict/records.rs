//! Results for programs and spreadsheets: JSON lines and CSV.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use anyhow::Result;
use loadsift::formats::{Cell, CsvWriter, write_atomically};
use loadsift::{About, Answer};
use serde::Serialize;

use crate::console::Console;

/// One line of results.
pub trait Record: Serialize {
    /// Its cells in a CSV file, each under its heading. Every record of one run has the same headings.
    fn cells<'a>(&'a self, about: &'a About) -> Vec<(Heading<'a>, Cell<'a>)>;
}

pub enum Heading<'a> {
    Named(&'static str),
    ProbabilityOf(&'a str),
}

#[derive(Serialize)]
struct Line<'a, R> {
    #[serde(flatten)]
    record: &'a R,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    simulated: bool,
}

pub const EMPTY: Cell = Cell::Text("");

/// Writes the records to `path`, in the format that its name asks for.
pub fn save(path: &Path, about: &About, records: impl Iterator<Item: Record>, console: &Console) -> Result<()> {
    let is_json = path.extension().is_some_and(|own| ["json", "jsonl"].iter().any(|one| own.eq_ignore_ascii_case(one)));
    write_atomically(
        path,
        |out| if is_json { write_json(out, about, records) } else { write_csv(out, about, records) },
    )?;
    console.wrote(path);
    Ok(())
}

/// Prints the records as JSON lines.
pub fn print(about: &About, records: impl Iterator<Item: Record>, console: &Console) -> io::Result<()> {
    console.clear_progress();
    let mut out = BufWriter::new(io::stdout().lock());
    write_json(&mut out, about, records)?;
    out.flush()
}

pub fn answer(answer: &Answer) -> Cell<'_> {
    match answer {
        Answer::Class(name) => Cell::Text(name),
        Answer::Number(number) => Cell::Number(*number),
    }
}

/// `score` for an alarm, `confidence` for a class, or `low` and `high` for a number.
pub fn doubt(
    about: &About,
    score: Option<f64>,
    confidence: Option<f64>,
    interval: Option<[f64; 2]>,
) -> Vec<(&'static str, Cell<'static>)> {
    let cell = |number: Option<f64>| number.map_or(EMPTY, Cell::Number);
    match about.answers.classes() {
        [] => vec![("low", cell(interval.map(|ends| ends[0]))), ("high", cell(interval.map(|ends| ends[1])))],
        _ if about.alarm.is_some() => vec![("score", cell(score))],
        _ => vec![("confidence", cell(confidence))],
    }
}

pub fn named<'a>(cells: impl IntoIterator<Item = (&'static str, Cell<'a>)>) -> Vec<(Heading<'a>, Cell<'a>)> {
    cells.into_iter().map(|(name, cell)| (Heading::Named(name), cell)).collect()
}

fn write_json(out: &mut dyn Write, about: &About, records: impl Iterator<Item: Record>) -> io::Result<()> {
    for record in records {
        serde_json::to_writer(&mut *out, &Line { record: &record, simulated: about.simulated })?;
        out.write_all(b"\n")?;
    }
    Ok(())
}

fn write_csv(out: &mut dyn Write, about: &About, records: impl Iterator<Item: Record>) -> io::Result<()> {
    let mut csv = CsvWriter::new(out);
    for (index, record) in records.enumerate() {
        let mut cells = record.cells(about);
        cells.extend(about.simulated.then_some((Heading::Named("simulated"), Cell::Text("true"))));
        if index == 0 {
            let name = |(heading, _): &(Heading, Cell)| match heading {
                Heading::Named(name) => (*name).to_owned(),
                Heading::ProbabilityOf(class) => format!("p({class})"),
            };
            csv.row(&cells.iter().map(name).collect::<Vec<_>>())?;
        }
        csv.row(cells.into_iter().map(|(_, cell)| cell))?;
    }
    Ok(())
}
