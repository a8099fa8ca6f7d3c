//! Which sensors can go, what rate is enough, and how quick a verdict can be.
//!
//! Each is varied by itself, with the others as recorded. Then the cheapest of each are tried together.
//! Choices go by the verdicts on single windows: the mean over a recording would hide what a short window loses.

use loadsift_conventions::clock::same_rate;
use loadsift_conventions::names::rounded;
use loadsift_data::Dataset;
use loadsift_runtime::Windowing;
use serde::Serialize;

use super::folds::Folds;
use super::runner::{RecipeScore, score_row};
use super::study::Study;
use super::table::{ChartKind, NumberStyle, StudyTable, TableRow, error_column};
use super::variation::Variation;
use crate::error::{Error, Result};
use crate::experiment::Experiment;
use crate::recipe::{Length, Recipe};
use crate::trainer::{Options, Trainer};

/// Of more channels than this, only the most relevant are tried alone and in sets.
const MOST_CHANNELS: usize = 12;

/// The choice that needs the fewest samples for a verdict, among those that the data cannot tell from the best.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Cheapest {
    /// The name of its row.
    pub row: String,
    /// The channels that it reads.
    pub channels: Vec<String>,
    /// Hertz.
    pub sample_rate: f64,
    /// Its window, or `None` where each recording is taken whole.
    pub window_seconds: Option<f64>,
}

/// What a model is given.
#[derive(Clone, PartialEq)]
struct Setup {
    channels: Vec<usize>,
    rate: f64,
    /// The window, or the median length of recordings that are taken whole.
    seconds: f64,
    is_whole: bool,
}

/// The setups that have been scored, of which the first is the one recorded.
struct Trials<'a> {
    trainer: &'a Trainer<'a>,
    recipe: &'a Recipe,
    /// The recordings that hold a window of the recorded setup.
    dataset: Dataset,
    recorded: Setup,
    folds: Folds,
    setups: Vec<Setup>,
    rows: Vec<RecipeScore>,
}

pub(super) fn run(
    trainer: &Trainer,
    recipe: &Recipe,
    variations: &[Variation],
) -> Result<(Vec<RecipeScore>, Vec<StudyTable>, Cheapest)> {
    let experiment = Experiment::plan(trainer, recipe)?;
    experiment.notices().iter().for_each(|notice| trainer.observer.notice(notice));
    let mut trials = Trials::new(trainer, recipe, &experiment)?;
    let recorded = trials.recorded.clone();
    let (rates, windows) = trials.listed(variations)?;
    // A setup that the data cannot take is refused before any costly work.
    rates.iter().chain(&windows).try_for_each(|setup| trials.with_trainer(setup, |_, _| Ok(())))?;

    trials.score(&recorded)?;
    let (mut tables, mut together) = (Vec::new(), recorded.clone());
    if variations.contains(&Variation::Channels) {
        let mut offered = recorded.channels.clone();
        if offered.len() > MOST_CHANNELS {
            trainer
                .observer
                .notice(&format!("only the {MOST_CHANNELS} most relevant channels are tried in sets").into());
            offered = experiment.channels_by_relevance()?[..MOST_CHANNELS].to_vec();
        }
        let tried = trials.add_channels(offered)?;
        let name = |setup: &Setup| trials.channel_names(setup);
        tables.push(trials.table("channels", "channels", "channels", &tried, name).drawn_as(ChartKind::Bars));
        together.channels.clone_from(&trials.setups[trials.cheapest(&tried)].channels);
    }
    if !rates.is_empty() {
        let tried = trials.score_beside_recorded(&rates)?;
        tables.push(trials.table("rate", "sample rate", "rate (Hz)", &tried, |setup| rounded(setup.rate)));
        together.rate = trials.setups[trials.cheapest(&tried)].rate;
    }
    if !windows.is_empty() {
        let tried = trials.score_beside_recorded(&windows)?;
        tables.push(trials.table("window", "window", "window (s)", &tried, |setup| rounded(setup.seconds)));
        let Setup { seconds, is_whole, .. } = trials.setups[trials.cheapest(&tried)];
        (together.seconds, together.is_whole) = (seconds, is_whole);
    }
    if together.samples() >= Length::MIN_SAMPLES {
        trials.score(&together)?;
    }

    let (table, cheapest) = trials.conclude();
    tables.push(table);
    Ok((trials.rows, tables, cheapest))
}

impl Setup {
    /// In each channel of a window.
    fn samples(&self) -> usize {
        (self.seconds * self.rate + 1e-6) as usize
    }

    fn cost(&self) -> usize {
        self.channels.len() * self.samples()
    }
}

