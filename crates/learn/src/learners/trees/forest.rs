//! Averages of deep trees: random forests (Breiman 2001) and extremely randomised trees (Geurts et al. 2006).

use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::blocks::{Blocks, WIDTH};
use super::grow::Grower;
use super::split::{Cut, Entry, Rules};
use super::tree::{Member, add_leaves};
use super::{MOST_DEPTH, feature_count, shares, size_keys, staged_outputs};
use crate::error::intact;
use crate::keys::{Domain, Key, Tunable};
use crate::learners::{Method, Predictor, Size, Trial};
use crate::numeric::compact::single;
use crate::numeric::random_stream;
use crate::numeric::vector::extremes;
use crate::view::View;
use crate::{Grid, Matrix, Result, Target, parallel};

/// Each tree draws at most this many rows, which bounds the size of the model.
const MOST_DRAWS: usize = 20_000;
/// The fewest rows of numbers that a compact tree splits, as Geurts et al. advise.
const COMPACT_SPLIT: usize = 5;

/// A random forest: each tree takes a bootstrap sample, and the best threshold of the columns that it tries.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Forest {
    /// The number of trees. Default 100.
    pub trees: Grid,
    /// The fewest rows in a leaf. Default 1.
    pub min_leaf: Grid,
    /// The columns tried at a node: a share up to 1, or a count. Default: their square root for classes, and a third
    /// of them for numbers.
    pub max_features: Option<Grid>,
    /// The most splits from a root to a leaf. By default there is no limit.
    pub depth: Option<Grid>,
    /// Whether to keep thresholds and leaves in 32 bits, and for numbers to split no node of fewer than five rows.
    /// Default false.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub compact: bool,
}

impl Default for Forest {
    fn default() -> Self {
        Self { trees: 100.0.into(), min_leaf: 1.0.into(), max_features: None, depth: None, compact: false }
    }
}

impl Tunable for Forest {
    fn keys(&mut self) -> Vec<Key<'_>> {
        let depth = self.depth.as_mut().map(|depth| Key("depth", depth, Domain::Count(MOST_DEPTH)));
        depth.into_iter().chain(size_keys(&mut self.max_features, &mut self.min_leaf, &mut self.trees)).collect()
    }
}

impl Forest {
    fn rules(&self, cut: Cut, columns: usize, outputs: usize) -> Rules {
        let usual = if outputs > 1 { 1.0 / (columns as f64).sqrt() } else { 1.0 / 3.0 };
        Rules {
            cut,
            features: feature_count(self.max_features.as_ref().map_or(usual, Grid::value), columns),
            min_leaf: self.min_leaf.count(),
            depth: self.depth.as_ref().map_or(usize::MAX, Grid::count),
            min_split: if self.compact && outputs == 1 { COMPACT_SPLIT } else { 2 },
            compact: self.compact,
        }
    }

    fn work_with(&self, cut: Cut, Size { rows, columns, outputs }: Size) -> f64 {
        let blocks = self.rules(cut, columns as usize, outputs as usize).features.div_ceil(WIDTH) as f64 + 1.0;
        let drawn = rows.min(MOST_DRAWS as f64);
        let tree = drawn * (drawn + 1.0).log2() * (8.0 + blocks * if cut == Cut::Random { 4.0 } else { 6.0 });
        let trees = self.candidate_count() / self.trees.len() * self.trees.largest_count();
        1.5 * rows * columns + trees as f64 * tree
    }

    fn fit_with(&self, cut: Cut, trial: &Trial) -> Result<Average> {
        let nursery = Nursery::new(trial);
        let rules = self.rules(cut, trial.x.cols(), trial.y.outputs());
        let members = parallel::map(self.trees.count(), |index| nursery.grow(rules, index));
        Ok(Average { members, rows: trial.x.rows() })
    }

    fn sweep_with(&self, cut: Cut, trial: &Trial, test: &View) -> Result<Vec<f64>> {
        let nursery = Nursery::new(trial);
        let (test, outputs) = (&test.to_matrix(), trial.y.outputs());
        trial.in_parallel(self.candidate_count() / self.trees.len(), |index| {
            let rules = self.candidate(index * self.trees.len()).rules(cut, test.cols(), outputs);
            let members = trial.in_parallel(self.trees.largest_count(), |tree| Ok(vec![nursery.grow(rules, tree)]))?;
            Ok(staged_outputs(&members, &self.trees, test, Matrix::zeros(test.rows(), outputs), mean))
        })
    }
}

impl Method for Forest {
    type Model = Average;

    fn work(&self, size: Size) -> f64 {
        self.work_with(Cut::Best, size)
    }

