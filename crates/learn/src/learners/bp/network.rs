//! The error of a network on some rows, and its gradient by back-propagation.

use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use crate::Matrix;
use crate::numeric::dense::{product, row_products};
use crate::numeric::layers::Linear;
use crate::numeric::vector::{add_scaled, dot, logistic, multiply};

/// The sizes of the layers. The weights are one vector: the hidden units' and then the outputs', each with its bias last.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub inputs: usize,
    pub hidden: usize,
    pub outputs: usize,
}

impl Shape {
    /// Spreads the hidden units' steep parts over the inputs' range (Nguyen and Widrow 1990).
    pub fn start(self, random: &mut ChaCha8Rng) -> Vec<f64> {
        let mut draw = |rows, cols| Matrix::from_fn(rows, cols, |_, _| random.random_range(-1.0..1.0));
        let (mut first, mut second) = (draw(self.hidden, self.inputs + 1), draw(self.outputs, self.hidden + 1));
        let length = 1.4 * (self.hidden as f64).powf(1.0 / self.inputs as f64);
        for unit in first.iter_rows_mut() {
            let (weights, bias) = unit.split_at_mut(self.inputs);
            multiply(weights, length / dot(weights, weights).sqrt());
            bias[0] *= length;
        }
        multiply(second.as_mut_slice(), 0.5 / (self.hidden as f64).sqrt());
        [first.into_vec(), second.into_vec()].concat()
    }

    fn split(self, weights: &[f64]) -> [Matrix; 2] {
        let (first, second) = weights.split_at(self.hidden * (self.inputs + 1));
        [
            Matrix::new(self.hidden, self.inputs + 1, first.to_vec()),
            Matrix::new(self.outputs, self.hidden + 1, second.to_vec()),
        ]
    }

    pub fn layers(self, weights: &[f64]) -> [Linear; 2] {
        self.split(weights).map(|layer| {
            let bias = layer.cols() - 1;
            Linear { weights: layer.first_columns(bias), offsets: layer.column(bias).collect() }
        })
    }
}

/// Rows to fit, stored one to a column.
pub(super) struct Batch {
    shape: Shape,
    /// With a last row of ones, for the biases.
    inputs: Matrix,
    targets: Matrix,
}

/// One run of the rows through the network.
pub(super) struct Pass {
    /// The mean squared error over rows and outputs.
    pub error: f64,
    output_weights: Matrix,
    activations: Matrix,
    misses: Matrix,
}

impl Batch {
    pub fn new(shape: Shape, x: &Matrix, targets: &Matrix, rows: &[usize]) -> Self {
        let mut inputs = x.take_rows(rows).transposed();
        inputs.push_row(&vec![1.0; rows.len()]);
        Self { shape, inputs, targets: targets.take_rows(rows).transposed() }
    }

    /// The number of squares in the error's mean.
    pub fn terms(&self) -> f64 {
        self.targets.as_slice().len() as f64
    }

    pub fn forward(&self, weights: &[f64]) -> Pass {
        let [mut hidden_weights, output_weights] = self.shape.split(weights);
        // One more unit makes room for the row of ones.
        hidden_weights.push_row(&vec![0.0; self.shape.inputs + 1]);
        let mut activations = product(&hidden_weights, &self.inputs);
        logistic(activations.as_mut_slice());
        activations.row_mut(self.shape.hidden).fill(1.0);
        let mut misses = product(&output_weights, &activations);
        add_scaled(misses.as_mut_slice(), -1.0, self.targets.as_slice());
        Pass { error: dot(misses.as_slice(), misses.as_slice()) / self.terms(), output_weights, activations, misses }
    }

    pub fn gradient(&self, pass: &Pass) -> Vec<f64> {
        let mut blame = product(&pass.output_weights.first_columns(self.shape.hidden).transposed(), &pass.misses);
        for (blame, activation) in blame.as_mut_slice().iter_mut().zip(pass.activations.as_slice()) {
            *blame *= activation * (1.0 - activation);
        }
        let mut gradient = row_products(&blame, &self.inputs).into_vec();
        gradient.extend(row_products(&pass.misses, &pass.activations).as_slice());
        multiply(&mut gradient, 2.0 / self.terms());
        gradient
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_gradient_matches_finite_differences() {
        let shape = Shape { inputs: 3, hidden: 5, outputs: 2 };
        let table = |cols| Matrix::from_fn(11, cols, |row, column| ((row * 7 + column * cols) as f64).sin());
        let batch = Batch::new(shape, &table(3), &table(2), &Vec::from_iter(0..11));
        let weights = shape.start(&mut crate::numeric::random_stream(1, 0));
        let gradient = batch.gradient(&batch.forward(&weights));
        assert_eq!(gradient.len(), weights.len());
        for (index, slope) in gradient.iter().enumerate() {
            let [below, above] = [-1e-6, 1e-6].map(|step| {
                let mut moved = weights.clone();
                moved[index] += step;
                batch.forward(&moved).error
            });
            assert!(((above - below) / 2e-6 - slope).abs() < 1e-8, "weight {index}");
        }
    }
}
