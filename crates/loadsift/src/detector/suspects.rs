//! Windows among the healthy ones that may be faulty. Learnt as healthy, a few would hide their fault for good.

use loadsift_runtime::window::evenly;
use rayon::prelude::*;

use super::{Fitted, ORDINARY, Table, fit, quantile};
use crate::error::Result;
use crate::split::WindowLabels;

/// Anything commoner than this is a healthy state.
const RAREST_STATE: f64 = 0.05;
/// The windows with which each is compared.
const REFERENCES: usize = 200;
/// A suspect is this many times as far from the others as an ordinary window is, in one level or band,
const FAR_IN_ONE: f64 = 2.5;
/// or scores this many times as much when it is held out.
const FAR_IN_ALL: f64 = 4.0;

/// The fit to all windows but the suspects, and those, in rising order.
pub(crate) fn fit_without_suspects(tables: &[Table], labels: &WindowLabels, seed: u64) -> Result<(Fitted, Vec<usize>)> {
    let most = (RAREST_STATE * labels.len() as f64) as usize;
    let fit_without = |suspects: &mut Vec<usize>| {
        suspects.sort_unstable();
        let kept: Vec<usize> = (0..labels.len()).filter(|window| suspects.binary_search(window).is_err()).collect();
        fit(tables, labels, &kept, seed)
    };
    // Faulty windows in several groups would vouch for one another when held out, so these go first.
    let mut suspects = outlying(isolation(tables, labels.len()).into_iter().enumerate().collect(), FAR_IN_ONE, most);
    let fitted = fit_without(&mut suspects)?;
    let scores = fitted.held_out.iter().map(|one| (one.window, one.score)).collect();
    let more = outlying(scores, FAR_IN_ALL, most - suspects.len());
    if more.is_empty() {
        return Ok((fitted, suspects));
    }
    suspects.extend(more);
    Ok((fit_without(&mut suspects)?, suspects))
}

/// The windows whose value is `factor` times the ordinary one, or the worst `most` of them.
fn outlying(mut values: Vec<(usize, f64)>, factor: f64, most: usize) -> Vec<usize> {
    let ordinary = quantile(values.iter().map(|(_, value)| *value).collect(), ORDINARY).max(1.0);
    values.retain(|(_, value)| *value > factor * ordinary);
    values.sort_by(|a, b| b.1.total_cmp(&a.1));
    values.into_iter().take(most).map(|(window, _)| window).collect()
}

/// For each window, how far it must reach in its worst column to take in a state's worth of the others.
fn isolation(tables: &[Table], count: usize) -> Vec<f64> {
    let mut columns = Vec::new();
    for table in tables {
        for &column in &table.screened {
            let [low, high] = [0.05, 0.95].map(|share| quantile(table.values.column(column).collect(), share));
            // That span is 3.3 standard deviations of a normal distribution.
            columns.push((table, column, ((high - low) / 3.3).hypot(table.floors[column]).max(1e-100).recip()));
        }
    }
    let scaled = |window: usize| -> Vec<f64> {
        columns.iter().map(|(table, column, gain)| table.values.row(window)[*column] * gain).collect()
    };
    let references: Vec<Vec<f64>> = evenly(count, REFERENCES).map(scaled).collect();
    let reach = |window: usize| {
        let own = scaled(window);
        let gap = |other: &Vec<f64>| own.iter().zip(other).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
        quantile(references.iter().map(gap).collect(), RAREST_STATE + 1.0 / references.len() as f64)
    };
    (0..count).into_par_iter().map(reach).collect()
}
