//! Support vector machines with a Gaussian kernel: one against one for classes, ε-insensitive for numbers.
//!
//! A search measures distances once, builds each kernel once, and walks up the values of C from one solution to the next.

mod smo;

use fearless_simd::{Level, dispatch};
use serde::{Deserialize, Serialize};

use self::smo::{Kernel, Solver};
use super::{Method, Predictor, Size, Trial};
use crate::error::intact;
use crate::keys::{Domain, Key, Tunable};
use crate::numeric::layers::{Expansion, Linear, kernel};
use crate::numeric::points::Points;
use crate::numeric::vector::add_scaled;
use crate::view::View;
use crate::{Grid, Matrix, Result, Scale, Scaler, Target, parallel};

/// The settings of a support vector machine. Numbers are standardised first, so no key depends on their units.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Svm {
    /// The cost of an error. Default: 20 values from 0.01 to 100.
    pub c: Grid,
    /// The kernel is exp(−gamma·d²). Default: 20 values from 0.01 to 100.
    pub gamma: Grid,
    /// For numbers, the error that costs nothing, in standard deviations of the target. Default 0.1.
    pub epsilon: Grid,
}

impl Default for Svm {
    fn default() -> Self {
        Self { c: Grid::decades(0.01, 100.0, 20), gamma: Grid::decades(0.01, 100.0, 20), epsilon: 0.1.into() }
    }
}

impl Tunable for Svm {
    fn keys(&mut self) -> Vec<Key<'_>> {
        vec![
            Key("epsilon", &mut self.epsilon, Domain::NotNegative),
            Key("gamma", &mut self.gamma, Domain::Positive),
            Key("c", &mut self.c, Domain::Positive),
        ]
    }
}

impl Method for Svm {
    type Model = Machine;
    const ROW_LIMIT: usize = 5000;

    fn resolve(&mut self, _columns: usize, outputs: usize) {
        if outputs > 1 {
            self.epsilon = self.epsilon.value().into();
        }
    }

    fn work(&self, Size { rows, columns, outputs }: Size) -> f64 {
        let solve = if outputs > 1.0 { rows * (0.6 * rows + 25.0 * outputs) } else { rows * (2.0 * rows + 200.0) };
        0.03 * rows * rows * columns + self.candidate_count() as f64 * solve
    }

    fn fit(&self, trial: &Trial) -> Result<Machine> {
        let (problems, reading) = pose(trial.y);
        let (x, gamma, rows) = (trial.x.to_matrix(), self.gamma.value(), trial.x.rows());
        let solve = |index: usize| {
            let problem = &problems[index];
            let (points, size) = (Points::new(&x.take_rows(&problem.rows)), problem.rows.len());
            let distances = |row: usize, out: &mut [f64]| points.measure(x.row(problem.rows[row]), size, out, size);
            let kernel = Kernel::new(size, gamma, &distances);
            let mut solver = Solver::new(kernel, &problem.targets, reading.epsilon(self.epsilon.value()));
            let converged = solver.solve(self.c.value(), most_steps(problem.rows.len()));
            let mut weights = vec![0.0; rows];
            problem.rows.iter().zip(solver.weights()).for_each(|(&row, &weight)| weights[row] = weight);
            (weights, (solver.offset(), converged))
        };
        let (weights, (offsets, converged)): (Vec<_>, (Vec<_>, Vec<_>)) =
            parallel::map(problems.len(), solve).into_iter().unzip();

        let sums = Linear { weights: Matrix::from_rows(rows, weights), offsets };
        let decisions = (!converged.is_empty()).then(|| Expansion::new(&x, gamma, sums));
        Ok(Machine { decisions, reading, converged: !converged.contains(&false) })
    }

    fn sweep(&self, trial: &Trial, test: &View) -> Result<Vec<f64>> {
        let (problems, reading) = pose(trial.y);
        let (tests, gammas, costs) = (test.rows(), self.gamma.values(), self.c.values());
        let x = trial.x.to_matrix();
        let to_test = Points::new(&test.to_matrix()).distances(&x);
        let among = |x: Matrix| Points::new(&x).distances(&x);
        let among: Vec<Matrix> = problems.iter().map(|problem| among(x.take_rows(&problem.rows))).collect();
        trial.in_parallel(self.epsilon.len() * gammas.len(), |index| {
            let epsilon = reading.epsilon(self.epsilon.values()[index / gammas.len()]);
            let gamma = gammas[index % gammas.len()];
            let to_test = kernel(to_test.clone(), gamma);
            // One row per problem: the test rows' decisions at each C in turn.
            let mut decisions = Matrix::zeros(problems.len(), costs.len() * tests);
            for ((problem, among), path) in problems.iter().zip(&among).zip(decisions.iter_rows_mut()) {
                let distances = |row: usize, out: &mut [f64]| out.copy_from_slice(among.row(row));
                let kernel = Kernel::new(among.rows(), gamma, &distances);
                let mut solver = Solver::new(kernel, &problem.targets, epsilon);
                let mut converged = false;
                for (step, &c) in costs.iter().enumerate() {
                    if converged && !solver.is_bounded() {
                        path.copy_within((step - 1) * tests..step * tests, step * tests);
                        continue;
                    }
                    trial.go_on()?;
                    converged = solver.solve(c, most_steps(problem.rows.len()));
                    problem.decide(&solver, &to_test, &mut path[step * tests..][..tests]);
                }
            }
            Ok(reading.outputs(&decisions).into_vec())
        })
    }
}

