//! Why a model refuses an input, a setting or a file.

use std::path::PathBuf;

use loadsift_conventions::names::{listed, quoted};
use loadsift_conventions::{Advice, Hint, Setting};

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A refusal. `owner` is whose channels had to be matched: the model, or the first recording of a data set.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant and fields are")]
pub enum Error {
    #[error("it has {}, {}, but {owner} has {}, {}", counted(offered), listed(offered), wanted.len(), listed(wanted))]
    OtherChannels { offered: Vec<String>, wanted: Vec<String>, owner: String },
    #[error("it has {} and {owner} has {}, with {} in another place", listed(offered), listed(wanted), quoted(name))]
    MisplacedChannel { name: String, offered: Vec<String>, wanted: Vec<String>, owner: String },
    #[error("there is no channel {} among {}", quoted(name), listed(offered))]
    MissingChannel { name: String, offered: Vec<String> },
    #[error("{} is in {}, but {owner} has {}", quoted(name), quoted(unit), quoted(wanted))]
    OtherUnit { name: String, unit: String, wanted: String, owner: String },
    #[error("it is sampled at {rate} Hz, but the model was trained at {wanted} Hz")]
    OtherRate { rate: f64, wanted: f64 },
    #[error("{} is sampled at {rate} Hz, but {owner} has it {wanted}", quoted(name))]
    OtherChannelRate { name: String, rate: f32, wanted: String, owner: String },
    #[error("it has no value for the condition {}", quoted(.0))]
    MissingCondition(String),
    #[error("the model has no condition {}; it has {}", quoted(name), if known.is_empty() { "none".into() } else { listed(known) })]
    NoSuchCondition { name: String, known: Vec<String> },
    #[error("expected a number for the condition {}, but found {}", quoted(name), quoted(text))]
    ConditionNotANumber { name: String, text: String },
    #[error("from sample {start}, the time gives a rate of {rate:.0} Hz, but the model was trained at {wanted} Hz")]
    OtherTimedRate { start: u64, rate: f64, wanted: f64 },

    #[error("the model takes {} channels ({}), but got {given}", wanted.len(), wanted.join(", "))]
    ChannelCount { given: usize, wanted: Vec<String> },
    #[error("the channels ({}) must have one length, but have {lengths:?}", names.join(", "))]
    UnevenChannels { names: Vec<String>, lengths: Vec<usize> },
    #[error("channel {name}: {cause}")]
    BadSample { name: String, cause: loadsift_signal::Error },
    #[error("has {samples} samples{}, but the model's window needs {needed}", between_gaps(*has_gaps))]
    TooShort { samples: usize, needed: usize, has_gaps: bool },
    #[error(
        "has {samples} samples{}, but the model takes whole recordings and was trained on {shortest} to {longest} \
         samples",
        between_gaps(*has_gaps)
    )]
    OtherLength { samples: usize, shortest: usize, longest: usize, has_gaps: bool },
    #[error("the model's window is {window} samples, but got {samples}")]
    NotOneWindow { samples: usize, window: usize },

    #[error("the hop is less than one sample at {sample_rate} Hz")]
    Hop { sample_rate: f64 },
    #[error("the debounce must be 1 to {most} windows, but got {given}")]
    Debounce { given: usize, most: usize },
    #[error("the deadband must be 0 or more, but got {0}")]
    Deadband(f64),

    #[error("a miss cost must be a number above 0, for one of the model's classes")]
    MissCosts,
    #[error("miss costs need probabilities, and the model had too few groups to calibrate those on")]
    Uncalibrated,

    #[error("not a loadsift model file")]
    NotAModel,
    #[error("the model file has format {format}, but this loadsift reads formats 1 to {newest}; upgrade loadsift")]
    NewerFormat { format: u32, newest: u32 },
    #[error("the model file is damaged: {0}")]
    Damaged(String),
    #[error("exists and is not a model, so it will not be overwritten; give another name")]
    WouldOverwrite,
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: Box<Error> },

    #[error(transparent)]
    Signal(#[from] loadsift_signal::Error),
    #[error(transparent)]
    Learn(#[from] loadsift_learn::Error),
    #[error("stopped before the end")]
    Stopped,
}

impl Advice for Error {
    fn hints(&self) -> Vec<Hint> {
        let ignore_time = || vec![Setting::IgnoreTime.hint("if the time column is wrong")];
        match self {
            Self::OtherChannels { .. } | Self::MissingChannel { .. } => vec![Setting::Channels.hint("to name them")],
            Self::MisplacedChannel { .. } => vec![Setting::Channels.hint("to set their order")],
            Self::MissingCondition(name) => {
                vec![Setting::Conditions.hint_of(format!("{name}=…"), "if it never changes")]
            }
            Self::OtherTimedRate { .. }
            | Self::TooShort { has_gaps: true, .. }
            | Self::OtherLength { has_gaps: true, .. } => ignore_time(),
            _ => Vec::new(),
        }
    }
}

impl Error {
    /// The operating system's error, if that is the cause.
    pub fn io(&self) -> Option<&std::io::Error> {
        match self {
            Self::Io(error) => Some(error),
            Self::File { cause, .. } => cause.io(),
            _ => None,
        }
    }
}

fn counted(channels: &[String]) -> String {
    format!("{} channel{}", channels.len(), if channels.len() == 1 { "" } else { "s" })
}

fn between_gaps(has_gaps: bool) -> &'static str {
    if has_gaps { " in its longest stretch between gaps" } else { "" }
}
