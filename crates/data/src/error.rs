//! Why a data set cannot be used.

use loadsift_conventions::clock::Setback;
use loadsift_conventions::names::{listed, quoted};
use loadsift_conventions::{Advice, Hint, Notice, Setting};

/// The result of opening or reading a data set.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A place, and what is wrong there.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file cannot be read.
    #[error(transparent)]
    File(#[from] loadsift_formats::Error),
    /// Something can be read, but is not what the data set or the model needs.
    #[error("{place}: {cause}")]
    Unfit {
        /// The file, recording or setting.
        place: String,
        /// What was found, and what was expected.
        cause: Box<Cause>,
    },
    /// Something is wrong with the recording that a line of a manifest lists.
    #[error("{error} (listed in {line})")]
    Listed {
        /// The manifest and its line.
        line: String,
        /// What is wrong.
        error: Box<Error>,
    },
}

/// What makes something unfit.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant and fields are")]
pub enum Cause {
    #[error("it holds no recordings")]
    NoRecordings,
    #[error("expected a manifest.csv, or one subfolder for each class")]
    NoClassFolders,
    #[error(transparent)]
    Contents(#[from] loadsift_formats::Problem),
    #[error("the file has changed since the data set was opened")]
    Changed,

    #[error(transparent)]
    Refused(#[from] loadsift_runtime::Error),
    #[error("it holds {} signals: {}", .0.len(), listed(.0))]
    SeveralSignals(Vec<String>),
    #[error("{first}, but {other}")]
    UnlikeChannels { first: String, other: String },
    #[error("expected {expected} channels, got {given}")]
    ChannelCount { expected: usize, given: usize },
    #[error("it has no samples")]
    NoSamples,
    #[error("{0}")]
    MissingValue(String),
    #[error("its stretch from sample {start} is empty")]
    EmptyStretch { start: usize },
    #[error("its stretch from sample {start} to {end} reaches past the end of its {available} samples")]
    PastTheEnd { start: usize, end: usize, available: usize },

    #[error("expected a rate above 0 Hz, got {0}")]
    NotARate(f64),
    #[error("it states no sample rate")]
    NoRate,
    #[error("it is sampled at {stated} Hz, but the sample rate was given as {given}; leave that out")]
    RateContradicted { stated: f64, given: f64 },
    #[error("it is sampled at {rate} Hz, but {other} at {other_rate} Hz")]
    MixedRates { rate: f64, other: String, other_rate: f64, lowest: f64 },
    #[error("the model was trained at {trained} Hz, not {asked} Hz")]
    NotTheModelsRate { trained: f64, asked: f64 },
    #[error("its {from} Hz can become {least} to {most} Hz, not {to} Hz")]
    FarRate { from: f64, to: f64, least: f64, most: f64 },
    #[error(transparent)]
    Signal(#[from] loadsift_signal::Error),

    #[error("there is no target {}; the possible targets are {}", quoted(name), listed(possible))]
    NoSuchTarget { name: String, possible: Vec<String> },
    #[error(
        "there is no column of labels (a data set is a folder of classes, a manifest with a `file` column, or a table \
         with labels)"
    )]
    NoTarget,
    #[error("any of {} could be the target", listed(.0))]
    SeveralTargets(Vec<String>),
    #[error("its label column is empty")]
    NoLabels,
    #[error("it has no label")]
    NoLabel,
    #[error("{0}")]
    NotANumber(Notice),
    #[error("{} is {value} for every recording, and a model needs at least {needed}", quoted(name))]
    ConstantTarget { name: String, value: String, needed: &'static str },
    #[error("there is no class {}; the classes are {}", quoted(name), listed(classes))]
    NoSuchClass { name: String, classes: Vec<String> },
    #[error("it names {} twice", quoted(.0))]
    RepeatedClass(String),
    #[error("it leaves out {}, but must name every class", listed(.0))]
    UnorderedClasses(Vec<String>),
    #[error("{} is a quantity, and has no classes", quoted(.0))]
    OrderOfNumbers(String),
    #[error("expected one for each of {expected} recordings, got {given}")]
    NotOneEach { expected: usize, given: usize },
    #[error("{} changes every few rows, so no window could have one class", quoted(.0))]
    RestlessLabel(String),
    #[error("its target is {}, but that of {other} is {}", quoted(name), quoted(wanted))]
    OtherTarget { name: String, other: String, wanted: String },

    #[error("expected a column such as `time` or `start`, but it has {}", listed(.0))]
    NoLabelTimes(Vec<String>),
    #[error("no row of {0} names it")]
    NotAmongLabels(String),
    #[error("none of it has a label: {0}")]
    LabelsMiss(String),
    #[error(
        "its clock covers the same time as that of {0}, so the labels could be of either; give them a `file` column"
    )]
    SharedLabels(String),
    #[error(
        "its clock goes back from {} s to {} s at sample {}, so a time could mean either side; split the file there",
        .0.from as f32, .0.to as f32, .0.sample
    )]
    ClockGoesBack(Setback),
    #[error("one has dates and the other only seconds, so their times cannot be compared")]
    OtherKindOfClock,
    #[error("its clock starts at {} s, so the manifest's seconds could count from 0 on that clock or from there", *.0 as f32)]
    TwoReadingsOfStart(f64),
    #[error("its stretch from {start} s lies outside it: {period}")]
    OutsideTheClock { start: f64, period: String },
    #[error("further files can join one signal file; in a manifest, join them with `;` in the `file` column")]
    CompanionsOfSeveral,

    #[error("{} can be only one of a condition, a channel and the target", quoted(.0))]
    TwoRoles(String),
    #[error("the condition {0} holds categories, but here it is a channel of numbers")]
    NumbersForCategories(String),

    #[error(transparent)]
    Pattern(#[from] regex::Error),
    #[error("the pattern {} for the groups does not match its path", quoted(.0))]
    UnmatchedPath(String),
    #[error("it has no named capture, such as `(?<load>\\d+)`")]
    NoNamedCapture,
    #[error("the pattern {} for the columns does not match its path", quoted(.0))]
    UnmatchedName(String),
    #[error("the capture {} is empty in its path", quoted(.0))]
    EmptyCapture(String),
    #[error("there is no manifest or table with a column {}", quoted(.0))]
    NoGroupColumn(String),
}

