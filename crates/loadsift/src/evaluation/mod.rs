//! Scores, with intervals over groups and beside a trivial baseline.

mod bias;
mod columns;
mod interval;
mod score;
mod standing;

use std::collections::{BTreeMap, HashMap};

use loadsift_data::{Dataset, Recording};
use loadsift_runtime::Answer;
pub use loadsift_runtime::{ClassScore, NumberScore, Score, Standing};
use serde::Serialize;

pub(crate) use self::bias::caveat_on_bias;
pub(crate) use self::columns::ranges;
pub use self::columns::{ColumnScores, ValueScore};
pub(crate) use self::interval::GroupedMean;
use self::score::{Attempt, score};
use crate::split::gather;

/// How a model did on recordings that it had not seen.
#[derive(Clone, Debug, Serialize)]
pub struct Evaluation {
    /// How far the score by recording can be taken to beat guessing. If it is unproven, the first caveat says why.
    pub standing: Standing,
    /// The score of one verdict for each recording.
    pub recordings: Score,
    /// The score of one verdict for each window.
    pub windows: Score,
    /// The score, by recording, of the best constant answer: the commonest class, or the mean.
    pub baseline: Score,
    /// The same by window. It differs where some classes have longer recordings.
    pub window_baseline: Score,
    /// What was kept on one side of every split, in words.
    pub grouping: String,
    /// The outer folds, or `None` where a saved model was scored.
    pub folds: Option<usize>,
    /// Whether blocks of time stood in for most groups, so that the score covers these recordings only.
    pub time_blocks: bool,
    /// For classes, which were taken for which.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confusion: Option<Confusion>,
    /// The same by window.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub window_confusion: Option<Confusion>,
    /// For a saved model, how many of the recordings were unlike anything in its training.
    pub unfamiliar: Option<usize>,
    /// Where several data sets were pooled, the score of each.
    pub datasets: Vec<DatasetScore>,
    /// The results by each other column of the manifest.
    pub columns: Vec<ColumnScores>,
    /// In training, how a model that beats guessing does at a slightly different speed or gain.
    pub robustness: Vec<Robustness>,
    /// Each group's result.
    pub groups: Vec<GroupScore>,
    /// Each recording's result.
    pub cases: Vec<Case>,
    /// What limits the meaning of the score.
    pub caveats: Vec<String>,
    /// Whether the recordings are simulated.
    pub simulated: bool,
    /// For each case, the share of its windows that are wrong, or their mean squared error.
    #[serde(skip)]
    window_losses: Vec<f64>,
}

/// One recording, or one block of it, and what the model made of it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Case {
    /// The recording.
    pub name: String,
    /// Its group.
    pub group: String,
    /// Its target.
    pub truth: Answer,
    /// The model's answer.
    pub prediction: Answer,
}

/// Counts by true class (rows) and predicted class (columns).
#[derive(Clone, Debug, Eq, PartialEq, Serialize)]
pub struct Confusion {
    /// The classes, in the order of both rows and columns.
    pub classes: Vec<String>,
    /// The counts.
    pub counts: Vec<Vec<usize>>,
}

/// The result of one of several pooled data sets.
#[derive(Clone, Debug, Serialize)]
pub struct DatasetScore {
    /// As the user gave it.
    pub dataset: String,
    /// The score of one verdict for each of its recordings.
    pub score: Score,
}

/// One group's result.
#[derive(Clone, Debug, Serialize)]
pub struct GroupScore {
    /// The group.
    pub group: String,
    /// Its recordings.
    pub count: usize,
    /// Their accuracy, or their RMSE.
    pub score: f64,
}

/// The accuracy or the RMSE on some held-out windows, before and after a small change to their signals.
#[derive(Clone, Debug, Serialize)]
pub struct Robustness {
    /// Such as `1% more speed`.
    pub change: String,
    /// How many were tried.
    pub windows: usize,
    /// As they were recorded.
    pub before: f64,
    /// With the change.
    pub after: f64,
    /// Whether that costs a third or more of the lead over guessing.
    pub falls_apart: bool,
}

/// A case, with the answer for each of its windows.
pub(crate) struct Judged {
    pub case: Case,
    /// Its index in the data set.
    pub recording: usize,
    pub windows: Vec<Answer>,
}

impl Judged {
    fn window_loss(&self) -> f64 {
        let loss = |answer: &Answer| match self.case.truth.number().zip(answer.number()) {
            Some((truth, answer)) => (answer - truth).powi(2),
            None => f64::from(*answer != self.case.truth),
        };
        self.windows.iter().map(loss).sum::<f64>() / self.windows.len() as f64
    }
}

impl Evaluation {
    /// The baseline by window, where it is 2% or more from that by recording.
    pub fn window_baseline_if_other(&self) -> Option<&Score> {
        Some(&self.window_baseline).filter(|own| (own.value() / self.baseline.value() - 1.0).abs() >= 0.02)
    }

    /// The share of wrong verdicts on single windows, or their RMSE, with each case counting alike.
    pub(crate) fn window_error(&self) -> f64 {
        let loss = self.window_losses.iter().sum::<f64>() / self.window_losses.len() as f64;
        if matches!(self.windows, Score::Numbers(_)) { loss.sqrt() } else { loss }
    }

    /// Whether that is above `other`'s, on the same cases, by more than the scatter between groups explains.
    pub(crate) fn is_worse_by_window(&self, other: &Self) -> bool {
        let excess = self.window_losses.iter().zip(&other.window_losses).map(|(own, other)| own - other);
        GroupedMean::new(self.cases.iter().map(|case| case.group.as_str()).zip(excess)).is_above_zero()
    }

