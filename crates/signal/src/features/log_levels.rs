//! The level and the size of each channel, on scales where a change of gain is a step.

use serde::{Deserialize, Serialize};

use super::logarithm::log_power;
use super::{Column, Columns, Context, Definition, Layout, Plan, Quantity, each_channel};
use crate::Result;
use crate::moments::{Moments, extremes};

const COLUMNS: [(&str, Quantity); 3] =
    [("mean", Quantity::Mean), ("log variance", Quantity::LogPower), ("log squared range", Quantity::LogPeakPower)];

/// The mean, and the natural logarithms of the variance and of the squared range. A signal that dies away is as far
/// from the usual as one that grows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LogLevels {}

impl Definition for LogLevels {
    fn columns<'a>(&'a self, context: Context<'a>) -> Columns<'a> {
        let column = |index: usize| Column { quantity: COLUMNS[index].1, ..Column::named(COLUMNS[index].0) };
        Columns::per_channel(context.layout, COLUMNS.len(), column)
    }

    fn work(&self, layout: &Layout) -> f64 {
        0.5 * layout.samples()
    }

    fn plan(&self, _: Context) -> Result<Plan> {
        each_channel(|signal, row| {
            let (moments, (least, greatest)) = (Moments::of(signal), extremes(signal));
            let log = |size: f64| log_power(size * size, moments.rms().powi(2));
            row.extend([moments.mean, log(moments.std()), log(greatest - least)]);
            Ok(())
        })
    }
}
