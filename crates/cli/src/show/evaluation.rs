//! A score, its baseline and its confusion matrix.

use loadsift::evaluation::{Confusion, NumberScore, Score};
use loadsift::{Evaluation, rounded};

use super::{counted, table};

/// Above this width, a confusion matrix numbers its columns instead of naming them.
const WIDEST_HEADER: usize = 72;

pub fn evaluation(evaluation: &Evaluation) -> String {
    let groups = counted(evaluation.groups.len(), "group");
    let title = match evaluation.folds {
        Some(folds) => {
            format!("Score on held-out groups ({folds} nested folds of {groups}, by {})", evaluation.grouping)
        }
        None => format!("Score on {groups}, by {}", evaluation.grouping),
    };
    let constant = if evaluation.confusion.is_some() { "baseline (commonest class)" } else { "baseline (the mean)" };
    let row = |name: &str, score: &Score| {
        let interval = score.interval().map(|[low, high]| format!("{} to {}", score.format(low), score.format(high)));
        [
            name.to_owned(),
            score.format(score.value()),
            interval.unwrap_or_else(|| "-".to_owned()),
            score.count().to_string(),
        ]
    };
    let rows = [
        row("recordings", &evaluation.recordings),
        row("windows", &evaluation.windows),
        row(constant, &evaluation.baseline),
    ];
    let mut parts =
        vec![format!("{title}\n{}", table(&["", evaluation.recordings.measure(), "95% interval", "count"], rows))];
    parts.extend(evaluation.confusion.as_ref().map(confusion));
    if let Score::Numbers(score) = &evaluation.recordings {
        parts.push(error_measures(score));
    }
    parts.extend(evaluation.caveats.iter().cloned());
    parts.join("\n\n")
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

fn error_measures(score: &NumberScore) -> String {
    let plain = |value: Option<f64>| value.map_or("-".to_owned(), rounded);
    let relative = |value: Option<f64>| value.map_or("-".to_owned(), |share| format!("{:.2}%", 100.0 * share));
    let rows = [
        ["mean absolute error".to_owned(), rounded(score.mae)],
        ["mean relative error".to_owned(), relative(score.mean_relative_error)],
        ["relative RMSE".to_owned(), relative(score.relative_rmse)],
        ["Pearson's r".to_owned(), plain(score.r)],
        ["R²".to_owned(), plain(score.r2)],
    ];
    table(&[], rows)
}
