//! The features that differ most between kinds of recording.

use loadsift_learn::Matrix;
use loadsift_signal::features::Column;

use super::shown::Shown;

const TELLING: usize = 6;
/// The most columns that are listed in full.
const MOST_LISTED: usize = 400;
/// A feature that correlates this well with a better one says nothing new.
const REPEATS: f64 = 0.98;

/// A model's features, by kind.
#[derive(Clone, Debug)]
pub struct Features {
    /// The few that best separate the kinds, best first, leaving out near copies of one another.
    pub telling: Vec<Feature>,
    /// All those of the model's heaviest member, in their own order, if they are few enough to list.
    pub listed: Vec<Feature>,
    /// Each mode's share of the energy in the first channel, if the model uses those.
    pub mode_energies: Vec<Feature>,
    /// For numbers, the target of each window shown.
    pub targets: Vec<f64>,
}

/// One feature.
#[derive(Clone, Debug)]
pub struct Feature {
    /// Such as `torque: rms`.
    pub name: String,
    /// Whether it is a mode's share of the energy.
    pub is_mode_energy: bool,
    /// The share of its variance that lies between the kinds, from 0 to 1.
    pub separation: f64,
    /// Its spread within each kind, where a window of that kind is shown.
    pub by_kind: Vec<Option<Spread>>,
    /// Its value in each window shown.
    pub values: Vec<f64>,
}

/// How some values are spread.
#[derive(Clone, Debug, PartialEq)]
pub struct Spread {
    /// Their mean.
    pub mean: f64,
    /// Their standard deviation.
    pub deviation: f64,
    /// Their 5th, 25th, 50th, 75th and 95th percentiles.
    pub percentiles: [f64; 5],
}

impl Features {
    pub(super) fn new(shown: &Shown, tables: &[(Vec<Column>, Matrix)]) -> Self {
        let columns: Vec<_> = tables.iter().map(|(columns, _)| columns).collect();
        let values = |(table, column): (usize, usize)| tables[table].1.column(column).collect::<Vec<_>>();
        let feature = |at: (usize, usize)| Feature::new(&columns[at.0][at.1], values(at), shown);
        let places = |table: usize| (0..columns[table].len()).map(move |column| (table, column));
        let every = || (0..tables.len()).flat_map(places);

        let mut ranked: Vec<_> = every().map(|at| (separation(&values(at), shown), at)).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (mut telling, mut patterns) = (Vec::<Feature>::new(), Vec::<Vec<f64>>::new());
        for &(_, at) in ranked.iter().take_while(|(separation, _)| *separation > 0.0) {
            let own = pattern(&values(at));
            let correlation = |other: &Vec<f64>| own.iter().zip(other).map(|(a, b)| a * b).sum::<f64>();
            let is_named = telling.iter().any(|other| other.name == columns[at.0][at.1].name);
            if !is_named && patterns.iter().all(|other| correlation(other).abs() < REPEATS) {
                telling.push(feature(at));
                patterns.push(own);
            }
            if telling.len() == TELLING {
                break;
            }
        }

        let is_mode_energy = |&(table, column): &(usize, usize)| {
            let column = &columns[table][column];
            column.channel == Some(0) && column.is_mode_energy
        };
        let with_modes = every().find(is_mode_energy).map(|(table, _)| table);
        Self {
            telling,
            listed: if columns[0].len() <= MOST_LISTED { places(0).map(feature).collect() } else { Vec::new() },
            mode_energies: with_modes.into_iter().flat_map(places).filter(is_mode_energy).map(feature).collect(),
            targets: shown.targets.clone(),
        }
    }
}

impl Feature {
    fn new(column: &Column, values: Vec<f64>, shown: &Shown) -> Self {
        let of_kind = |kind: usize| {
            let own = values.iter().zip(&shown.kinds).filter(|(_, own)| **own == kind);
            Spread::of(own.map(|(value, _)| *value).collect())
        };
        let by_kind = (0..shown.kind_count).map(of_kind).collect();
        Self {
            name: column.name.clone(),
            is_mode_energy: column.is_mode_energy,
            separation: separation(&values, shown),
            by_kind,
            values,
        }
    }
}

impl Spread {
    fn of(mut values: Vec<f64>) -> Option<Self> {
        let last = values.len().checked_sub(1)?;
        values.sort_by(f64::total_cmp);
        let count = values.len() as f64;
        let mean = values.iter().sum::<f64>() / count;
        let deviation = (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / count).sqrt();
        let percentile = |share: f64| {
            let place = share * last as f64;
            let (below, above) = (values[place.floor() as usize], values[place.ceil() as usize]);
            below + place.fract() * (above - below)
        };
        Some(Self { mean, deviation, percentiles: [0.05, 0.25, 0.5, 0.75, 0.95].map(percentile) })
    }
}

/// `values` less their mean, scaled to unit length. A constant gives zeros.
fn pattern(values: &[f64]) -> Vec<f64> {
    // Measured from the first value, a constant is exactly zero, whatever the rounding of its mean.
    let mean = values.iter().map(|value| value - values[0]).sum::<f64>() / values.len() as f64;
    let centred = values.iter().map(|value| value - values[0] - mean);
    let length = centred.clone().map(|value| value * value).sum::<f64>().sqrt();
    centred.map(|value| if length.is_normal() { value / length } else { 0.0 }).collect()
}

fn separation(values: &[f64], shown: &Shown) -> f64 {
    let mut totals = vec![(0.0, 0.0); shown.kind_count];
    for (value, &kind) in pattern(values).into_iter().zip(&shown.kinds) {
        totals[kind] = (totals[kind].0 + value, totals[kind].1 + 1.0);
    }
    totals.into_iter().filter(|(_, count)| *count > 0.0).map(|(sum, count)| sum * sum / count).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn separation_is_the_share_of_variance_between_kinds() {
        let shown = Shown { windows: Vec::new(), kinds: vec![0, 0, 2, 2], kind_count: 3, targets: Vec::new() };
        let feature = Feature::new(
            &Column {
                name: "rms".to_owned(),
                channel: None,
                band_hz: None,
                is_mode_energy: false,
                quantity: loadsift_signal::features::Quantity::Other,
            },
            vec![0.0, 2.0, 4.0, 6.0],
            &shown,
        );
        assert!((feature.separation - 0.8).abs() < 1e-12);
        let first = Spread { mean: 1.0, deviation: 1.0, percentiles: [0.1, 0.5, 1.0, 1.5, 1.9] };
        assert_eq!(feature.by_kind[..2], [Some(first), None]);
        assert_eq!(separation(&[0.1; 4], &shown), 0.0);
    }
}
