//! How an alarm does: its false alarms, and what it catches of known faults.

use loadsift_conventions::names::rounded;
use loadsift_data::Dataset;
use loadsift_runtime::Model;
use loadsift_runtime::doubt::Detector;
use serde::Serialize;

use super::labels;
use crate::apply::{predict, suitable};
use crate::error::{Error, Result};
use crate::evaluation::GroupedMean;
use crate::extraction::caveat_on_unused;
use crate::false_alarms::{DEBOUNCE, duration};
use crate::observer::Observer;

/// How an alarm did on windows that it had not learnt from. What the recordings cannot show is `None`.
#[derive(Clone, Debug, Serialize)]
pub struct AlarmEvaluation {
    /// Healthy windows over the limit.
    pub false_alarms: Option<Rate>,
    /// How often the debounced state turned to `anomaly` in them.
    pub debounced_alarms: usize,
    /// How long they last in all.
    pub healthy_seconds: f64,
    /// The chance that a faulty recording scores above a healthy one.
    pub auc: Option<f64>,
    /// The same for windows.
    pub window_auc: Option<f64>,
    /// Faulty recordings over the limit.
    pub caught: Option<Rate>,
    /// Faulty windows over the limit.
    pub caught_windows: Option<Rate>,
    /// One for each faulty stretch of a log.
    pub delays: Vec<Delay>,
    /// Windows that training set aside.
    pub suspects: Vec<Suspect>,
    /// What the groups were taken from.
    pub grouping: String,
    /// What limits the meaning of these figures.
    pub caveats: Vec<String>,
    /// Whether the recordings were simulated.
    pub simulated: bool,
    /// The scores of each recording.
    #[serde(skip)]
    pub trends: Vec<Trend>,
}

/// A share of some windows or recordings.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Rate {
    /// From 0 to 1.
    pub share: f64,
    /// A 95% interval for it, over groups; `None` with a single group.
    pub interval: Option<[f64; 2]>,
    /// How many were scored.
    pub count: usize,
}

/// How soon a fault was told.
#[derive(Clone, Debug, Serialize)]
pub struct Delay {
    /// The faulty stretch.
    pub name: String,
    /// From its start until the debounced state is `anomaly`; `None` if it never is.
    pub seconds: Option<f64>,
}

/// A window that was given as healthy, but is far from the rest.
#[derive(Clone, Debug, Serialize)]
pub struct Suspect {
    /// Its recording.
    pub name: String,
    /// Its start, in seconds on the file's clock.
    pub time: f64,
    /// What the model makes of it.
    pub score: f64,
}

/// The scores of one recording's windows, or of one block of them.
#[derive(Clone, Debug)]
pub struct Trend {
    /// The recording's name.
    pub name: String,
    /// The file that it is in.
    pub file: String,
    /// What counts once in an interval.
    pub group: String,
    /// Whether its label is not the healthy one.
    pub is_faulty: bool,
    /// The start of each window, in seconds on the file's clock.
    pub times: Vec<f64>,
    /// The score of each.
    pub scores: Vec<f64>,
}

/// Scores the alarm `model` on `dataset`. `healthy` is the label of its healthy recordings, if not the model's own.
pub fn evaluate(
    model: &Model,
    dataset: &Dataset,
    healthy: Option<&str>,
    observer: &dyn Observer,
) -> Result<AlarmEvaluation> {
    let about = model.about();
    let own = about.alarm.as_ref().ok_or(Error::NotAnAlarm)?.healthy.as_deref().filter(|_| dataset.target.is_some());
    let (usable, mut refusals) = suitable(model, dataset);
    if usable.recordings.is_empty() && !refusals.is_empty() {
        return Err(refusals.remove(0));
    }
    let is_healthy = match labels::healthy(&usable, healthy.or(own)) {
        // A test may hold nothing but faults.
        Err(Error::NoneHealthy { .. }) if healthy.is_none() && own.is_some() => vec![false; usable.recordings.len()],
        found => found?.1,
    };
    let (trends, seen) = trends(model, &usable, &is_healthy, observer)?;
    let mut evaluation = AlarmEvaluation::new(trends, dataset, about.window.length() as f64 / about.sample_rate);
    evaluation.caveats.extend(caveat_on_unused(about.window, dataset));
    if let (None, Some(own)) = (evaluation.false_alarms, own) {
        evaluation.caveats.push(format!("No recording is labelled `{own}`, so all were taken as faulty."));
    }
    if seen > 0 {
        let all = usable.recordings.len();
        evaluation
            .caveats
            .push(format!("The alarm was trained on {seen} of these {all} recordings, which flatters it."));
    }
    Ok(evaluation)
}

/// The scores of `model` on each recording, and how many of those it was trained on.
pub(super) fn trends(
    model: &Model,
    dataset: &Dataset,
    is_healthy: &[bool],
    observer: &dyn Observer,
) -> Result<(Vec<Trend>, usize)> {
    let predictions = predict(model, dataset, observer)?;
    let trend = |index: usize| {
        let windows = predictions[index].windows.iter();
        let (times, scores) = windows.filter_map(|window| Some((window.time, window.verdict.score?))).unzip();
        Trend { times, scores, ..Trend::of(dataset, index, !is_healthy[index]) }
    };
    Ok(((0..predictions.len()).map(trend).collect(), predictions.iter().filter(|one| one.trained_on).count()))
}

impl Trend {
    /// One with no windows yet.
    pub(super) fn of(dataset: &Dataset, recording: usize, is_faulty: bool) -> Self {
        let recording = &dataset.recordings[recording];
        let (name, file, group) =
            (recording.name.clone(), recording.file.clone(), dataset.groups[recording.group].clone());
        Self { name, file, group, is_faulty, times: Vec::new(), scores: Vec::new() }
    }

