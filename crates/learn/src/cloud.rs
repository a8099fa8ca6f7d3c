//! The region that some rows fill, and how far another row lies from it.
//!
//! A cloud has a few centres, found by k-means, which share one covariance. That is kept as a scale for each column
//! and its longest axes, so the size grows with the width, not with its square. The distance is Mahalanobis's to the
//! nearest centre: with one centre it is the classical one, and with no axes that of a nearest neighbour.

use serde::{Deserialize, Serialize};

use crate::keys::Domain;
use crate::numeric::compact::round_weights;
use crate::numeric::dense::{eigen, product, row_products};
use crate::numeric::vector::{add_scaled, dot, multiply};
use crate::samples::evenly_spaced;
use crate::{Error, Matrix, Result};

const ROWS_PER_STATE: usize = 8;
const ROUNDS: usize = 4;
/// The share of the scatter between the centres that counts as noise, so that the way between two is not a wall.
const BETWEEN_STATES: f64 = 0.05;
/// Centres whose conditions are this much further off than the nearest are no match.
const CONDITION_TOLERANCE: f64 = 0.05;
/// Scaled values are cut off here, so that every distance is finite.
const FARTHEST: f64 = 1e30;

/// How closely a [`Cloud`] follows its rows.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct CloudSettings {
    /// The most centres.
    pub states: usize,
    /// The most axes along which the columns move together.
    pub axes: usize,
    /// The share of each column's variance that is taken to be its own noise, whatever the other columns do.
    pub shrinkage: f64,
}

/// A fitted cloud.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Cloud {
    /// Two rows: each column's mean, and one over its noise.
    scaling: Matrix,
    /// Orthogonal rows A, by which I − AᵀA whitens a scaled row.
    axes: Matrix,
    /// Whitened.
    centres: Matrix,
    /// The mean conditions at each centre. They are the last columns of a row.
    conditions: Matrix,
}

/// How one column departs from the nearest centre.
#[derive(Clone, Copy, Debug)]
pub struct Departure {
    /// In the column's own units.
    pub offset: f64,
    /// Its term of the squared distance.
    pub term: f64,
}

impl Default for CloudSettings {
    fn default() -> Self {
        Self { states: 32, axes: 32, shrinkage: 0.01 }
    }
}

impl CloudSettings {
    /// Refuses settings that are out of range.
    pub fn check(&self) -> Result<()> {
        Domain::Count(10_000).check("states", self.states as f64)?;
        if !(1e-8..=1e8).contains(&self.shrinkage) {
            return Err(Error::setting("shrinkage", self.shrinkage, "from 1e-8 to 1e8".to_owned()));
        }
        Ok(())
    }

    /// Fits the rows of `x`. `floors` has the least noise of each column. The last `conditions` columns, which should
    /// span about 0 to 1, decide which centres a row may be compared with.
    pub fn fit(&self, x: &Matrix, floors: &[f64], conditions: usize) -> Result<Cloud> {
        self.check()?;
        x.check_training()?;
        let (mean, signals) = (x.column_means(), x.cols() - conditions);
        let mut variances = vec![0.0; x.cols()];
        for row in x.iter_rows() {
            let squares = row.iter().zip(&mean).map(|(value, mean)| (value - mean).powi(2) / x.rows() as f64);
            variances.iter_mut().zip(squares).for_each(|(variance, square)| *variance += square);
        }
        // A constant column still needs a scale, and rounding gives it one.
        let gain = |column: usize, share: f64| {
            let floor = floors[column].max(1e-9 * mean[column].abs()).max(1e-100);
            (share * variances[column] + floor * floor).sqrt().recip()
        };
        let scaled = |gains: &[f64]| {
            Matrix::from_fn(x.rows(), x.cols(), |row, column| (x.row(row)[column] - mean[column]) * gains[column])
        };

        // Conditions outweigh all the signals, so that no centre spans two of them.
        let weight = |column: usize| if column < signals { 1.0 } else { 2.0 * (signals as f64).sqrt() };
        let standard: Vec<f64> = (0..x.cols()).map(|column| weight(column) * gain(column, 1.0)).collect();
        let states = k_means(&scaled(&standard), self.states.min(x.rows() / ROWS_PER_STATE).max(1));

        let gains: Vec<f64> = (0..x.cols()).map(|column| gain(column, self.shrinkage)).collect();
        let mut scatter = scaled(&gains);
        let centres = means(&scatter, &states);
        for (rows, centre) in states.iter().zip(centres.iter_rows()) {
            rows.iter().for_each(|&row| add_scaled(scatter.row_mut(row), BETWEEN_STATES.sqrt() - 1.0, centre));
        }
        let mut axes = whitening_axes(&scatter, self.axes)?;
        round_weights(&mut axes);
        let mut centres = Matrix::from_rows(x.cols(), centres.iter_rows().map(|centre| whiten(&axes, centre)));
        round_weights(&mut centres);
        let at_centres = means(x, &states);
        let conditions = Matrix::from_rows(conditions, at_centres.iter_rows().map(|row| &row[signals..]));
        Ok(Cloud { scaling: Matrix::from_rows(x.cols(), [mean, gains]), axes, centres, conditions })
    }
}

