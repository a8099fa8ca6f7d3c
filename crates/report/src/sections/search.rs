//! How the settings were chosen, and what more data would bring.

use std::cmp::Reverse;

use loadsift::insight::{SizeCurve, SizePoint};
use loadsift::learn::Surface;
use loadsift::train::CandidateResult;
use loadsift::{About, Answers, rounded};

use crate::chart::style::{self, Key};
use crate::chart::{Axis, Mark, Panel, Plot, Row, extent};
use crate::page::{Block, Cell, HALF, Section, WIDE};
use crate::text::percent;

const MOST_TRIALS: usize = 12;
/// Along a longer axis of a surface, neighbouring values share a cell.
const MOST_CELLS: usize = 40;

pub fn section(trials: &[CandidateResult]) -> Option<Section> {
    let mut blocks = Vec::new();
    if trials.len() > 1 {
        let row = |CandidateResult { choice, loss, .. }: &CandidateResult| {
            let weight = if choice.weight > 0.0 { percent(choice.weight) } else { "-".to_owned() };
            let words = [&choice.features, &choice.stages].map(|words| Cell::paragraph(words));
            words.into_iter().chain([Cell::number(rounded(*loss)), Cell::number(weight)])
        };
        let caption = match trials.len() {
            ..=MOST_TRIALS => "Each pipeline tried, best first.".to_owned(),
            count => format!("The best {MOST_TRIALS} of {count} pipelines tried."),
        };
        let header = ["features", "learner", "loss", "weight"];
        blocks.push(Block::table(&caption, header, trials.iter().take(MOST_TRIALS).map(row)));
    }
    let searched = trials.iter().filter(|trial| trial.choice.weight > 0.0 && !trial.surface.axes.is_empty());
    blocks.extend(searched.max_by(|a, b| a.choice.weight.total_cmp(&b.choice.weight)).map(surface));
    if !blocks.is_empty() {
        blocks.insert(
            0,
            Block::text("These losses on inner folds chose the settings, so they are too kind to be scores."),
        );
    }
    Section::new("search", "The search for settings", blocks)
}

/// The loss over the one or two settings that had most values.
fn surface(trial: &CandidateResult) -> Block {
    let surface = &trial.surface;
    let mut axes: Vec<usize> = (0..surface.axes.len()).collect();
    axes.sort_by_key(|&axis| Reverse(surface.axes[axis].values.len()));
    let (across, up) = (Cells::along(surface, axes[0]), axes.get(1).map(|&axis| Cells::along(surface, axis)));
    let mut least = vec![vec![f64::NAN; across.names.len()]; up.as_ref().map_or(1, |up| up.names.len())];
    for (point, loss) in surface.losses.iter().enumerate() {
        let cell = &mut least[up.as_ref().map_or(0, |up| up.cell(point))][across.cell(point)];
        *cell = cell.min(loss.unwrap_or(f64::NAN));
    }
    let others =
        if axes.len() > 2 || across.merged > 1 { " Each is the least over the settings not shown." } else { "" };
    let choice = format!("The search chose {}.", trial.choice.stages);
    let x = Axis::names(across.label, &across.names);
    let Some(up) = up else {
        let marks = Mark::series((0..).map(f64::from).zip(least.remove(0)).collect(), &Key::new("", style::BLUE));
        let plot = Plot::of_panel(HALF, 200.0, Panel::new(x, Axis::linear("loss"), marks));
        return Block::figure(&format!("The loss at each setting.{others} {choice}"), &[], [plot]);
    };

    let (low, high) = extent(least.iter().flatten().copied()).unwrap_or_default();
    let (mut marks, mut best) = (Vec::new(), Vec::new());
    // Names run down from the top, so the rows are turned over to make the values rise.
    for (y, row) in (0..).map(f64::from).zip(least.iter().rev()) {
        for (x, &loss) in (0..).map(f64::from).zip(row).filter(|(_, loss)| !loss.is_nan()) {
            let colour = style::heat((loss - low) / (high - low));
            marks.push(Mark::Area { x: (x - 0.5, x + 0.5), y: (y - 0.5, y + 0.5), colour });
            best.extend((loss == low).then_some((x, y)));
        }
    }
    marks.push(Mark::Points { points: best, key: Key::new("", style::tint(style::INK, 0.0)) });
    let map = Panel::new(x, Axis::names(up.label, up.names.iter().rev()), marks);
    let width = if across.names.len() > 6 { WIDE } else { HALF };
    let (height, bar) = ((20.0 * up.names.len() as f64).clamp(150.0, 300.0), 120.0 / width);
    let row = Row { height, panels: vec![(1.0 - bar, map), (bar, Panel::colour_bar("loss", low, high))] };
    let caption = format!("The loss at each pair of settings, with dots where it is least.{others} {choice}");
    Block::figure(&caption, &[], [Plot::new(width, vec![row])])
}

/// One axis of a surface, cut into cells.
struct Cells<'a> {
    label: &'a str,
    /// The first value of each cell.
    names: Vec<String>,
    values: usize,
    stride: usize,
    merged: usize,
}

impl<'a> Cells<'a> {
    fn along(surface: &'a Surface, axis: usize) -> Self {
        let values = &surface.axes[axis].values;
        let merged = values.len().div_ceil(MOST_CELLS);
        Self {
            label: &surface.axes[axis].name,
            names: values.iter().step_by(merged).map(|value| rounded(*value)).collect(),
            values: values.len(),
            stride: surface.axes[axis + 1..].iter().map(|axis| axis.values.len()).product(),
            merged,
        }
    }

    fn cell(&self, point: usize) -> usize {
        point / self.stride % self.values / self.merged
    }
}

pub fn sizes(curve: &SizeCurve, about: &About) -> Option<Section> {
    let keys = [Key::nth(0, "held-out groups"), Key::nth(1, "windows trained on")];
    let series = |error: fn(&SizePoint) -> f64, key| {
        Mark::series(curve.points.iter().map(|point| (point.windows, error(point))).collect(), key)
    };
    let marks = [series(|point| point.trained_on, &keys[1]), series(|point| point.held_out, &keys[0])];
    let y = match about.answers {
        Answers::Numbers => Axis::linear("RMSE by window").including([0.0]),
        Answers::Classes(_) => Axis::percent("windows wrong").including([0.0, 0.05]),
    };
    let panel = Panel::new(Axis::linear("windows in training").including([0.0]), y, marks.concat());
    let caption = format!(
        "The error of the model's main pipeline when it is trained on fewer groups, from {} windows in all. If the \
         held-out error is still falling at the right, more recordings should help. The settings were chosen on all the \
         data, so read this as a trend and not as a score.",
        curve.windows
    );
    let figure = Block::figure(&caption, &keys, [Plot::of_panel(HALF, 200.0, panel)]);
    Section::new("sizes", "Would more data help?", [figure])
}
