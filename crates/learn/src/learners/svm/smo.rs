//! Sequential minimal optimisation, with the second-order choice of pairs of Fan, Chen and Lin (2005).
//!
//! Classes and numbers are one problem in signed weights w: minimise ½·wᵀKw − yᵀw + ε·Σ|w| with Σw = 0 and |w| ≤ C.
//! For classes, y is ±1, ε is 0, and each weight keeps the sign of its y. The kernel's diagonal must be 1.

use std::cell::OnceCell;

use fearless_simd::{Level, dispatch, f64x8, prelude::*};

use crate::numeric::vector::{LANES, gaussian, load};

/// The largest violation of optimality that is accepted, as in LIBSVM.
const TOLERANCE: f64 = 1e-3;
/// The least curvature assumed along a pair, which equal rows would make zero.
const LEAST_CURVATURE: f64 = 1e-12;
const LANE_INDICES: [f64; LANES] = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0];

/// A kernel matrix whose rows are made when they are first needed, which for most rows is never.
pub(super) struct Kernel<'a> {
    /// Writes a row's squared distances.
    distances: &'a dyn Fn(usize, &mut [f64]),
    gamma: f64,
    rows: Vec<OnceCell<Vec<f64>>>,
}

impl<'a> Kernel<'a> {
    pub fn new(size: usize, gamma: f64, distances: &'a dyn Fn(usize, &mut [f64])) -> Self {
        Self { distances, gamma, rows: vec![OnceCell::new(); size] }
    }

    /// The length of a row, in whole vectors.
    fn cols(&self) -> usize {
        self.rows.len().next_multiple_of(LANES)
    }

    #[inline(always)]
    fn row(&self, row: usize) -> &[f64] {
        self.rows[row].get_or_init(|| {
            let mut values = vec![0.0; self.cols()];
            (self.distances)(row, &mut values[..self.rows.len()]);
            gaussian(&mut values, self.gamma);
            values
        })
    }
}

pub(super) struct Solver<'a> {
    kernel: Kernel<'a>,
    targets: &'a [f64],
    /// `None` for classes.
    epsilon: Option<f64>,
    c: f64,
    weights: Vec<f64>,
    /// y − Kw.
    residuals: Vec<f64>,
    /// With a row's residual, the gain from raising its weight: −∞ at the upper bound.
    rise: Vec<f64>,
    /// With a row's residual, the loss from lowering its weight: +∞ at the lower bound.
    fall: Vec<f64>,
}

impl<'a> Solver<'a> {
    pub fn new(kernel: Kernel<'a>, targets: &'a [f64], epsilon: Option<f64>) -> Self {
        let mut residuals = targets.to_vec();
        residuals.resize(kernel.cols(), 0.0);
        let (rise, fall) = (vec![f64::NEG_INFINITY; kernel.cols()], vec![f64::INFINITY; kernel.cols()]);
        Self { kernel, targets, epsilon, c: 0.0, weights: vec![0.0; targets.len()], residuals, rise, fall }
    }

    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// Whether a larger C could change the solution.
    pub fn is_bounded(&self) -> bool {
        self.c == 0.0 || self.weights.iter().any(|weight| weight.abs() == self.c)
    }

    /// Solves for a larger C than the last, starting from that solution. Returns whether it converged.
    pub fn solve(&mut self, c: f64, most_steps: usize) -> bool {
        if self.c > 0.0 && self.gains_from_stretching(c / self.c) {
            let ratio = c / self.c;
            for ((weight, residual), target) in self.weights.iter_mut().zip(&mut self.residuals).zip(self.targets) {
                *weight = if weight.abs() == self.c { c.copysign(*weight) } else { (*weight * ratio).clamp(-c, c) };
                *residual = target - ratio * (target - *residual);
            }
        }
        self.c = c;
        (0..self.weights.len()).for_each(|row| self.set_weight(row, self.weights[row]));
        dispatch!(Level::new(), simd => self.iterate(simd, most_steps))
    }

    /// The offset of the decision function.
    pub fn offset(&self) -> f64 {
        let (mut sum, mut free, mut low, mut high) = (0.0, 0, f64::NEG_INFINITY, f64::INFINITY);
        for (row, weight) in self.weights.iter().enumerate() {
            let (rise, fall) = (self.residuals[row] + self.rise[row], self.residuals[row] + self.fall[row]);
            if *weight != 0.0 && weight.abs() < self.c {
                (sum, free) = (sum + rise, free + 1);
            }
            (low, high) = (low.max(rise), high.min(fall));
        }
        if free > 0 { sum / f64::from(free) } else { low.midpoint(high) }
    }

