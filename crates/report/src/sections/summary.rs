//! The top of the page: the score in plain words.

use loadsift::evaluation::{Score, Standing};
use loadsift::{About, Evaluation, rounded};

use crate::page::{Answer, listed};
use crate::text::{clip, counted, percent};

const UNSEEN: &str = "How well does it work on recordings it has not seen?";
/// With fewer groups than this, an interval is wide and itself unsure.
const ENOUGH_GROUPS: usize = 10;
/// The most weak classes that are named.
const MOST_NAMED: usize = 5;

pub fn answers(evaluation: &Evaluation, target: &str) -> Vec<Answer> {
    vec![how_well(evaluation, target), how_sure(evaluation), against_guessing(evaluation)]
}

/// All that a model knows of its own score.
pub fn stored_score(about: &About) -> Answer {
    let Some(score) = &about.score else {
        return Answer::new(UNSEEN, "Not measured", "It was trained without a score. Test it before you rely on it.")
            .warning_if(true);
    };
    let interval = interval(score).map(|interval| format!(" Its 95% interval is {interval}.")).unwrap_or_default();
    Answer::new(UNSEEN, &headline(score), &format!("That was its score on held-out groups in training.{interval}"))
}

/// `92.5% right` or `RMSE 1.234`.
pub fn headline(score: &Score) -> String {
    match score {
        Score::Classes(_) => format!("{} right", score.format(score.value())),
        Score::Numbers(_) => format!("RMSE {}", score.format(score.value())),
    }
}

/// A score's 95% interval in words: `80.1% to 97.4%`.
pub fn interval(score: &Score) -> Option<String> {
    score.interval().map(|[low, high]| format!("{} to {}", score.format(low), score.format(high)))
}

/// A `value` of the measure of `score`, signed so that less is better.
pub fn badness(score: &Score, value: f64) -> f64 {
    if matches!(score, Score::Classes(_)) { -value } else { value }
}

/// Whether the whole interval of `score` is better than `other`.
pub fn clearly_beats(score: &Score, other: &Score) -> bool {
    let beats = |end: f64| badness(score, end) < badness(score, other.value());
    score.interval().is_some_and(|ends| ends.into_iter().all(beats))
}

fn how_well(evaluation: &Evaluation, target: &str) -> Answer {
    let (score, windows) = (&evaluation.recordings, &evaluation.windows);
    let recordings = counted(score.count(), if evaluation.time_blocks { "held-out part" } else { "recording" });
    let mut words = match score {
        Score::Classes(score) => {
            let right = (score.accuracy * score.count as f64).round();
            format!("It named the right {target} for {right} of {recordings}.")
        }
        Score::Numbers(score) => format!(
            "Over {recordings}, it missed {target} by {} on average. RMSE is an average that counts large misses more.",
            rounded(score.mae)
        ),
    };
    if let Some(balanced) = score.balanced_if_other() {
        words += &format!(" With each class counting alike, that is {}.", percent(balanced));
    }
    if evaluation.folds.is_some() && !evaluation.time_blocks {
        words += " Each was judged by a model trained without its group.";
    }
    if let Some(unfamiliar) = evaluation.unfamiliar {
        words += &format!(" Unlike its training data: {}.", counted(unfamiliar, "recording"));
    }
    if windows.count() > score.count() {
        words += &format!(" From one window alone: {}.", headline(windows));
        if let Some(baseline) = evaluation.window_baseline_if_other() {
            words += &format!(" Guessing scores {} on those.", headline(baseline));
        }
    }
    for one in &evaluation.datasets {
        words += &format!(" In {} alone: {}.", one.dataset, headline(&one.score));
    }
    let question = match evaluation.folds {
        Some(_) if evaluation.time_blocks => "How well does it work on other stretches of these recordings?",
        Some(_) => UNSEEN,
        None => "How well does it work on these recordings?",
    };
    Answer::new(question, &headline(score), &words)
}

pub fn how_sure(evaluation: &Evaluation) -> Answer {
    const QUESTION: &str = "How sure is that figure?";
    let groups = format!("{} (by {})", counted(evaluation.groups.len(), "group"), evaluation.grouping);
    match interval(&evaluation.recordings) {
        Some(interval) if evaluation.time_blocks => {
            let words = "This 95% interval counts blocks of one recording as separate evidence, so it says nothing \
                         of new recordings.";
            Answer::new(QUESTION, &interval, words).warning_if(true)
        }
        Some(interval) => {
            let words = format!(
                "The score on more groups like these should lie in this range, with 95% confidence. It rests on \
                 {groups}, since recordings within a group are not separate evidence."
            );
            Answer::new(QUESTION, &interval, &words)
        }
        None => {
            Answer::new(QUESTION, "Not known", &format!("An interval needs several groups, and there is {groups}."))
        }
    }
}

pub fn against_guessing(evaluation: &Evaluation) -> Answer {
    let guess = if evaluation.confusion.is_some() { "the commonest class" } else { "the mean" };
    standing(evaluation.standing, &format!("Always answering with {guess} scores {}. ", headline(&evaluation.baseline)))
}

/// `lead_in` comes before the verdict.
pub fn standing(standing: Standing, lead_in: &str) -> Answer {
    let (figure, verdict) = match standing {
        Standing::ClearlyBetter => ("Clearly better", "The model's whole interval beats guessing."),
        Standing::PerhapsBetter => {
            ("Perhaps better", "The model beats guessing, but on so few groups its lead may be luck.")
        }
        Standing::NoBetter => ("No better", "The model does not beat guessing, so do not rely on it."),
        Standing::Unproven => {
            ("Unproven", "The model beats guessing, but its lead may have another cause, as set out below.")
        }
    };
    Answer::new("How does it compare with guessing?", figure, &format!("{lead_in}{verdict}"))
        .warning_if(standing != Standing::ClearlyBetter)
}

/// What limits the score, then what was found in the data.
pub fn attention(evaluation: &Evaluation, notices: &[String]) -> Vec<String> {
    let mut items = evaluation.caveats.clone();
    if evaluation.groups.len() < ENOUGH_GROUPS && !evaluation.time_blocks {
        let groups = counted(evaluation.groups.len(), "group");
        items.push(format!(
            "The score rests on only {groups}. More groups would make it surer than longer recordings would"
        ));
    }
    if let Some(confusion) = &evaluation.confusion {
        let rates = super::results::class_rates(confusion).into_iter().filter(|(_, rate)| *rate <= 0.5);
        let weak: Vec<String> =
            rates.map(|(class, rate)| format!("{} ({})", clip(&confusion.classes[class], 80), percent(rate))).collect();
        if !weak.is_empty() {
            let (named, rest) = weak.split_at(weak.len().min(MOST_NAMED));
            let more = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
            items.push(format!("It is right no more than half the time on {}{more}", named.join(", ")));
        }
    }
    // A data set lists its findings after its assumptions, and they matter more.
    items.extend(notices.iter().rev().map(|notice| format!("Note: {notice}")));
    if items.is_empty() {
        items.push("The checks on the data found nothing".to_owned());
    }
    listed(&items)
}
