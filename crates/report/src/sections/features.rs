//! What tells the classes apart.

use loadsift::insight::{Embedding, Feature, Features, Kinds, Map};

use super::{kind_noun, left_out};
use crate::chart::style::{self, Key};
use crate::chart::{Axis, Mark, Panel, Plot};
use crate::page::{Block, HALF, Section, THIRD, WIDE};
use crate::plots::keys;
use crate::text::percent;

pub fn section(features: &Features, kinds: &Kinds, target: &str) -> Option<Section> {
    let mut blocks = Vec::new();
    if !features.telling.is_empty() {
        let caption = if kinds.are_ranges {
            format!("The recipe's features that follow {target} most closely, with a point for each window.")
        } else {
            format!(
                "The recipe's features that differ most between classes. A box holds half of a class's windows, and its \
                 line nine in ten. Separation is the share of the variance that lies between classes.{}",
                left_out(kinds)
            )
        };
        let plot = |feature: &Feature| {
            if kinds.are_ranges { against_target(feature, &features.targets, target) } else { boxes(feature, kinds) }
        };
        blocks.push(Block::figure(&caption, &[], features.telling.iter().map(plot)));
    }
    if !features.mode_energies.is_empty() {
        let caption = format!("The mean share of the energy in each mode, for each {}.", kind_noun(kinds, target));
        blocks.push(Block::figure(&caption, &keys(kinds), [mode_energies(&features.mode_energies, kinds)]));
    }
    Section::new("features", "The features that matter", blocks)
}

fn boxes(feature: &Feature, kinds: &Kinds) -> Plot {
    let mut marks = Vec::new();
    for ((row, spread), key) in (0..).map(f64::from).zip(&feature.by_kind).zip(keys(kinds)) {
        let Some([least, low, middle, high, most]) = spread.as_ref().map(|spread| spread.percentiles) else { continue };
        marks.extend([
            Mark::Line { points: vec![(least, row), (most, row)], colour: key.colour, width: 1.25 },
            Mark::Area { x: (low, high), y: (row - 0.3, row + 0.3), colour: style::tint(key.colour, 0.55) },
            Mark::Line { points: vec![(middle, row - 0.3), (middle, row + 0.3)], colour: key.colour, width: 2.5 },
        ]);
    }
    let panel = Panel::new(Axis::linear(""), Axis::names("", &kinds.names), marks);
    Plot::of_list(HALF, panel.titled(&feature.name).noting(format!("separation {}", percent(feature.separation))))
}

fn against_target(feature: &Feature, targets: &[f64], target: &str) -> Plot {
    let points = targets.iter().copied().zip(feature.values.iter().copied()).collect();
    let marks = [Mark::Points { points, key: Key::new("", style::BLUE) }];
    Plot::of_panel(HALF, 150.0, Panel::new(Axis::linear(target), Axis::linear(""), marks).titled(&feature.name))
}

fn mode_energies(modes: &[Feature], kinds: &Kinds) -> Plot {
    let series = keys(kinds).into_iter().enumerate().flat_map(|(kind, key)| {
        let mean = |(at, mode): (u32, &Feature)| Some((f64::from(at), mode.by_kind[kind].as_ref()?.mean));
        Mark::series((0..).zip(modes).filter_map(mean).collect(), &key)
    });
    let (x, y) = (Axis::names("mode, fastest first", 1..=modes.len()), Axis::percent("share of the energy"));
    Plot::of_panel(WIDE, 220.0, Panel::new(x, y.including([0.0]), series))
}

pub fn embedding(embedding: &Embedding, kinds: &Kinds, target: &str) -> Option<Section> {
    let keys = keys(kinds);
    let plot = |map: &Map| {
        let of_kind = |(kind, key): (usize, &Key)| {
            let own = map.points.iter().zip(&embedding.kinds).filter(|(_, own)| **own == kind);
            Mark::Points { points: own.map(|(point, _)| *point).collect(), key: key.clone() }
        };
        let panel =
            Panel::new(Axis::bare("component 1"), Axis::bare("component 2"), keys.iter().enumerate().map(of_kind));
        Plot::of_panel(THIRD, 250.0, panel.titled(map.method))
    };
    let caption = format!(
        "{} windows, placed by their standardised features alone and then marked by {}. Windows of one recording tend \
         to cluster whatever their label, so this is no proof of accuracy.{}",
        embedding.kinds.len(),
        kind_noun(kinds, target),
        left_out(kinds)
    );
    let figure = (!embedding.maps.is_empty()).then(|| Block::figure(&caption, &keys, embedding.maps.iter().map(plot)));
    Section::new("embedding", "The windows in two dimensions", figure)
}