    fn mean(&self) -> f64 {
        self.scores.iter().sum::<f64>() / self.scores.len() as f64
    }

    /// The windows at which a state that was `normal` turns to `anomaly`.
    fn alarms(&self) -> Vec<usize> {
        let (mut alarms, mut is_raised) = (Vec::new(), false);
        for (first, recent) in self.scores.windows(DEBOUNCE).enumerate() {
            if recent.iter().all(|&score| (score > Detector::LIMIT) != is_raised) {
                is_raised = !is_raised;
                alarms.extend(is_raised.then_some(first + DEBOUNCE - 1));
            }
        }
        alarms
    }
}

impl AlarmEvaluation {
    pub(super) fn new(trends: Vec<Trend>, dataset: &Dataset, window_seconds: f64) -> Self {
        let (faulty, healthy): (Vec<&Trend>, Vec<&Trend>) = trends.iter().partition(|trend| trend.is_faulty);
        let delay = |trend: &&Trend| {
            let seconds = trend.alarms().first().map(|&window| trend.times[window] + window_seconds - trend.times[0]);
            Delay { name: trend.name.clone(), seconds }
        };
        Self {
            false_alarms: Rate::of(&by_window(&healthy)),
            debounced_alarms: healthy.iter().map(|trend| trend.alarms().len()).sum(),
            healthy_seconds: window_seconds * by_window(&healthy).len() as f64,
            auc: auc(&by_recording(&healthy), &by_recording(&faulty)),
            window_auc: auc(&by_window(&healthy), &by_window(&faulty)),
            caught: Rate::of(&by_recording(&faulty)),
            caught_windows: Rate::of(&by_window(&faulty)),
            delays: faulty.iter().filter(|_| dataset.is_log).map(delay).collect(),
            suspects: Vec::new(),
            grouping: dataset.grouping.clone(),
            caveats: Vec::new(),
            simulated: dataset.simulated,
            trends,
        }
    }

    /// Its figures as headings and words.
    pub fn lines(&self) -> Vec<(&'static str, String)> {
        let mut lines = Vec::new();
        if let Some(rate) = self.false_alarms {
            let (alarms, time) = (self.debounced_alarms, duration(self.healthy_seconds));
            lines.push((
                "False alarms",
                format!("{}; after debouncing, {alarms} in {time}", rate.of_all("healthy windows")),
            ));
        }
        if let Some((recordings, windows)) = self.caught.zip(self.caught_windows) {
            lines
                .push(("Caught", format!("{}; {}", recordings.of_all("faulty recordings"), windows.of_all("windows"))));
        }
        if let Some((recordings, windows)) = self.auc.zip(self.window_auc) {
            lines.push(("AUC", format!("{recordings:.3} by recording, {windows:.3} by window")));
        }
        if !self.delays.is_empty() {
            let told: Vec<f64> = self.delays.iter().filter_map(|delay| delay.seconds).collect();
            let (count, all) = (told.len(), self.delays.len());
            let median =
                (count > 0).then(|| format!(", after a median of {} s", rounded(crate::detector::quantile(told, 0.5))));
            lines.push(("Delay", format!("{count} of {all} faults raised the state{}", median.unwrap_or_default())));
        }
        lines
    }
}

impl Rate {
    /// The share over the limit, of scores with their groups.
    pub(super) fn of(scores: &[(&str, f64)]) -> Option<Self> {
        let over = scores.iter().map(|&(group, score)| (group, f64::from(score > Detector::LIMIT)));
        let mean = (!scores.is_empty()).then(|| GroupedMean::new(over))?;
        Some(Self { share: mean.mean, interval: mean.proportion_interval(), count: scores.len() })
    }

    /// `1.2% of 500 windows (0.4% to 3.1%)`.
    fn of_all(self, things: &str) -> String {
        let percent = |share: f64| format!("{:.1}%", 100.0 * share);
        let interval = self.interval.map(|[low, high]| format!(" ({} to {})", percent(low), percent(high)));
        format!("{} of {} {things}{}", percent(self.share), self.count, interval.unwrap_or_default())
    }
}

fn by_window<'a>(trends: &[&'a Trend]) -> Vec<(&'a str, f64)> {
    trends.iter().flat_map(|trend| trend.scores.iter().map(|&score| (&*trend.group, score))).collect()
}

fn by_recording<'a>(trends: &[&'a Trend]) -> Vec<(&'a str, f64)> {
    trends.iter().map(|trend| (&*trend.group, trend.mean())).collect()
}

/// A tie counts half.
fn auc(healthy: &[(&str, f64)], faulty: &[(&str, f64)]) -> Option<f64> {
    let mut sorted: Vec<f64> = healthy.iter().map(|(_, score)| *score).collect();
    sorted.sort_by(f64::total_cmp);
    let twice_below =
        |(_, own): &(&str, f64)| sorted.partition_point(|x| x < own) + sorted.partition_point(|x| x <= own);
    let pairs = healthy.len() * faulty.len();
    (pairs > 0).then(|| faulty.iter().map(twice_below).sum::<usize>() as f64 / (2 * pairs) as f64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_auc_counts_pairs_and_half_of_each_tie() {
        assert_eq!(auc(&[("a", 1.0), ("a", 2.0)], &[("b", 2.0), ("b", 3.0)]), Some(0.875));
        assert_eq!(auc(&[("a", 1.0)], &[]), None);
    }
}