impl Cloud {
    /// The length of a row.
    pub fn width(&self) -> usize {
        self.scaling.cols()
    }

    /// Refuses a cloud whose parts do not fit together, as in a damaged file.
    pub fn check(&self) -> Result<()> {
        let Self { scaling, axes, centres, conditions } = self;
        let is_sound = scaling.rows() == 2
            && centres.rows() > 0
            && (conditions.rows() == centres.rows() && conditions.cols() <= self.width())
            && [axes, centres].iter().all(|table| table.cols() == self.width())
            && [scaling, axes, centres, conditions].iter().flat_map(|table| table.as_slice()).all(|x| x.is_finite());
        if is_sound { Ok(()) } else { Err(Error::Data("the parts of a cloud do not fit together".into())) }
    }

    /// The distance of a row of [`Self::width`] values.
    pub fn distance(&self, row: &[f64]) -> f64 {
        let gap = self.gap(row);
        dot(&gap, &gap).sqrt()
    }

    /// The distance that offsets of these sizes have, where they go with nothing else.
    pub fn size_of(&self, offsets: &[f64]) -> f64 {
        offsets.iter().zip(self.scaling.row(1)).map(|(offset, gain)| (offset * gain).powi(2)).sum::<f64>().sqrt()
    }

    /// One for each column. Their terms sum to the squared distance.
    pub fn departures(&self, row: &[f64]) -> Vec<Departure> {
        let gap = self.gap(row);
        let mut offsets = gap.clone();
        for axis in self.axes.iter_rows() {
            add_scaled(&mut offsets, dot(axis, &gap) / (1.0 - dot(axis, axis)), axis);
        }
        let columns = offsets.into_iter().zip(whiten(&self.axes, &gap)).zip(self.scaling.row(1));
        columns.map(|((offset, pull), gain)| Departure { offset: offset / gain, term: offset * pull }).collect()
    }

    /// The whitened row, less the nearest of the centres that match its conditions.
    fn gap(&self, row: &[f64]) -> Vec<f64> {
        let scale = |((value, mean), gain): ((&f64, &f64), &f64)| ((value - mean) * gain).clamp(-FARTHEST, FARTHEST);
        let scaled: Vec<f64> = row.iter().zip(self.scaling.row(0)).zip(self.scaling.row(1)).map(scale).collect();
        let mut gap = whiten(&self.axes, &scaled);

        let (own, states) = (&row[row.len() - self.conditions.cols()..], 0..self.centres.rows());
        let mismatch = |state: usize| squared_distance(own, self.conditions.row(state)).sqrt();
        let most = states.clone().map(mismatch).fold(f64::INFINITY, f64::min) + CONDITION_TOLERANCE;
        let matches = states.filter(|&state| mismatch(state) <= most);
        let nearest = least(matches.map(|state| (state, squared_distance(&gap, self.centres.row(state)))));
        add_scaled(&mut gap, -1.0, self.centres.row(nearest));
        gap
    }
}

fn whiten(axes: &Matrix, row: &[f64]) -> Vec<f64> {
    let mut whitened = row.to_vec();
    axes.iter_rows().for_each(|axis| add_scaled(&mut whitened, -dot(axis, row), axis));
    whitened
}

