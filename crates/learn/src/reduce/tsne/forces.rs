//! The forces on each place of a picture.
//!
//! Attraction comes from its nearest neighbours. Repulsion is summed over all pairs, sixteen at a time, which at the
//! size of a picture is faster than a tree.

use std::ops::Range;

use fearless_simd::{Level, dispatch, f32x16, prelude::*};

use crate::parallel;

pub(super) const WIDTH: usize = 16;
const ROWS_PER_TASK: usize = 256;
/// Rows that share one pass over the others.
const TILE: usize = 4;

/// A row's neighbours, and how strongly each attracts it, in whole vectors.
pub(super) type Pulls = Vec<([u32; WIDTH], [f32; WIDTH])>;
/// For each place, and some padding: the push along each axis, and the sum of 1 / (1 + d²) over the other places.
type Pushes = [Vec<f32>; 3];

pub(super) fn attraction(places: &[[f32; 2]], pulls: &[Pulls]) -> Vec<[f32; 2]> {
    let mut pulled = vec![[0.0; 2]; places.len()];
    parallel::map_chunks(&mut pulled, ROWS_PER_TASK, |task, pulled| {
        dispatch!(Level::new(), simd => for (row, pulled) in (task * ROWS_PER_TASK..).zip(pulled) {
            *pulled = pull_on(simd, places[row], places, &pulls[row]);
        });
    });
    pulled
}

#[inline(always)]
fn pull_on<S: Simd>(simd: S, place: [f32; 2], places: &[[f32; 2]], pulls: &Pulls) -> [f32; 2] {
    let mut pull = [f32x16::splat(simd, 0.0); 2];
    for (others, strengths) in pulls {
        // Fetching both axes of a place at once halves the scattered loads.
        let mut fetched = [[0.0; 2]; WIDTH];
        for (fetched, &other) in fetched.iter_mut().zip(others) {
            *fetched = places[(other as usize).min(places.len() - 1)];
        }
        let (first, second) = fetched.as_flattened().split_at(WIDTH);
        let (x, y) = f32x16::from_slice(simd, first).deinterleave(f32x16::from_slice(simd, second));
        let (dx, dy, close) = separation(simd, place, x, y);
        let strength = close * f32x16::load_array_ref(simd, strengths);
        pull = [strength.mul_add(dx, pull[0]), strength.mul_add(dy, pull[1])];
    }
    [pull[0].reduce_sum(), pull[1].reduce_sum()]
}

pub(super) fn repulsion(places: &[[f32; 2]]) -> Pushes {
    // The padding lies too far away to matter.
    let size = places.len().next_multiple_of(WIDTH);
    let padded = |axis: usize| (0..size).map(|row| places.get(row).map_or(1e9, |place| place[axis])).collect();
    let axes: [Vec<f32>; 2] = [0, 1].map(padded);
    let nothing = || [(); 3].map(|()| vec![0.0; size]);
    let task = |task: usize| {
        let (mut pushes, rows) = (nothing(), task * ROWS_PER_TASK..size.min((task + 1) * ROWS_PER_TASK));
        dispatch!(Level::new(), simd => push_apart(simd, &axes, rows, &mut pushes));
        pushes
    };
    let add = |mut all: Pushes, part: Pushes| {
        for (all, part) in all.iter_mut().zip(part) {
            all.iter_mut().zip(part).for_each(|(sum, more)| *sum += more);
        }
        all
    };
    parallel::map(size.div_ceil(ROWS_PER_TASK), task).into_iter().reduce(add).unwrap_or_else(nothing)
}

/// Each of `rows` meets its own vector of places, and every earlier vector once for both sides.
#[inline(always)]
fn push_apart<S: Simd>(simd: S, [xs, ys]: &[Vec<f32>; 2], rows: Range<usize>, pushes: &mut Pushes) {
    for first in rows.step_by(TILE) {
        let own = first / WIDTH * WIDTH;
        let tile: [[f32; 2]; TILE] = std::array::from_fn(|row| [xs[first + row], ys[first + row]]);
        let mut sums = [[f32x16::splat(simd, 0.0); 3]; TILE];
        let [push_x, push_y, closeness] = pushes.each_mut().map(|all| all[..own].as_chunks_mut::<WIDTH>().0);
        let others = xs.as_chunks().0.iter().zip(ys.as_chunks().0);
        for ((x, y), ((push_x, push_y), closeness)) in others.zip(push_x.iter_mut().zip(push_y).zip(closeness)) {
            let (x, y) = (f32x16::load_array_ref(simd, x), f32x16::load_array_ref(simd, y));
            let (mut back_x, mut back_y) = (f32x16::load_array_ref(simd, push_x), f32x16::load_array_ref(simd, push_y));
            let mut back_close = f32x16::load_array_ref(simd, closeness);
            for (sums, &place) in sums.iter_mut().zip(&tile) {
                let (dx, dy, close) = separation(simd, place, x, y);
                let weight = close * close;
                *sums = [weight.mul_add(dx, sums[0]), weight.mul_add(dy, sums[1]), sums[2] + close];
                (back_x, back_y) = ((-weight).mul_add(dx, back_x), (-weight).mul_add(dy, back_y));
                back_close += close;
            }
            back_x.store_array(push_x);
            back_y.store_array(push_y);
            back_close.store_array(closeness);
        }
        let (x, y) = (f32x16::from_slice(simd, &xs[own..][..WIDTH]), f32x16::from_slice(simd, &ys[own..][..WIDTH]));
        for (row, (sums, &place)) in (first..).zip(sums.iter().zip(&tile)) {
            let (dx, dy, close) = separation(simd, place, x, y);
            pushes[0][row] += (close * close).mul_add(dx, sums[0]).reduce_sum();
            pushes[1][row] += (close * close).mul_add(dy, sums[1]).reduce_sum();
            // Each place is at distance zero from itself, which adds 1.
            pushes[2][row] += (close + sums[2]).reduce_sum() - 1.0;
        }
    }
}

/// The offsets of `place` from sixteen others, and 1 / (1 + d²) to the few digits that a picture needs.
#[inline(always)]
fn separation<S: Simd>(simd: S, place: [f32; 2], x: f32x16<S>, y: f32x16<S>) -> (f32x16<S>, f32x16<S>, f32x16<S>) {
    let (dx, dy) = (f32x16::splat(simd, place[0]) - x, f32x16::splat(simd, place[1]) - y);
    (dx, dy, dx.mul_add(dx, dy.mul_add(dy, 1.0)).approximate_recip())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repulsion_is_the_sum_over_all_other_places() {
        let places: Vec<[f32; 2]> = (0..300_u16).map(f32::from).map(|at| [at.sin() * 9.0, (at * 0.3).cos()]).collect();
        let found = repulsion(&places);
        for (row, [x, y]) in places.iter().enumerate() {
            let mut expected = [0.0, 0.0, -1.0];
            for [dx, dy] in places.iter().map(|other| [x - other[0], y - other[1]]) {
                let close = 1.0 / (1.0 + dx * dx + dy * dy);
                expected = [expected[0] + close * close * dx, expected[1] + close * close * dy, expected[2] + close];
            }
            assert!((0..3).all(|part| (found[part][row] - expected[part]).abs() < 2e-3 * expected[2]), "row {row}");
        }
    }
}
