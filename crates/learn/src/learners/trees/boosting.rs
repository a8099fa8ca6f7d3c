//! Gradient boosting (Friedman 2001): squared error for numbers, and softmax with a tree per class for classes.

use serde::{Deserialize, Serialize};

use super::blocks::{Blocks, WIDTH};
use super::grow::Grower;
use super::split::{Cut, Entry, Rules};
use super::tree::{Member, add_leaves};
use super::{MOST_DEPTH, feature_count, shares, size_keys, staged_outputs};
use crate::error::{finite, intact};
use crate::keys::{Domain, Key, Tunable};
use crate::learners::{Method, Predictor, Size, Trial};
use crate::numeric::random_stream;
use crate::numeric::vector::{add_scaled, gaussian};
use crate::view::View;
use crate::{Grid, Matrix, Result, parallel};

/// The most that one leaf may move a class's log-odds. Newton's step is unbounded where the model is sure and wrong.
const LARGEST_STEP: f64 = 10.0;

/// The settings of gradient boosting.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Boosting {
    /// The number of rounds. Default 100.
    pub trees: Grid,
    /// The share of each tree's step that is taken. Default 0.1.
    pub learning_rate: Grid,
    /// The most splits from a root to a leaf. Default 3.
    pub depth: Grid,
    /// The fewest rows in a leaf. Default 1.
    pub min_leaf: Grid,
    /// The columns tried at a node: a share up to 1, or a count. Default: all.
    pub max_features: Option<Grid>,
}

impl Default for Boosting {
    fn default() -> Self {
        let (trees, learning_rate, depth, min_leaf) = (100.0.into(), 0.1.into(), 3.0.into(), 1.0.into());
        Self { trees, learning_rate, depth, min_leaf, max_features: None }
    }
}

impl Tunable for Boosting {
    fn keys(&mut self) -> Vec<Key<'_>> {
        let own = [
            Key("learning_rate", &mut self.learning_rate, Domain::Share),
            Key("depth", &mut self.depth, Domain::Count(MOST_DEPTH)),
        ];
        own.into_iter().chain(size_keys(&mut self.max_features, &mut self.min_leaf, &mut self.trees)).collect()
    }
}

impl Boosting {
    fn rules(&self, columns: usize) -> Rules {
        let features = feature_count(self.max_features.as_ref().map_or(1.0, Grid::value), columns);
        let (min_leaf, depth) = (self.min_leaf.count(), self.depth.count());
        Rules { cut: Cut::Best, features, min_leaf, depth, min_split: 2, compact: false }
    }

    fn boost(&self, blocks: &Blocks, trial: &Trial) -> Result<Boosted> {
        let truth = trial.y.to_matrix();
        let (rows, outputs) = (truth.rows(), truth.cols());
        let log_share = |share: f64| share.max(1e-12).ln();
        let start = truth.column_means().into_iter().map(|mean| if outputs > 1 { log_share(mean) } else { mean });
        let mut model = Boosted { start: start.collect(), members: Vec::new() };
        // From here on, each output is a row.
        let (truth, mut sums) = (truth.transposed(), Matrix::from_fn(outputs, rows, |output, _| model.start[output]));
        let grower = Grower { blocks, rules: self.rules(trial.x.cols()) };
        let entries: Vec<Entry> = (0..rows).map(|row| Entry::once(row, 0)).collect();
        // The second of two classes mirrors the first.
        let grown = if outputs == 2 { 1 } else { outputs };
        let rate = self.learning_rate.value();
        // Handing a small tree to another thread takes longer than growing it.
        let per_task = (4000 / (rows * blocks.lines.len())).max(1);

        for round in 0..self.trees.count() {
            trial.go_on()?;
            let mut residuals = truth.clone();
            add_scaled(residuals.as_mut_slice(), -1.0, link(sums.clone()).as_slice());
            let grow = |output: usize, sums: &mut [f64]| {
                let (residuals, mut values) = (residuals.row(output), Matrix::zeros(0, 1));
                let mut leaf = |entries: &[Entry]| {
                    let step = rate * newton_step(entries.iter().map(|entry| residuals[entry.row as usize]), outputs);
                    entries.iter().for_each(|entry| sums[entry.row as usize] += step);
                    values.push_row(&[step]);
                    values.rows() - 1
                };
                let mut random = random_stream(trial.seed, round * outputs + output);
                let tree = grower.grow(&mut entries.clone(), Some(residuals), &mut random, &mut leaf);
                Member { tree, classes: 0, values }
            };
            let trees =
                parallel::map_chunks(&mut sums.as_mut_slice()[..grown * rows], per_task * rows, |task, sums| {
                    (task * per_task..)
                        .zip(sums.chunks_mut(rows))
                        .map(|(output, sums)| grow(output, sums))
                        .collect::<Vec<_>>()
                });
            model.members.extend(trees.into_iter().flatten());
        }
        if outputs == 2 {
            for Member { values, .. } in &mut model.members {
                *values = Matrix::from_rows(2, values.as_slice().iter().map(|&step| [step, 0.0]));
            }
        }
        Ok(model)
    }
}