/// The axes that shrink the longest directions of `scatter`, with noise of 1 added, to the size of the next longest.
fn whitening_axes(scatter: &Matrix, wanted: usize) -> Result<Matrix> {
    let (rows, cols) = (scatter.rows(), scatter.cols());
    let size = rows.min(cols);
    if size < 2 || wanted == 0 {
        return Ok(Matrix::zeros(0, cols));
    }
    // The smaller of the two Gram matrices has the same eigenvalues.
    let vectors = if rows < cols { scatter.clone() } else { scatter.transposed() };
    let found = eigen(&row_products(&vectors, &vectors), size.min(wanted.saturating_add(1)))?;
    let directions = if rows < cols { product(&found.vectors, scatter) } else { found.vectors };
    let variances: Vec<f64> = found.values.iter().map(|value| 1.0 + value.max(0.0) / rows as f64).collect();
    let rest = variances.get(wanted).copied().unwrap_or(1.0);
    let axis = |(direction, variance): (&[f64], &f64)| {
        let mut axis = direction.to_vec();
        multiply(&mut axis, ((1.0 - (rest / variance).sqrt()) / dot(direction, direction)).sqrt());
        axis
    };
    let longer = directions.iter_rows().zip(&variances).take_while(|(_, variance)| **variance > 1.01 * rest);
    Ok(Matrix::from_rows(cols, longer.map(axis)))
}

/// The rows of at most `count` clusters. Half start at even steps, and the rest at the rows furthest from those, so
/// that a rare state gets one too.
fn k_means(x: &Matrix, count: usize) -> Vec<Vec<usize>> {
    let mut seeds = evenly_spaced(x.rows(), count.div_ceil(2));
    let (mut gaps, mut measured) = (vec![f64::INFINITY; x.rows()], 0);
    while seeds.len() < count {
        for &seed in &seeds[measured..] {
            let distances = x.iter_rows().map(|row| squared_distance(row, x.row(seed)));
            gaps.iter_mut().zip(distances).for_each(|(gap, distance)| *gap = gap.min(distance));
        }
        measured = seeds.len();
        seeds.push(least(gaps.iter().map(|gap| -gap).enumerate()));
    }
    let mut clusters: Vec<Vec<usize>> = seeds.into_iter().map(|seed| vec![seed]).collect();
    for _ in 0..ROUNDS {
        let centres = means(x, &clusters);
        let halves: Vec<f64> = centres.iter_rows().map(|centre| dot(centre, centre) / 2.0).collect();
        clusters.iter_mut().for_each(Vec::clear);
        for (row, products) in row_products(x, &centres).iter_rows().enumerate() {
            clusters[least(halves.iter().zip(products).map(|(half, product)| half - product).enumerate())].push(row);
        }
        clusters.retain(|rows| !rows.is_empty());
    }
    clusters
}

fn means(x: &Matrix, clusters: &[Vec<usize>]) -> Matrix {
    Matrix::from_rows(x.cols(), clusters.iter().map(|rows| x.take_rows(rows).column_means()))
}

/// The index that has the least value.
fn least(values: impl Iterator<Item = (usize, f64)>) -> usize {
    values.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(index, _)| index)
}

fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    let mut difference = a.to_vec();
    add_scaled(&mut difference, -1.0, b);
    dot(&difference, &difference)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_state_gives_the_mahalanobis_distance_and_its_terms() {
        // The covariance is [[1, 2], [2, 4]], raised to [[2, 2], [2, 8]]. The noise has the variances 1 and 4.
        let settings = CloudSettings { states: 1, axes: 2, shrinkage: 1.0 };
        for copies in [1, 3] {
            let x = Matrix::new(2 * copies, 2, [0.0, 1.0, 2.0, 5.0].repeat(copies));
            let cloud = settings.fit(&x, &[0.0; 2], 0).unwrap();
            assert!((cloud.distance(&[4.0, 3.0]) - 6f64.sqrt()).abs() < 1e-6);
            let [moved, unmoved] = cloud.departures(&[4.0, 3.0])[..] else { panic!("there are two columns") };
            assert!((moved.offset - 3.0).abs() < 1e-6 && (moved.term - 6.0).abs() < 1e-5, "{moved:?}");
            assert!(unmoved.offset.abs() < 1e-6, "{unmoved:?}");
        }
    }

    #[test]
    fn a_row_is_compared_with_the_states_of_its_own_conditions() {
        let row = |index: usize| [[1.0, 5.0, 2.0][index % 3] + 0.01 * (index as f64).sin(), (index % 3) as f64 / 2.0];
        let cloud = CloudSettings::default().fit(&Matrix::from_rows(2, (0..90).map(row)), &[0.0, 0.01], 1).unwrap();
        assert!(cloud.distance(&[5.0, 0.5]) < 1.0 && cloud.distance(&[5.0, 0.0]) > 5.0);
        assert!((cloud.departures(&[5.0, 0.0])[0].offset - 4.0).abs() < 0.05);
    }
}