impl<'a> Trials<'a> {
    fn new(trainer: &'a Trainer<'a>, recipe: &'a Recipe, experiment: &Experiment) -> Result<Self> {
        let (dataset, windowing) = (trainer.dataset, experiment.windowing());
        let mut used = experiment.labels().recordings.clone();
        used.dedup();
        let recorded = Setup {
            channels: (0..dataset.channels.len()).collect(),
            rate: dataset.sample_rate,
            seconds: windowing.length() as f64 / dataset.sample_rate,
            is_whole: matches!(windowing, Windowing::Whole { .. }),
        };
        let (dataset, folds) = (dataset.subset(&used), Folds::of(experiment)?);
        Ok(Self { trainer, recipe, dataset, recorded, folds, setups: Vec::new(), rows: Vec::new() })
    }

    /// The setups for the rates and for the windows that `variations` list.
    fn listed(&self, variations: &[Variation]) -> Result<(Vec<Setup>, Vec<Setup>)> {
        let (recorded, mut rates, mut windows) = (&self.recorded, Vec::new(), Vec::new());
        let at_rate = |&rate: &f64| match rate {
            _ if same_rate(rate, recorded.rate) => Ok(recorded.clone()),
            _ if rate > 0.0 && rate < recorded.rate => Ok(Setup { rate, ..recorded.clone() }),
            _ => Err(Error::RateNotHeld { asked: rate, recorded: recorded.rate }),
        };
        let with_window = |length: &Length| {
            let samples = length.samples(recorded.rate).map_err(Error::WindowLength)?;
            let mut lengths: Vec<usize> = self.dataset.recordings.iter().map(|one| one.unbroken_length()).collect();
            lengths.sort_unstable();
            let is_whole = samples.is_none() && lengths.first() != lengths.last();
            let seconds = samples.unwrap_or(lengths[lengths.len() / 2]) as f64 / recorded.rate;
            Ok(Setup { seconds, is_whole, ..recorded.clone() })
        };
        for variation in variations {
            match variation {
                Variation::Channels => {}
                Variation::Rates(listed) => rates.extend(listed.iter().map(at_rate).collect::<Result<Vec<_>>>()?),
                Variation::Windows(listed) => {
                    windows.extend(listed.iter().map(with_window).collect::<Result<Vec<_>>>()?)
                }
            }
        }
        Ok((rates, windows))
    }

    /// Runs `job` with a trainer and a recipe for `setup`, once it is sure that they have the recorded setup's folds.
    fn with_trainer<T>(&self, setup: &Setup, job: impl FnOnce(&Trainer, Recipe) -> Result<T>) -> Result<T> {
        let mut recipe = Recipe { name: self.name(setup), ..self.recipe.clone() };
        let dataset = self.dataset.with_channels(&setup.channels).resampled(setup.rate);
        let length = if setup.is_whole { Length::Recording } else { Length::Samples(setup.samples()) };
        recipe.window.lengths = vec![length];
        let options = Options { window: Some(length), ..self.trainer.options.clone() };
        let trainer = Trainer::new(&dataset, options, self.trainer.observer).with_executor(self.trainer.executor);
        let check = || {
            let experiment = Experiment::plan(&trainer, &recipe)?;
            // Resampling may round a recording one sample down.
            if !setup.is_whole && experiment.windowing().length() + 1 < setup.samples() {
                return Err(Error::WindowNotHeld { asked: setup.samples(), held: experiment.windowing().length() });
            }
            Folds::of(&experiment)?.match_with(&self.folds)
        };
        check().map_err(|error| error.within(&recipe.name))?;
        job(&trainer, recipe.clone())
    }

    /// The index of the setup's row, which is scored unless it has been.
    fn score(&mut self, setup: &Setup) -> Result<usize> {
        if let Some(known) = self.setups.iter().position(|other| other == setup) {
            return Ok(known);
        }
        let row =
            self.with_trainer(setup, |trainer, recipe| score_row(trainer, &Study::of(vec![recipe])?.entries[0]))?;
        self.setups.push(setup.clone());
        self.rows.push(row);
        Ok(self.rows.len() - 1)
    }

    fn score_beside_recorded(&mut self, setups: &[Setup]) -> Result<Vec<usize>> {
        let scored = setups.iter().map(|setup| self.score(setup)).collect::<Result<Vec<_>>>()?;
        Ok([vec![0], scored].concat())
    }

    /// Starts with no channel, and adds the one that helps most, until the set cannot be told from the best.
    fn add_channels(&mut self, mut offered: Vec<usize>) -> Result<Vec<usize>> {
        let (mut kept, mut tried) = (Vec::new(), vec![0]);
        while !offered.is_empty() {
            let mut round = Vec::new();
            for &channel in &offered {
                let mut channels = [&kept[..], &[channel]].concat();
                channels.sort_unstable();
                round.push(self.score(&Setup { channels, ..self.recorded.clone() })?);
            }
            tried.extend(&round);
            let winner = self.best(&round);
            if !self.is_worse(winner, self.best(&tried)) {
                break;
            }
            kept.clone_from(&self.setups[winner].channels);
            offered.retain(|channel| !kept.contains(channel));
        }
        Ok(tried)
    }

    fn error(&self, row: usize) -> f64 {
        self.rows[row].evaluation.window_error()
    }

