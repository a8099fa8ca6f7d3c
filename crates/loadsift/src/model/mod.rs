//! A trained model: the whole path from samples to a verdict.

mod file;

use std::path::{Path, PathBuf};

use loadsift_formats::names::split_unit;
use loadsift_learn::Pipeline;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::dataset::{self, Dataset, Expected};
use crate::doubt::{Calibration, Doubt, Portrait};
use crate::evaluation::Score;
use crate::reader::{Reader, mean_row, pool_pieces};
use crate::train::{Account, blend};
use crate::verdict::{Answers, Verdict};
use crate::window::{Windowing, cut, evenly};
use crate::{Error, Observer, Result, Silent};

/// A trained model. It can be shared between threads.
#[derive(Clone, Deserialize, Serialize)]
pub struct Model {
    pub(crate) about: About,
    pub(crate) readers: Vec<Reader>,
    pub(crate) members: Vec<Member>,
    pub(crate) doubt: Doubt,
    /// The sorted [`fingerprint`]s of the training recordings.
    pub(crate) seen: Vec<u64>,
}

/// What a model takes, what it answers, and where it came from.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct About {
    /// The name of its recipe.
    pub recipe: String,
    /// The recipe, as TOML.
    pub recipe_source: String,
    /// The seed that it was trained with.
    pub seed: u64,
    /// The version of loadsift that trained it.
    pub version: String,
    /// The name of what it predicts.
    pub target: String,
    /// The answers that it can give.
    pub answers: Answers,
    /// The type that its classes had before they were written as text, such as Python's `int`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label_type: Option<String>,
    /// The channels that it takes, in order.
    pub channels: Vec<String>,
    /// The unit of each, where the training files stated one.
    pub units: Vec<Option<String>>,
    /// The rate that it takes, in Hz.
    pub sample_rate: f64,
    /// What it takes as a window.
    pub window: Windowing,
    /// How many recordings it was trained on.
    pub recordings: usize,
    /// Whether those were simulated.
    pub simulated: bool,
    /// Its score by recording on held-out groups, if it was scored.
    pub score: Option<Score>,
    /// What it is made of, and what it relies on.
    pub account: Account,
}

/// One weighted pipeline, and the index of the reader that feeds it.
#[derive(Clone, Deserialize, Serialize)]
pub(crate) struct Member {
    pub reader: usize,
    pub weight: f64,
    pub pipeline: Pipeline,
}

/// A model's verdicts on one recording.
#[derive(Clone, Debug, PartialEq)]
pub struct Prediction {
    /// The verdict on the whole recording, from the mean of its windows' outputs. It is unfamiliar if at least half
    /// of them are.
    pub verdict: Verdict,
    /// The verdict on each window.
    pub windows: Vec<WindowVerdict>,
    /// Whether the model was trained on these very samples.
    pub trained_on: bool,
}

/// A verdict on one window.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct WindowVerdict {
    /// The window's first sample, counted from the start of its recording.
    pub start: usize,
    /// What the model says of it.
    #[serde(flatten)]
    pub verdict: Verdict,
}

impl Model {
    /// What the model takes, what it answers, and where it came from.
    pub fn about(&self) -> &About {
        &self.about
    }

    /// Sets [`About::label_type`], so that a program can give classes back as it was given them.
    pub fn set_label_type(&mut self, name: Option<String>) {
        self.about.label_type = name;
    }

    /// Opens signal files, folders or manifests with this model's channels, and refuses any at another rate.
    pub fn open(&self, paths: &[PathBuf], options: dataset::Options) -> Result<Dataset> {
        Ok(Dataset::unlabelled(paths, &self.expecting(options))?)
    }

    /// The same for a labelled data set. Its target is the model's, unless `options` names another column.
    pub fn open_labelled(&self, path: &Path, options: dataset::Options) -> Result<Dataset> {
        let options = dataset::Options { task: Some(self.about.answers.task()), ..self.expecting(options) };
        if options.target.is_some() {
            return Ok(Dataset::labelled(path, &options)?);
        }
        // Class folders, or a manifest with one possible target, need not use the model's name for it.
        let open = |target: Option<&str>| {
            Dataset::labelled(path, &dataset::Options { target: target.map(str::to_owned), ..options.clone() })
        };
        let heading = self.about.target.as_str();
        let without_unit = Some(split_unit(heading).0).filter(|&name| name != heading);
        let mut others = without_unit.into_iter().map(Some).chain([None]);
        Ok(open(Some(heading)).or_else(|error| others.find_map(|target| open(target).ok()).ok_or(error))?)
    }

    fn expecting(&self, options: dataset::Options) -> dataset::Options {
        let About { channels, units, sample_rate, window, .. } = &self.about;
        let (channels, units) = (channels.clone(), units.clone());
        let expect = Expected { channels, units, sample_rate: *sample_rate, window: window.length() };
        dataset::Options { expect: Some(expect), ..options }
    }

    /// The recordings of `dataset` whose length the model takes, and why it takes none of the others.
    pub fn suitable(&self, dataset: &Dataset) -> (Dataset, Vec<Error>) {
        let (mut kept, mut refusals) = (Vec::new(), Vec::new());
        for (index, recording) in dataset.recordings.iter().enumerate() {
            match self.about.window.spans(recording.length) {
                Ok(_) => kept.push(index),
                Err(error) => refusals.push(error.within(&recording.name)),
            }
        }
        (dataset.subset(&kept), refusals)
    }