impl Error {
    pub(crate) fn unfit(place: impl ToString, cause: impl Into<Cause>) -> Self {
        Self::Unfit { place: place.to_string(), cause: Box::new(cause.into()) }
    }

    /// The operating system's error, if that is the cause.
    pub fn io(&self) -> Option<&std::io::Error> {
        match self {
            Self::File(loadsift_formats::Error { problem: loadsift_formats::Problem::Io(error), .. }) => Some(error),
            Self::Listed { error, .. } => error.io(),
            _ => None,
        }
    }
}

impl Advice for Error {
    fn hints(&self) -> Vec<Hint> {
        match self {
            Self::File(error) => error.hints(),
            Self::Unfit { cause, .. } => cause.hints(),
            Self::Listed { error, .. } => error.hints(),
        }
    }
}

impl Advice for Cause {
    fn hints(&self) -> Vec<Hint> {
        vec![match self {
            Self::TwoReadingsOfStart(_) => {
                let hint = |value, purpose| Setting::StartFrom.hint_of(value, purpose);
                return vec![hint("clock", "for the first"), hint("beginning", "for the second")];
            }
            Self::LabelsMiss(_) => Setting::LabelOffset.hint("if their clocks differ"),
            Self::Refused(loadsift_runtime::Error::OtherRate { wanted: rate, .. })
            | Self::RateContradicted { given: rate, .. } => Setting::Resample.hint_of(rate, "to convert it"),
            Self::Refused(refusal) => return refusal.hints(),
            Self::Contents(problem) => return problem.hints(),
            Self::NotANumber(cause) => return cause.hints(),
            Self::NoClassFolders => {
                let in_names = Setting::ColumnsFrom.hint("if the labels are in the files' names");
                return vec![Setting::Target.hint("for a folder of logs"), in_names];
            }
            Self::SeveralSignals(_) => Setting::Channels.hint("to say which to use"),
            Self::UnlikeChannels { .. } => Setting::Channels.hint("to choose some that agree"),
            Self::NoRate => Setting::SampleRate.hint(""),
            Self::MixedRates { lowest, .. } => Setting::Resample.hint_of(lowest, "to convert them to one rate"),
            Self::NoSuchTarget { .. } => Setting::Target.hint("to take one of those"),
            Self::NoTarget => Setting::Target.hint("to name a column of numbers"),
            Self::SeveralTargets(_) => Setting::Target.hint("to say which to predict"),
            Self::RestlessLabel(_) => {
                let quantity = Setting::Task.hint_of("regress", "if it is a quantity");
                return vec![quantity, Setting::Layout.hint_of("rows", "if each row is a signal")];
            }
            _ => return Vec::new(),
        }]
    }
}