    fn is_worse(&self, row: usize, than: usize) -> bool {
        self.rows[row].evaluation.is_worse_by_window(&self.rows[than].evaluation)
    }

    fn best(&self, among: &[usize]) -> usize {
        among.iter().copied().min_by(|&a, &b| self.error(a).total_cmp(&self.error(b))).unwrap_or(0)
    }

    /// Each row once, from the cheapest up, and the better first where two cost the same.
    fn by_cost(&self, among: &[usize]) -> Vec<usize> {
        let mut rows: Vec<usize> = (0..self.rows.len()).filter(|row| among.contains(row)).collect();
        let cost = |row: usize| self.setups[row].cost();
        rows.sort_by(|&a, &b| cost(a).cmp(&cost(b)).then(self.error(a).total_cmp(&self.error(b))));
        rows
    }

    fn cheapest(&self, among: &[usize]) -> usize {
        let best = self.best(among);
        self.by_cost(among).into_iter().find(|&row| !self.is_worse(row, best)).unwrap_or(best)
    }

    fn channel_names(&self, setup: &Setup) -> String {
        if setup.channels.len() > 1 && setup.channels == self.recorded.channels {
            return format!("all {}", setup.channels.len());
        }
        let names: Vec<&str> = setup.channels.iter().map(|&channel| self.dataset.channels[channel].as_str()).collect();
        names.join(" + ")
    }

    /// How a setup differs from the one recorded.
    fn name(&self, setup: &Setup) -> String {
        let recorded = &self.recorded;
        let window = if setup.is_whole { "whole".to_owned() } else { format!("{} s", rounded(setup.seconds)) };
        let changes = [
            (setup.channels != recorded.channels).then(|| format!("only {}", self.channel_names(setup))),
            (setup.rate != recorded.rate).then(|| format!("rate {} Hz", rounded(setup.rate))),
            ((setup.seconds, setup.is_whole) != (recorded.seconds, recorded.is_whole))
                .then(|| format!("window {window}")),
        ];
        let changes: Vec<String> = changes.into_iter().flatten().collect();
        if changes.is_empty() { "as recorded".to_owned() } else { changes.join(", ") }
    }

    fn table(
        &self,
        id: &str,
        varied: &str,
        corner: &str,
        tried: &[usize],
        name: impl Fn(&Setup) -> String,
    ) -> StudyTable {
        let measure = error_column(&self.rows[0].evaluation.recordings);
        let title = format!("Trade-off by {varied}: {}", measure.name);
        let line =
            |row: usize| TableRow::new(name(&self.setups[row]), [self.error(row), self.setups[row].cost() as f64]);
        let columns = vec![measure, NumberStyle::Count.column("samples for a verdict")];
        let rows = self.by_cost(tried).into_iter().map(line).collect();
        StudyTable::new(id, &title, corner, columns, rows).noting(self.finding(tried)).drawn_as(ChartKind::Lines)
    }

    fn finding(&self, among: &[usize]) -> String {
        let measure = error_column(&self.rows[0].evaluation.recordings);
        let quote = |row: usize| {
            let error = measure.unit.format(Some(self.error(row)));
            format!("\"{}\" ({} {error} by window)", self.rows[row].recipe, measure.name)
        };
        let (best, cheapest) = (self.best(among), self.cheapest(among));
        if self.error(cheapest) == self.error(best) {
            return format!(
                "The cheapest that the data cannot tell from the best is {}, and none scored better.",
                quote(cheapest)
            );
        }
        format!(
            "The cheapest that the data cannot tell from the best is {}. The best is {}.",
            quote(cheapest),
            quote(best)
        )
    }

    fn conclude(&self) -> (StudyTable, Cheapest) {
        let all: Vec<usize> = (0..self.rows.len()).collect();
        let chosen = self.cheapest(&all);
        let line = |row: usize| {
            let (setup, name) = (&self.setups[row], &self.rows[row].recipe);
            TableRow::new(name, [self.error(row), setup.channels.len() as f64, setup.rate, setup.seconds])
        };
        let columns = vec![
            error_column(&self.rows[0].evaluation.recordings),
            NumberStyle::Count.column("channels"),
            NumberStyle::Plain.column("rate (Hz)"),
            NumberStyle::Plain.column("window (s)"),
        ];
        let rows = self.by_cost(&[chosen, self.best(&all), 0]).into_iter().map(line).collect();
        let note = format!(
            "{} It was picked by these scores, so expect a little less on new data. Few groups tell only large differences.",
            self.finding(&all)
        );
        let setup = &self.setups[chosen];
        let cheapest = Cheapest {
            row: self.rows[chosen].recipe.clone(),
            channels: setup.channels.iter().map(|&channel| self.dataset.channels[channel].clone()).collect(),
            sample_rate: setup.rate,
            window_seconds: (!setup.is_whole).then_some(setup.seconds),
        };
        (StudyTable::new("cheapest", "The cheapest choice", "choice", columns, rows).noting(note), cheapest)
    }
}
