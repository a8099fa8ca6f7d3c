//! The shape of a short curve that runs from a start to an end, such as one tightening or one stroke.

use serde::{Deserialize, Serialize};

use super::columns::rounded;
use super::{Columns, Context, Definition, Layout, Plan, each_channel};
use crate::moments::{mean, mean_by, position_of_greatest, quantiles, slope};
use crate::{Error, Result};

const MAX_POINTS: usize = 4096;
const PERCENTILES: [f64; 7] = [0.0, 10.0, 25.0, 50.0, 75.0, 90.0, 100.0];
const STRETCHES: usize = 8;
const OF_THE_WHOLE: [&str; 5] =
    ["area", "duration", "place of the peak", "time from the peak to the end", "last value"];

/// The curve stretched to a fixed number of points, its tail at the true time scale, its percentiles, the slope and
/// roughness of each eighth, and its area, duration and peak.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Shape {
    /// How many points stand for the whole curve, and as many again for its tail.
    pub points: usize,
    /// The length of the tail, as a share of the usual window.
    pub tail: f64,
}

impl Default for Shape {
    fn default() -> Self {
        Self { points: 64, tail: 0.5 }
    }
}

impl Definition for Shape {
    fn check(&self) -> Result<()> {
        Error::check_count("points", self.points, 1..=MAX_POINTS)?;
        Error::check_positive("tail", self.tail)?;
        Error::check_share("tail", self.tail)
    }

    fn columns<'a>(&'a self, Context { layout, .. }: Context<'a>) -> Columns<'a> {
        let middles = || (0..self.points).map(|point| (point as f64 + 0.5) / self.points as f64);
        let tail_seconds = self.tail * layout.length as f64 / layout.sample_rate;
        let mut names: Vec<_> = middles().map(|share| format!("curve at {}%", rounded(100.0 * share))).collect();
        names.extend(middles().rev().map(|share| format!("curve {} s before the end", rounded(tail_seconds * share))));
        names.extend(PERCENTILES.map(|percent| format!("percentile {percent}")));
        let of_stretch = |stretch| ["slope", "roughness"].map(|quantity| format!("{quantity} in eighth {stretch}"));
        names.extend((1..=STRETCHES).flat_map(of_stretch));
        names.extend(OF_THE_WHOLE.map(String::from));
        Columns::named(layout, names)
    }

    fn work(&self, layout: &Layout) -> f64 {
        10.0 * layout.samples() + (30 * self.points * layout.channels.len()) as f64
    }

    fn plan(&self, Context { layout, .. }: Context) -> Result<Plan> {
        let (points, tail, sample_rate) = (self.points, self.tail * layout.length as f64, layout.sample_rate);
        each_channel(move |curve, row| {
            let length = curve.len() as f64;
            row.extend(cell_means(curve, length, points));
            row.extend(cell_means(curve, tail, points));
            row.extend(quantiles(curve, PERCENTILES.map(|percent| percent / 100.0)));
            for stretch in 0..STRETCHES {
                let values =
                    &curve[stretch * curve.len() / STRETCHES..((stretch + 1) * curve.len()).div_ceil(STRETCHES)];
                let bends: Vec<f64> = values.windows(3).map(|v| v[0] - 2.0 * v[1] + v[2]).collect();
                row.extend([slope(values) * sample_rate, mean_by(&bends, f64::abs)]);
            }
            let (duration, peak) = (length / sample_rate, position_of_greatest(curve.iter().map(|v| v.abs())) as f64);
            let after_peak = (length - 1.0 - peak) / sample_rate;
            row.extend([mean(curve) * duration, duration, peak / length, after_peak, curve[curve.len() - 1]]);
            Ok(())
        })
    }
}

/// The mean over each of `cells` equal parts of the last `span` samples. Before its start, the curve holds its first
/// value.
fn cell_means(curve: &[f64], span: f64, cells: usize) -> impl Iterator<Item = f64> {
    let edge = move |cell: usize| curve.len() as f64 - span * (cells - cell) as f64 / cells as f64;
    (0..cells).map(move |cell| {
        let (from, to) = (edge(cell), edge(cell + 1));
        let (first, last) = ((from as usize).min(curve.len() - 1), (to as usize).min(curve.len() - 1));
        if first == last {
            return curve[first];
        }
        let ends = curve[first] * ((first + 1) as f64 - from) + curve[last] * (to - last as f64);
        (ends + curve[first + 1..last].iter().sum::<f64>()) / (to - from)
    })
}
