//! The distribution of the samples and of their differences, on scales that suit linear models.

use serde::{Deserialize, Serialize};

use super::logarithm::log_power;
use super::{Columns, Context, Definition, Layout, Plan, each_channel};
use crate::Result;
use crate::moments::{Moments, extremes, mean_by, quantiles, ratio, sum_by_pairs};

const PERCENTILES: [f64; 7] = [1.0, 5.0, 25.0, 50.0, 75.0, 95.0, 99.0];
const SERIES: [&str; 3] = ["", " of differences", " of second differences"];
const SUMMARIES: [&str; 7] =
    ["log spread", "log mean deviation", "log range", "asinh skewness", "log kurtosis", "log crest", "crossing rate"];

/// The level and the percentiles of the signal, then the spread, skewness, kurtosis, crest and crossing rate of the
/// signal, its differences and its second differences. Whatever has a long tail is given as a logarithm.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Statistics {}

impl Definition for Statistics {
    fn columns<'a>(&'a self, context: Context<'a>) -> Columns<'a> {
        let mut names = ["offset", "log rms", "log interquartile range"].map(String::from).to_vec();
        names.extend(PERCENTILES.map(|percent| format!("standard score of percentile {percent}")));
        names.extend(SERIES.iter().flat_map(|series| SUMMARIES.map(|summary| format!("{summary}{series}"))));
        Columns::named(context.layout, names)
    }

    fn work(&self, layout: &Layout) -> f64 {
        9.0 * layout.samples()
    }

    fn plan(&self, _: Context) -> Result<Plan> {
        each_channel(|signal, row| {
            let moments = Moments::of(signal);
            let log = |size: f64| 0.5 * log_power(size * size, moments.rms().powi(2));
            let percentiles @ [_, _, lower, _, upper, _, _] = quantiles(signal, PERCENTILES.map(|p| p / 100.0));
            row.extend([moments.mean, log(moments.rms()), log(upper - lower)]);
            row.extend(percentiles.map(|value| ratio(value - moments.mean, moments.std())));
            let steps = differences(signal);
            for series in [signal, &steps, &differences(&steps)] {
                row.extend(summaries(series, log));
            }
            Ok(())
        })
    }
}

/// A lone sample has the one difference 0.
fn differences(values: &[f64]) -> Vec<f64> {
    if values.len() < 2 { vec![0.0] } else { values.windows(2).map(|pair| pair[1] - pair[0]).collect() }
}

fn summaries(values: &[f64], log: impl Fn(f64) -> f64) -> [f64; SUMMARIES.len()] {
    let moments @ Moments { mean, .. } = Moments::of(values);
    let (least, greatest) = extremes(values);
    let crossed = |before: f64, after: f64| if (before > mean) == (after > mean) { 0.0 } else { 1.0 };
    [
        log(moments.std()),
        log(mean_by(values, |value| (value - mean).abs())),
        log(greatest - least),
        moments.standardised::<3>(values).asinh(),
        moments.standardised::<4>(values).max(1.0).ln(),
        ratio((greatest - mean).max(mean - least), moments.std()).max(1.0).ln(),
        sum_by_pairs(&values[..values.len() - 1], &values[1..], crossed) / values.len() as f64,
    ]
}