/// The cap on the solver's steps, which a huge C on overlapping classes would otherwise never end.
fn most_steps(rows: usize) -> usize {
    100_000 + 100 * rows
}

/// One run of the solver: a pair of classes, or all the numbers.
struct Problem {
    rows: Vec<usize>,
    targets: Vec<f64>,
}

impl Problem {
    /// `to_test` holds the kernel between each training row and the test rows.
    fn decide(&self, solver: &Solver, to_test: &Matrix, decisions: &mut [f64]) {
        decisions.fill(solver.offset());
        dispatch!(Level::new(), _simd => {
            for (&row, &weight) in self.rows.iter().zip(solver.weights()) {
                if weight != 0.0 {
                    add_scaled(decisions, weight, to_test.row(row));
                }
            }
        });
    }
}

fn pose(target: &Target) -> (Vec<Problem>, Reading) {
    let strata = target.strata();
    let Target::Classes { count, .. } = *target else {
        let scaler = Scale::Standard {}.learn(&target.to_matrix());
        let targets = scaler.apply(target.to_matrix()).into_vec();
        return (vec![Problem { rows: strata.concat(), targets }], Reading::Numbers(scaler));
    };
    let present: Vec<usize> = (0..count).filter(|&class| !strata[class].is_empty()).collect();
    let problem = |(first, second): (usize, usize)| {
        let (first, second) = (&strata[present[first]][..], &strata[present[second]][..]);
        let signs = [vec![1.0; first.len()], vec![-1.0; second.len()]].concat();
        Problem { rows: [first, second].concat(), targets: signs }
    };
    let problems = pairs(present.len()).map(problem).collect();
    (problems, Reading::Classes { present, count })
}

fn pairs(classes: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..classes).flat_map(move |first| (first + 1..classes).map(move |second| (first, second)))
}

/// How decisions become outputs.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Reading {
    Classes { present: Vec<usize>, count: usize },
    Numbers(Scaler),
}

impl Reading {
    fn epsilon(&self, epsilon: f64) -> Option<f64> {
        matches!(self, Self::Numbers(_)).then_some(epsilon)
    }

    /// `decisions` has a row per problem and a column per query.
    fn outputs(&self, decisions: &Matrix) -> Matrix {
        match self {
            Self::Classes { present, count } => class_scores(decisions, present, *count),
            Self::Numbers(scaler) => {
                let (factor, origin) = scaler.inverse(0);
                Matrix::from_fn(decisions.cols(), 1, |query, _| decisions.row(0)[query] * factor + origin)
            }
        }
    }
}

/// A class scores its worst decision against another, mapped from the margins −1 and 1 to 0 and 1.
///
/// The label is the class with the most wins, and then the best score. A class that wins every pair has the top score
/// already; any other label is raised to the top.
fn class_scores(decisions: &Matrix, present: &[usize], count: usize) -> Matrix {
    let queries = decisions.cols();
    let mut worst = Matrix::new(present.len(), queries, vec![1.0; present.len() * queries]);
    let mut wins = Matrix::zeros(present.len(), queries);
    for ((first, second), decisions) in pairs(present.len()).zip(decisions.iter_rows()) {
        for (class, sign) in [(first, 1.0), (second, -1.0)] {
            for ((worst, wins), decision) in worst.row_mut(class).iter_mut().zip(wins.row_mut(class)).zip(decisions) {
                let margin = sign * decision;
                *worst = if margin < *worst { margin } else { *worst };
                *wins += f64::from(margin > 0.0);
            }
        }
    }
    let mut scores = Matrix::zeros(queries, count);
    for (query, scores) in scores.iter_rows_mut().enumerate() {
        let (mut label, mut standing, mut top) = (0, (-1.0, 0.0), 0.0_f64);
        for (index, &class) in present.iter().enumerate() {
            scores[class] = (0.5 + 0.5 * worst.row(index)[query]).max(0.0);
            top = top.max(scores[class]);
            let record = (wins.row(index)[query], worst.row(index)[query]);
            if record > standing {
                (label, standing) = (class, record);
            }
        }
        if top <= 0.5 {
            scores[label] = top + 1e-9;
        }
    }
    scores
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Machine {
    /// One output per problem. A single class poses none.
    decisions: Option<Expansion>,
    reading: Reading,
    converged: bool,
}

impl Predictor for Machine {
    fn predict(&self, x: &Matrix) -> Matrix {
        let decisions = self.decisions.as_ref().map(|decisions| decisions.apply(x).transposed());
        self.reading.outputs(&decisions.unwrap_or_else(|| Matrix::zeros(0, x.rows())))
    }

    fn check(&self, columns: usize) -> Result<usize> {
        let problems = self.decisions.as_ref().map_or(Ok(0), |decisions| decisions.outputs(columns))?;
        match &self.reading {
            Reading::Classes { present, count } => {
                let known = !present.is_empty() && present.iter().all(|class| class < count);
                intact(known && problems == present.len() * (present.len() - 1) / 2, "the SVM's classes")?;
                Ok(*count)
            }
            Reading::Numbers(scaler) => intact(problems == 1, "the SVM's outputs").and(scaler.check(1)).map(|()| 1),
        }
    }

    fn notice(&self) -> Option<String> {
        (!self.converged).then(|| "the SVM stopped at its cap on steps before it converged; try a smaller `c`".into())
    }
}
