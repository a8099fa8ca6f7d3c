//! The leaderboard, and a study's further tables.

use loadsift::compare::{self, ChartKind, Comparison, NumberStyle, RecipeScore, StudyTable, TableRow};

use super::summary::{self, badness, clearly_beats, headline};
use crate::chart::style::{self, Key};
use crate::chart::{Axis, Mark, Panel, Plot};
use crate::page::{Answer, Block, Cell, Section, WIDE};
use crate::plots::score_axis;

const MOST_ROWS: usize = 40;
const MOST_COLUMNS: usize = 20;
const MOST_SERIES: usize = 28;
const HEIGHT: f64 = 260.0;

/// The rows, best first.
pub fn ranked(comparison: &Comparison) -> Vec<&RecipeScore> {
    let loss = |row: &RecipeScore| badness(&row.evaluation.recordings, row.evaluation.recordings.value());
    let mut rows: Vec<&RecipeScore> = comparison.rows.iter().collect();
    rows.sort_by(|a, b| loss(a).total_cmp(&loss(b)));
    rows
}

pub fn winner(best: &RecipeScore, others: &[&RecipeScore]) -> Answer {
    let score = &best.evaluation.recordings;
    let rivals = match others.iter().filter(|row| !clearly_beats(score, &row.evaluation.recordings)).count() {
        _ if others.is_empty() => String::new(),
        0 => " No other lies within its interval.".to_owned(),
        close => format!(" The scores of {close} of the {} others lie within its interval.", others.len()),
    };
    let words = format!("{} came first.{rivals}", best.recipe);
    Answer::new("Which does best on held-out data?", &headline(score), &words)
}

pub fn leaderboard(ranked: &[&RecipeScore]) -> Option<Section> {
    let (first, shown) = (&ranked.first()?.evaluation, &ranked[..ranked.len().min(MOST_ROWS)]);
    let mut marks = vec![Mark::upright(first.baseline.value())];
    for (y, row) in (0..).map(f64::from).zip(shown) {
        let score = &row.evaluation.recordings;
        let whisker =
            |ends: [f64; 2]| Mark::Line { points: ends.map(|x| (x, y)).into(), colour: style::BLUE, width: 1.5 };
        marks.extend(score.interval().map(whisker));
        marks.push(Mark::Points { points: vec![(score.value(), y)], key: Key::new("", style::BLUE) });
    }
    let names = Axis::names("", shown.iter().map(|row| &row.recipe));
    let plot = Plot::of_list(WIDE, Panel::new(score_axis(&first.recordings), names, marks));
    let which = if shown.len() < ranked.len() { format!("The best {MOST_ROWS} scores") } else { "Scores".to_owned() };
    let caption = format!("{which} on the same held-out groups, with 95% intervals. The dashed line is guessing.");

    let cells = |row: &&RecipeScore| {
        let score = &row.evaluation.recordings;
        let numbers = [
            score.format(score.value()),
            summary::interval(score).unwrap_or_else(|| "-".to_owned()),
            score.format(row.evaluation.windows.value()),
            score.format(row.training_score),
            NumberStyle::Seconds.format(Some(row.train_seconds)),
            NumberStyle::Seconds.format(Some(row.predict_seconds)),
        ];
        [Cell::text(&row.recipe)].into_iter().chain(numbers.map(Cell::number))
    };
    let measure = first.recordings.measure();
    let header = ["recipe", measure, "95% interval", "by window", "on training data", "train (s)", "predict (s)"];
    let blocks = [Block::figure(&caption, &[], [plot]), Block::table(compare::TIMES, header, shown.iter().map(cells))];
    Section::new("leaderboard", "The leaderboard", blocks)
}

pub fn further(table: &StudyTable) -> Option<Section> {
    let (rows, columns) = (&table.rows[..table.rows.len().min(MOST_ROWS)], table.columns.len().min(MOST_COLUMNS));
    let cells = |line: &TableRow| {
        let values = table.columns[..columns].iter().zip(&line.values);
        let values = values.map(|(column, value)| Cell::number(column.unit.format(*value)));
        [Cell::text(&line.name)].into_iter().chain(values).collect::<Vec<_>>()
    };
    let header = [&table.corner].into_iter().chain(table.columns[..columns].iter().map(|column| &column.name));
    let is_cut = rows.len() < table.rows.len() || columns < table.columns.len();
    let caption = if is_cut { "The start of the table." } else { "" };
    let numbers = Block::table(caption, header, rows.iter().chain(&table.footer).map(cells));
    let note = (!table.note.is_empty()).then(|| Block::text(&table.note));
    let blocks = note.into_iter().chain(chart(table, rows, columns)).chain([numbers]);
    Section::new(&format!("study-{}", table.id), &table.title, blocks)
}

/// Draws the columns that have the unit of the first.
fn chart(table: &StudyTable, rows: &[TableRow], columns: usize) -> Option<Block> {
    let unit = table.columns.first()?.unit;
    let columns: Vec<usize> = (0..columns).filter(|&column| table.columns[column].unit == unit).collect();
    let headings: Vec<&String> = columns.iter().map(|&column| &table.columns[column].name).collect();
    let row_names: Vec<&String> = rows.iter().map(|line| &line.name).collect();
    let series = if table.chart == ChartKind::Profiles { &row_names } else { &headings };
    let mut keys: Vec<Key> = series.iter().take(MOST_SERIES).enumerate().map(|(at, name)| Key::nth(at, name)).collect();
    let label = if let [only] = &keys[..] { &only.name } else { quantity(&table.title) };
    let values = if unit == NumberStyle::Share { Axis::percent(label) } else { Axis::linear(label) };
    let mut marks = Vec::new();
    let (x, y, height) = match table.chart {
        ChartKind::None => return None,
        ChartKind::Lines => {
            for (&column, key) in columns.iter().zip(&keys) {
                let point = |line: &TableRow| Some((line.name.parse().ok()?, line.values[column]?));
                marks.extend(Mark::series(rows.iter().filter_map(point).collect(), key));
            }
            (Axis::linear(&table.corner), values, HEIGHT)
        }
        ChartKind::Profiles => {
            for (line, key) in rows.iter().zip(&keys) {
                let values = columns.iter().map(|&column| line.values[column].unwrap_or(f64::NAN));
                marks.extend(Mark::series((0..).map(f64::from).zip(values).collect(), key));
            }
            (Axis::names("", headings), values, HEIGHT)
        }
        ChartKind::Bars => {
            keys = keys.iter().map(|key| Key::area(&key.name, key.colour)).collect();
            let thickness = 0.76 / keys.len() as f64;
            for (middle, line) in (0..).map(f64::from).zip(rows) {
                for ((at, &column), key) in (0..).map(f64::from).zip(&columns).zip(&keys) {
                    let top = middle - 0.38 + at * thickness;
                    let bar = |end| Mark::Area { x: (0.0, end), y: (top, top + thickness), colour: key.colour };
                    marks.extend(line.values[column].map(bar));
                }
            }
            (values, Axis::names("", row_names), (rows.len() * (12 + 8 * keys.len())).min(900) as f64)
        }
    };
    let legend = if keys.len() > 1 { &keys[..] } else { &[] };
    Some(Block::figure("", legend, [Plot::of_panel(WIDE, height, Panel::new(x, y, marks))]))
}

/// What a table's title says is measured: `RMSE` in `Error by size: RMSE`, or `Entropy` in `Entropy by level`.
fn quantity(title: &str) -> &str {
    let named = title.rsplit(": ").next().unwrap_or(title);
    [", ", " by ", " before "].into_iter().fold(named, |text, end| text.split(end).next().unwrap_or(text))
}