    /// The share of the baseline's loss that the model does away with.
    pub(crate) fn skill(&self) -> f64 {
        standing::skill(&self.recordings, &self.baseline)
    }

    /// Judges the standing by an interval of twice the variance. Where there is nothing to learn, a chance likeness
    /// of two groups in different folds counts once for each, which doubles the variance of a cross-validated score.
    pub(crate) fn allow_for_chance_likeness(&mut self) {
        self.standing = standing::of(&self.recordings, &self.baseline, std::f64::consts::SQRT_2);
    }

    /// Says why a lead over guessing proves nothing.
    pub(crate) fn set_aside(&mut self, reason: String) {
        self.caveats.insert(0, reason);
        if self.standing != Standing::NoBetter {
            self.standing = Standing::Unproven;
        }
    }

    /// The score and the standing of the cases that `keep` takes, by their index, unless it takes none.
    pub(crate) fn of_some(&self, keep: impl Fn(usize) -> bool) -> Option<(Score, Standing)> {
        let kept = self.cases.iter().enumerate().filter(|(at, _)| keep(*at));
        let attempts: Vec<_> = kept.map(|(_, case)| case.attempt(&case.prediction)).collect();
        let classes = self.confusion.as_ref().map_or(&[][..], |confusion| &confusion.classes);
        let score = (!attempts.is_empty()).then(|| score(&attempts))?;
        let standing = standing::of(&score, &baseline(&attempts, classes), 1.0);
        Some((score, standing))
    }

    /// `classes` is empty for numbers, and otherwise holds every truth and prediction.
    pub(crate) fn new(judged: Vec<Judged>, classes: &[String], dataset: &Dataset) -> Self {
        let cases: Vec<Case> = judged.iter().map(|judged| judged.case.clone()).collect();
        let by_recording: Vec<_> = cases.iter().map(|case| case.attempt(&case.prediction)).collect();
        let by_window: Vec<_> =
            judged.iter().flat_map(|one| one.windows.iter().map(|answer| one.case.attempt(answer))).collect();
        let confusion = |attempts: &[Attempt]| (!classes.is_empty()).then(|| Confusion::new(attempts, classes));
        let (recordings, baseline_score) = (score(&by_recording), baseline(&by_recording, classes));
        let sources: Vec<_> = judged.iter().map(|one| &dataset.recordings[one.recording]).collect();

        let mut by_group: BTreeMap<&str, Vec<Attempt>> = BTreeMap::new();
        by_recording.iter().for_each(|attempt| by_group.entry(attempt.group).or_default().push(*attempt));
        let group_score = |(group, attempts): (&str, Vec<Attempt>)| GroupScore {
            group: group.to_owned(),
            count: attempts.len(),
            score: score(&attempts).value(),
        };
        let simulated = "The recordings are simulated, so this score says nothing about a real machine.";
        Self {
            standing: standing::of(&recordings, &baseline_score, 1.0),
            recordings,
            windows: score(&by_window),
            baseline: baseline_score,
            window_baseline: baseline(&by_window, classes),
            grouping: dataset.grouping.clone(),
            folds: None,
            time_blocks: false,
            confusion: confusion(&by_recording),
            window_confusion: confusion(&by_window),
            unfamiliar: None,
            datasets: by_dataset(&by_recording, &sources, &dataset.pooled),
            columns: columns::by_column(&by_recording, &sources),
            robustness: Vec::new(),
            groups: by_group.into_iter().map(group_score).collect(),
            cases,
            caveats: dataset.simulated.then(|| simulated.to_owned()).into_iter().collect(),
            simulated: dataset.simulated,
            window_losses: judged.iter().map(Judged::window_loss).collect(),
        }
    }
}

/// Each of the `attempts` has its entry in `recordings`.
fn by_dataset(attempts: &[Attempt], recordings: &[&Recording], pooled: &[String]) -> Vec<DatasetScore> {
    let of_pool = |(pool, own): (usize, Vec<usize>)| DatasetScore {
        dataset: pooled[pool].clone(),
        score: score(&own.iter().map(|&at| attempts[at]).collect::<Vec<_>>()),
    };
    gather((0..attempts.len()).filter(|_| pooled.len() > 1), |at| recordings[at].pool)
        .into_iter()
        .map(of_pool)
        .collect()
}

/// The score of the best constant answer.
fn baseline(attempts: &[Attempt], classes: &[String]) -> Score {
    let mut counts: HashMap<&str, usize> = HashMap::new();
    for attempt in attempts {
        if let Answer::Class(name) = attempt.truth {
            *counts.entry(name).or_default() += 1;
        }
    }
    let mean = || attempts.iter().filter_map(|attempt| attempt.truth.number()).sum::<f64>() / attempts.len() as f64;
    let commonest = classes.iter().max_by_key(|class| counts.get(class.as_str()));
    let prediction = &commonest.map_or_else(|| Answer::Number(mean()), |class| Answer::Class(class.clone()));
    score(&attempts.iter().map(|attempt| Attempt { prediction, ..*attempt }).collect::<Vec<_>>())
}

impl Case {
    fn attempt<'a>(&'a self, prediction: &'a Answer) -> Attempt<'a> {
        Attempt { group: &self.group, truth: &self.truth, prediction }
    }
}

impl Confusion {
    fn new(attempts: &[Attempt], classes: &[String]) -> Self {
        let place =
            |answer: &Answer| classes.iter().position(|class| matches!(answer, Answer::Class(name) if name == class));
        let mut counts = vec![vec![0; classes.len()]; classes.len()];
        for (row, column) in attempts.iter().filter_map(|one| place(one.truth).zip(place(one.prediction))) {
            counts[row][column] += 1;
        }
        Self { classes: classes.to_vec(), counts }
    }
}
