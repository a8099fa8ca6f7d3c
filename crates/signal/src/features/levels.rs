//! The level of each channel, in its own units.

use serde::{Deserialize, Serialize};

use super::{Columns, Context, Definition, Layout, Plan, each_channel};
use crate::Result;
use crate::moments::{Moments, extremes, mean, ratio, sum_by_pairs};

/// The mean, the standard deviation and the range. None is a logarithm or a ratio, so a linear model of them follows
/// a load beyond the range that it was trained on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Levels {
    /// Whether to add how the level moves: its least and greatest values, its mean step, and its rise from the first
    /// half of the window to the second.
    pub course: bool,
}

impl Definition for Levels {
    fn columns<'a>(&'a self, context: Context<'a>) -> Columns<'a> {
        let mut names = vec!["mean", "standard deviation", "range"];
        if self.course {
            names.extend(["least", "greatest", "mean step", "rise"]);
        }
        Columns::named(context.layout, names)
    }

    fn work(&self, layout: &Layout) -> f64 {
        layout.samples() * if self.course { 1.0 } else { 0.5 }
    }

    fn plan(&self, _: Context) -> Result<Plan> {
        let course = self.course;
        each_channel(move |signal, row| {
            let (moments, (least, greatest)) = (Moments::of(signal), extremes(signal));
            row.extend([moments.mean, moments.std(), greatest - least]);
            if course {
                let (steps, half) = (signal.len() - 1, signal.len() / 2);
                let travel = sum_by_pairs(&signal[..steps], &signal[1..], |before, after| (after - before).abs());
                let rise = mean(&signal[signal.len() - half..]) - mean(&signal[..half]);
                row.extend([least, greatest, ratio(travel, steps as f64), rise]);
            }
            Ok(())
        })
    }
}
