//! Generated tables, and short ways to fit and search them.

use std::sync::atomic::AtomicBool;

use loadsift_learn::{Fold, Loss, Matrix, Pipeline, Result, Samples, Search, SearchPlan, Stages, Target, best_class};

#[derive(Clone)]
pub struct Table {
    pub x: Matrix,
    pub y: Target,
    pub groups: Vec<usize>,
}

/// Uniform features and Friedman's first test function with noise, as in oracles/make.py.
pub fn numbers(rows: usize, columns: usize, mut seed: u64) -> Table {
    let cells = Matrix::from_fn(rows, columns + 1, |_, _| {
        seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (seed >> 11) as f64 / (1u64 << 53) as f64
    });
    let value = |x: &[f64]| {
        let wave = 10.0 * (std::f64::consts::PI * x[0] * x[1]).sin();
        wave + 20.0 * (x[2] - 0.5).powi(2) + 10.0 * x[3] + 5.0 * x[4] + 2.0 * x[columns]
    };
    let x = Matrix::from_rows(columns, cells.iter_rows().map(|row| &row[..columns]));
    Table::new(x, Target::Numbers(cells.iter_rows().map(value).collect()))
}

/// The same, cut into four classes.
pub fn classes(rows: usize, columns: usize, seed: u64) -> Table {
    numbers(rows, columns, seed).cut_at(&[12.0, 15.5, 19.0])
}

/// Stages from the keys of a recipe.
pub fn stages(text: &str) -> Stages {
    toml::from_str(text).unwrap_or_else(|error| panic!("{text}: {error}"))
}

/// Stages with only a model, such as `model("svm", "c = 1")`.
pub fn model(method: &str, keys: &str) -> Stages {
    stages(&format!("model = {{ method = '{method}', {keys} }}"))
}

impl Table {
    pub fn new(x: Matrix, y: Target) -> Self {
        Self { groups: (0..x.rows()).collect(), x, y }
    }

    pub fn cut_at(self, limits: &[f64]) -> Self {
        let labels = self.values().iter().map(|value| limits.partition_point(|limit| limit <= value)).collect();
        Self { y: Target::Classes { labels, count: limits.len() + 1 }, ..self }
    }

    pub fn values(&self) -> Vec<f64> {
        self.y.to_matrix().into_vec()
    }

    pub fn take(&self, rows: &[usize]) -> Self {
        let groups = rows.iter().map(|&row| self.groups[row]).collect();
        Self { x: self.x.take_rows(rows), y: self.y.take(rows), groups }
    }

    pub fn samples(&self) -> Samples<'_> {
        Samples { x: &self.x, y: &self.y, groups: &self.groups }
    }

    pub fn fit(&self, stages: &Stages) -> Pipeline {
        stages.fit(&self.samples(), 0).unwrap_or_else(|error| panic!("{stages:?}: {error}"))
    }

    pub fn folds(&self, count: usize) -> Vec<Fold> {
        let split = |fold| (0..self.x.rows()).partition(|&row| self.groups[row] % count == fold);
        (0..count).map(split).map(|(test, train)| Fold { train, test }).collect()
    }

    pub fn search(&self, stages: &Stages, folds: usize, loss: Loss) -> Result<Search> {
        let plan = SearchPlan { folds: &self.folds(folds), loss, pools: None, seed: 0, stop: &AtomicBool::new(false) };
        loadsift_learn::search(stages, &self.samples(), &plan)
    }

    /// The share of wrong classes, or the root mean squared error.
    pub fn error(&self, outputs: &Matrix) -> f64 {
        let mean = |total: f64| total / outputs.rows() as f64;
        match &self.y {
            Target::Classes { labels, .. } => {
                mean(outputs.iter_rows().zip(labels).filter(|(row, label)| best_class(row) != **label).count() as f64)
            }
            Target::Numbers(values) => mean(outputs.column(0).zip(values).map(|(a, b)| (a - b).powi(2)).sum()).sqrt(),
        }
    }
}

#[track_caller]
pub fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    for (index, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!((found - expected).abs() <= tolerance, "value {index} is {found}, but should be {expected}");
    }
}
