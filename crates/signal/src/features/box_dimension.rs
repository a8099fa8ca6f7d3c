//! The fractal dimension of a curve, by counting boxes.

use serde::{Deserialize, Serialize};

use super::{Columns, Context, Definition, Layout, Plan, each_channel};
use crate::Result;
use crate::moments::{extremes, ratio, slope};

/// A curve that enters a box by less than this share of its size only touches it.
const TOUCH: f64 = 1e-6;

/// The box dimension of the window: 1 for a line, and nearer 2 the more the curve fills its frame.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BoxDimension {}

impl Definition for BoxDimension {
    fn columns<'a>(&'a self, context: Context<'a>) -> Columns<'a> {
        Columns::named(context.layout, vec!["box dimension"])
    }

    fn work(&self, layout: &Layout) -> f64 {
        12.0 * layout.samples()
    }

    fn plan(&self, _: Context) -> Result<Plan> {
        each_channel(|signal, row| {
            row.push(box_dimension(signal));
            Ok(())
        })
    }
}

/// Draws the signal through 2ᵐ + 1 points in a square of side 2ᵐ, counts the boxes of side 1, 2, … 2ᵐ⁻¹ that it
/// meets, and gives the slope of the counts against the sides on log scales.
pub(super) fn box_dimension(signal: &[f64]) -> f64 {
    let last = signal.len() - 1;
    let side = last.next_power_of_two().max(4);
    let point = |index: usize| {
        let position = (index * last) as f64 / side as f64;
        let before = position as usize;
        signal[before] + (position - before as f64) * (signal[last.min(before + 1)] - signal[before])
    };
    let points: Vec<f64> = (0..=side).map(point).collect();
    let (bottom, top) = extremes(&points);
    let height = |value: f64| ratio(value - bottom, top - bottom) * side as f64;

    // The rows of boxes, from and up to, that the curve meets in each column. Halving them doubles the boxes.
    let rows = |pair: &[f64]| {
        let (low, high) = (height(pair[0].min(pair[1])), height(pair[0].max(pair[1])));
        ((low + TOUCH) as usize, (high + 1.0 - TOUCH) as usize)
    };
    let mut columns: Vec<(usize, usize)> = points.windows(2).map(rows).collect();
    let mut log_counts = Vec::new();
    while columns.len() > 1 {
        let count: usize = columns.iter().map(|&(from, to)| to.saturating_sub(from).max(1)).sum();
        log_counts.push((count as f64).log2());
        let merged = |[a, b]: &[(usize, usize); 2]| (a.0.min(b.0) / 2, a.1.max(b.1).div_ceil(2));
        columns = columns.as_chunks().0.iter().map(merged).collect();
    }
    -slope(&log_counts)
}
