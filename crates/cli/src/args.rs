//! Flags that several commands share, and the settings that they resolve to.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use loadsift::conventions::units::parse_seconds;
use loadsift::dataset::{self, Layout, StartFrom, Task};
use loadsift::formats::{Decimal, ReadOptions, TimeUnit};
use loadsift::recipe::Length;
use loadsift::{MissCost, Model};

#[derive(Args)]
#[command(next_help_heading = "General")]
pub struct Shared {
    /// Print results as JSON
    #[arg(long, global = true, display_order = 900)]
    pub json: bool,
    /// Print no progress or notices
    #[arg(long, short, global = true, display_order = 901)]
    pub quiet: bool,
    /// Threads to use; results do not depend on it [default: all cores]
    #[arg(long, global = true, value_name = "N", display_order = 902, value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// Seed for every random choice
    #[arg(long, global = true, default_value_t = 0, value_name = "N", display_order = 903)]
    pub seed: u64,
}

/// How to read signal files.
#[derive(Args, Default)]
#[command(next_help_heading = "Reading files")]
pub struct Reading {
    /// Channels to use, in order, joined by commas or semicolons
    #[arg(long, visible_alias = "channel", value_name = "NAMES")]
    channels: Option<String>,
    /// Columns or slow channels that are inputs beside the signals; `speed=1200` gives one its value
    #[arg(long, visible_alias = "condition", value_name = "NAMES")]
    conditions: Vec<String>,
    /// Regular expression, each named capture of which in a file's path is a column: '(?<load>\d+)pct'
    #[arg(long, value_name = "PATTERN")]
    columns_from: Option<String>,
    /// A file with more channels of the same recording, on its clock
    #[arg(long, value_name = "FILE")]
    with: Vec<PathBuf>,
    /// What a manifest's `start (s)` counts from, where either would fit
    #[arg(long, value_name = "clock|beginning")]
    start_from: Option<StartFrom>,
    /// Sample rate of files that state none, or a wrong one
    #[arg(long, value_name = "HZ", value_parser = rate)]
    sample_rate: Option<f64>,
    /// Resample every recording to this rate
    #[arg(long, value_name = "HZ", value_parser = rate)]
    resample: Option<f64>,
    /// Column that holds the time, or `none` to take the rate from no column
    #[arg(long, value_name = "COLUMN")]
    time: Option<String>,
    /// Unit of a time column that does not name one: ns, us, ms, s, min, h or days
    #[arg(long, value_name = "UNIT")]
    time_unit: Option<TimeUnit>,
    /// Take the samples as they lie: do not check the rate, or cut at gaps, by a time or index column
    #[arg(long)]
    ignore_time: bool,
    /// Line of each signal file that holds the headings, or 0 if none does
    #[arg(long, value_name = "N")]
    header_line: Option<usize>,
    #[command(flatten)]
    text: Text,
}

/// How to read any text file or sheet.
#[derive(Args, Default)]
#[command(next_help_heading = "Reading files")]
pub struct Text {
    /// Decimal mark, where the file leaves it open: point or comma
    #[arg(long, value_name = "MARK")]
    decimal: Option<Decimal>,
    /// Encoding of text without a byte-order mark, such as windows-1252
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// Lines to pass over at the top of each file
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    skip_lines: usize,
    /// Sheet of a workbook
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
}

/// How to take the targets and groups of a data set.
#[derive(Args, Default)]
#[command(next_help_heading = "Data set")]
pub struct Labelling {
    /// Column to predict; may be left out where there is only one
    #[arg(long, value_name = "COLUMN")]
    target: Option<String>,
    /// Table that holds the target by time: readings, events or intervals
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
    /// Time to add to every label, such as -2.5s for a reference that lags
    #[arg(long, value_name = "TIME", allow_hyphen_values = true, value_parser = offset)]
    label_offset: Option<f64>,
    /// Whether the target holds classes or numbers; `anomaly` trains an alarm on healthy recordings [default: inferred]
    #[arg(long)]
    task: Option<TaskName>,
    /// Every class, in the order for tables and plots [default: by number, or by name]
    #[arg(long, value_name = "A,B,C", allow_hyphen_values = true)]
    order: Option<String>,
    /// Regular expression that takes each recording's group from its path, such as 'bearing(\d+)'
    #[arg(long, value_name = "PATTERN")]
    group_from: Option<String>,
    /// Column that says which recordings share a bearing, a day or a workpiece [default: group]
    #[arg(long, value_name = "COLUMN", conflicts_with = "group_from")]
    group_by: Option<String>,
    /// For a data set in one table: `rows` has a signal in each row, `log` has a label beside each sample
    #[arg(long, value_name = "rows|log")]
    layout: Option<Layout>,
}

