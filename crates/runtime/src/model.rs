//! A trained model: the whole path from samples to a verdict.

use std::fmt;

use loadsift_conventions::clock::Clock;
use loadsift_learn::Pipeline;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::about::About;
use crate::decision::{DecisionRule, MissCosts};
use crate::doubt::{Calibration, Cause, Detector, Doubt, Edge};
use crate::error::{Error, Result};
use crate::features::{Contribution, Pieces, WindowExtractor, blend, mean_row, pool_pieces};
use crate::gate::check_block;
use crate::verdict::{Answers, Verdict};
use crate::window::{MIN_SAMPLES, Windowing, cut, fingerprint, is_flat};

/// A trained model. It can be shared between threads.
#[derive(Clone, Deserialize, Serialize)]
pub struct Model {
    about: About,
    #[serde(alias = "readers")]
    extractors: Vec<WindowExtractor>,
    members: Vec<Member>,
    doubt: Doubt,
    /// The sorted [`fingerprint`]s of the training recordings.
    seen: Vec<u64>,
    /// Sorted hashes of the files and groups that those came from.
    #[serde(default)]
    origins: Vec<u64>,
}

/// One weighted pipeline of a model.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Member {
    /// The index of the extractor that feeds it.
    #[serde(alias = "reader")]
    pub extractor: usize,
    /// Its share of the answer.
    pub weight: f64,
    /// The least and greatest numbers trained on, if it takes over the answer beyond them.
    #[serde(default)]
    pub leads_beyond: Option<[f64; 2]>,
    /// From features to outputs.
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
    /// The time of that sample, in seconds on the recording's clock.
    pub time: f64,
    /// The time at which the window ends: one step after its last sample.
    #[serde(skip)]
    pub end_time: f64,
    /// Whether samples are missing between the window before and this one.
    #[serde(skip)]
    pub follows_gap: bool,
    /// Whether every channel holds one value throughout, as a stuck sensor does.
    #[serde(skip)]
    pub is_flat: bool,
    /// What the model says of it.
    #[serde(flatten)]
    pub verdict: Verdict,
}

/// What a model makes of a window or a recording, before that is put into a verdict.
#[derive(Debug)]
pub struct Judgement {
    /// For an alarm they are its limit and its score, so that the larger names the class.
    outputs: Vec<f64>,
    unfamiliar: bool,
    is_flat: bool,
    causes: Vec<Cause>,
}

impl Model {
    /// A model of fitted parts. `seen` holds the [`fingerprint`] of each training recording.
    pub fn new(
        about: About,
        extractors: Vec<WindowExtractor>,
        members: Vec<Member>,
        doubt: Doubt,
        mut seen: Vec<u64>,
    ) -> Result<Self> {
        seen.sort_unstable();
        let model = Self { about, extractors, members, doubt, seen, origins: Vec::new() };
        model.check()?;
        Ok(model)
    }

    /// What the model takes, what it answers, and where it came from.
    pub fn about(&self) -> &About {
        &self.about
    }

    /// The same model, knowing the sorted hashes of the files and groups that it was trained on.
    pub fn with_origins(self, origins: Vec<u64>) -> Self {
        Self { origins, ..self }
    }

    /// Those hashes.
    pub fn origins(&self) -> &[u64] {
        &self.origins
    }

    /// What it makes of a window.
    pub fn extractors(&self) -> &[WindowExtractor] {
        &self.extractors
    }

    /// Sets [`About::label_type`], so that a program can give classes back as it was given them.
    pub fn set_label_type(&mut self, name: Option<String>) {
        self.about.label_type = name;
    }

    /// Has the model decide by other miss costs. Its stored score, which was earned with the old ones, is dropped.
    pub fn set_miss_costs(&mut self, costs: MissCosts) -> Result<()> {
        self.check_miss_costs(&costs)?;
        if costs != self.about.miss_costs {
            (self.about.miss_costs, self.about.score) = (costs, None);
        }
        Ok(())
    }

    /// The verdicts on one unbroken recording, given as one slice for each of the model's [inputs](About::inputs).
    pub fn predict_samples(&self, channels: &[&[f64]], sample_rate: f64) -> Result<Prediction> {
        self.predict_recording(channels, &Clock::even(sample_rate), &|| true)
    }

    /// The verdicts on a recording with a clock. `go_on` is asked before each window, from any thread.
    pub fn predict_recording(
        &self,
        channels: &[&[f64]],
        clock: &Clock,
        go_on: &(dyn Fn() -> bool + Sync),
    ) -> Result<Prediction> {
        let spans = self.windows(self.check_channels(channels)?, clock)?;
        let judge = |span| if go_on() { self.judge_window(&cut(channels, span)) } else { Err(Error::Stopped) };
        let judged = spans.par_iter().map(judge).collect::<Result<Vec<_>>>()?;
        let trained_on = self.seen.binary_search(&fingerprint(&channels[..self.about.channels.len()])).is_ok();
        Ok(Prediction { trained_on, ..self.conclude(&spans, &judged, clock) })
    }

