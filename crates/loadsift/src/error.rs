//! Everything that can stop a job, each with its place and cause.

use std::path::PathBuf;

use loadsift_conventions::names::{listed, quoted};
use loadsift_conventions::{Advice, Hint, Setting};

/// Why a job failed. It prints its place and cause; [`Advice::hints`] says what would help.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant and fields are")]
pub enum Error {
    #[error(transparent)]
    Dataset(#[from] loadsift_data::Error),
    #[error(transparent)]
    File(#[from] loadsift_formats::Error),
    #[error(transparent)]
    Model(#[from] loadsift_runtime::Error),
    #[error(transparent)]
    Signal(#[from] loadsift_signal::Error),
    #[error(transparent)]
    Learn(#[from] loadsift_learn::Error),
    /// A recipe or a study is missing or wrong. The place has the line, where one is known.
    #[error("{place}: {cause}")]
    Recipe { place: String, cause: String },
    /// Something went wrong with one recording, or one of several recipes.
    #[error("{place}: {cause}")]
    Within { place: String, cause: Box<Error> },

    #[error("the data set has no recordings")]
    NoRecordings,
    #[error("the data set has no target to learn")]
    NoTarget,
    #[error("the data set has no target like the model's {}", quoted(.0))]
    OtherTarget(String),
    /// Conditions are coded and scaled for one model.
    #[error("the data set does not have the model's conditions; open it for that model")]
    OtherConditions,
    #[error("the labels are {}, but the model's classes are {}", listed(labels), listed(classes))]
    OtherClasses { labels: Vec<String>, classes: Vec<String> },
    #[error("has {samples} samples, but a window needs at least {least}")]
    TooShort { samples: usize, least: usize },
    #[error("{0}")]
    WindowLength(String),
    #[error(
        "too few groups to score the model: {classes} cannot be both trained on and tested (grouped by {grouping}); \
         add recordings in other groups"
    )]
    TooFewGroups { classes: String, grouping: String },

    #[error("miss costs are for classes, but the target is a quantity")]
    MissCostOfNumbers,
    #[error("there is no class {} to give a miss cost; the classes are {}", quoted(name), listed(classes))]
    MissCostOfNoClass { name: String, classes: Vec<String> },
    #[error("the miss cost of {} must be a number above 0, but got {cost}", quoted(class))]
    MissCostNotPositive { class: String, cost: f64 },
    #[error("the miss cost of {} is given twice", quoted(.0))]
    MissCostRepeated(String),
    #[error("no recording is labelled {}; the labels are {}", named.as_deref().map_or("as healthy".to_owned(), quoted), listed(labels))]
    NoneHealthy { named: Option<String>, labels: Vec<String> },
    #[error(
        "too few healthy windows to set a limit on: there are {windows}, and it takes two groups, or four windows of one"
    )]
    TooFewHealthy { windows: usize },
    #[error("a healthy label and a rate of false alarms are only for an alarm")]
    NotAnAlarm,
    #[error("the model is an alarm, which `alarm::evaluate` scores")]
    IsAnAlarm,

    #[error("there are no recipes to compare")]
    NoRecipes,
    #[error(
        "cannot share folds with {other}: {recording} is too short for the window of only one of them; leave it out"
    )]
    OtherRecordings { other: String, recording: String },
    #[error(
        "cannot share folds with {other}: a class has only one group, and their windows cut it into different blocks \
         of time; add recordings in other groups"
    )]
    OtherFolds { other: String },
    #[error("cannot try a rate of {asked} Hz: the recordings have {recorded} Hz, and only lower rates can be tried")]
    RateNotHeld { asked: f64, recorded: f64 },
    #[error("that is {asked} samples, but the shortest recording has {held}")]
    WindowNotHeld { asked: usize, held: usize },
    #[error(
        "the paper's protocol trains on at least {trained} recordings and tests on {tested}, so it needs {}; the data \
         set has {recordings}",
        trained + tested
    )]
    TooFewForProtocol { trained: usize, tested: usize, recordings: usize },

    #[error("give at least one limit, such as breakage<=3%")]
    NoLimits,
    #[error("no range of {} from {tried} meets the limits: {}", quoted(by), fates.join("; "))]
    NoNormalLoad { by: String, tried: String, fates: Vec<String> },
    #[error("{}: holds other files; give a new or empty folder", .0.display())]
    FolderInUse(PathBuf),

    /// A job failed on a worker, or could not get there and back.
    #[error("{}", .0.text)]
    Worker(loadsift_conventions::Notice),
    #[error("stopped before the end")]
    Stopped,
}

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// Names the recording or the recipe in which this error arose.
    pub(crate) fn within(self, place: impl ToString) -> Self {
        match self {
            Self::Stopped | Self::Model(loadsift_runtime::Error::Stopped) => Self::Stopped,
            Self::Within { .. } | Self::Learn(loadsift_learn::Error::Stopped) => self,
            _ => Self::Within { place: place.to_string(), cause: Box::new(self) },
        }
    }

    /// The operating system's error, if that is the cause.
    pub fn io(&self) -> Option<&std::io::Error> {
        match self {
            Self::Dataset(error) => error.io(),
            Self::Model(error) => error.io(),
            Self::File(loadsift_formats::Error { problem: loadsift_formats::Problem::Io(error), .. }) => Some(error),
            Self::Within { cause, .. } => cause.io(),
            _ => None,
        }
    }
}

impl Advice for Error {
    fn hints(&self) -> Vec<Hint> {
        match self {
            Self::Dataset(error) => error.hints(),
            Self::File(error) => error.hints(),
            Self::Model(error) => error.hints(),
            Self::Within { cause, .. } => cause.hints(),
            Self::Worker(cause) => cause.hints(),
            Self::TooFewGroups { .. } => {
                vec![Setting::Window.hint("to cut them shorter"), Setting::NoEvaluate.hint("to train without a score")]
            }
            Self::NotAnAlarm => vec![Setting::Task.hint_of("anomaly", "to train one")],
            Self::NoneHealthy { .. } => vec![Setting::Healthy.hint("to name the healthy one")],
            Self::OtherFolds { .. } => vec![Setting::Window.hint("for one short window")],
            _ => Vec::new(),
        }
    }
}