    /// Whether growing every weight with C is a better start than leaving them be.
    fn gains_from_stretching(&self, ratio: f64) -> bool {
        let (mut quadratic, mut linear) = (0.0, 0.0);
        for ((weight, residual), target) in self.weights.iter().zip(&self.residuals).zip(self.targets) {
            quadratic += weight * (target - residual);
            linear += weight * target - self.epsilon.unwrap_or(0.0) * weight.abs();
        }
        0.5 * (ratio + 1.0) * quadratic < linear
    }

    #[inline(always)]
    fn set_weight(&mut self, row: usize, weight: f64) {
        let (epsilon, low, high) = match self.epsilon {
            Some(epsilon) => (epsilon, -self.c, self.c),
            None => (0.0, (self.targets[row] * self.c).min(0.0), (self.targets[row] * self.c).max(0.0)),
        };
        let (rise, fall) =
            (if weight < 0.0 { epsilon } else { -epsilon }, if weight > 0.0 { -epsilon } else { epsilon });
        self.weights[row] = weight;
        self.rise[row] = if weight < high { rise } else { f64::NEG_INFINITY };
        self.fall[row] = if weight > low { fall } else { f64::INFINITY };
    }

    #[inline(always)]
    fn iterate<S: Simd>(&mut self, simd: S, most_steps: usize) -> bool {
        let (mut up, mut down, mut step) = (0, 0, 0.0);
        for _ in 0..most_steps {
            let gain;
            (up, gain) = self.move_and_find_best_rise(simd, up, down, step);
            let Some(partner) = self.best_partner(simd, up, gain) else { return true };
            down = partner;
            let curvature = (2.0 - 2.0 * self.kernel.row(up)[down]).max(LEAST_CURVATURE);
            // A step ends at a bound, or at zero, where the slope of |w| changes.
            let (raised, lowered) = (self.weights[up], self.weights[down]);
            let ceiling = if raised < 0.0 { 0.0 } else { self.c };
            let floor = if lowered > 0.0 { 0.0 } else { -self.c };
            step = ((gain - self.residuals[down] - self.fall[down]) / curvature)
                .min(ceiling - raised)
                .min(lowered - floor);
            self.set_weight(up, if step == ceiling - raised { ceiling } else { (raised + step).min(ceiling) });
            self.set_weight(down, if step == lowered - floor { floor } else { (lowered - step).max(floor) });
        }
        self.move_and_find_best_rise(simd, up, down, step);
        false
    }

    /// Updates the residuals for the last step, and finds the row that gains most from a larger weight.
    #[inline(always)]
    fn move_and_find_best_rise<S: Simd>(&mut self, simd: S, up: usize, down: usize, step: f64) -> (usize, f64) {
        let mut best = Best::new(simd);
        let kernels = self.kernel.row(up).as_chunks().0.iter().zip(self.kernel.row(down).as_chunks().0);
        let rows = self.residuals.as_chunks_mut().0.iter_mut().zip(self.rise.as_chunks().0);
        for ((residuals, rise), (up, down)) in rows.zip(kernels) {
            let moved = (load(simd, down) - load(simd, up)).mul_add(step, load(simd, residuals));
            moved.store_array(residuals);
            best.offer(moved + load(simd, rise));
        }
        best.finish()
    }

    /// The row whose weight is best lowered in exchange, unless the solution is good enough.
    #[inline(always)]
    fn best_partner<S: Simd>(&self, simd: S, up: usize, gain: f64) -> Option<usize> {
        let mut best = Best::new(simd);
        let mut widest = f64x8::splat(simd, 0.0);
        let rows = self.residuals.as_chunks().0.iter().zip(self.fall.as_chunks().0);
        for ((residuals, fall), kernel) in rows.zip(self.kernel.row(up).as_chunks().0) {
            let gap = (f64x8::splat(simd, gain) - load(simd, residuals) - load(simd, fall)).max(0.0);
            widest = widest.max(gap);
            best.offer(gap * gap / (f64x8::splat(simd, 1.0) - load(simd, kernel)).max(LEAST_CURVATURE));
        }
        if widest.simd_ge(TOLERANCE).any_true() { Some(best.finish().0) } else { None }
    }
}

/// A running maximum over blocks of rows, with its place.
struct Best<S: Simd> {
    values: f64x8<S>,
    rows: f64x8<S>,
    next_rows: f64x8<S>,
}

impl<S: Simd> Best<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        let rows = load(simd, &LANE_INDICES);
        Self { values: f64x8::splat(simd, f64::NEG_INFINITY), rows, next_rows: rows }
    }

    #[inline(always)]
    fn offer(&mut self, values: f64x8<S>) {
        self.rows = values.simd_gt(self.values).select(self.next_rows, self.rows);
        self.values = values.max(self.values);
        self.next_rows += LANES as f64;
    }

    #[inline(always)]
    fn finish(self) -> (usize, f64) {
        let value = self.values.reduce_max();
        let lane = self.values.simd_eq(value).to_bitmask().trailing_zeros() as usize % LANES;
        (self.rows[lane] as i32 as usize, value)
    }
}