/// The best constant to add for the rows of one leaf.
fn newton_step(residuals: impl Iterator<Item = f64>, outputs: usize) -> f64 {
    let curvature = |residual: f64| if outputs > 1 { residual.abs() * (1.0 - residual.abs()) } else { 1.0 };
    let (sum, total) =
        residuals.fold((0.0, 1e-150), |(sum, total), residual| (sum + residual, total + curvature(residual)));
    match outputs {
        1 => sum / total,
        2 => (sum / total).clamp(-LARGEST_STEP, LARGEST_STEP),
        _ => (sum / total * (outputs - 1) as f64 / outputs as f64).clamp(-LARGEST_STEP, LARGEST_STEP),
    }
}

/// Turns sums, with a row per output, into probabilities or the number.
fn link(mut sums: Matrix) -> Matrix {
    if sums.rows() == 1 {
        return sums;
    }
    let fold = |sums: &Matrix, fold: fn(f64, f64) -> f64| {
        let mut folded = sums.row(0).to_vec();
        for row in sums.iter_rows().skip(1) {
            folded.iter_mut().zip(row).for_each(|(folded, &value)| *folded = fold(*folded, value));
        }
        folded
    };
    let tops = fold(&sums, f64::max);
    sums.iter_rows_mut().for_each(|row| row.iter_mut().zip(&tops).for_each(|(sum, top)| *sum = top - *sum));
    gaussian(sums.as_mut_slice(), 1.0);
    let totals = fold(&sums, |total, value| total + value);
    sums.iter_rows_mut().for_each(|row| row.iter_mut().zip(&totals).for_each(|(odds, total)| *odds /= total));
    sums
}

fn outputs(sums: Matrix) -> Matrix {
    link(sums.transposed()).transposed()
}

impl Method for Boosting {
    type Model = Boosted;

    fn work(&self, Size { rows, columns, outputs }: Size) -> f64 {
        let Rules { features, depth, .. } = self.rules(columns as usize);
        let tree = rows * depth as f64 * (5.0 + 5.0 * features.div_ceil(WIDTH) as f64);
        let rounds = self.candidate_count() / self.trees.len() * self.trees.largest_count();
        1.5 * rows * columns + rounds as f64 * tree * if outputs > 2.0 { outputs } else { 1.0 }
    }

    fn fit(&self, trial: &Trial) -> Result<Boosted> {
        self.boost(&Blocks::deal(trial.x, trial.seed), trial)
    }

    fn sweep(&self, trial: &Trial, test: &View) -> Result<Vec<f64>> {
        let (blocks, counts, test) = (Blocks::deal(trial.x, trial.seed), self.trees.len(), &test.to_matrix());
        trial.in_parallel(self.candidate_count() / counts, |index| {
            let model = self.candidate((index + 1) * counts - 1).boost(&blocks, trial)?;
            Ok(staged_outputs(&model.members, &self.trees, test, model.starts(test), |sums, _| outputs(sums)))
        })
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Boosted {
    start: Vec<f64>,
    /// Round after round, and class after class within a round.
    members: Vec<Member>,
}

impl Boosted {
    fn starts(&self, x: &Matrix) -> Matrix {
        Matrix::from_fn(x.rows(), self.start.len(), |_, output| self.start[output])
    }
}

impl Predictor for Boosted {
    fn predict(&self, x: &Matrix) -> Matrix {
        let mut sums = self.starts(x);
        add_leaves(&self.members, x, &mut sums);
        outputs(sums)
    }

    fn importances(&self, columns: usize) -> Option<Vec<f64>> {
        shares(self.members.iter().map(|member| member.falls(columns)))
    }

    fn check(&self, columns: usize) -> Result<usize> {
        let width = if self.start.len() == 2 { 2 } else { 1 };
        self.members.iter().try_for_each(|member| member.check(columns, width))?;
        finite(&self.start, "the trees")?;
        intact(!self.start.is_empty(), "the trees").map(|()| self.start.len())
    }
}
