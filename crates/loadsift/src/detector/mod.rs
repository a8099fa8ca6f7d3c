//! Fits the detector that raises alarms and finds unfamiliar windows, and scores windows that it has not seen.

mod limit;
mod suspects;
mod table;

use loadsift_learn::{Cloud, Fold};
use loadsift_runtime::doubt::{Detector, Distance};
use loadsift_runtime::features::WindowExtractor;
use rayon::prelude::*;

pub(crate) use self::limit::{limit, quantile};
pub(crate) use self::suspects::fit_without_suspects;
pub(crate) use self::table::{Readings, Table, read};
use crate::error::Result;
use crate::split::WindowLabels;

const FOLDS: usize = 5;
/// The most windows from which a cloud is estimated.
const MOST_FITTED: usize = 1000;
/// Each distance is measured in what this share of the held-out windows stay within.
const ORDINARY: f64 = 0.9;

/// Clouds, and what held-out groups showed of them.
pub(crate) struct Fitted {
    pub clouds: Vec<Cloud>,
    /// Each cloud's ordinary distance and its share of the score, so that an ordinary score is about 1.
    pub scales: Vec<(f64, f64)>,
    /// Empty where the windows could not be split.
    pub held_out: Vec<HeldOut>,
    /// Whether blocks of time were held out, for want of groups.
    pub time_blocks: bool,
}

/// The score of one window by clouds that never saw its group.
#[derive(Clone, Copy)]
pub(crate) struct HeldOut {
    pub window: usize,
    pub fold: usize,
    /// Its group, or its block of time.
    pub unit: usize,
    pub score: f64,
}

/// Fits the `windows`, which are rows of each table, in rising order.
pub(crate) fn fit(tables: &[Table], labels: &WindowLabels, windows: &[usize], seed: u64) -> Result<Fitted> {
    let labels = labels.take(windows);
    let split = labels.split(FOLDS, seed).ok();
    let everything = Fold { train: (0..windows.len()).collect(), test: Vec::new() };
    let folds: Vec<&Fold> = split.iter().flat_map(|split| &split.folds).chain([&everything]).collect();
    let of_table = |table: &Table| {
        let run = |fold: &&Fold| {
            let thinned = labels.take(&fold.train).thin(MOST_FITTED);
            let cloud = table.fit(&thinned.into_iter().map(|at| windows[fold.train[at]]).collect::<Vec<_>>())?;
            let distances = fold.test.par_iter().map(|&at| cloud.distance(table.values.row(windows[at])));
            Ok((distances.collect::<Vec<f64>>(), cloud))
        };
        let (distances, mut clouds): (Vec<_>, Vec<_>) = folds.par_iter().map(run).collect::<Result<_>>()?;
        let (distances, cloud) = (distances.concat(), clouds.swap_remove(folds.len() - 1));
        // Windows that repeat exactly must not make the least change an alarm.
        let least = if distances.is_empty() { (cloud.width() as f64).sqrt() } else { cloud.size_of(&table.floors) };
        let ordinary = quantile(distances.clone(), ORDINARY).max(least).max(1e-3);
        let share = table.weight / tables.iter().map(|table| table.weight).sum::<f64>();
        Ok((cloud, (ordinary, share), distances))
    };
    let parts: Vec<(Cloud, (f64, f64), Vec<f64>)> = tables.par_iter().map(of_table).collect::<Result<_>>()?;

    let time_blocks = split.as_ref().is_some_and(|split| !split.blocked.is_empty());
    let tested = folds.iter().enumerate().flat_map(|(fold, rows)| rows.test.iter().map(move |&at| (fold, at)));
    let hold = |(place, (fold, at)): (usize, (usize, usize))| HeldOut {
        window: windows[at],
        fold,
        unit: if time_blocks { fold } else { labels.groups[at] },
        score: parts
            .iter()
            .map(|(_, (ordinary, share), distances)| share * (distances[place] / ordinary).powi(2))
            .sum::<f64>()
            .sqrt(),
    };
    let held_out = tested.enumerate().map(hold).collect();
    let (clouds, scales) = parts.into_iter().map(|(cloud, scale, _)| (cloud, scale)).unzip();
    Ok(Fitted { clouds, scales, held_out, time_blocks })
}

impl Fitted {
    pub fn scores(&self) -> Vec<f64> {
        self.held_out.iter().map(|one| one.score).collect()
    }

    /// The detector that scores 1 where these scores are `limit`.
    pub fn detector(self, extractors: Vec<WindowExtractor>, limit: f64) -> Detector {
        let parts = extractors.into_iter().zip(self.clouds).zip(self.scales);
        let distance = |((extractor, cloud), (ordinary, share))| {
            Distance::new(extractor, cloud, ordinary, share / (limit * limit))
        };
        Detector { distances: parts.map(distance).collect() }
    }
}
