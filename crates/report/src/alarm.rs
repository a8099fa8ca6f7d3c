//! The report on an alarm: its figures, and its score through time against its limit.

use loadsift::alarm::{AlarmEvaluation, Trend};
use loadsift::{About, rounded};

use crate::chart::style::{self, Key};
use crate::chart::{Axis, Mark, Panel, Plot};
use crate::page::{Answer, Block, Cell, Page, Section, WIDE, listed};
use crate::text::counted;

/// Past this many windows, neighbours are drawn as the highest of them.
const MOST_POINTS: usize = 3000;
const MOST_SUSPECTS: usize = 20;
/// Scores are drawn within these.
const SHOWN: (f64, f64) = (0.01, 1e6);

/// The page of an alarm that has been scored.
pub fn page(about: &About, evaluation: &AlarmEvaluation, notices: &[String]) -> Page {
    let subtitle = format!("Recipe {}, trained on {}", about.recipe, counted(about.recordings, "healthy recording"));
    let title = format!("An alarm on {}", about.channels.join(", "));
    let mut page = Page::new(&title, &subtitle, about.simulated || evaluation.simulated);
    let percent = |share: f64| format!("{:.1}%", 100.0 * share);
    let answer = |(heading, words): (&'static str, String)| {
        let figure = match heading {
            "False alarms" => evaluation.false_alarms.map(|rate| percent(rate.share)),
            "Caught" => evaluation.caught.map(|rate| percent(rate.share)),
            "AUC" => evaluation.auc.map(|auc| format!("{auc:.3}")),
            _ => Some(counted(evaluation.delays.len(), "fault")),
        };
        Answer::new(heading, &figure.unwrap_or_default(), &words)
    };
    page.answers = evaluation.lines().into_iter().map(answer).collect();
    page.attention = listed(evaluation.caveats.iter().chain(notices));
    page.sections.extend([trend(evaluation), suspects(evaluation)].into_iter().flatten());
    page
}

/// What a saved alarm knows of its false alarms.
pub fn stored_answer(about: &About) -> Option<Answer> {
    let alarm = about.alarm.as_ref()?;
    let percent = |share: f64| format!("{}%", rounded(100.0 * share));
    let words =
        format!("Of held-out healthy windows in training. The limit is set for {}.", percent(alarm.false_alarms));
    Some(Answer::new("False alarms", &percent(alarm.held_out_false_alarms?), &words))
}

fn trend(evaluation: &AlarmEvaluation) -> Option<Section> {
    let mut files: Vec<&str> = Vec::new();
    let mut by_file = std::collections::HashMap::<&str, Vec<&Trend>>::new();
    for trend in &evaluation.trends {
        by_file
            .entry(&trend.file)
            .or_insert_with(|| {
                files.push(&trend.file);
                Vec::new()
            })
            .push(trend);
    }
    // One file keeps its own clock. Several have none in common, so their windows are counted.
    let (mut points, is_timed) = (Vec::new(), files.len() == 1);
    for file in files {
        let windows = by_file[file]
            .iter()
            .flat_map(|one| one.times.iter().zip(&one.scores).map(|(&time, &score)| (time, score, one.is_faulty)));
        let mut windows: Vec<_> = windows.collect();
        windows.sort_by(|a, b| a.0.total_cmp(&b.0));
        points.extend(windows);
    }
    if !is_timed {
        (1..).zip(&mut points).for_each(|(number, point)| point.0 = f64::from(number));
    }

    let keys = [Key::new("healthy", style::BLUE), Key { colour: style::RED, ..Key::nth(1, "faulty") }];
    let (mut marks, mut legend) = (vec![Mark::level(1.0)], Vec::new());
    for (key, is_faulty) in keys.into_iter().zip([false, true]) {
        let highest = |run: &[(f64, f64, bool)]| {
            let own = run.iter().filter(|point| point.2 == is_faulty);
            own.max_by(|a, b| a.1.total_cmp(&b.1)).map(|point| (point.0, point.1.clamp(SHOWN.0, SHOWN.1)))
        };
        let own: Vec<_> = points.chunks(points.len().div_ceil(MOST_POINTS).max(1)).filter_map(highest).collect();
        legend.extend((!own.is_empty()).then(|| key.clone()));
        marks.push(Mark::Points { points: own, key });
    }
    let x = Axis::linear(if is_timed { "time (s)" } else { "window, file after file" });
    let plot = Plot::of_panel(WIDE, 260.0, Panel::new(x, Axis::logarithmic("score").including([0.5, 2.0]), marks));
    let caption = "Each window's score. The dashed line is the limit. No window was scored by an alarm that learnt from it, \
                   unless a note above says so.";
    Section::new("trend", "The score through time", [Block::figure(caption, &legend, [plot])])
}

fn suspects(evaluation: &AlarmEvaluation) -> Option<Section> {
    let mut worst: Vec<_> = evaluation.suspects.iter().collect();
    worst.sort_by(|a, b| b.score.total_cmp(&a.score));
    let rows = worst.iter().take(MOST_SUSPECTS);
    let rows =
        rows.map(|one| [Cell::text(&one.name), Cell::number(rounded(one.time)), Cell::number(rounded(one.score))]);
    let caption =
        "Windows that were given as healthy, but were too far from the rest to learn from. The worst come first.";
    let table = (!worst.is_empty()).then(|| Block::table(caption, ["recording", "time (s)", "score"], rows));
    Section::new("suspects", "Suspects", table)
}
