//! The finished blend, fitted again without some groups, and windows of those groups to try it on.
//!
//! What a model relies on is asked of the signal, not of its features: a feature of one band may be a ratio that
//! moves with the mean, and many features belong to no band at all.

use loadsift_learn::{Fold, Matrix, Pipeline, Samples};
use loadsift_runtime::features::{Pieces, WindowExtractor, blend, pool_pieces};
use rayon::prelude::*;

use crate::error::Result;
use crate::experiment::{Experiment, Fit, FittedMember};
use crate::extraction::map_windows;
use crate::observer::{Observer, StopOnly};

const FOLDS: usize = 3;
/// The windows to try: as many as this share of training's estimated work pays for, within these limits.
const WORK_SHARE: f64 = 0.1;
const LEAST_WINDOWS: usize = 12;
const MOST_WINDOWS: usize = 96;
/// About how often each is judged, besides once for each of up to so many channels.
const TRIALS: usize = 13;
const TRIED_CHANNELS: usize = 24;
/// The most pieces of a window that are read. They are the same ones in every trial.
const MOST_PIECES: usize = 4;

pub(super) struct Probe<'a> {
    fit: &'a Fit<'a>,
    /// One for each member.
    extractors: Vec<WindowExtractor>,
    /// For each fold, a pipeline for each member.
    pipelines: Vec<Vec<Pipeline>>,
    pub windows: Vec<TestWindow>,
    /// How many of a window's slices are signals, which come before its conditions.
    pub signals: usize,
    /// False where no group could be spared, so that the model is tried on what it learnt from.
    pub is_held_out: bool,
    observer: &'a dyn Observer,
}

pub(super) struct TestWindow {
    pub samples: Vec<Vec<f64>>,
    /// The outputs that would be exactly right.
    pub truth: Vec<f64>,
    /// The outputs that it gets as it is.
    pub outputs: Vec<f64>,
    pub fold: usize,
}

impl<'a> Probe<'a> {
    pub fn new(experiment: &'a Experiment, fit: &'a Fit) -> Result<Self> {
        let (trainer, labels) = (experiment.trainer(), experiment.labels());
        let mut folds = labels.split(FOLDS, trainer.options.seed).map_or(Vec::new(), |split| split.folds);
        // A run without a score is meant to be quick.
        folds.truncate(if trainer.options.evaluate { FOLDS } else { 1 });
        // The chosen settings may need more windows than a fold has.
        let refitted = |fold: Fold| Some((refit(experiment, fit, &fold.train).ok()?, fold.test));
        let mut folds: Vec<_> = folds.into_par_iter().filter_map(refitted).collect();
        let is_held_out = !folds.is_empty();
        if !is_held_out {
            folds.push((
                fit.members.iter().map(|member| member.pipeline.clone()).collect(),
                (0..labels.len()).collect(),
            ));
        }

        let (mut chosen, each) = (Vec::new(), affordable_windows(experiment, fit) / folds.len());
        for (fold, (_, test)) in folds.iter().enumerate() {
            chosen.extend(labels.take(test).thin(each).into_iter().map(|at| (test[at], fold)));
        }
        chosen.sort_unstable();
        let (rows, fold_of): (Vec<usize>, Vec<usize>) = chosen.into_iter().unzip();
        let spans: Vec<_> = rows.iter().map(|&row| experiment.windows()[row].clone()).collect();
        let copy = |window: &[&[f64]]| Ok(window.iter().map(|samples| samples.to_vec()).collect::<Vec<_>>());
        let samples = map_windows(trainer.dataset, &spans, &StopOnly(trainer.observer), copy)?;
        let truths = labels.target.take(&rows).to_matrix();

        let pipelines = folds.into_iter().map(|(pipelines, _)| pipelines).collect();
        let (signals, observer) = (trainer.dataset.channels.len(), trainer.observer);
        let probe = Self {
            fit,
            extractors: fit.members.iter().map(thinned).collect(),
            pipelines,
            windows: Vec::new(),
            signals,
            is_held_out,
            observer,
        };
        let window = |(at, samples): (usize, Vec<Vec<f64>>)| {
            let outputs = probe.judge(fold_of[at], &samples.iter().map(Vec::as_slice).collect::<Vec<_>>())?;
            Ok(TestWindow { samples, truth: truths.row(at).to_vec(), outputs, fold: fold_of[at] })
        };
        let windows = samples.into_par_iter().enumerate().map(window).collect::<Result<_>>()?;
        Ok(Self { windows, ..probe })
    }

