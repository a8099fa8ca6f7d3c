//! The back-propagation network: one logistic hidden layer and linear outputs, trained on squared error.

mod descent;
mod network;

use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use self::descent::{ConjugateGradient, Descent, GradientDescent};
use self::network::{Batch, Shape};
use super::{Method, Predictor, Size, Trial};
use crate::keys::{Domain, Key, Tunable};
use crate::numeric::layers::Linear;
use crate::numeric::random_stream;
use crate::numeric::vector::logistic;
use crate::{Error, Fold, Grid, Matrix, Result, Scale, Scaler, Target};

/// Rows in one step of gradient descent. One step for all rows would need a rate that shrinks as they grow.
const ROWS_PER_STEP: usize = 8;

/// The settings of a BP network. Its inputs are mapped to [−1, 1], and numbers are standardised.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Bp {
    /// The number of hidden units. Default: round(√(inputs + outputs)) + 1 to 10.
    pub hidden: Option<Grid>,
    /// How the error is lowered.
    pub training: Training,
    /// The most epochs. Default 5,000.
    pub epochs: usize,
    /// Training stops at this mean squared error. Default 0.001.
    pub goal: f64,
    /// Training stops once the error on held-out groups has been above its least for this many epochs, and goes back
    /// to the least. Default 6. With 0, no group is held out.
    pub patience: usize,
    /// For gradient descent, the step per unit of gradient. Default 0.01.
    pub learning_rate: Grid,
    /// For gradient descent, the share of the last step that is added. Default 0.2.
    pub momentum: f64,
}

/// How a BP network is trained.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Training {
    /// Møller's scaled conjugate gradient, which needs no rate.
    #[default]
    ScaledConjugateGradient,
    /// Gradient descent with momentum.
    GradientDescent,
}

impl Default for Bp {
    fn default() -> Self {
        let (training, learning_rate) = (Training::default(), 0.01.into());
        Self { hidden: None, training, epochs: 5000, goal: 1e-3, patience: 6, learning_rate, momentum: 0.2 }
    }
}

impl Tunable for Bp {
    fn keys(&mut self) -> Vec<Key<'_>> {
        let hidden = self.hidden.as_mut().map(|grid| Key("hidden", grid, Domain::Count(2000)));
        hidden.into_iter().chain([Key("learning_rate", &mut self.learning_rate, Domain::Share)]).collect()
    }

    fn check_rest(&self) -> Result<()> {
        if !(0.0..1.0).contains(&self.momentum) {
            return Err(Error::setting("momentum", self.momentum, "from 0 to below 1"));
        }
        Domain::NotNegative.check("goal", self.goal)?;
        Domain::Count(1_000_000).check("epochs", self.epochs as f64)
    }
}

impl Method for Bp {
    type Model = Network;
    const ROW_LIMIT: usize = 20_000;

    fn resolve(&mut self, columns: usize, outputs: usize) {
        let base = ((columns + outputs) as f64).sqrt().round();
        self.hidden = self.hidden.take().or(Grid::list((1..=10).map(|extra| base + f64::from(extra))).ok());
        if self.training == Training::ScaledConjugateGradient {
            self.learning_rate = self.learning_rate.value().into();
        }
    }

    fn work(&self, Size { rows, columns, outputs }: Size) -> f64 {
        let epoch = 3000.0 + rows * self.hidden() as f64 * (3.0 + 0.2 * (columns + outputs));
        (self.candidate_count() * self.epochs.min(200)) as f64 * epoch
    }

