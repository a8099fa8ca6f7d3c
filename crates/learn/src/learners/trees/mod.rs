//! Random forests, extremely randomised trees and gradient boosting, on one engine.
//!
//! Tree i depends only on the seed and the trees before it, so one fit with the most trees serves every smaller count.

mod blocks;
mod boosting;
mod forest;
mod grow;
mod split;
mod stored;
mod tree;

pub use boosting::Boosting;
pub use forest::{ExtraTrees, Forest};

use self::tree::{Member, add_leaves};
use crate::keys::{Domain, Key};
use crate::{Grid, Matrix};

const MOST_TREES: usize = 10_000;
const MOST_DEPTH: usize = 1000;

fn size_keys<'a>(
    max_features: &'a mut Option<Grid>,
    min_leaf: &'a mut Grid,
    trees: &'a mut Grid,
) -> impl Iterator<Item = Key<'a>> {
    let features = max_features.as_mut().map(|grid| Key("max_features", grid, Domain::ShareOrCount));
    let rest = [Key("min_leaf", min_leaf, Domain::Count(1_000_000)), Key("trees", trees, Domain::Count(MOST_TREES))];
    features.into_iter().chain(rest)
}

/// The number of columns that `max_features` means: a share of them up to 1, and a count above that.
fn feature_count(max_features: f64, columns: usize) -> usize {
    let count = if max_features <= 1.0 { max_features * columns as f64 } else { max_features };
    (count.round() as usize).clamp(1, columns.max(1))
}

/// Each column's share of some falls in error, which come a tree at a time.
fn shares(falls: impl IntoIterator<Item = Vec<f64>>) -> Option<Vec<f64>> {
    let add = |sums: Vec<f64>, more: Vec<f64>| sums.iter().zip(more).map(|(sum, fall)| sum + fall).collect();
    let sums = falls.into_iter().reduce(add)?;
    let total = sums.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    Some(sums.iter().map(|sum| sum / total).collect())
}

/// The outputs after each count of `rounds`, in turn. `finish` turns the sums after that many rounds into outputs.
fn staged_outputs(
    members: &[Member],
    rounds: &Grid,
    x: &Matrix,
    mut sums: Matrix,
    finish: impl Fn(Matrix, usize) -> Matrix,
) -> Vec<f64> {
    let per_round = members.len() / rounds.largest_count();
    let (mut outputs, mut done) = (Vec::new(), 0);
    for count in rounds.counts() {
        add_leaves(&members[done * per_round..count * per_round], x, &mut sums);
        outputs.append(&mut finish(sums.clone(), count).into_vec());
        done = count;
    }
    outputs
}