    /// The outputs on `window` once each of its slices has been replaced by what `change` makes of it, if anything.
    pub fn outputs(&self, window: &TestWindow, change: impl Fn(usize, &[f64]) -> Option<Vec<f64>>) -> Result<Vec<f64>> {
        let changed: Vec<_> =
            window.samples.iter().enumerate().map(|(input, samples)| change(input, samples)).collect();
        if changed.iter().all(Option::is_none) {
            return Ok(window.outputs.clone());
        }
        let slice = |at: usize| changed[at].as_deref().unwrap_or(&window.samples[at]);
        self.judge(window.fold, &(0..window.samples.len()).map(slice).collect::<Vec<_>>())
    }

    fn judge(&self, fold: usize, window: &[&[f64]]) -> Result<Vec<f64>> {
        self.observer.check()?;
        let mut contributions = Vec::new();
        let mut made: Vec<(&FittedMember, Matrix)> = Vec::new();
        for ((member, extractor), pipeline) in self.fit.members.iter().zip(&self.extractors).zip(&self.pipelines[fold])
        {
            let known = made.iter().position(|(other, _)| other.spec == member.spec);
            if known.is_none() {
                made.push((member, extractor.extract(window)?));
            }
            let features = &made[known.unwrap_or(made.len() - 1)].1;
            contributions.push(member.contribution(pool_pieces(&pipeline.predict(features)?, features.rows())));
        }
        Ok(blend(contributions).into_vec())
    }
}

/// A member's extractor, for a few evenly spread pieces.
fn thinned(member: &FittedMember) -> WindowExtractor {
    let extractor = &member.set.sampler.extractor;
    let pieces = extractor.pieces.map(|pieces| Pieces { count: pieces.count.min(MOST_PIECES), ..pieces });
    WindowExtractor { pieces, ..extractor.clone() }
}

/// Each member with the settings that it has, on no more windows than a search sees.
fn refit(experiment: &Experiment, fit: &Fit, train: &[usize]) -> Result<Vec<Pipeline>> {
    let kept = experiment.labels().take(train).thin(experiment.recipe().search.max_rows);
    let train: Vec<usize> = kept.into_iter().map(|at| train[at]).collect();
    let pipeline = |member: &FittedMember| {
        let (x, rows) = (member.set.take(&train), experiment.labels().take(&member.set.repeat(train.clone())));
        let samples = Samples { x: &x, y: &rows.target, groups: &rows.groups };
        Ok(member.stages.fit(&samples, experiment.trainer().options.seed)?)
    };
    fit.members.par_iter().map(pipeline).collect()
}

/// By estimated work and not by the clock, so that the same seed gives the same model.
fn affordable_windows(experiment: &Experiment, fit: &Fit) -> usize {
    let (search, labels) = (&experiment.recipe().search, experiment.labels());
    let extraction = labels.len() as f64 * experiment.shared_sets().map(|set| set.sampler.work()).sum::<f64>();
    let learning = |member: &FittedMember| {
        let rows = labels.len().min(search.max_rows) * member.set.rows_per_window();
        member.stages.work(rows, member.set.sampler.width(), labels.target.outputs())
    };
    let fits = if experiment.trainer().options.evaluate { 6 } else { 1 } * search.folds * experiment.steps_per_fit();
    let learning = fits as f64 * fit.members.iter().map(learning).sum::<f64>() / fit.members.len() as f64;

    let reading = |member: &FittedMember| {
        let extractor = &member.set.sampler.extractor;
        extractor.piece_count().min(MOST_PIECES) as f64 * extractor.extractor.work()
    };
    let trials = TRIALS + experiment.trainer().dataset.channels.len().min(TRIED_CHANNELS);
    let one_window = trials as f64 * fit.distinct_members().map(reading).sum::<f64>();
    ((WORK_SHARE * (extraction + learning) / one_window) as usize).clamp(LEAST_WINDOWS, MOST_WINDOWS)
}