    fn fit(&self, trial: &Trial) -> Result<Network> {
        let mut random = random_stream(trial.seed, 0);
        let x = trial.x.to_matrix().into_owned();
        let inputs = Scale::Range { low: -1.0, high: 1.0 }.learn(&x);
        let (x, mut targets) = (inputs.apply(x), trial.y.to_matrix());
        let units = matches!(trial.y, Target::Numbers(_)).then(|| Scale::Standard {}.learn(&targets));
        if let Some(units) = &units {
            targets = units.apply(targets);
        }
        let shape = Shape { inputs: x.cols(), hidden: self.hidden(), outputs: targets.cols() };
        let batch = |rows: &[usize]| Batch::new(shape, &x, &targets, rows);

        // The split comes first, so that every size of network is judged on the same groups.
        let split = if self.patience > 0 { trial.hold_out_groups(&mut random) } else { None };
        let Fold { mut train, test } =
            split.unwrap_or_else(|| Fold { train: (0..x.rows()).collect(), test: Vec::new() });
        let start = shape.start(&mut random);
        let descent: &mut dyn Descent = match self.training {
            Training::ScaledConjugateGradient => &mut ConjugateGradient::new(batch(&train), &start),
            Training::GradientDescent => {
                train.shuffle(&mut random);
                &mut GradientDescent {
                    batches: train.chunks(ROWS_PER_STEP).map(batch).collect(),
                    learning_rate: self.learning_rate.value(),
                    momentum: self.momentum,
                    last_step: vec![0.0; start.len()],
                }
            }
        };
        let (weights, epochs, end) = self.train(descent, start, (!test.is_empty()).then(|| batch(&test)));

        let [hidden, mut output] = shape.layers(&weights);
        units.inspect(|units| output.unscale(units));
        Ok(Network { inputs, hidden, output, epochs, end })
    }
}

impl Bp {
    fn hidden(&self) -> usize {
        self.hidden.as_ref().map_or(1, Grid::count)
    }

    /// Returns the best weights, the epochs that ran, and why they ended.
    fn train(
        &self,
        descent: &mut dyn Descent,
        mut weights: Vec<f64>,
        held_out: Option<Batch>,
    ) -> (Vec<f64>, usize, End) {
        let (mut best, mut least, mut last, mut rises) = (weights.clone(), f64::INFINITY, f64::NAN, 0);
        for epoch in 1..=self.epochs {
            let Some(error) = descent.epoch(&mut weights) else { return (best, epoch - 1, End::Settled) };
            // The targets are of size 1, so this is far worse than any start.
            if error.is_nan() || error > 1e6 {
                return (best, epoch, End::Diverged);
            }
            let judged = held_out.as_ref().map_or(error, |batch| batch.forward(&weights).error);
            if judged < least {
                best.clone_from(&weights);
                (least, rises) = (judged, 0);
            } else if held_out.is_some() && judged != last {
                rises += 1;
            }
            if error <= self.goal || rises >= self.patience.max(1) {
                return (best, epoch, End::Settled);
            }
            last = judged;
        }
        (best, self.epochs, if held_out.is_none() && self.patience > 0 { End::CapWithFewGroups } else { End::Cap })
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum End {
    Settled,
    Cap,
    CapWithFewGroups,
    Diverged,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Network {
    inputs: Scaler,
    hidden: Linear,
    output: Linear,
    epochs: usize,
    end: End,
}

impl Predictor for Network {
    fn predict(&self, x: &Matrix) -> Matrix {
        let mut activations = self.hidden.apply(&self.inputs.apply(x.clone()));
        logistic(activations.as_mut_slice());
        self.output.apply(&activations)
    }

    fn check(&self, columns: usize) -> Result<usize> {
        self.inputs.check(columns)?;
        self.output.outputs(self.hidden.outputs(columns)?)
    }

    fn notice(&self) -> Option<String> {
        let cap = format!("the network stopped at its cap of {} epochs", self.epochs);
        match self.end {
            End::Settled => None,
            End::Cap => Some(cap),
            End::CapWithFewGroups => Some(format!("{cap}; there were too few groups to hold some out and stop early")),
            End::Diverged => Some("the network's error grew without bound; try a smaller `learning_rate`".into()),
        }
    }

    fn epochs(&self) -> Option<usize> {
        Some(self.epochs)
    }
}
