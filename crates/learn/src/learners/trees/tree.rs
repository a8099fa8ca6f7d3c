//! Fitted trees, and the walk through them.

use serde::{Deserialize, Serialize};

use crate::error::intact;
use crate::{Matrix, Result};

/// Trees walked in step, so that their loads overlap and no branch depends on the data.
const ABREAST: usize = 8;

/// A leaf is a node that sends every row back to itself.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(from = "StoredNode", into = "StoredNode")]
pub(super) struct Node {
    threshold: f64,
    column: u32,
    /// Where rows up to the threshold go. The others go to the node after it.
    left: u32,
    /// For a leaf, the index of its values.
    values: u32,
}

/// A branch's column, left child and threshold; or a leaf's values and own place. This is half the size of a map.
type StoredNode = (u32, u32, Option<f64>);

impl From<StoredNode> for Node {
    fn from((index, left, threshold): StoredNode) -> Self {
        match threshold {
            Some(threshold) => Self::branch(index as usize, threshold, left as usize),
            None => Self::leaf(left as usize, index as usize),
        }
    }
}

impl From<Node> for StoredNode {
    fn from(node: Node) -> Self {
        if node.is_leaf() { (node.values, node.left, None) } else { (node.column, node.left, Some(node.threshold)) }
    }
}

impl Node {
    pub fn branch(column: usize, threshold: f64, left: usize) -> Self {
        Self { threshold, column: column as u32, left: left as u32, values: 0 }
    }

    pub fn leaf(place: usize, values: usize) -> Self {
        Self { threshold: f64::INFINITY, column: 0, left: place as u32, values: values as u32 }
    }

    fn is_leaf(&self) -> bool {
        self.threshold == f64::INFINITY
    }
}

/// The nodes, with the root first and children after their parents.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Tree(pub Vec<Node>);

/// A tree with the values of its leaves, one row each.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Member {
    pub tree: Tree,
    pub values: Matrix,
}

impl Member {
    pub fn check(&self, columns: usize, width: usize) -> Result<()> {
        let Tree(nodes) = &self.tree;
        let sound = |(place, node): (usize, &Node)| {
            let left = node.left as usize;
            let branch = place < left && left + 1 < nodes.len() && (node.column as usize) < columns;
            if node.is_leaf() { left == place && (node.values as usize) < self.values.rows() } else { branch }
        };
        intact(
            !nodes.is_empty() && self.values.cols() == width && nodes.iter().enumerate().all(sound),
            "a tree's nodes",
        )
    }
}

/// Adds the members' leaf values to each row of `sums`, in order. Members with one value take the columns in turn.
pub(super) fn add_leaves(members: &[Member], x: &Matrix, sums: &mut Matrix) {
    let outputs = sums.cols();
    for (chunk, members) in members.chunks(ABREAST).enumerate() {
        let trees: [&[Node]; ABREAST] = std::array::from_fn(|index| &members[index % members.len()].tree.0[..]);
        let columns: [usize; ABREAST] =
            std::array::from_fn(|index| (chunk * ABREAST + index) * members[0].values.cols() % outputs);
        for (row, sums) in x.iter_rows().zip(sums.iter_rows_mut()) {
            let mut places = [0; ABREAST];
            let mut moved = true;
            while moved {
                moved = false;
                for (place, nodes) in places.iter_mut().zip(trees) {
                    let node = &nodes[*place];
                    let next = node.left as usize + usize::from(row[node.column as usize] > node.threshold);
                    moved |= next != *place;
                    *place = next;
                }
            }
            for ((member, place), column) in members.iter().zip(places).zip(columns) {
                let values = member.values.row(member.tree.0[place].values as usize);
                sums[column..].iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
            }
        }
    }
}
