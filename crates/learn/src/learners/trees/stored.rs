//! How a tree is saved: its nodes depth first, so that no child needs a pointer.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::tree::{Member, Node, Tree};
use crate::{Error, Matrix};

#[derive(Serialize, Deserialize)]
struct Stored {
    /// The leaves' rows, in turn.
    values: Matrix,
    /// With `width` values in a row: 0 for a leaf that takes the next row, 1 + class for a leaf of one class, and
    /// 1 + width + column for a branch.
    #[serde(default)]
    nodes: Vec<usize>,
    /// The branches' thresholds, in turn.
    #[serde(default)]
    thresholds: Matrix,
    /// In format 1, these stand for `nodes` and `thresholds`: a branch's column, left child and threshold, or a leaf's
    /// row and own place.
    #[serde(default)]
    tree: Vec<(usize, usize, Option<f64>)>,
}

impl Serialize for Member {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let width = self.values.cols();
        let (mut values, mut nodes, mut thresholds) = (Matrix::zeros(0, width), Vec::new(), Vec::new());
        let mut pending = vec![0];
        while let Some(place) = pending.pop() {
            let node = self.tree.0[place];
            if !node.is_leaf() {
                nodes.push(1 + width + node.column as usize);
                thresholds.push(node.threshold);
                pending.extend([node.left as usize + 1, node.left as usize]);
            } else if let Some(row) = (node.values as usize).checked_sub(self.classes) {
                nodes.push(0);
                values.push_row(self.values.row(row));
            } else {
                nodes.push(1 + node.values as usize);
            }
        }
        let thresholds = Matrix::new(1, thresholds.len(), thresholds);
        Stored { values, nodes, thresholds, tree: Vec::new() }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Member {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let stored = Stored::deserialize(deserializer)?;
        if stored.nodes.is_empty() {
            let node = |&(index, left, threshold): &(usize, usize, Option<f64>)| match threshold {
                Some(threshold) => Node::branch(index, threshold, left),
                None => Node::leaf(left, index),
            };
            return Ok(Self { tree: Tree(stored.tree.iter().map(node).collect()), classes: 0, values: stored.values });
        }
        let tree = stored.unfold().ok_or_else(|| de::Error::custom(Error::Damaged("a tree's nodes")))?;
        Ok(Self { tree, classes: stored.values.cols(), values: stored.values })
    }
}

impl Stored {
    fn unfold(&self) -> Option<Tree> {
        let width = self.values.cols();
        let (mut thresholds, mut rows) = (self.thresholds.as_slice().iter(), 0..self.values.rows());
        let (mut nodes, mut pending) = (vec![Node::default()], vec![0]);
        for &code in &self.nodes {
            let (place, left) = (pending.pop()?, nodes.len());
            nodes[place] = match code {
                0 => Node::leaf(place, width + rows.next()?),
                _ if code <= width => Node::leaf(place, code - 1),
                _ => {
                    pending.extend([left + 1, left]);
                    nodes.extend([Node::default(); 2]);
                    Node::branch(code - 1 - width, *thresholds.next()?, left)
                }
            };
        }
        pending.is_empty().then_some(Tree(nodes))
    }
}
