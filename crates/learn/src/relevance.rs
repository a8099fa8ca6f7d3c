//! How much each column, taken alone, says about the target.

use fearless_simd::{Level, dispatch};

use crate::numeric::vector::{add_scaled, centre, dot};
use crate::view::View;
use crate::{Matrix, Result, Samples, Target};

/// Numbers are cut into this many ranges of equal count, which shows a relation that is not a straight line.
const RANGES: usize = 4;
/// A column that does no better than chance keeps this much of its share, so that such columns can still be ranked.
const LEFT_TO_CHANCE: f64 = 0.05;

/// For each column, the share of its variance that the target explains, less what chance would. For classes that is
/// the share between them. For numbers it is the mean of the squared correlation and of the share between quartiles.
pub fn relevance(x: &Matrix, y: &Target) -> Result<Vec<f64>> {
    Samples { x, y, groups: &vec![0; x.rows()] }.check()?;
    Ok(of_columns(&View::whole(x), y))
}

pub(crate) fn of_columns(x: &View, y: &Target) -> Vec<f64> {
    let (rows, count): (Vec<&[f64]>, f64) = (x.unscaled_rows().collect(), x.rows() as f64);
    let (mut strata, scores) = match y {
        Target::Classes { .. } => (y.strata(), None),
        Target::Numbers(values) => (ranges(values), Some(unit_vector(values))),
    };
    strata.retain(|stratum| !stratum.is_empty());

    // Sums about the first row lose nothing to a large offset.
    let [mut sums, mut squares, mut between, mut products] = [(); 4].map(|()| vec![0.0; x.cols()]);
    for stratum in &strata {
        let mut own = vec![0.0; x.cols()];
        dispatch!(Level::new(), _simd => for &row in stratum {
            let score = scores.as_ref().map_or(0.0, |scores| scores[row]);
            let totals = own.iter_mut().zip(&mut squares).zip(&mut products);
            for (((sum, square), product), (value, first)) in totals.zip(rows[row].iter().zip(rows[0])) {
                let offset = value - first;
                (*sum, *square, *product) = (*sum + offset, *square + offset * offset, *product + offset * score);
            }
        });
        between.iter_mut().zip(&own).for_each(|(between, sum)| *between += sum * sum / stratum.len() as f64);
        add_scaled(&mut sums, 1.0, &own);
    }

    let of_column = |column: usize| {
        let of_mean = sums[column].powi(2) / count;
        let (mut explained, mut freedom) = (between[column] - of_mean, (strata.len() - 1) as f64);
        if scores.is_some() {
            (explained, freedom) = (explained.midpoint(products[column].powi(2)), freedom.midpoint(1.0));
        }
        let total = squares[column] - of_mean;
        let share = if total > 0.0 { (explained / total).clamp(0.0, 1.0) } else { 0.0 };
        (share - freedom / count).max(LEFT_TO_CHANCE * share)
    };
    (0..x.cols()).map(of_column).collect()
}

/// The rows in each range. Equal values stay together.
fn ranges(values: &[f64]) -> Vec<Vec<usize>> {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    let edges: Vec<f64> = (1..RANGES).map(|range| sorted[range * (values.len() - 1) / RANGES]).collect();
    let mut ranges = vec![Vec::new(); RANGES];
    for (row, value) in values.iter().enumerate() {
        ranges[edges.partition_point(|edge| edge < value)].push(row);
    }
    ranges
}

/// The values less their mean, scaled to length 1 unless they are all equal.
fn unit_vector(values: &[f64]) -> Vec<f64> {
    let mut offsets: Vec<f64> = values.iter().map(|value| value - values[0]).collect();
    centre(&mut offsets);
    let length = dot(&offsets, &offsets).sqrt().max(f64::MIN_POSITIVE.sqrt());
    offsets.iter().map(|offset| offset / length).collect()
}