    /// The verdicts on each recording of `dataset`, which should be opened with [`Self::open`].
    pub fn predict(&self, dataset: &Dataset, observer: &dyn Observer) -> Result<Vec<Prediction>> {
        self.check_rate(dataset.sample_rate)?;
        let mut windows = 0;
        for recording in &dataset.recordings {
            windows += self.about.window.spans(recording.length).map_err(|error| error.within(&recording.name))?.len();
        }
        observer.begin("Predicting", windows);
        let every_recording: Vec<usize> = (0..dataset.recordings.len()).collect();
        dataset.map(&every_recording, |index, channels| {
            self.judge_recording(channels, observer).map_err(|error| error.within(&dataset.recordings[index].name))
        })
    }

    /// The verdicts on one recording, given as one slice for each of the model's channels.
    pub fn predict_samples(&self, channels: &[&[f64]], sample_rate: f64) -> Result<Prediction> {
        self.check_rate(sample_rate)?;
        self.judge_recording(channels, &Silent).map_err(|error| error.within("the signal"))
    }

    /// The verdict on exactly one window, given as one slice for each of the model's channels.
    pub fn predict_window(&self, window: &[&[f64]]) -> Result<Verdict> {
        let samples = self.check_channels(window)?;
        if self.about.window.spans(samples).map_err(|error| error.within("the signal"))?[0].len() != samples {
            let length = self.about.window.length();
            return Err(Error::Unsuitable(format!("the model's window is {length} samples, but got {samples}")));
        }
        let (outputs, unfamiliar) = self.judge_window(window)?;
        Ok(self.verdict(&outputs, self.doubt.windows.as_ref(), unfamiliar))
    }

    /// Refuses a sample rate that is not the model's.
    pub fn check_rate(&self, sample_rate: f64) -> Result<()> {
        let own = self.about.sample_rate;
        if dataset::same_rate(own, sample_rate) {
            return Ok(());
        }
        Err(Error::Unsuitable(format!("the sample rate is {sample_rate} Hz, but the model was trained at {own} Hz")))
    }

    /// The length that the channels share.
    fn check_channels(&self, channels: &[&[f64]]) -> Result<usize> {
        let names = &self.about.channels;
        if channels.len() != names.len() {
            let (given, wanted, list) = (channels.len(), names.len(), names.join(", "));
            return Err(Error::Unsuitable(format!("the model takes {wanted} channels ({list}), but got {given}")));
        }
        let length = channels[0].len();
        for (name, samples) in names.iter().zip(channels) {
            if samples.len() != length {
                let (own, first) = (samples.len(), &names[0]);
                return Err(Error::Unsuitable(format!("channel {name} has {own} samples, but {first} has {length}")));
            }
            loadsift_signal::Error::check_signal(samples, 0)
                .map_err(|error| Error::Unsuitable(format!("channel {name}: {error}")))?;
        }
        Ok(length)
    }

    fn judge_recording(&self, channels: &[&[f64]], observer: &dyn Observer) -> Result<Prediction> {
        let spans = self.about.window.spans(self.check_channels(channels)?)?;
        let judge = |span| {
            observer.check()?;
            self.judge_window(&cut(channels, span)).inspect(|_| observer.advance())
        };
        let judged = spans.par_iter().map(judge).collect::<Result<Vec<_>>>()?;
        let windows = spans.iter().zip(&judged).map(|(span, (outputs, unfamiliar))| WindowVerdict {
            start: span.start,
            verdict: self.verdict(outputs, self.doubt.windows.as_ref(), *unfamiliar),
        });
        let outputs = mean_row(judged.iter().map(|(outputs, _)| &outputs[..]));
        let unfamiliar = 2 * judged.iter().filter(|(_, unfamiliar)| *unfamiliar).count() >= judged.len();
        // A recording of one window has had none of the averaging that steadied the training recordings.
        let calibration = if judged.len() == 1 { &self.doubt.windows } else { &self.doubt.recordings };
        Ok(Prediction {
            verdict: self.verdict(&outputs, calibration.as_ref(), unfamiliar),
            windows: windows.collect(),
            trained_on: self.seen.binary_search(&fingerprint(channels)).is_ok(),
        })
    }

    /// The blended outputs, and whether the window is unfamiliar.
    fn judge_window(&self, window: &[&[f64]]) -> Result<(Vec<f64>, bool)> {
        let features = self.readers.iter().map(|reader| reader.read(window)).collect::<Result<Vec<_>>>()?;
        let answer = |member: &Member| {
            let pieces = &features[member.reader];
            Ok((member.weight, pool_pieces(&member.pipeline.predict(pieces)?, pieces.rows())))
        };
        let outputs = blend::mix(self.members.iter().map(answer).collect::<Result<_>>()?);
        if outputs.cols() != self.about.answers.outputs() {
            return Err(Error::Unsuitable("the model is damaged: its outputs do not match its classes".to_owned()));
        }
        Ok((outputs.row(0).to_vec(), self.doubt.familiarity.is_unfamiliar(&Portrait::of(window, self.about.window)?)))
    }

    fn verdict(&self, outputs: &[f64], calibration: Option<&Calibration>, unfamiliar: bool) -> Verdict {
        Verdict {
            prediction: self.about.answers.decide(outputs),
            confidence: calibration.and_then(|calibration| calibration.confidence(outputs)),
            interval: calibration.and_then(|calibration| calibration.interval(outputs)),
            unfamiliar,
        }
    }
}

/// Tells recordings apart by an even sample of their values, without storing any.
pub(crate) fn fingerprint(channels: &[&[f64]]) -> u64 {
    let mut halves = [crc32fast::Hasher::new(), crc32fast::Hasher::new()];
    for samples in channels {
        let picked = evenly(samples.len(), 256).map(|at| samples[at]);
        picked.enumerate().for_each(|(turn, sample)| halves[turn % 2].update(&sample.to_le_bytes()));
    }
    halves.into_iter().fold(0, |print, half| print << 32 | u64::from(half.finalize()))
}
