//! The plots that can be saved on their own, and the panels that reports share with them.

mod bands;
mod decomposition;
mod model;
mod signals;
mod timeline;

use loadsift::evaluation::Score;
use loadsift::insight::Kinds;

pub use self::decomposition::{Packet, part_name};
pub use self::model::{Judged, reliance_panels, signal_parts};
pub use self::signals::{Signal, along, overlaid_spectra, sample_panels};
pub use self::timeline::Timeline;
use crate::chart::style::{self, Key};
use crate::chart::{Axis, Mark, Panel};

/// How each kind looks, the same in every plot. Ranges of a number brighten as they rise.
pub fn keys(kinds: &Kinds) -> Vec<Key> {
    let key = |(at, name): (usize, &String)| {
        let key = Key::nth(at, name);
        if kinds.are_ranges { Key { colour: style::heat(at as f64 / kinds.names.len() as f64), ..key } } else { key }
    };
    kinds.names.iter().enumerate().map(key).collect()
}

/// An axis for values of the measure of `score`.
pub fn score_axis(score: &Score) -> Axis {
    match score {
        Score::Classes(_) => Axis::percent("recordings right").spanning(0.0, 1.0),
        Score::Numbers(_) => Axis::linear("RMSE").including([0.0]),
    }
}

/// A level bar for each name and value, with a label at its end.
pub fn bars<'a>(items: impl Iterator<Item = (&'a str, f64, String)>, axis: Axis) -> Panel {
    let (mut names, mut marks) = (Vec::new(), Vec::new());
    for (row, (name, value, text)) in (0..).map(f64::from).zip(items) {
        names.push(name);
        marks.push(Mark::Area { x: (0.0, value), y: (row - 0.38, row + 0.38), colour: style::tint(style::BLUE, 0.4) });
        marks.push(Mark::Label { at: (value, row), text });
    }
    Panel::new(axis, Axis::names("", names), marks)
}
