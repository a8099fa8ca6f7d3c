//! Where the answers were right and wrong.

use std::cmp::Reverse;

use loadsift::evaluation::{Case, Confusion, GroupScore, NumberScore, Score};
use loadsift::{Answer, Evaluation, rounded};

use super::summary::badness;
use crate::chart::style::{self, Key};
use crate::chart::{Axis, Mark, Panel, Plot, extent};
use crate::page::{Block, Cell, HALF, Section, WIDE};
use crate::plots::{bars, score_axis};
use crate::text::{counted, percent, width};

/// A larger confusion matrix gives way to lists of the worst classes and the commonest mistakes.
const MOST_CLASSES: usize = 20;
/// The most rows in a list of the worst.
const WORST: usize = 12;
const MOST_GROUPS: usize = 24;
const MOST_POINTS: usize = 1500;

/// The confusion matrix, or predicted against measured.
pub fn answers(evaluation: &Evaluation, target: &str) -> Option<Section> {
    if let Score::Numbers(score) = &evaluation.recordings {
        let measures = measures(score);
        let values = measures.iter().map(|(_, value)| Cell::number(value));
        let table = Block::table("", measures.iter().map(|(name, _)| name), [values]);
        return Section::new("errors", "Predicted against measured", [scatter(evaluation, target), table]);
    }
    let confusion = evaluation.confusion.as_ref()?;
    let by_window = evaluation.window_confusion.iter().filter(|_| evaluation.windows.count() > evaluation.cases.len());
    let matrices =
        [(confusion, "Recordings")].into_iter().chain(by_window.map(|confusion| (confusion, "Single windows")));
    let blocks =
        if confusion.classes.len() <= MOST_CLASSES { matrices.map(matrix).collect() } else { mistakes(confusion) };
    Section::new("confusion", "Which classes it confuses", blocks)
}

/// Each class that was tested, with the share of its recordings that were right, worst first.
pub fn class_rates(confusion: &Confusion) -> Vec<(usize, f64)> {
    let rate =
        |(class, counts): (usize, &Vec<usize>)| (class, counts[class] as f64 / counts.iter().sum::<usize>() as f64);
    let mut rates: Vec<_> = confusion.counts.iter().enumerate().map(rate).filter(|(_, rate)| !rate.is_nan()).collect();
    rates.sort_by(|a, b| a.1.total_cmp(&b.1));
    rates
}

fn matrix((Confusion { classes, counts }, counted): (&Confusion, &str)) -> Block {
    let is_numbered = classes.iter().map(|class| width(class) + 20.0).sum::<f64>() > 0.7 * WIDE;
    let heads =
        classes.iter().zip(1..).map(|(class, number)| if is_numbered { number.to_string() } else { class.clone() });
    let header = ["true class".to_owned()].into_iter().chain(heads).chain(["right".to_owned()]);
    let row = |(class, counts): (usize, &Vec<usize>)| {
        let total = counts.iter().sum::<usize>() as f64;
        let cell = |(predicted, &count): (usize, &usize)| {
            let colour = if predicted == class { style::BLUE } else { style::RED };
            let shade = style::css(style::tint(colour, 0.12 + 0.38 * count as f64 / total));
            if count == 0 { Cell::number("·") } else { Cell { shade: Some(shade), ..Cell::number(count) } }
        };
        let name = if is_numbered { format!("{}. {}", class + 1, classes[class]) } else { classes[class].clone() };
        let rate = if total == 0.0 { "-".to_owned() } else { percent(counts[class] as f64 / total) };
        let cells = counts.iter().enumerate().map(cell);
        [Cell::text(name)].into_iter().chain(cells).chain([Cell::number(rate)]).collect::<Vec<_>>()
    };
    let caption =
        format!("{counted} by true class (rows) and predicted class (columns). Blue is right and orange is wrong.");
    Block::table(&caption, header, counts.iter().enumerate().map(row))
}

fn mistakes(confusion @ Confusion { classes, counts }: &Confusion) -> Vec<Block> {
    let pairs = (0..classes.len()).flat_map(|truth| (0..classes.len()).map(move |guess| (truth, guess)));
    let mut mistakes: Vec<_> = pairs.filter(|&(truth, guess)| truth != guess && counts[truth][guess] > 0).collect();
    if mistakes.is_empty() {
        return vec![Block::text(&format!("None of the {} classes was taken for another.", classes.len()))];
    }
    mistakes.sort_by_key(|&(truth, guess)| Reverse(counts[truth][guess]));
    let mistake = |&(truth, guess): &(usize, usize)| {
        [Cell::text(&classes[truth]), Cell::text(&classes[guess]), Cell::number(counts[truth][guess])]
    };
    let worst =
        class_rates(confusion).into_iter().take(WORST).map(|(class, rate)| (&*classes[class], rate, percent(rate)));
    let panel = bars(worst, Axis::percent("recordings right").spanning(0.0, 1.0));
    let header = ["true class", "taken for", "recordings"];
    vec![
        Block::figure(&format!("The weakest of the {} classes.", classes.len()), &[], [Plot::of_list(HALF, panel)]),
        Block::table("The commonest mistakes.", header, mistakes.iter().take(WORST).map(mistake)),
    ]
}