    /// The verdicts on a recording that is too long to hold, from each of its [`windows`](Self::windows) as it was
    /// [judged](Self::judge). There must be at least one.
    pub fn conclude(&self, spans: &[std::ops::Range<usize>], judged: &[Judgement], clock: &Clock) -> Prediction {
        let rule = self.rule(self.doubt.windows);
        let is_broken = spans.iter().any(|span| !clock.part(span).gaps().is_empty());
        let doubted = |verdict: Verdict| Verdict { unfamiliar: verdict.unfamiliar || is_broken, ..verdict };
        let windows = spans.iter().zip(judged).map(|(span, judgement)| WindowVerdict {
            start: span.start,
            time: clock.time(span.start),
            end_time: clock.time(span.end - 1) + clock.rate().recip(),
            follows_gap: clock.gaps().binary_search(&span.start).is_ok(),
            is_flat: judgement.is_flat,
            verdict: doubted(self.verdict(judgement, &rule)),
        });
        // A recording of one window has had none of the averaging that steadied the training recordings.
        let calibration = if judged.len() == 1 { self.doubt.windows } else { self.doubt.recordings };
        let verdict = doubted(self.verdict(&Judgement::of_all(judged), &self.rule(calibration)));
        Prediction { verdict, windows: windows.collect(), trained_on: false }
    }

    /// The windows of a recording of so many samples, or why the model takes none of it.
    ///
    /// If pauses that are each shorter than a window leave it none, they are passed over, and it is unfamiliar.
    pub fn windows(&self, samples: usize, clock: &Clock) -> Result<Vec<std::ops::Range<usize>>> {
        self.check_clock(samples, clock)?;
        let (window, rate) = (self.about.window, clock.rate());
        let is_pause = |&gap: &usize| (0.0..window.length() as f64).contains(&(clock.step_to(gap) * rate));
        window.spans(samples, clock).or_else(|refusal| match clock.gaps().iter().all(is_pause) {
            true => window.spans(samples, &Clock::even(rate)),
            false => Err(refusal),
        })
    }

    /// Refuses a recording that was not sampled at the model's rate, as a whole or in any one window.
    pub fn check_clock(&self, samples: usize, clock: &Clock) -> Result<()> {
        self.about.gate().check_rate(clock.rate())?;
        let spans = self.about.window.spans(samples, clock).unwrap_or_default();
        match spans.iter().find_map(|span| Some((span.start as u64, clock.other_rate_in(span)?))) {
            Some((start, rate)) => Err(Error::OtherTimedRate { start, rate, wanted: self.about.sample_rate }),
            None => Ok(()),
        }
    }

    /// The verdict on exactly one window, given as one slice for each of the model's [inputs](About::inputs).
    pub fn predict_window(&self, window: &[&[f64]]) -> Result<Verdict> {
        Ok(self.verdict(&self.judge(window)?, &self.rule(self.doubt.windows)))
    }

    /// The same, as it goes into the verdict on a whole recording.
    pub fn judge(&self, window: &[&[f64]]) -> Result<Judgement> {
        let (samples, windowing) = (self.check_channels(window)?, self.about.window);
        if windowing.count(samples) == 0 {
            return Err(windowing.refusal(samples, false));
        }
        if matches!(windowing, Windowing::Fixed { length } if length != samples) {
            return Err(Error::NotOneWindow { samples, window: windowing.length() });
        }
        self.judge_window(window)
    }

    /// The length that the channels share.
    fn check_channels(&self, channels: &[&[f64]]) -> Result<usize> {
        let names = self.about.inputs();
        let length = check_block(&names, channels)?;
        for (name, samples) in names.iter().zip(channels) {
            loadsift_signal::Error::check_signal(samples, 0)
                .map_err(|cause| Error::BadSample { name: name.clone(), cause })?;
        }
        Ok(length)
    }

    fn judge_window(&self, window: &[&[f64]]) -> Result<Judgement> {
        let (signals, conditions) = window.split_at(self.about.channels.len());
        let is_flat = is_flat(signals);
        let is_beyond = self.about.conditions.iter().zip(conditions).any(|(one, samples)| !one.is_familiar(samples));
        if let (Some(_), Some(detector)) = (&self.about.alarm, &self.doubt.detector) {
            let rows = detector.rows(window)?;
            let score = detector.score(&rows);
            let causes = if score > Detector::LIMIT { detector.causes(&rows, &self.about.gate()) } else { Vec::new() };
            return Ok(Judgement { outputs: vec![Detector::LIMIT, score], unfamiliar: is_beyond, is_flat, causes });
        }
        let features = self.extractors.iter().map(|one| one.extract(window)).collect::<Result<Vec<_>>>()?;
        let answer = |member: &Member| {
            let pieces = &features[member.extractor];
            let outputs = pool_pieces(&member.pipeline.predict(pieces)?, pieces.rows());
            Ok(Contribution { weight: member.weight, leads_beyond: member.leads_beyond, outputs })
        };
        let outputs = blend(self.members.iter().map(answer).collect::<Result<_>>()?);
        let unfamiliar = is_beyond || self.doubt.is_unfamiliar(window, signals, self.about.window)?;
        Ok(Judgement { outputs: outputs.row(0).to_vec(), unfamiliar, is_flat, causes: Vec::new() })
    }

