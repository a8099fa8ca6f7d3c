//! A line for each recording, or for each window.

use anyhow::Result;
use loadsift::dataset::Recording;
use loadsift::formats::Cell;
use loadsift::runtime::doubt::Edge;
use loadsift::{About, Prediction, Verdict, WindowVerdict};
use loadsift_report::clock_time;
use serde::Serialize;

use super::args::Args;
use super::records::{self, EMPTY, Heading, Record};
use crate::console::Console;
use crate::show;

#[derive(Serialize)]
struct Line<'a> {
    file: &'a str,
    /// Samples from the start of the file.
    #[serde(skip_serializing_if = "Option::is_none")]
    start: Option<usize>,
    /// Seconds on the file's clock, for a window.
    #[serde(skip_serializing_if = "Option::is_none")]
    time: Option<f64>,
    #[serde(flatten)]
    verdict: &'a Verdict,
    /// For people.
    #[serde(skip)]
    name: &'a str,
}

/// With a file for the windows, the terminal gets only the recordings.
pub fn tell(about: &About, predicted: &[(Recording, Prediction)], args: &Args, console: &Console) -> Result<()> {
    if let Some(path) = &args.output {
        records::save(path, about, lines(predicted, args.windows), console)?;
    }
    if console.json {
        return Ok(records::print(about, lines(predicted, args.windows), console)?);
    }
    let by_window = args.windows && args.output.is_none();
    let places = if by_window { &["file", "start", "time"][..] } else { &["file"] };
    let header = [places, &[&about.target, show::doubt_heading(about), ""]].concat();
    let row = |Line { start, time, verdict, name, .. }: Line| {
        let mut cells = vec![name.to_owned()];
        cells.extend(start.zip(time).into_iter().flat_map(|(start, time)| [start.to_string(), clock_time(time)]));
        let doubt = show::doubt(verdict.score, verdict.confidence, verdict.interval);
        cells.extend([verdict.prediction.to_string(), doubt, verdict.remarks()]);
        cells
    };
    Ok(console.print(show::table(&header, lines(predicted, by_window).map(row)))?)
}

fn lines<'a>(predicted: &'a [(Recording, Prediction)], by_window: bool) -> impl Iterator<Item = Line<'a>> {
    predicted.iter().flat_map(move |(Recording { file, name, start, .. }, prediction)| {
        let whole =
            Line { file, start: (*start > 0).then_some(*start), time: None, verdict: &prediction.verdict, name };
        let of_window = move |window: &'a WindowVerdict| Line {
            file,
            start: Some(start + window.start),
            time: Some(window.time),
            verdict: &window.verdict,
            name: file,
        };
        let windows = if by_window { &prediction.windows[..] } else { &[] };
        (!by_window).then_some(whole).into_iter().chain(windows.iter().map(of_window))
    })
}

impl Record for Line<'_> {
    fn cells<'a>(&'a self, about: &'a About) -> Vec<(Heading<'a>, Cell<'a>)> {
        let Verdict { prediction, confidence, probabilities, interval, unfamiliar, edge, score, causes } = self.verdict;
        let mut cells = vec![("file", Cell::Text(self.file)), ("start", self.start.unwrap_or(0).into())];
        cells.extend(self.time.map(|time| ("time", Cell::Number(time))));
        cells.push(("prediction", records::answer(prediction)));
        cells.extend(records::doubt(about, *score, *confidence, *interval));
        cells.push(("unfamiliar", Cell::Text(if *unfamiliar { "true" } else { "false" })));
        let edge = edge.map_or("", |edge| if edge == Edge::Upper { "upper" } else { "lower" });
        cells.extend(about.answers.classes().is_empty().then_some(("edge", Cell::Text(edge))));
        if about.alarm.is_some() {
            let cause = causes.first();
            cells.push(("channel", cause.map_or(EMPTY, |cause| Cell::Text(&cause.channel))));
            cells.push(("feature", cause.map_or(EMPTY, |cause| Cell::Text(cause.feature))));
            let edge = |end: usize| cause.and_then(|cause| cause.band_hz).map_or(EMPTY, |band| Cell::Number(band[end]));
            cells.extend([("from_hz", edge(0)), ("to_hz", edge(1))]);
            cells.push(("change", cause.map_or(EMPTY, |cause| Cell::Number(cause.change))));
        }
        let mut cells = records::named(cells);
        let chances = probabilities.iter().flat_map(|probabilities| probabilities.iter());
        cells.extend(chances.map(|(class, chance)| (Heading::ProbabilityOf(class), Cell::Number(chance))));
        cells
    }
}
