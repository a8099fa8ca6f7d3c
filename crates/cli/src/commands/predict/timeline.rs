//! A line for each stretch in one state, and the time spent in each state.

use anyhow::Result;
use loadsift::About;
use loadsift::formats::Cell;
use loadsift::live::State;
use loadsift::timeline::{Stretch, Total, totals};
use loadsift_report::{Plot, Report, Timeline, clock_time, duration};
use serde::Serialize;

use super::Outcome;
use super::args::Args;
use super::records::{self, Heading, Record};
use crate::console::Console;
use crate::show;

#[derive(Serialize)]
struct Line<'a> {
    file: &'a str,
    #[serde(flatten)]
    stretch: &'a Stretch,
}

/// With a file for the stretches, the terminal gets only the totals.
pub fn tell(about: &About, outcome: &Outcome, args: &Args, console: &Console) -> Result<()> {
    let mut files: Vec<(&str, Vec<Stretch>)> = Vec::new();
    for (recording, prediction) in &outcome.predicted {
        let stretches = loadsift::timeline(about, &prediction.windows, &args.settings())?;
        match files.last_mut() {
            Some((file, earlier)) if *file == recording.file => earlier.extend(stretches),
            _ => files.push((&recording.file, stretches)),
        }
    }
    let lines = || files.iter().flat_map(|(file, stretches)| stretches.iter().map(|stretch| Line { file, stretch }));
    let totals = totals(about, lines().map(|line| line.stretch));

    match &args.output {
        Some(path) if args.totals => records::save(path, about, totals.iter(), console)?,
        Some(path) => records::save(path, about, lines(), console)?,
        None => {}
    }
    let printed = match (console.json, args.totals) {
        (true, true) => records::print(about, totals.iter(), console),
        (true, false) => records::print(about, lines(), console),
        (false, _) if args.totals || args.output.is_some() => console.print(totals_table(about, &totals)),
        (false, _) => console.print(stretches_table(about, lines()) + "\n\n" + &totals_table(about, &totals)),
    };
    let timelines: Vec<_> = files.iter().map(|(name, stretches)| Timeline { name, stretches }).collect();
    args.plot.write(console, || Ok(Plot::timelines(about, &timelines).simulated(outcome.simulated)))?;
    args.report.write(console, || {
        Ok(Report::of_timelines(about, &timelines, &outcome.notices).simulated(outcome.simulated))
    })?;
    Ok(printed?)
}

fn stretches_table<'a>(about: &About, lines: impl Iterator<Item = Line<'a>>) -> String {
    let row = |Line { file, stretch }: Line| {
        let [from, to, seconds] = [stretch.from, stretch.to, stretch.seconds].map(clock_time);
        [
            file.to_owned(),
            from,
            to,
            seconds,
            stretch.state.to_string(),
            show::doubt(stretch.score, stretch.confidence, stretch.interval),
        ]
    };
    show::table(&["file", "from", "to", "seconds", &about.target, show::doubt_heading(about)], lines.map(row))
}

fn totals_table(about: &About, totals: &[Total]) -> String {
    let row = |Total { state, seconds, share, stretches, longest }: &Total| {
        [state.clone(), duration(*seconds), format!("{:.1}%", 100.0 * share), stretches.to_string(), duration(*longest)]
    };
    show::table(&[&about.target, "time", "share", "stretches", "longest"], totals.iter().map(row))
}

impl Record for Line<'_> {
    fn cells<'a>(&'a self, about: &'a About) -> Vec<(Heading<'a>, Cell<'a>)> {
        let Stretch { from, to, seconds, state, confidence, interval, score } = self.stretch;
        let state = match state {
            State::Known(answer) => records::answer(answer),
            State::Unfamiliar => Cell::Text(State::UNFAMILIAR),
            State::NoSignal => Cell::Text(State::NO_SIGNAL),
        };
        let cells = [
            ("file", Cell::Text(self.file)),
            ("from", Cell::Number(*from)),
            ("to", Cell::Number(*to)),
            ("state", state),
            ("seconds", Cell::Number(*seconds)),
        ];
        records::named(cells.into_iter().chain(records::doubt(about, *score, *confidence, *interval)))
    }
}

impl Record for &Total {
    fn cells<'a>(&'a self, _: &'a About) -> Vec<(Heading<'a>, Cell<'a>)> {
        records::named([
            ("state", Cell::Text(&self.state)),
            ("seconds", self.seconds.into()),
            ("share", self.share.into()),
            ("stretches", self.stretches.into()),
            ("longest", self.longest.into()),
        ])
    }
}
