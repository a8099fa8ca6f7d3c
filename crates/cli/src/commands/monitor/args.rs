//! The monitor's flags.

use std::path::PathBuf;
use std::time::Duration;

use loadsift::About;
use loadsift::dataset::Options;
use loadsift::live::{Hop, Settings};

use super::mqtt;
use crate::args::{Costs, Reading};

const EXAMPLES: &str = "\
Examples:
  loadsift monitor drum.loadsift --replay today.csv
  logger | loadsift monitor drum.loadsift --hop 0.1s --changes
  loadsift monitor drum.loadsift --mqtt mqtts://broker --topic 'rigs/+/torque' --publish loads";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A model file
    pub model: PathBuf,
    /// How the samples are written [default: text or JSON, by the first line; JSON over MQTT]
    #[arg(long)]
    pub format: Option<Format>,
    /// Multiply raw samples by this, as from an ADC's counts to the model's unit
    #[arg(long, value_name = "X", requires = "format", allow_negative_numbers = true, value_parser = factor)]
    pub scale: Option<f64>,
    /// Play a recording or a data set at its own speed, in place of standard input
    #[arg(long, value_name = "FILE", conflicts_with_all = ["format", "topic"])]
    pub replay: Option<PathBuf>,
    /// Replay this many times faster
    #[arg(long, value_name = "X", requires = "replay", value_parser = positive)]
    pub speed: Option<f64>,
    /// Step between windows: samples (256) or time (0.1s, 50ms) [default: one window]
    #[arg(long, value_name = "LENGTH")]
    hop: Option<Hop>,
    /// Windows that the state is drawn from [default: 3, or more with a short hop]
    #[arg(long, value_name = "N")]
    debounce: Option<usize>,
    /// How far a number must move to change the state [default: a quarter of its interval]
    #[arg(long, value_name = "X")]
    deadband: Option<f64>,
    /// Seconds without a window before the state is "no signal" [default: 5, or two windows]
    #[arg(long, value_name = "SECONDS", value_parser = positive)]
    timeout: Option<f64>,
    #[command(flatten)]
    pub costs: Costs,
    /// Print only changes of state
    #[arg(long)]
    pub changes: bool,
    /// Most windows that may wait to be judged [default: 4096, or as many as fit in 64 MiB]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    pub backlog: Option<u32>,
    #[command(flatten)]
    pub mqtt: mqtt::Args,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    /// A line for each sample, as in a CSV file
    Text,
    /// A block of samples in each line or message
    Json,
    /// Little-endian floats, with the channels interleaved
    F32,
    /// The same with doubles
    F64,
    /// The same with 16-bit integers
    I16,
}

impl Format {
    pub fn is_raw(self) -> bool {
        !matches!(self, Self::Text | Self::Json)
    }
}

impl Args {
    pub fn settings(&self, about: &About) -> loadsift::Result<Settings> {
        let timeout = self.timeout.map(|seconds| Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX));
        let Options { sample_rate, conditions, .. } = self.reading.options();
        let (hop, debounce, deadband, is_prepared) = (self.hop, self.debounce, self.deadband, self.replay.is_some());
        let asked = Settings { hop, debounce, deadband, timeout, sample_rate, conditions, is_prepared };
        Ok(Settings { timeout: Some(asked.timeout_at_speed(about, self.speed.unwrap_or(1.0))?), ..asked })
    }
}

fn factor(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number: &f64| number.is_normal()).ok_or("expected a number other than 0")
}

fn positive(text: &str) -> Result<f64, &'static str> {
    factor(text).ok().filter(|number| *number > 0.0).ok_or("expected a number above 0")
}