/// What every command that fits models takes.
#[derive(Args, Default)]
pub struct Fitting {
    /// Longest window, for quicker verdicts: samples (2048) or time (0.5s, 250ms)
    #[arg(long, value_name = "LENGTH")]
    window: Option<Length>,
}

/// What it costs to miss a class.
#[derive(Args)]
pub struct Costs {
    /// Cost of missing a class, where others cost 1, as in high=10; repeat it or join with commas. A model keeps those
    /// of its training, unless they are given again.
    #[arg(long, value_name = "CLASS=N", allow_hyphen_values = true, value_parser = miss_costs)]
    miss_cost: Vec<Vec<MissCost>>,
}

#[derive(Clone, Copy, ValueEnum)]
enum TaskName {
    Classify,
    Regress,
    Anomaly,
}

impl Reading {
    /// Options for recordings without targets.
    pub fn options(&self) -> dataset::Options {
        dataset::Options {
            channels: self.channels.as_deref().map(split_list),
            conditions: self.conditions.iter().flat_map(|list| split_list(list)).collect(),
            columns_from: self.columns_from.clone(),
            companions: self.with.clone(),
            start_from: self.start_from,
            sample_rate: self.sample_rate,
            resample: self.resample,
            ignore_time: self.ignore_time,
            read: ReadOptions {
                time: self.time.clone(),
                time_unit: self.time_unit,
                header_line: self.header_line,
                ..self.text.options()
            },
            ..dataset::Options::default()
        }
    }
}

impl Text {
    pub fn options(&self) -> ReadOptions {
        ReadOptions {
            decimal: self.decimal,
            encoding: self.encoding.clone(),
            skip_lines: self.skip_lines,
            sheet: self.sheet.clone(),
            ..ReadOptions::default()
        }
    }
}

impl Labelling {
    /// Options for a data set with targets and groups.
    pub fn options(&self, reading: &Reading) -> dataset::Options {
        let task = self.task.map(|task| match task {
            TaskName::Classify => Task::Classify,
            TaskName::Regress => Task::Regress,
            TaskName::Anomaly => Task::Anomaly,
        });
        let (target, group_from, group_by) = (self.target.clone(), self.group_from.clone(), self.group_by.clone());
        let order = self.order.as_deref().map(split_list);
        let (label_file, label_offset) = (self.labels.clone(), self.label_offset.unwrap_or_default());
        dataset::Options {
            target,
            task,
            order,
            group_from,
            group_by,
            label_file,
            label_offset,
            layout: self.layout,
            ..reading.options()
        }
    }
}

impl Fitting {
    pub fn options(&self, seed: u64) -> loadsift::train::Options {
        loadsift::train::Options { seed, window: self.window, ..Default::default() }
    }
}

impl Costs {
    pub fn given(&self) -> Vec<MissCost> {
        self.miss_cost.concat()
    }

    /// The model in a file, deciding by these costs if any are given.
    pub fn load(&self, path: &Path) -> loadsift::Result<Model> {
        let mut model = Model::load(path)?;
        if !self.miss_cost.is_empty() {
            loadsift::overrule_miss_costs(&mut model, &self.given())?;
        }
        Ok(model)
    }
}

/// Semicolons win over commas, so that a name with a comma in it can be given.
fn split_list(text: &str) -> Vec<String> {
    let items = text.split(if text.contains(';') { ';' } else { ',' }).map(str::trim);
    items.filter(|item| !item.is_empty()).map(str::to_owned).collect()
}

fn miss_costs(text: &str) -> Result<Vec<MissCost>, String> {
    match &split_list(text)[..] {
        [] => text.parse().map(|cost| vec![cost]),
        items => items.iter().map(|item| item.parse()).collect(),
    }
}

fn offset(text: &str) -> Result<f64, &'static str> {
    let seconds = text.trim().parse().ok().or_else(|| parse_seconds(text));
    seconds.filter(|seconds: &f64| seconds.is_finite()).ok_or("expected a time, such as 2.5, -300ms or 1h")
}

/// Parses a sample rate in Hz, which may be a fraction.
pub fn rate(text: &str) -> Result<f64, String> {
    let (samples, seconds) = text.split_once('/').unwrap_or((text, "1"));
    let number = |text: &str| text.trim().parse::<f64>().ok();
    let rate = number(samples).zip(number(seconds)).map(|(samples, seconds)| samples / seconds);
    let rate = rate.filter(|rate| rate.is_finite() && *rate > 0.0);
    rate.ok_or_else(|| "expected a positive number of samples a second, such as 12000, 833.33 or 1/60".to_owned())
}
