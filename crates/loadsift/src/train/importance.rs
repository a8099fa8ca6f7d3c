//! Which channels and frequency bands a model's answers rest on.
//!
//! A channel's or band's share is how far the answers move when its features are swapped between training windows.
//! That tells what the model uses, not what causes the load.

use loadsift_runtime::window::evenly;
use loadsift_runtime::{BandShare, ChannelShare};
use loadsift_signal::features::Column;
use rayon::prelude::*;

use crate::error::Result;
use crate::experiment::{Experiment, Fit, FittedMember};

/// Windows on which the shares are measured.
const WINDOWS: usize = 32;
/// Bands below the Nyquist frequency: octaves, with the lowest reaching down to 0.
const BANDS: i32 = 7;

pub(super) fn importance(experiment: &Experiment, fit: &Fit) -> Result<(Vec<ChannelShare>, Vec<BandShare>)> {
    let dataset = experiment.trainer().dataset;
    let windows: Vec<usize> = evenly(experiment.windows().len(), WINDOWS).collect();
    let count = dataset.channels.len() + dataset.conditions.len();
    let tops: Vec<f64> = (0..BANDS).map(|band| dataset.sample_rate * 2f64.powi(band - BANDS)).collect();
    let octave = |(low, high): (f64, f64)| tops[..tops.len() - 1].partition_point(|&top| top <= (low + high) / 2.0);
    // Parts are numbered: the channels, then "between channels", then the octaves.
    let parts_of =
        |column: &Column| [Some(column.channel.unwrap_or(count)), column.band_hz.map(|band| count + 1 + octave(band))];
    let moves = fit
        .members
        .par_iter()
        .map(|member| reliance(member, &windows, dataset.channels.len(), count + 1 + tops.len(), parts_of));
    let moves = moves.collect::<Result<Vec<_>>>()?;
    let shares = |parts: std::ops::Range<usize>| {
        let sums: Vec<f64> = parts.map(|part| moves.iter().map(|moves| moves[part]).sum()).collect();
        let total = sums.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        sums.into_iter().map(|sum| sum / total).collect::<Vec<_>>()
    };

    let by_channel = shares(0..count + 1);
    let inputs = dataset.channels.iter().chain(dataset.conditions.iter().map(|condition| &condition.name));
    let names = inputs.map(String::as_str).chain((by_channel[count] > 0.0).then_some("between channels"));
    let channels = names.zip(by_channel.iter()).map(|(name, &share)| ChannelShare { channel: name.to_owned(), share });
    let by_band = shares(count + 1..count + 1 + tops.len());
    let bottoms = std::iter::once(0.0).chain(tops.iter().copied());
    let bands = bottoms.zip(&tops).zip(&by_band).map(|((from_hz, &to_hz), &share)| BandShare { from_hz, to_hz, share });
    let bands = if by_band.iter().any(|&share| share > 0.0) { bands.collect() } else { Vec::new() };

    Ok((channels.collect(), bands))
}

/// For each part, the weighted squared change in a member's outputs when that part's columns come from another window.
fn reliance(
    member: &FittedMember,
    windows: &[usize],
    channels: usize,
    parts: usize,
    parts_of: impl Fn(&Column) -> [Option<usize>; 2],
) -> Result<Vec<f64>> {
    let set = &member.set;
    let first_pieces: Vec<usize> = windows.iter().map(|window| window * set.rows_per_window()).collect();
    let features = set.values.take_rows(&first_pieces);
    let columns: Vec<_> = set.sampler.extractor.columns(channels).iter().map(parts_of).collect();
    let before = member.pipeline.predict(&features)?;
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
        let after = member.pipeline.predict(&mixed)?;
        Ok(member.weight * before.as_slice().iter().zip(after.as_slice()).map(|(a, b)| (a - b).powi(2)).sum::<f64>())
    };
    (0..parts).map(moved).collect()
}