    fn fit(&self, trial: &Trial) -> Result<Average> {
        self.fit_with(Cut::Best, trial)
    }

    fn sweep(&self, trial: &Trial, test: &View) -> Result<Vec<f64>> {
        self.sweep_with(Cut::Best, trial, test)
    }
}

/// Extremely randomised trees: each tree takes every row, and one random threshold for each column that it tries. The
/// settings are those of a forest.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ExtraTrees(pub Forest);

impl Tunable for ExtraTrees {
    fn keys(&mut self) -> Vec<Key<'_>> {
        self.0.keys()
    }
}

impl Method for ExtraTrees {
    type Model = Average;

    fn work(&self, size: Size) -> f64 {
        self.0.work_with(Cut::Random, size)
    }

    fn fit(&self, trial: &Trial) -> Result<Average> {
        self.0.fit_with(Cut::Random, trial)
    }

    fn sweep(&self, trial: &Trial, test: &View) -> Result<Vec<f64>> {
        self.0.sweep_with(Cut::Random, trial, test)
    }
}

fn mean(mut sums: Matrix, trees: usize) -> Matrix {
    sums.as_mut_slice().iter_mut().for_each(|sum| *sum /= trees as f64);
    sums
}

/// What every tree of a fold is grown from.
struct Nursery<'a> {
    blocks: Blocks,
    /// Every row once, sorted by class.
    entries: Vec<Entry>,
    target: &'a Target,
    seed: u64,
}

impl<'a> Nursery<'a> {
    fn new(trial: &Trial<'a>) -> Self {
        let stratum = |(class, rows): (usize, Vec<usize>)| rows.into_iter().map(move |row| Entry::once(row, class));
        let entries = trial.y.strata().into_iter().enumerate().flat_map(stratum).collect();
        Self { blocks: Blocks::deal(trial.x, trial.seed), entries, target: trial.y, seed: trial.seed }
    }

    fn grow(&self, rules: Rules, index: usize) -> Member {
        let mut random = random_stream(self.seed, index);
        let (mut entries, rows) = (self.entries.clone(), self.entries.len());
        if rules.cut == Cut::Best || rows > MOST_DRAWS {
            let mut draws = vec![0.0; rows];
            (0..rows.min(MOST_DRAWS)).for_each(|_| draws[random.random_range(0..rows)] += 1.0);
            entries.iter_mut().zip(draws).for_each(|(entry, draws)| (entry.weight, entry.value) = (draws, draws));
            entries.retain(|entry| entry.weight > 0.0);
        }
        let outputs = self.target.outputs();
        let (numbers, classes) = match self.target {
            Target::Numbers(numbers) => (Some(&numbers[..]), 0),
            Target::Classes { .. } => (None, outputs),
        };
        let (least, greatest) = numbers.map_or((0.0, 1.0), extremes);
        let mut values = Matrix::zeros(0, outputs);
        let mut sums = vec![0.0; outputs];
        let mut leaf = |entries: &[Entry]| {
            if numbers.is_none() && entries[0].class == entries[entries.len() - 1].class {
                return entries[0].class as usize;
            }
            let total: f32 = entries.iter().map(|entry| entry.weight).sum();
            sums.fill(0.0);
            for entry in entries {
                let target = numbers.map_or(1.0, |numbers| numbers[entry.row as usize]);
                sums[entry.class as usize] += f64::from(entry.weight) / f64::from(total) * target;
            }
            if rules.compact {
                sums.iter_mut().for_each(|sum| *sum = single(*sum, greatest - least));
            }
            values.push_row(&sums);
            classes + values.rows() - 1
        };
        let tree = Grower { blocks: &self.blocks, rules }.grow(&mut entries, numbers, &mut random, &mut leaf);
        Member { tree, classes, values }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Average {
    members: Vec<Member>,
    rows: usize,
}

impl Predictor for Average {
    fn predict(&self, x: &Matrix) -> Matrix {
        let mut sums = Matrix::zeros(x.rows(), self.members[0].values.cols());
        add_leaves(&self.members, x, &mut sums);
        mean(sums, self.members.len())
    }

    fn check(&self, columns: usize) -> Result<usize> {
        intact(!self.members.is_empty(), "the trees")?;
        let outputs = self.members[0].values.cols();
        self.members.iter().try_for_each(|member| member.check(columns, outputs)).map(|()| outputs)
    }

    fn importances(&self, columns: usize) -> Option<Vec<f64>> {
        shares(self.members.iter().filter_map(|member| shares([member.falls(columns)])))
    }

    fn notice(&self) -> Option<String> {
        (self.rows > MOST_DRAWS).then(|| format!("each tree learnt from {MOST_DRAWS} random rows of {}", self.rows))
    }
}
