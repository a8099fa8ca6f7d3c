//! `loadsift inspect`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use loadsift::dataset::{self, Dataset, Finding, Options, Values};
use loadsift::formats::{self, Channel, ReadOptions, Role};
use loadsift::insight::Samples;
use loadsift::{Model, Notice, rounded};
use loadsift_report::{Plot, Signal};
use rayon::prelude::*;
use serde::Serialize;
use serde_json::json;

use crate::args::{Labelling, Reading};
use crate::console::Console;
use crate::hints;
use crate::show::{self, PlotFlag, counted};

/// The rows of a table, or cases of a finding, that are printed for people. JSON has them all.
const MOST_ROWS: usize = 40;
const MOST_CASES: usize = 5;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  loadsift inspect run1.tdms --plot run1.png\n  loadsift inspect runs/ --sample-rate 1000\n  \
    loadsift inspect log.csv --target state\n  loadsift inspect drum.loadsift"
)]
pub struct Args {
    /// A signal file, a data set or a model. A table is a data set if --target or --layout is given
    path: PathBuf,
    #[command(flatten)]
    plot: PlotFlag,
    #[command(flatten)]
    labelling: Labelling,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(args: &Args, console: &Console) -> Result<()> {
    let (path, options) = (&args.path, args.labelling.options(&args.reading));
    args.plot.check([path.as_path()])?;
    let is_labelled = options.target.is_some() || options.label_file.is_some() || options.columns_from.is_some();
    let is_data_set = is_labelled || options.layout.is_some() || !options.companions.is_empty();
    // A pipe can be read only once, so it is not probed.
    if path.is_file() && (Model::is_model_file(path) || path.extension().is_some_and(|ending| ending == "loadsift")) {
        model(path, &args.plot, console)
    } else if is_data_set || dataset::lists_recordings(path, &options) {
        let dataset = Dataset::inspected(path, &options)?;
        // The findings come first, since they tell why a data set cannot be drawn.
        let printed = data_set(&dataset, console);
        args.plot.write(console, || {
            anyhow::ensure!(
                dataset.sample_rate.is_finite(),
                "the plot needs one sample rate: give --sample-rate or --resample"
            );
            Ok(Plot::samples(&Samples::of(&dataset)?).simulated(dataset.simulated))
        })?;
        printed
    } else {
        file(path, options, &args.plot, console)
    }
}

fn model(path: &Path, plot: &PlotFlag, console: &Console) -> Result<()> {
    let model = Model::load(path)?;
    let about = model.about();
    plot.write(console, || Ok(Plot::reliance(about)))?;
    if console.json {
        return Ok(console.print_json(about)?);
    }
    let parts = [Some(show::model(about)), show::stored_score(about), Some(show::account(&about.account))];
    Ok(console.print(parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n"))?)
}

/// A channel in figures, which cover its finite samples.
#[derive(Serialize)]
struct Summary<'a> {
    name: &'a str,
    unit: Option<&'a str>,
    length: usize,
    sample_rate: Option<f64>,
    rate_from: Option<&'a str>,
    mean: f64,
    min: f64,
    max: f64,
    missing: usize,
}

impl<'a> Summary<'a> {
    fn of(channel: &'a Channel) -> Self {
        let (mut count, mut sum, mut min, mut max) = (0, 0.0, f64::INFINITY, f64::NEG_INFINITY);
        for &x in &channel.samples {
            if x.is_finite() {
                (count, sum) = (count + 1, sum + x);
                (min, max) = (if x < min { x } else { min }, if x > max { x } else { max });
            }
        }
        Self {
            name: &channel.name,
            unit: channel.unit.as_deref(),
            length: channel.samples.len(),
            sample_rate: channel.sample_rate,
            rate_from: channel.rate_from.as_deref(),
            mean: sum / count as f64,
            min,
            max,
            missing: channel.samples.len() - count,
        }
    }

    fn row(&self) -> Vec<String> {
        let number = |value: f64| if value.is_finite() { rounded(value) } else { "-".to_owned() };
        let rate = self.sample_rate.map_or("-".to_owned(), |rate| (rate as f32).to_string());
        let seconds = self.length as f64 / self.sample_rate.unwrap_or(f64::NAN);
        let described = [self.name.to_owned(), self.unit.unwrap_or("").to_owned(), self.length.to_string(), rate];
        described.into_iter().chain([seconds, self.mean, self.min, self.max].map(number)).collect()
    }
}

fn file(path: &Path, options: Options, plot: &PlotFlag, console: &Console) -> Result<()> {
    let mut file = formats::read(path, &ReadOptions { channels: options.channels.clone(), ..options.read.clone() })?;
    let findings = dataset::check_file(&file);
    dataset::apply_rates(path, &mut file, &options)?;
    console.notices(&file.notices);
    plot.write(console, || {
        let signals: Vec<Signal> = file.channels.iter().map(Signal::from).collect();
        Ok(Plot::signals(&signals).titled(path.display().to_string()).simulated(loadsift::simulate::is_simulated(path)))
    })?;
    let channels: Vec<_> = file.channels.par_iter().map(Summary::of).collect();
    let aside: Vec<_> =
        file.aside.iter().filter(|aside| aside.role != Role::Unwanted).map(ToString::to_string).collect();
    if console.json {
        let described = json!({"format": file.format, "heading_line": file.heading_line, "channels": channels, "not_channels": aside, "findings": findings});
        return Ok(console.print_json(&described)?);
    }
    console.print(format!("{}: {}, {}\n", path.display(), file.format, counted(channels.len(), "channel")))?;
    let header = ["channel", "unit", "samples", "Hz", "seconds", "mean", "min", "max"];
    console.print(capped_table(&header, channels.iter().map(Summary::row)))?;
    let mut sources = Vec::from_iter(channels.iter().filter_map(|channel| channel.rate_from));
    sources.dedup();
    let rate = (!sources.is_empty())
        .then(|| format!("The rate is from {}.", sources[..sources.len().min(MOST_CASES)].join(" and ")));
    let origins: Vec<_> =
        file.heading_line.map(|line| format!("The names are from line {line}.")).into_iter().chain(rate).collect();
    if !origins.is_empty() {
        console.print(format!("\n{}", origins.join(" ")))?;
    }
    if !aside.is_empty() {
        console.print(format!("\nNot channels:{}", indented(&aside)))?;
    }
    if channels.iter().any(|channel| channel.sample_rate.is_none()) {
        console.print("\nWhere the file states no sample rate, other commands need --sample-rate.")?;
    }
    print_findings(&findings, console)
}

/// The recordings of a class or a group, and over how many of the other kind they are spread.
#[derive(Serialize)]
struct Count<'a> {
    name: &'a str,
    recordings: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    groups: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    classes: Option<usize>,
}

/// For each name, how many of the pairs start with its index, and in how many ways they end.
fn tally(names: &[String], pairs: impl Iterator<Item = (usize, usize)>) -> impl Iterator<Item = (&str, usize, usize)> {
    let mut members = vec![Vec::new(); names.len()];
    pairs.for_each(|(own, other)| members[own].push(other));
    names.iter().zip(members).map(|(name, mut others)| {
        others.sort_unstable();
        (name.as_str(), others.len(), others.chunk_by(|a, b| a == b).count())
    })
}

fn data_set(dataset: &Dataset, console: &Console) -> Result<()> {
    console.notices(dataset.assumptions());
    let (recordings, target) = (&dataset.recordings, dataset.target.as_ref());
    let (names, labels, range) = match target.map(|target| &target.values) {
        Some(Values::Classes { names, labels }) => (&names[..], &labels[..], None),
        Some(Values::Numbers(all)) => {
            (&[][..], &[][..], Some([f64::min, f64::max].map(|end| all.iter().copied().fold(f64::NAN, end))))
        }
        None => (&[][..], &[][..], None),
    };
    let classes = tally(names, labels.iter().zip(recordings).map(|(&label, recording)| (label, recording.group)));
    let classes: Vec<_> =
        classes.map(|(name, recordings, n)| Count { name, recordings, groups: Some(n), classes: None }).collect();
    let labelled =
        recordings.iter().enumerate().map(|(index, one)| (one.group, labels.get(index).copied().unwrap_or(0)));
    let group =
        |(name, recordings, n)| Count { name, recordings, groups: None, classes: (!names.is_empty()).then_some(n) };
    let groups: Vec<_> = tally(&dataset.groups, labelled).map(group).collect();
    let lengths = recordings.iter().map(|recording| recording.length);
    let (shortest, longest) = (lengths.clone().min().unwrap_or(0), lengths.max().unwrap_or(0));
    if console.json {
        return Ok(console.print_json(&json!({
            "recordings": recordings.len(),
            "simulated": dataset.simulated,
            "channels": dataset.channels,
            "sample_rate": dataset.sample_rate,
            "length": {"min": shortest, "max": longest},
            "target": target.map(|target| &target.name),
            "task": target.map(|target| target.values.task()),
            "range": range,
            "classes": classes,
            "grouping": dataset.grouping,
            "groups": groups,
            "findings": dataset.findings,
        }))?);
    }

    let count = counted(recordings.len(), if dataset.simulated { "simulated recording" } else { "recording" });
    let length = if shortest == longest { shortest.to_string() } else { format!("{shortest} to {longest}") };
    let rate = if dataset.sample_rate.is_nan() { String::new() } else { format!(" at {} Hz", dataset.sample_rate) };
    console.print(format!("{count} of {length} samples{rate}\nChannels: {}", dataset.channels.join(", ")))?;
    console.print(format!("{}, by {}", counted(groups.len(), "group"), dataset.grouping))?;
    let row = |count: &Count| {
        let figures =
            [Some(count.recordings), count.groups, count.classes].into_iter().flatten().map(|n| n.to_string());
        [count.name.to_owned()].into_iter().chain(figures).collect()
    };
    match (target, range) {
        (Some(target), Some([low, high])) => console.print(format!("Target: {}, from {low} to {high}", target.name))?,
        (Some(target), None) => {
            console.print(format!(
                "\n{}",
                capped_table(&[&target.name, "recordings", "groups"], classes.iter().map(row))
            ))?;
        }
        (None, _) => {}
    }
    if groups.len() < recordings.len() {
        let header = &["group", "recordings", "classes"][..2 + usize::from(!names.is_empty())];
        console.print(format!("\n{}", capped_table(header, groups.iter().map(row))))?;
    }
    if dataset.findings.is_empty() {
        console.print("\nThe checks found nothing that spoils a study.")?;
    }
    print_findings(&dataset.findings, console)
}

fn print_findings(findings: &[Finding], console: &Console) -> Result<()> {
    if !findings.is_empty() {
        console.print(format!(
            "\nFindings:{}",
            findings.iter().map(|finding| indented(&cases_of(finding))).collect::<String>()
        ))?;
    }
    Ok(())
}

fn cases_of(finding: &Finding) -> Vec<String> {
    let with_hints = |case: &String| hints::explain(&Notice { text: case.clone(), hints: finding.hints.clone() });
    finding.cases.iter().map(with_hints).collect()
}

fn indented(lines: &[String]) -> String {
    let more =
        (lines.len() > MOST_CASES).then(|| format!("and {} more; --json lists them all", lines.len() - MOST_CASES));
    lines.iter().take(MOST_CASES).chain(&more).map(|line| format!("\n  {line}")).collect()
}

fn capped_table(header: &[&str], rows: impl ExactSizeIterator<Item = Vec<String>>) -> String {
    let more =
        (rows.len() > MOST_ROWS).then(|| format!("\nand {} more; --json lists them all", rows.len() - MOST_ROWS));
    show::table(header, rows.take(MOST_ROWS)) + &more.unwrap_or_default()
}
