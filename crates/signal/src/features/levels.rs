//! The level of each channel, in its own units.

use serde::{Deserialize, Serialize};

use super::{Columns, Context, Definition, Layout, Plan, each_channel};
use crate::Result;
use crate::moments::{Moments, extremes};

/// The mean, the standard deviation and the range. None is a logarithm or a ratio, so a linear model of them follows
/// a load beyond the range that it was trained on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Levels {}

impl Definition for Levels {
    fn columns<'a>(&'a self, context: Context<'a>) -> Columns<'a> {
        Columns::named(context.layout, vec!["mean", "standard deviation", "range"])
    }

    fn work(&self, layout: &Layout) -> f64 {
        0.5 * layout.samples()
    }

    fn plan(&self, _: Context) -> Result<Plan> {
        each_channel(|signal, row| {
            let (moments, (least, greatest)) = (Moments::of(signal), extremes(signal));
            row.extend([moments.mean, moments.std(), greatest - least]);
            Ok(())
        })
    }
}
