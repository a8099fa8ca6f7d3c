//! How the score changes with the circumstances: by the manifest's other columns, and at another speed or gain.

use loadsift::Evaluation;
use loadsift::evaluation::{ColumnScores, Robustness, ValueScore};

use super::summary::badness;
use crate::chart::Plot;
use crate::page::{Block, Cell, HALF, Section};
use crate::plots::{bars, score_axis};

const MOST_COLUMNS: usize = 12;
const MOST_VALUES: usize = 12;

pub fn columns(evaluation: &Evaluation) -> Option<Section> {
    let (score, all) = (&evaluation.recordings, evaluation.columns.len());
    let plot = |ColumnScores { column, values }: &ColumnScores| {
        let (mut shown, mut note): (Vec<&ValueScore>, _) = (values.iter().collect(), String::new());
        if shown.len() > MOST_VALUES {
            shown.sort_by(|a, b| badness(score, b.score).total_cmp(&badness(score, a.score)));
            shown.truncate(MOST_VALUES);
            note = format!("the worst {MOST_VALUES} of {}", values.len());
        }
        let label = |one: &ValueScore| format!("{} ({})", score.format(one.score), one.count);
        let panel = bars(shown.into_iter().map(|one| (&*one.value, one.score, label(one))), score_axis(score));
        Plot::of_list(HALF, panel.titled(column).noting(note))
    };
    let some = if all > MOST_COLUMNS {
        format!(" Only {MOST_COLUMNS} of the {all} columns are shown.")
    } else {
        String::new()
    };
    let caption = format!("The {} at each value, with the number of recordings in brackets.{some}", score.measure());
    let figure =
        (all > 0).then(|| Block::figure(&caption, &[], evaluation.columns.iter().take(MOST_COLUMNS).map(plot)));
    Section::new("columns", "The score by the manifest's other columns", figure)
}

pub fn robustness(evaluation: &Evaluation) -> Option<Section> {
    let (score, first) = (&evaluation.windows, evaluation.robustness.first()?);
    let row = |trial: &Robustness| {
        let verdict = if trial.falls_apart { "falls apart" } else { "" };
        [Cell::text(&trial.change), Cell::number(score.format(trial.after)), Cell::text(verdict)]
    };
    let unchanged = [Cell::text("as recorded"), Cell::number(score.format(first.before)), Cell::text("")];
    let caption = format!(
        "{} held-out windows, played slightly faster or slower, or scaled. So few show a collapse, but not a small loss.",
        first.windows
    );
    let rows = [unchanged].into_iter().chain(evaluation.robustness.iter().map(row));
    Section::new(
        "robustness",
        "At another speed or gain",
        [Block::table(&caption, ["signal", score.measure(), ""], rows)],
    )
}