    fn verdict(&self, Judgement { outputs, unfamiliar, causes, .. }: &Judgement, rule: &DecisionRule) -> Verdict {
        let verdict = rule.verdict(outputs, *unfamiliar);
        Verdict {
            edge: self.doubt.range.and_then(|range| Edge::of(outputs[0], verdict.interval, range)),
            score: self.about.alarm.as_ref().map(|_| outputs[1]),
            causes: causes.clone(),
            ..verdict
        }
    }

    fn rule(&self, calibration: Option<Calibration>) -> DecisionRule<'_> {
        DecisionRule::new(&self.about.answers, &self.about.miss_costs, calibration)
    }

    fn check_miss_costs(&self, costs: &MissCosts) -> Result<()> {
        if !costs.suit(&self.about.answers) {
            return Err(Error::MissCosts);
        }
        if !costs.is_empty() && self.doubt.windows.is_none() {
            return Err(Error::Uncalibrated);
        }
        Ok(())
    }

    /// Makes sure of everything that prediction takes for granted.
    pub(crate) fn check(&self) -> Result<()> {
        let Self { about, extractors, members, .. } = self;
        let window = about.window;
        let is_ordered = 0 < window.shortest() && [window.shortest(), window.length(), window.longest()].is_sorted();
        let fits = |pieces: Pieces| {
            pieces.length >= MIN_SAMPLES
                && (1..=Pieces::covering(window.longest(), pieces.length).count).contains(&pieces.count)
        };
        let answers = |member: &Member| member.pipeline.outputs() == about.answers.outputs();
        let calibrations = [self.doubt.windows, self.doubt.recordings];
        let is_of_its_task = |calibration| {
            !matches!(calibration, Calibration::InverseTemperature(_)) || !about.answers.classes().is_empty()
        };
        let is_range = |[low, high]: [f64; 2]| low < high && (high - low).is_finite();
        let detector = self.doubt.detector.as_ref();
        let is_alarm = about.alarm.is_some() && detector.is_some() && about.answers == Answers::alarm();
        let readers = extractors.iter().chain(detector.into_iter().flat_map(Detector::extractors));
        let demands = [
            (!about.channels.is_empty() && about.units.len() == about.channels.len(), "its channels are incomplete"),
            (about.sample_rate.is_finite() && about.sample_rate > 0.0, "its sample rate is not positive"),
            (readers.clone().all(|one| one.conditions == about.conditions), "its conditions are incomplete"),
            (is_ordered, "its window is impossible"),
            (about.answers != Answers::Classes(Vec::new()), "it has no classes"),
            (calibrations.into_iter().flatten().all(is_of_its_task), "its calibration is for another task"),
            (!members.is_empty() || is_alarm, "it has no pipeline"),
            (about.alarm.is_none() || is_alarm, "its alarm is incomplete"),
            (detector.is_none_or(Detector::is_sound), "its detector is incomplete"),
            (members.iter().all(|member| member.extractor < extractors.len()), "a pipeline has no features"),
            (members.iter().all(|member| member.weight.is_finite()), "a pipeline's weight is not a number"),
            (members.iter().filter_map(|member| member.leads_beyond).all(is_range), "its trained range is impossible"),
            (members.iter().all(answers), "its outputs do not match its classes"),
            (readers.filter_map(|one| one.pieces).all(fits), "its pieces do not fit its window"),
        ];
        if let Some((_, fault)) = demands.iter().find(|(holds, _)| !holds) {
            return Err(Error::Damaged((*fault).to_owned()));
        }
        self.check_miss_costs(&about.miss_costs)?;
        members.iter().try_for_each(|member| member.pipeline.check()).map_err(|error| Error::Damaged(error.to_string()))
    }
}

impl Judgement {
    /// Of a recording with these windows. An anomaly has the causes of the worst of them.
    fn of_all(windows: &[Self]) -> Self {
        let outputs = mean_row(windows.iter().map(|window| &window.outputs[..]));
        let anomalies = windows.iter().filter(|window| !window.causes.is_empty() && outputs[1] > Detector::LIMIT);
        let worst = anomalies.max_by(|a, b| a.outputs[1].total_cmp(&b.outputs[1]));
        let causes = worst.map(|window| window.causes.clone()).unwrap_or_default();
        Self {
            is_flat: false,
            outputs,
            unfamiliar: 2 * windows.iter().filter(|window| window.unfamiliar).count() >= windows.len(),
            causes,
        }
    }
}

/// The fitted values, which may be megabytes, are left out.
impl fmt::Debug for Model {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Model").field("about", &self.about).finish_non_exhaustive()
    }
}