/// Measured and predicted.
fn numbers(case: &Case) -> (f64, f64) {
    case.truth.number().zip(case.prediction.number()).unwrap_or_default()
}

/// The wrong cases for classes, and all of them from the largest error down for numbers.
fn worst_cases(evaluation: &Evaluation) -> Vec<&Case> {
    let is_listed = |case: &&Case| evaluation.confusion.is_none() || case.truth != case.prediction;
    let mut cases: Vec<&Case> = evaluation.cases.iter().filter(is_listed).collect();
    let error = |case: &Case| (numbers(case).1 - numbers(case).0).abs();
    cases.sort_by(|a, b| error(b).total_cmp(&error(a)));
    cases
}

fn scatter(evaluation: &Evaluation, target: &str) -> Block {
    let step = evaluation.cases.len().div_ceil(MOST_POINTS).max(1);
    let points: Vec<(f64, f64)> = worst_cases(evaluation).into_iter().step_by(step).map(numbers).collect();
    let residuals = points.iter().map(|(measured, predicted)| (*measured, predicted - measured)).collect();
    let (low, high) =
        extent(points.iter().flat_map(|&(measured, predicted)| [measured, predicted])).unwrap_or_default();
    let plot = |y: &str, exact: Mark, points| {
        let marks = [exact, Mark::Points { points, key: Key::new("", style::BLUE) }];
        Plot::of_panel(HALF, 280.0, Panel::new(Axis::linear(&format!("measured {target}")), Axis::linear(y), marks))
    };
    let plots = [
        plot(&format!("predicted {target}"), Mark::Dashes { from: (low, low), to: (high, high) }, points),
        plot("predicted − measured", Mark::level(0.0), residuals),
    ];
    let each = if step == 1 { "each recording".to_owned() } else { format!("one recording in {step}, and the worst") };
    Block::figure(&format!("A point for {each}. Exact answers would lie on the dashed line."), &[], plots)
}

/// Each measure of an error in numbers that has a meaning here, by name.
pub fn measures(score: &NumberScore) -> Vec<(&'static str, String)> {
    let relative = |share: f64| format!("{:.2}%", 100.0 * share);
    let measures = [
        ("mean absolute error", Some(rounded(score.mae))),
        ("mean relative error", score.mean_relative_error.map(relative)),
        ("relative RMSE", score.relative_rmse.map(relative)),
        ("Pearson's r", score.r.map(rounded)),
        ("R²", score.r2.map(rounded)),
    ];
    measures.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
}

/// The score of each group, and the worst recordings.
pub fn groups(evaluation: &Evaluation) -> Option<Section> {
    let (worst, all) = (worst_cases(evaluation), evaluation.cases.len());
    if worst.is_empty() {
        let words = format!("Every recording was right, in {}.", counted(evaluation.groups.len(), "group"));
        return Section::new("groups", "Where it goes wrong", [Block::text(&words)]);
    }
    let caption = match &evaluation.confusion {
        Some(_) if worst.len() <= WORST => "The recordings that it got wrong.".to_owned(),
        Some(_) => format!("The first {WORST} of the {} recordings that it got wrong.", worst.len()),
        None => "The recordings with the largest errors.".to_owned(),
    };
    let row = |case: &&Case| {
        let answer = |answer: &Answer| Cell { is_number: answer.number().is_some(), ..Cell::text(answer) };
        [Cell::text(&case.name), Cell::text(&case.group), answer(&case.truth), answer(&case.prediction)]
    };
    let table = Block::table(&caption, ["recording", "group", "true", "predicted"], worst.iter().take(WORST).map(row));
    // Groups of one recording would only repeat the table.
    let by_group = (2..all).contains(&evaluation.groups.len()).then(|| group_scores(evaluation));
    Section::new("groups", "Where it goes wrong", by_group.into_iter().chain([table]))
}

fn group_scores(evaluation: &Evaluation) -> Block {
    let score = &evaluation.recordings;
    let mut groups: Vec<&GroupScore> = evaluation.groups.iter().collect();
    groups.sort_by(|a, b| badness(score, b.score).total_cmp(&badness(score, a.score)));
    let label = |group: &GroupScore| match score {
        Score::Classes(_) => format!("{} of {}", (group.score * group.count as f64).round(), group.count),
        Score::Numbers(_) => rounded(group.score),
    };
    let panel =
        bars(groups.iter().take(MOST_GROUPS).map(|one| (&*one.group, one.score, label(one))), score_axis(score));
    let shown = match groups.len() {
        ..=MOST_GROUPS => "Each group, worst first".to_owned(),
        count => format!("The worst {MOST_GROUPS} of {count} groups"),
    };
    Block::figure(&format!("{shown}."), &[], [Plot::of_list(HALF, panel)])
}
