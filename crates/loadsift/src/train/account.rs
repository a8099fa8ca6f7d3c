//! What a model is made of, and which channels and frequency bands its answers rest on.
//!
//! A channel's or band's share is how far the answers move when its features are swapped between training windows.
//! That tells what the model uses, not what causes the load.

use loadsift_learn::Stages;
use loadsift_signal::features::Column;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::fit::{Fit, Prepared, Winner};
use super::plan::Source;
use crate::Result;
use crate::window::evenly;

/// Windows on which the shares are measured.
const WINDOWS: usize = 32;
/// Bands below the Nyquist frequency: octaves, with the lowest reaching down to 0.
const BANDS: i32 = 7;

/// An account of a model.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Account {
    /// Its pipelines, heaviest first.
    pub members: Vec<Choice>,
    /// Each channel's share; they sum to 1 unless nothing moves the answer.
    pub channels: Vec<ChannelShare>,
    /// Each octave's share among the features that belong to a frequency. Empty where there are none.
    pub bands: Vec<BandShare>,
}

/// One pipeline with its settings chosen.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Choice {
    /// Its features, in words.
    pub features: String,
    /// Its learning stages, in words.
    pub stages: String,
    /// Its weight in the model.
    pub weight: f64,
}

/// How much the answer rests on one channel.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct ChannelShare {
    /// The channel, or "between channels".
    pub channel: String,
    /// From 0 to 1.
    pub share: f64,
}

/// How much the answer rests on one band.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct BandShare {
    /// Its lower edge.
    pub from_hz: f64,
    /// Its upper edge.
    pub to_hz: f64,
    /// From 0 to 1.
    pub share: f64,
}

impl Choice {
    pub(crate) fn new(source: &Source, stages: &Stages, weight: f64) -> Self {
        let stages = toml::Table::try_from(stages).unwrap_or_default();
        let stages: Vec<String> = stages.values().filter_map(toml::Value::as_table).map(describe_stage).collect();
        Self { features: source.describe(), stages: stages.join(" → "), weight }
    }
}

/// `svm (c 61.58, gamma 0.4833)`.
fn describe_stage(stage: &toml::Table) -> String {
    let setting = |(key, value): (&String, &toml::Value)| match value {
        toml::Value::Float(number) => format!("{key} {}", crate::rounded(*number)),
        toml::Value::String(text) => format!("{key} {text}"),
        other => format!("{key} {other}"),
    };
    let method = stage.get("method").and_then(toml::Value::as_str).unwrap_or_default();
    let settings: Vec<String> = stage.iter().filter(|(key, _)| *key != "method").map(setting).collect();
    if settings.is_empty() { method.to_owned() } else { format!("{method} ({})", settings.join(", ")) }
}

impl Account {
    pub(super) fn new(prepared: &Prepared, fit: &Fit) -> Result<Self> {
        let dataset = prepared.trainer.dataset;
        let windows: Vec<usize> = evenly(prepared.rows.len(), WINDOWS).collect();
        let count = dataset.channels.len();
        let tops: Vec<f64> = (0..BANDS).map(|band| dataset.sample_rate * 2f64.powi(band - BANDS)).collect();
        let octave = |(low, high): (f64, f64)| tops[..tops.len() - 1].partition_point(|&top| top <= (low + high) / 2.0);
        // Parts are numbered: the channels, then "between channels", then the octaves.
        let parts_of = |column: &Column| {
            [Some(column.channel.unwrap_or(count)), column.band_hz.map(|band| count + 1 + octave(band))]
        };
        let moves =
            fit.winners.par_iter().map(|winner| reliance(fit, winner, &windows, count + 1 + tops.len(), parts_of));
        let moves = moves.collect::<Result<Vec<_>>>()?;
        let shares = |parts: std::ops::Range<usize>| {
            let sums: Vec<f64> = parts.map(|part| moves.iter().map(|moves| moves[part]).sum()).collect();
            let total = sums.iter().sum::<f64>().max(f64::MIN_POSITIVE);
            sums.into_iter().map(|sum| sum / total).collect::<Vec<_>>()
        };

        let by_channel = shares(0..count + 1);
        let names =
            dataset.channels.iter().map(String::as_str).chain((by_channel[count] > 0.0).then_some("between channels"));
        let channels =
            names.zip(by_channel.iter()).map(|(name, &share)| ChannelShare { channel: name.to_owned(), share });
        let by_band = shares(count + 1..count + 1 + tops.len());
        let bottoms = std::iter::once(0.0).chain(tops.iter().copied());
        let bands =
            bottoms.zip(&tops).zip(&by_band).map(|((from_hz, &to_hz), &share)| BandShare { from_hz, to_hz, share });
        let bands = if by_band.iter().any(|&share| share > 0.0) { bands.collect() } else { Vec::new() };

        let choice = |winner: &Winner| Choice::new(&prepared.plan.sources[winner.table], &winner.stages, winner.weight);
        Ok(Self { members: fit.winners.iter().map(choice).collect(), channels: channels.collect(), bands })
    }
}

/// For each part, the weighted squared change in a member's outputs when that part's columns come from another window.
fn reliance(
    fit: &Fit,
    winner: &Winner,
    windows: &[usize],
    parts: usize,
    parts_of: impl Fn(&Column) -> [Option<usize>; 2],
) -> Result<Vec<f64>> {
    let table = &fit.tables[winner.table];
    let first_pieces: Vec<usize> = windows.iter().map(|window| window * table.reader.rows_per_window()).collect();
    let features = table.values.take_rows(&first_pieces);
    let columns: Vec<_> = table.reader.extractor.columns().iter().map(parts_of).collect();
    let before = winner.pipeline.predict(&features)?;
    let moved = |part: usize| {
        let swapped: Vec<usize> = (0..columns.len()).filter(|&column| columns[column].contains(&Some(part))).collect();
        if swapped.is_empty() {
            return Ok(0.0);
        }
        let mut mixed = features.clone();
        for row in 0..features.rows() {
            // A different stride for each row, so that data in a regular order still meets unlike partners.
            let partner = features.row((row + 1 + row * 7 % (features.rows() - 1).max(1)) % features.rows());
            swapped.iter().for_each(|&column| mixed.row_mut(row)[column] = partner[column]);
        }
        let after = winner.pipeline.predict(&mixed)?;
        Ok(winner.weight * before.as_slice().iter().zip(after.as_slice()).map(|(a, b)| (a - b).powi(2)).sum::<f64>())
    };
    (0..parts).map(moved).collect()
}
