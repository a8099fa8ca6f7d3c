//! The features in which a detector measures its distances.

use loadsift_learn::{Cloud, CloudSettings, Matrix};
use loadsift_runtime::Windowing;
use loadsift_runtime::doubt::BandLevels;
use loadsift_runtime::features::WindowExtractor;
use loadsift_signal::Moments;
use loadsift_signal::features::{Column, Quantity};

use super::limit::quantile;
use crate::error::{Error, Result};
use crate::extraction::{FeatureSpec, Window};
use crate::recipe::DistanceSettings;
use crate::trainer::Trainer;

/// A feature with no unit is taken to vary by at least this share of what the median one does.
const LEAST_OF_MEDIAN: f64 = 0.01;
/// No condition is known more closely than this share of its range.
const CONDITION_FLOOR: f64 = 0.01;

/// One distance's features of each window.
pub(crate) struct Table {
    pub values: Matrix,
    /// The least noise of each column.
    pub floors: Vec<f64>,
    /// How many of the last columns are conditions.
    pub conditions: usize,
    /// The columns in which suspects are looked for.
    pub screened: Vec<usize>,
    pub settings: CloudSettings,
    pub weight: f64,
}

/// What one pass over the recordings gives.
pub(crate) struct Readings {
    pub specs: Vec<FeatureSpec>,
    pub extractors: Vec<WindowExtractor>,
    pub tables: Vec<Table>,
    /// The fingerprint of each recording.
    pub seen: Vec<u64>,
    /// Those of each window.
    pub band_levels: Vec<BandLevels>,
}

/// The tables of those `distances` that have any columns on this data set.
pub(crate) fn read(
    trainer: &Trainer,
    distances: &[DistanceSettings],
    windows: &[Window],
    windowing: Windowing,
) -> Result<Readings> {
    let (mut specs, mut extractors, mut kept) = (Vec::new(), Vec::new(), Vec::new());
    for distance in distances {
        let spec = FeatureSpec::new(&distance.view(), trainer.dataset, windowing, 1).map_err(Error::WindowLength)?;
        let sampler = spec.sampler(trainer.dataset, windows, trainer.options.seed)?;
        if sampler.extractor.extractor.width() > 0 {
            specs.push(spec);
            extractors.push(sampler.extractor);
            kept.push(distance);
        }
    }
    let (seen, read): (Vec<u64>, Vec<_>) =
        trainer.extraction().digests(windows, &extractors, windowing)?.into_iter().unzip();
    let (rows, band_levels): (Vec<_>, Vec<_>) = read.into_iter().flatten().unzip();
    let table = |(place, (distance, extractor)): (usize, (&DistanceSettings, &WindowExtractor))| {
        let own = || rows.iter().map(|rows: &Vec<Vec<f64>>| &rows[place]);
        let (values, columns) =
            (Matrix::from_rows(own().next().map_or(0, Vec::len), own()), extractor.extractor.columns());
        let mut floors = floors(&values, &columns, distance.tolerance);
        floors.resize(values.cols(), CONDITION_FLOOR);
        let screened = (0..columns.len()).filter(|&column| columns[column].quantity != Quantity::Other).collect();
        let conditions = values.cols() - columns.len();
        Table { values, floors, conditions, screened, settings: distance.cloud, weight: distance.weight }
    };
    let tables = kept.into_iter().zip(&extractors).enumerate().map(table).collect();
    Ok(Readings { specs, extractors, tables, seen, band_levels })
}

impl Table {
    pub fn fit(&self, rows: &[usize]) -> Result<Cloud> {
        Ok(self.settings.fit(&self.values.take_rows(rows), &self.floors, self.conditions)?)
    }
}

/// `tolerance` is a share of a signal's amplitude.
fn floors(values: &Matrix, columns: &[Column], tolerance: f64) -> Vec<f64> {
    let is_variance = |column: &Column| column.quantity == Quantity::LogPower && column.band_hz.is_none();
    let amplitude = |channel: Option<usize>| {
        let place = columns.iter().position(|column| column.channel == channel && is_variance(column));
        place.map_or(0.0, |place| (quantile(values.column(place).collect(), 0.5) / 2.0).exp())
    };
    let unitless = (0..columns.len()).filter(|&place| columns[place].quantity == Quantity::Other);
    let spreads = unitless.map(|place| Moments::of(&values.column(place).collect::<Vec<_>>()).std());
    let median = quantile(spreads.filter(|spread| *spread > 0.0).collect(), 0.5);
    let floor = |column: &Column| match column.quantity {
        Quantity::Mean => tolerance * amplitude(column.channel),
        Quantity::LogPower | Quantity::LogPeakPower => 2.0 * tolerance.ln_1p(),
        Quantity::Other => LEAST_OF_MEDIAN * median,
    };
    columns.iter().map(floor).collect()
}
