//! A score, its baseline and its confusion matrix.

use loadsift::evaluation::{Confusion, Score};
use loadsift::{About, Evaluation, Standing};

use super::{counted, interval, table};

/// Above this width, a confusion matrix numbers its columns instead of naming them.
const WIDEST_HEADER: usize = 72;

pub fn evaluation(evaluation: &Evaluation) -> String {
    let groups = counted(evaluation.groups.len(), "group");
    let title = match evaluation.folds {
        Some(folds) if evaluation.time_blocks => format!("Score on held-out blocks of time ({folds} nested folds)"),
        Some(folds) => {
            format!("Score on held-out groups ({folds} nested folds of {groups}, by {})", evaluation.grouping)
        }
        None => format!("Score on {groups}, by {}", evaluation.grouping),
    };
    let constant = if evaluation.confusion.is_some() { "baseline (commonest class)" } else { "baseline (the mean)" };
    let row = |name: &str, score: &Score| {
        [
            name.to_owned(),
            score.format(score.value()),
            interval(score).unwrap_or_else(|| "-".to_owned()),
            score.count().to_string(),
        ]
    };
    let rows = [
        row("recordings", &evaluation.recordings),
        row("windows", &evaluation.windows),
        row(constant, &evaluation.baseline),
    ];
    let rows =
        rows.into_iter().chain(evaluation.window_baseline_if_other().map(|score| row("baseline by window", score)));
    let rows = rows.chain(evaluation.datasets.iter().map(|one| row(&format!("only {}", one.dataset), &one.score)));
    let mut parts =
        vec![format!("{title}\n{}", table(&["", evaluation.recordings.measure(), "95% interval", "count"], rows))];
    parts.push(standing(evaluation.standing, &evaluation.caveats));
    if let Some(unfamiliar) = evaluation.unfamiliar {
        parts.push(format!("Unfamiliar: {unfamiliar} of {}", counted(evaluation.cases.len(), "recording")));
    }
    parts.extend(evaluation.confusion.as_ref().map(confusion));
    if let Some(balanced) = evaluation.recordings.balanced_if_other() {
        parts.push(format!("Balanced accuracy, in which each class counts alike: {}", super::percent(balanced)));
    }
    if let Score::Numbers(score) = &evaluation.recordings {
        parts.push(table(
            &[],
            loadsift_report::measures(score).into_iter().map(|(name, value)| [name.to_owned(), value]),
        ));
    }
    parts.join("\n\n")
}

/// The score that a model carries with it, if it has one.
pub fn stored_score(about: &About) -> Option<String> {
    let score = about.score.as_ref()?;
    let standing = about.standing.map(|own| format!("\n{}", standing(own, &about.caveats))).unwrap_or_default();
    Some(format!("Its {} when it was trained: {score}{standing}", score.measure()))
}

fn standing(standing: Standing, caveats: &[String]) -> String {
    caveats.iter().fold(format!("Against guessing: {standing}"), |text, caveat| format!("{text}\n- {caveat}"))
}

fn confusion(Confusion { classes, counts }: &Confusion) -> String {
    let numbered = classes.iter().map(|class| class.chars().count() + 2).sum::<usize>() > WIDEST_HEADER;
    let heads: Vec<String> =
        if numbered { (1..=classes.len()).map(|n| n.to_string()).collect() } else { classes.clone() };
    let header: Vec<&str> = [""].into_iter().chain(heads.iter().map(String::as_str)).chain(["right"]).collect();
    let row = |(at, counts): (usize, &Vec<usize>)| {
        let name = if numbered { format!("{:>2} {}", at + 1, classes[at]) } else { classes[at].clone() };
        let total: usize = counts.iter().sum();
        let rate = if total == 0 { "-".to_owned() } else { super::percent(counts[at] as f64 / total as f64) };
        let cells = counts.iter().map(|&count| if count == 0 { ".".to_owned() } else { count.to_string() });
        [name].into_iter().chain(cells).chain([rate]).collect::<Vec<_>>()
    };
    format!(
        "Recordings by true class (rows) and predicted class (columns)\n{}",
        table(&header, counts.iter().enumerate().map(row))
    )
}
