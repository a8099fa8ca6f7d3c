//! The two ways to lower a network's error, one epoch at a time.

use super::network::Batch;
use crate::numeric::vector::{add_scaled, dot, multiply};

pub(super) trait Descent {
    /// Moves the weights, and returns their error; or `None` where no further step can be taken.
    fn epoch(&mut self, weights: &mut Vec<f64>) -> Option<f64>;
}

/// Møller's scaled conjugate gradient (1993). The names follow his paper.
pub(super) struct ConjugateGradient {
    batch: Batch,
    error: f64,
    gradient: Vec<f64>,
    direction: Vec<f64>,
    lambda: f64,
    /// The second derivative along the direction, until the weights move.
    curvature: Option<f64>,
    steps: usize,
}

impl ConjugateGradient {
    const SIGMA: f64 = 5e-5;
    const LAMBDA: f64 = 5e-7;

    pub fn new(batch: Batch, weights: &[f64]) -> Self {
        let pass = batch.forward(weights);
        let gradient = batch.gradient(&pass);
        let direction = gradient.iter().map(|slope| -slope).collect();
        Self { batch, error: pass.error, gradient, direction, lambda: Self::LAMBDA, curvature: None, steps: 0 }
    }

    fn moved(&self, weights: &[f64], step: f64) -> Vec<f64> {
        let mut moved = weights.to_vec();
        add_scaled(&mut moved, step, &self.direction);
        moved
    }
}

impl Descent for ConjugateGradient {
    fn epoch(&mut self, weights: &mut Vec<f64>) -> Option<f64> {
        let (length_squared, mu) = (dot(&self.direction, &self.direction), -dot(&self.direction, &self.gradient));
        if dot(&self.gradient, &self.gradient) < 1e-20 || mu == 0.0 || self.lambda > 1e100 {
            return None;
        }
        let curvature = self.curvature.unwrap_or_else(|| {
            let sigma = Self::SIGMA / length_squared.sqrt();
            let nearby = self.batch.gradient(&self.batch.forward(&self.moved(weights, sigma)));
            (dot(&self.direction, &nearby) + mu) / sigma
        });
        if curvature + self.lambda * length_squared <= 0.0 {
            self.lambda = -2.0 * curvature / length_squared;
        }
        let delta = curvature + self.lambda * length_squared;
        let moved = self.moved(weights, mu / delta);
        let pass = self.batch.forward(&moved);
        // The fall in error, over the fall that the quadratic model foretold.
        let comparison = 2.0 * delta * (self.error - pass.error) / (mu * mu);
        if !comparison.is_finite() {
            return None;
        }
        self.curvature = (comparison < 0.0).then_some(curvature);
        if comparison >= 0.0 {
            let gradient = self.batch.gradient(&pass);
            self.steps += 1;
            let beta = (dot(&gradient, &gradient) - dot(&gradient, &self.gradient)) / mu;
            multiply(&mut self.direction, if self.steps.is_multiple_of(weights.len()) { 0.0 } else { beta });
            add_scaled(&mut self.direction, -1.0, &gradient);
            (*weights, self.gradient, self.error) = (moved, gradient, pass.error);
        }
        if comparison >= 0.75 {
            self.lambda /= 4.0;
        } else if comparison < 0.25 {
            self.lambda += delta * (1.0 - comparison) / length_squared;
        }
        Some(self.error)
    }
}

/// Gradient descent with momentum on half the sum of squares, a few rows at a time.
pub(super) struct GradientDescent {
    pub batches: Vec<Batch>,
    pub learning_rate: f64,
    pub momentum: f64,
    pub last_step: Vec<f64>,
}

impl Descent for GradientDescent {
    fn epoch(&mut self, weights: &mut Vec<f64>) -> Option<f64> {
        let (mut squares, mut terms) = (0.0, 0.0);
        for batch in &self.batches {
            let pass = batch.forward(weights);
            multiply(&mut self.last_step, self.momentum);
            add_scaled(&mut self.last_step, -self.learning_rate * 0.5 * batch.terms(), &batch.gradient(&pass));
            add_scaled(weights, 1.0, &self.last_step);
            (squares, terms) = (squares + pass.error * batch.terms(), terms + batch.terms());
        }
        Some(squares / terms)
    }
}
