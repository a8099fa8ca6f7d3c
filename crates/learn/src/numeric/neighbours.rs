//! Nearest neighbours, by measuring every distance.

use super::points::Points;
use crate::{Matrix, parallel};

/// The `count` least of some squared distances with their indices, nearest first, and by index among equals.
pub(crate) fn nearest(distances: &[f64], count: usize) -> Vec<(f64, usize)> {
    let mut found: Vec<(f64, usize)> = Vec::with_capacity(count + 1);
    let mut bound = f64::INFINITY;
    for (index, &distance) in distances.iter().enumerate() {
        if distance < bound || found.len() < count {
            found.insert(found.partition_point(|other| other.0 <= distance), (distance, index));
            found.truncate(count);
            bound = found.last().map_or(bound, |farthest| farthest.0);
        }
    }
    found
}

/// Each row's [`nearest`] other rows. `count` must be below the number of rows.
pub(crate) fn nearest_others(x: &Matrix, count: usize) -> Vec<Vec<(f64, usize)>> {
    const BLOCK: usize = 32;
    let points = Points::new(x);
    let block = |block: usize| {
        let first = block * BLOCK;
        let mut distances = points.distances(&x.slice_rows(first..x.rows().min(first + BLOCK)));
        let others = |(offset, distances): (usize, &mut [f64])| {
            distances[first + offset] = f64::INFINITY;
            nearest(distances, count)
        };
        distances.iter_rows_mut().enumerate().map(others).collect::<Vec<_>>()
    };
    parallel::map(x.rows().div_ceil(BLOCK), block).into_iter().flatten().collect()
}
